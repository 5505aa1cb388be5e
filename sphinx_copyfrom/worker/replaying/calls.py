"""Catch the calls that an example makes of one function, and name their arguments."""

from __future__ import annotations

import ast
import builtins
import copy
import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Union

from ..protocol import Replay

_HOOK = "__copyfrom_call__"
Slot = Union[int, str]  # an argument's position or its keyword


@dataclass(frozen=True)
class Call:
    number: int  # among the example's calls of the function, from 0
    node: ast.Call
    function: Callable[..., Any]
    has_receiver: bool  # `x.f(y)` was turned into `f(x, y)`
    bound: int  # how many positions were filled before the call, by that or by a `partial`
    arguments: dict[Slot, Any]
    names: dict[Slot, str]  # the parameter of each; several positions share that of `*args`

    def run(self, changed: Mapping[Slot, Any]) -> Any:
        given = {**self.arguments, **changed}
        positional = [value for slot, value in given.items() if isinstance(slot, int)]
        return self.function(*positional, **{s: v for s, v in given.items() if isinstance(s, str)})


class Catcher:
    """Turns each `f(x)` in the example into `hook(f)(x)`.

    Replacing the function in its module would miss the calls through an alias, and would catch
    the library's own.
    """

    def __init__(self, work: Replay, handle: Callable[[Call], Any]) -> None:
        self._path, self._handle = work["function"], handle
        self._documented, self._positional = work["documented"], work["positional"]
        self._nodes: list[ast.Call] = []
        self._target: Any = None
        self._count = 0
        setattr(builtins, _HOOK, self._hook)

    def hooked(self, statement: ast.stmt) -> ast.stmt:
        changed = copy.deepcopy(statement)
        for original, node in list(zip(ast.walk(statement), ast.walk(changed))):
            if isinstance(original, ast.Call) and isinstance(node, ast.Call):
                arguments = [node.func, ast.Constant(len(self._nodes))]
                node.func = ast.Call(ast.Name(_HOOK, ast.Load()), arguments, [])
                self._nodes.append(original)
        return ast.fix_missing_locations(changed)

    def _hook(self, callee: Any, site: int) -> Any:
        # The example may have to prepare the package's import, so that is left to it.
        if self._target is None:
            self._target = _imported(self._path)
        partial = (
            callee if type(callee) is functools.partial and callee is not self._target else None
        )
        receiver = _receiver(partial.func if partial else callee, self._target)
        if receiver is None:
            return callee

        def caught(*args: Any, **kwargs: Any) -> Any:
            bound = (*receiver, *(partial.args if partial else ()))
            kwargs = {**(partial.keywords if partial else {}), **kwargs}
            arguments: dict[Slot, Any] = dict(enumerate((*bound, *args)))
            names = self._names(len(arguments), bool(receiver))
            arguments.update(kwargs.items())
            names.update((name, name) for name in kwargs)
            self._count += 1
            node, is_method = self._nodes[site], bool(receiver) and not partial
            return self._handle(
                Call(self._count - 1, node, self._target, is_method, len(bound), arguments, names)
            )

        return caught

    def _names(self, count: int, has_receiver: bool) -> dict[Slot, str]:
        """Where the signature names no position, the one that is written in the docs does."""
        try:
            parameters = list(inspect.signature(self._target).parameters.values())
        except (TypeError, ValueError):
            parameters = []
        named = [
            p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
        ]
        rest = [p.name for p in parameters if p.kind is p.VAR_POSITIONAL]
        if rest and rest[0] in self._documented:
            named += rest * count
        elif rest or not parameters:
            named = named or ["self"] * (has_receiver or inspect.ismethoddescriptor(self._target))
            named += [name for name in self._positional if name not in named]
        return {slot: named[slot] if slot < len(named) else str(slot) for slot in range(count)}


def _imported(path: str) -> Any:
    """The function at this path, if it is imported yet. Its module may have the same name."""
    parts = path.split(".")
    for depth in range(1, len(parts)):
        with suppress(Exception):
            found = functools.reduce(getattr, parts[depth:], sys.modules[".".join(parts[:depth])])
            if callable(found):
                return found
    return None


def _receiver(callee: Any, target: Any) -> tuple[Any, ...] | None:
    """None if the callee is not the target. Otherwise the object that it is bound to, if any."""
    if target is None:
        return None
    if callee is target or (
        inspect.ismethod(callee) and inspect.ismethod(target) and callee == target
    ):
        return ()
    if inspect.ismethod(callee) and callee.__func__ is target:
        return (callee.__self__,)
    if (
        inspect.isbuiltin(callee)
        and getattr(type(callee.__self__), callee.__name__, None) is target
    ):
        return (callee.__self__,)
    return None
