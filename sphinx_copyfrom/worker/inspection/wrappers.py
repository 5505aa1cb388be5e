"""Which arguments a function's decorators supply, and which they take for themselves.

`inspect.signature` shows the innermost function. A wrapper around it may call that function with
an argument that the caller never gave, so we read each wrapper's signature and source.
"""

from __future__ import annotations

import ast
import functools
import inspect
import types
from collections.abc import Iterator
from contextlib import suppress
from inspect import Parameter
from typing import Any

from .annotations import signature_of
from .calls import undecorated
from .docstrings import probe
from .expressions import node_of

_MAX_LAYERS = 20
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def changed_by_wrappers(target: Any) -> tuple[list[str], list[str]]:
    """The parameters that a wrapper may supply, and the further ones that it may take."""
    hooks = [target]
    if inspect.isclass(target):
        hooks = [type(target).__call__, probe(target, "__new__"), probe(target, "__init__")]
    elif not inspect.isroutine(target) and probe(target, "__wrapped__") is None:
        hooks = [
            probe(target, "func") if isinstance(target, functools.partial) else target.__call__
        ]
    supplied: set[str] = set()
    added: set[str] = set()
    for hook in hooks:
        *wrappers, innermost = _layers(hook)
        with suppress(Exception):  # as when compiled code has no signature
            if wrappers:
                changes, inner = _Changes(signature_of(innermost)), innermost
                for wrapper in reversed(wrappers):
                    changes.wrap(wrapper, inner)
                    inner = wrapper
                supplied |= changes.supplied & changes.real.keys()
                added |= changes.added - changes.real.keys()
    return sorted(supplied), sorted(added)


def _layers(target: Any) -> list[Any]:
    """Outermost first, and down to the one whose signature `inspect` shows."""
    layers = [target.__func__ if inspect.ismethod(target) else target]
    while len(layers) < _MAX_LAYERS and (inner := probe(layers[-1], "__wrapped__")) is not None:
        # `functools.wraps` copies a declared signature, which then says nothing of the wrapper.
        declared = probe(layers[-1], "__signature__")
        if declared is not None and declared is not probe(inner, "__signature__"):
            break
        layers.append(inner)
    return layers


class _Changes:
    """Starts at the innermost function, and takes in its wrappers one by one."""

    def __init__(self, signature: inspect.Signature) -> None:
        self.real = {n: p for n, p in signature.parameters.items() if p.kind not in _STARRED}
        self.supplied: set[str] = set()
        self.added: set[str] = set()
        self._required = {name for name, p in self.real.items() if p.default is p.empty}
        # Those that a caller of the latest wrapper gives by position.
        self._positional = [name for name, p in self.real.items() if p.kind in _POSITIONAL]
        self._stands_for: dict[str, str] = {}  # the real name of a parameter of that wrapper

    def wrap(self, wrapper: Any, inner: Any) -> None:
        if isinstance(wrapper, functools.partial):
            self.supplied.update(self._positional[: len(wrapper.args)], wrapper.keywords)
            del self._positional[: len(wrapper.args)]
            return
        is_object = not inspect.isfunction(wrapper)
        function = type(wrapper).__call__ if is_object else wrapper
        if not inspect.isfunction(function):
            return
        own = list(signature_of(undecorated(function)).parameters.values())
        receiver = {own.pop(0).name: wrapper} if is_object and own[0].kind in _POSITIONAL else {}
        named = {p.name: p for p in own if p.kind not in _STARRED}
        args, kwargs = (next((p.name for p in own if p.kind is k), "") for k in _STARRED)
        self.supplied.update(name for name, p in named.items() if self._has_new_default(p))
        body = _Body(function, receiver)
        calls = list(body.calls_of(inner))
        self._stands_for = {}
        filled = [self._follow(*call, named, args, kwargs, body) for call in calls]
        self.added.update(named.keys() - self._stands_for.keys())
        if not (calls or args or kwargs):
            self.supplied.update(self.real.keys() - named.keys())
        self._follow_keywords(body, kwargs)
        by_position = [
            self._stands_for.get(p.name, p.name) for p in named.values() if p.kind in _POSITIONAL
        ]
        rest = self._positional[max(filled, default=len(by_position)) :]
        self._positional = by_position + (rest if args else [])

    def _has_new_default(self, own: Parameter) -> bool:
        real = self.real.get(own.name)
        if real is None or own.default is own.empty or own.default is real.default:
            return False
        is_plain = type(own.default) is type(real.default) in (int, float, str)
        return not (is_plain and own.default == real.default)

    def _follow(
        self,
        given: list[ast.expr],
        keywords: list[ast.keyword],
        named: dict[str, Parameter],
        args: str,
        kwargs: str,
        body: _Body,
    ) -> int:
        """One call of the wrapped function. Returns how many positions it fills by name."""
        count = next((n for n, a in enumerate(given) if isinstance(a, ast.Starred)), len(given))
        filled = list(zip(self._positional, given[:count]))
        filled += [(keyword.arg, keyword.value) for keyword in keywords if keyword.arg]
        for name, value in filled:
            source = named.get(ast.unparse(value))
            # In `wrapper(first, *args)`, the name `first` stands for whatever comes first.
            if args and source and source.default is source.empty and name not in named:
                self._stands_for[source.name] = name
            elif name not in named:
                self.supplied.add(name)
        rest = [ast.unparse(value) for value in given[count:]]
        if rest and (rest != [f"*{args}"] or body.rebinds(args)):
            self.supplied.update(self._required.intersection(self._positional[count:]) - {*named})
        for keyword in keywords:
            if not keyword.arg and ast.unparse(keyword.value) != kwargs:
                self._supply_any(body)
        return count

    def _follow_keywords(self, body: _Body, kwargs: str, depth: int = 0) -> None:
        """What is done to the dictionary `kwargs`, here or in a function that is given it."""
        if body.rebinds(kwargs):
            self._supply_any(body)
        for key, is_set in body.keys_of(kwargs):
            name = body.value(key) if key else None
            if isinstance(name, str):
                (self.supplied if is_set else self.added).add(name)
            elif is_set:
                self._supply_any(body)
            else:
                self.added.update(body.strings())
        for helper, parameter in body.helpers_given(kwargs) if depth < 2 else ():
            self._follow_keywords(helper, parameter, depth + 1)

    def _supply_any(self, body: _Body) -> None:
        """The keyword is worked out at run time, often from what the decorator was given."""
        names = body.strings()
        self.supplied.update(names, () if names & self._required else self._required)
        self.added.update(names)


