"""The class of what a function returns or an attribute holds, read from the library's source.

No annotation is evaluated, and no function is called.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib.util
import inspect
import sys
import types
import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..protocol import AWAITED, ENTERED, ENTERED_ASYNC
from .constants import parse
from .docstrings import layers_of, probe
from .expressions import class_body, module_statements, node_of

_CACHE = type(functools.cache(len))
_ITERATED = "(for)"
# For each generic type, the step that takes the value out of it, and the argument that names it.
_WRAPPERS = {
    "Awaitable": (AWAITED, -1),
    "Coroutine": (AWAITED, -1),
    "ContextManager": (ENTERED, 0),
    "AbstractContextManager": (ENTERED, 0),
    "AsyncContextManager": (ENTERED_ASYNC, 0),
    "AbstractAsyncContextManager": (ENTERED_ASYNC, 0),
    "Iterator": (_ITERATED, 0),
    "Generator": (_ITERATED, 0),
    "AsyncIterator": (_ITERATED, 0),
    "AsyncGenerator": (_ITERATED, 0),
}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


class Result(NamedTuple):
    """An instance of `kind` or of a subclass, once the steps in `waits_for` are taken."""

    kind: type | None  # None for the receiver of the method
    waits_for: tuple[str, ...] = ()


class NotImported(Exception):
    """The class lies in a module of the package that only type checkers import."""


def result_of(target: Any) -> Result | None:
    """Of a call of a function or a method, or of reading a property."""
    function, *wrappers = layers_of(target)
    node = node_of(function) if inspect.isfunction(function) else None
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return None
    scope = _Scope(sys.modules.get(function.__globals__.get("__name__", "")), node)
    is_async = isinstance(node, ast.AsyncFunctionDef)
    changing = [wrapper for wrapper in wrappers if not _keeps_the_result(wrapper)]
    if len(changing) == 1 and _file_of(changing[0]) == contextlib.__file__:
        given = scope.annotated(node.returns) if node.returns else None
        if not given or given.waits_for != (_ITERATED,):
            return None
        return given._replace(waits_for=(ENTERED_ASYNC if is_async else ENTERED,))
    if changing or any(isinstance(own, (ast.Yield, ast.YieldFrom)) for own in _own_nodes(node)):
        return None
    result = scope.annotated(node.returns) if node.returns else None
    result = result or scope.returned(node)
    return result and result._replace(waits_for=(AWAITED,) * is_async + result.waits_for)


def attribute_result(kind: type, name: str) -> Result | None:
    """From `name: Type` in the class, or `self.name: Type` in one of its methods."""
    for base in kind.__mro__:
        for node in (own for top in class_body(base) for own in _annotations_in(top)):
            if ast.unparse(node.target) in (name, f"self.{name}"):
                result = _Scope(sys.modules.get(base.__module__)).annotated(node.annotation)
                # An instance gets another value from a descriptor than the descriptor itself.
                return None if result and hasattr(result.kind, "__get__") else result
        if name in vars(base):
            break
    return None


def _annotations_in(statement: ast.stmt) -> Iterator[ast.AnnAssign]:
    if isinstance(statement, ast.AnnAssign):
        yield statement
    elif isinstance(statement, ast.FunctionDef):
        inner = (node for node in _own_nodes(statement) if isinstance(node, ast.AnnAssign))
        yield from (node for node in inner if isinstance(node.target, ast.Attribute))


def _keeps_the_result(wrapper: Any) -> bool:
    plain = (types.MethodType, classmethod, staticmethod, functools.cached_property, _CACHE)
    return isinstance(wrapper, (*plain, property))


def _file_of(function: Any) -> Any:
    return probe(probe(function, "__code__"), "co_filename")


def _own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    waiting = list(ast.iter_child_nodes(function))
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


class _Scope:
    def __init__(
        self, module: Any, function: ast.FunctionDef | ast.AsyncFunctionDef | None = None
    ) -> None:
        self._module = module
        arguments = [*function.args.posonlyargs, *function.args.args] if function else []
        self._receiver = next((a for a in arguments[:1] if a.arg in ("self", "cls")), None)

    def annotated(self, node: ast.expr) -> Result | None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            inner = parse(node.value.strip(), "eval")
            return self.annotated(inner) if inner else None
        if isinstance(node, ast.BinOp):
            return self._the_one_of([node.left, node.right])
        if not isinstance(node, ast.Subscript):
            return Result(None) if self._is_receivers_type(node) else self._instance(node)
        head = ast.unparse(node.value).rpartition(".")[2]
        given = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if head in ("Optional", "Union"):
            return self._the_one_of(given)
        if head in ("Annotated", "ClassVar", "Final") and given:
            return self.annotated(given[0])
        if head in _WRAPPERS and given:
            step, index = _WRAPPERS[head]
            result = self.annotated(given[index])
            return result and result._replace(waits_for=(step, *result.waits_for))
        return self._instance(node.value)

    def returned(self, function: ast.AST) -> Result | None:
        """Where each `return` gives `self`, or calls one and the same class."""
        nodes = list(_own_nodes(function))
        local = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        local |= {node.arg for node in nodes if isinstance(node, ast.arg)} - {"self", "cls"}
        results = set()
        for value in (node.value for node in nodes if isinstance(node, ast.Return)):
            made = value.func if isinstance(value, ast.Call) else None
            name = ast.unparse(made or value) if value else ""
            if name.partition(".")[0] in local:
                return None
            if self._receiver and name == self._receiver.arg == ("cls" if made else "self"):
                results.add(Result(None))
            elif made and (own := self._instance(made)) and makes_own_instances(own.kind):
                results.add(own)
            else:
                return None
        return results.pop() if len(results) == 1 else None

    def _the_one_of(self, choices: list[ast.expr]) -> Result | None:
        others = [choice for choice in choices if ast.unparse(choice) != "None"]
        first, *rest = [self.annotated(choice) for choice in others] or [None]
        if not rest:
            return first
        # `Table | View` is an instance of the base that they share.
        kinds = [own.kind if own and not own.waits_for else None for own in (first, *rest)]
        lines = [kind.__mro__ if kind else () for kind in kinds]
        shared = (base for base in lines[0] if all(base in line for line in lines))
        package = _package(probe(self._module, "__name__"))
        return next((Result(base) for base in shared if _package(base.__module__) == package), None)

    def _is_receivers_type(self, node: ast.expr) -> bool:
        """`Self`, or the `T` of `def copy(self: T) -> T`."""
        written, own = ast.unparse(node), self._receiver and self._receiver.annotation
        if written.rpartition(".")[2] == "Self":
            return True
        said = ast.unparse(own).replace("'", "").lower() if own else ""
        is_same = said == written.lower() or said.endswith(f"type[{written.lower()}]")
        return is_same and isinstance(self._value(node), typing.TypeVar)

    def _instance(self, node: ast.expr) -> Result | None:
        kind = self._value(node)
        is_ours = _package(probe(kind, "__module__")) == _package(probe(self._module, "__name__"))
        return Result(kind) if inspect.isclass(kind) and is_ours else None

    def _value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return inspect.getattr_static(self._value(node.value), node.attr, None)
        if not isinstance(node, ast.Name) or self._module is None:
            return None
        names = vars(self._module)
        return names[node.id] if node.id in names else self._imported_for_checkers(node.id)

    def _imported_for_checkers(self, name: str) -> Any:
        imports = (n for n in module_statements(self._module) if isinstance(n, ast.ImportFrom))
        for node, alias in ((own, alias) for own in imports for alias in own.names):
            if (alias.asname or alias.name) == name:
                written = "." * node.level + (node.module or "")
                source = importlib.util.resolve_name(written, self._module.__package__)
                if source not in sys.modules and _package(source) == _package(
                    self._module.__name__
                ):
                    raise NotImported(source)
                return inspect.getattr_static(sys.modules.get(source), alias.name, None)
        return None


def _package(module: Any) -> str:
    return str(module).partition(".")[0].lstrip("_")


def makes_own_instances(kind: Any) -> bool:
    """`pathlib.Path()`, for one, gives an instance of another class."""
    if not inspect.isclass(kind) or type(kind).__call__ is not type.__call__:
        return False
    return not inspect.isfunction(kind.__new__) or issubclass(kind, tuple)