class _Body:
    """A function's source, with the values of the names that it takes from outside."""

    def __init__(self, function: types.FunctionType, given: dict[str, Any]) -> None:
        node = node_of(function)
        self._nodes = list(ast.walk(node)) if node else []
        self._calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        self._globals, self._held = function.__globals__, dict(given)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # an empty cell
                self._held[name] = cell.cell_contents

    def value(self, node: ast.expr) -> Any:
        """None if it is not known. No code of the library is run for it."""
        if isinstance(node, ast.Name):
            return self._held.get(node.id, self._globals.get(node.id))
        if isinstance(node, ast.Attribute):
            return inspect.getattr_static(self.value(node.value), node.attr, None)
        return node.value if isinstance(node, ast.Constant) else None

    def calls_of(self, function: Any) -> Iterator[tuple[list[ast.expr], list[ast.keyword]]]:
        """Their arguments. `run(function, *args)` counts as a call, and so does a `partial`."""
        for call in self._calls:
            parts = [call.func, *call.args]
            at = next((n for n, part in enumerate(parts) if self.value(part) is function), None)
            passes_on = self.value(call.func) is functools.partial or any(
                isinstance(part, ast.Starred) for part in parts
            )
            if at == 0 or (at and passes_on):
                yield parts[at + 1 :], call.keywords

    def rebinds(self, name: str) -> bool:
        names = (node for node in self._nodes if isinstance(node, ast.Name))
        return any(node.id == name and isinstance(node.ctx, ast.Store) for node in names)

    def keys_of(self, kwargs: str) -> Iterator[tuple[ast.expr | None, bool]]:
        """Each key that it sets in a dictionary (True) or takes out of it (False)."""
        for node in self._nodes:
            if isinstance(node, ast.Assign) and not _takes_from(node.value, kwargs):
                yield from ((key, True) for t in node.targets if (key := _key(t, kwargs)))
            elif isinstance(node, ast.Delete):
                yield from ((key, False) for t in node.targets if (key := _key(t, kwargs)))
        for call in self._calls:
            method = ast.unparse(call.func) if isinstance(call.func, ast.Attribute) else ""
            if method in (f"{kwargs}.pop", f"{kwargs}.setdefault") and call.args:
                yield call.args[0], method.endswith("setdefault")
            elif method == f"{kwargs}.update":
                yield from ((None, True) for _ in call.args)
                yield from ((ast.Constant(k.arg), True) for k in call.keywords)

    def helpers_given(self, name: str) -> Iterator[tuple[_Body, str]]:
        """Each function to which it passes a variable, and that function's name for it."""
        for call in self._calls:
            if inspect.isfunction(helper := self.value(call.func)):
                parameters = helper.__code__.co_varnames[: helper.__code__.co_argcount]
                values = dict(zip(parameters, call.args))
                values.update(
                    {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
                )
                for parameter, value in values.items():
                    if isinstance(value, ast.Name) and value.id == name:
                        given = {own: self.value(node) for own, node in values.items()}
                        yield _Body(helper, given), parameter

    def strings(self) -> set[str]:
        """Those that it spells out or refers to, alone or in a collection."""
        found = {node.arg for node in self._nodes if isinstance(node, ast.keyword) and node.arg}
        for node in self._nodes:
            value = self.value(node) if isinstance(node, ast.expr) else None
            items: Any = value if type(value) in (dict, list, tuple, set, frozenset) else [value]
            found.update(item for item in items if type(item) is str and item.isidentifier())
        return found


def _key(node: ast.expr, kwargs: str) -> ast.expr | None:
    if isinstance(node, ast.Subscript) and ast.unparse(node.value) == kwargs:
        return node.slice
    return None


def _takes_from(value: ast.expr, kwargs: str) -> bool:
    """`kwargs["axis"] = kwargs.pop("dim")` only passes on what the caller gave."""
    return any(
        _key(node, kwargs)
        or (
            isinstance(node, ast.Call)
            and ast.unparse(node.func) == f"{kwargs}.pop"
            and len(node.args) == 1
        )
        for node in ast.walk(value)
        if isinstance(node, ast.expr)
    )
