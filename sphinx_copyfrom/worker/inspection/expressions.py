"""Find the expression in the library's source that gave a default or a constant its value."""

from __future__ import annotations

import ast
import builtins
import functools
import importlib.util
import inspect
import linecache
import sys
import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .constants import Unknown, fold, parse, special_float
from .docstrings import layers_of, probe

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_FIELD_MAKERS = ("field", "Field", "ib", "attrib")  # of dataclasses, pydantic and attrs
_MAX_STEPS = 10  # from one name to another


class Expression(NamedTuple):
    node: ast.expr
    scopes: tuple[Any, ...]  # the class and the module in which its names are looked up

    @property
    def is_name(self) -> bool:
        return self._first_name() is not None

    @property
    def is_local(self) -> bool:
        """Whether it names a variable of an enclosing function, which means nothing to a reader."""
        name = self._first_name()
        return bool(name) and not any(name in vars(scope) for scope in (*self.scopes, builtins))

    def _first_name(self) -> str | None:
        node = self.node
        while isinstance(node, ast.Attribute):
            node = node.value
        return node.id if isinstance(node, ast.Name) else None

    def literal(self, steps: int = _MAX_STEPS) -> Any:
        """Its value, if it is made only of literals and of names for them. Raises `Unknown`."""

        def value_of(name: ast.expr) -> Any:
            bound = binding(*self._holder(name)) if steps else None
            return bound.literal(steps - 1) if bound else special_float(name)

        return fold(self.node, value_of)

    def fallbacks(self, steps: int = _MAX_STEPS) -> Iterator[Any]:
        """What it may be on another machine: the `30` of `os.getenv("WAIT", 30)`."""
        with suppress(Unknown):
            if steps and (bound := binding(*self._holder(self.node))):
                yield from bound.fallbacks(steps - 1)
        for node in ast.walk(self.node):
            others: list[ast.expr] = []
            if isinstance(node, ast.Call) and _last_name(node.func) in ("get", "getenv"):
                others = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
            elif isinstance(node, ast.BoolOp):
                others = node.values[-1:]
            elif isinstance(node, ast.IfExp):
                others = [node.body, node.orelse]
            for other in others:
                with suppress(Unknown):
                    yield self._replace(node=other).literal()

    def _holder(self, node: ast.expr) -> tuple[Any, str]:
        """The class or module that has a name, and the last part of that name."""
        if isinstance(node, ast.Name):
            scopes, name = self.scopes, node.id
        elif isinstance(node, ast.Attribute):
            outer, outer_name = self._holder(node.value)
            scopes, name = _scopes_of(vars(outer)[outer_name]), node.attr
        else:
            raise Unknown
        for scope in scopes:
            if name in vars(scope):
                return scope, name
        raise Unknown


def _scopes_of(holder: Any) -> tuple[Any, ...]:
    if inspect.isclass(holder):
        return holder.__mro__
    return (holder,) if isinstance(holder, types.ModuleType) else ()


def attribute_expressions(parent: Any, name: str) -> Iterator[Expression]:
    owner = next((scope for scope in _scopes_of(parent) if name in vars(scope)), None)
    if owner is not None and (bound := binding(owner, name)):
        yield from _without_field(bound)


def default_expressions(
    parameter: inspect.Parameter, target: Any, parent: Any, name: str
) -> Iterator[Expression]:
    """Where a default of `target`, which is `parent.name`, may be written; the likeliest first."""
    static = inspect.getattr_static(parent, name, None)
    layers = layers_of(target)[::-1]
    if isinstance(static, functools.partialmethod):
        layers = [static, *layers_of(static.func)[::-1]]
    for layer in layers:
        is_partial = isinstance(layer, (functools.partial, functools.partialmethod))
        if is_partial and parameter.name in layer.keywords:
            for bound in attribute_expressions(parent, name):
                yield from _keyword(bound, parameter.name)
            return
        for function in _functions_behind(layer):
            if _live_defaults(function).get(parameter.name, parameter.empty) is parameter.default:
                yield from _from_function(function, parameter.name)
        for base in layer.__mro__ if inspect.isclass(layer) else ():  # a generated `__init__`
            if bound_field := binding(base, parameter.name):
                yield from _without_field(bound_field)
        if isinstance(text := probe(layer, "__text_signature__"), str):  # compiled code
            # `inspect` looks its names up in the function's module, and among all modules.
            home = sys.modules.get(str(probe(layer, "__module__")))
            scopes = (*_scopes_of(home), types.SimpleNamespace(**sys.modules))
            for node in parse(f"def f{text.replace('$', '', 1)}: pass", "exec") or ():
                yield from _default_in(node.args, parameter.name, scopes)


def _functions_behind(layer: Any) -> list[types.FunctionType]:
    hooks = [layer, inspect.getattr_static(type(layer), "__call__", None)]
    if inspect.isclass(layer):
        hooks += [probe(layer, "__new__"), probe(layer, "__init__")]
    return [
        inner for hook in hooks for inner in layers_of(hook) if type(inner) is types.FunctionType
    ]


def _live_defaults(function: types.FunctionType) -> dict[str, Any]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return {**_align(names, function.__defaults__ or ()), **(function.__kwdefaults__ or {})}


def _align(names: Iterable[str], defaults: Iterable[Any]) -> dict[str, Any]:
    """Defaults belong to the last parameters."""
    rest = list(names)
    return {rest.pop(): default for default in list(defaults)[::-1] if rest}


def _from_function(function: types.FunctionType, name: str) -> Iterator[Expression]:
    owner = module = sys.modules.get(function.__globals__.get("__name__", ""))
    for part in function.__qualname__.split(".")[:-1]:
        owner = inspect.getattr_static(owner, part, None)
    if node := node_of(function):
        yield from _default_in(node.args, name, (*_scopes_of(owner)[:1], *_scopes_of(module)))


def node_of(function: types.FunctionType) -> Any:
    """Its definition in the source, or None if that cannot be told."""
    code, module = function.__code__, sys.modules.get(function.__globals__.get("__name__", ""))
    is_frozen = code.co_filename.startswith("<frozen")
    path = function.__globals__.get("__file__", "") if is_frozen else code.co_filename
    nodes = _functions_in(path, module, code.co_name == "<lambda>").get(code.co_firstlineno, [])
    is_certain = len(nodes) == 1 and getattr(nodes[0], "name", "<lambda>") == code.co_name
    return nodes[0] if is_certain else None


def _default_in(args: ast.arguments, name: str, scopes: tuple[Any, ...]) -> Iterator[Expression]:
    defaults = _align((arg.arg for arg in (*args.posonlyargs, *args.args)), args.defaults)
    defaults.update(_align((arg.arg for arg in args.kwonlyargs), args.kw_defaults))
    if node := defaults.get(name):
        yield Expression(node, scopes)


def _keyword(call: Expression, name: str) -> list[Expression]:
    keywords = call.node.keywords if isinstance(call.node, ast.Call) else []
    return [call._replace(node=keyword.value) for keyword in keywords if keyword.arg == name]


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _without_field(bound: Expression) -> list[Expression]:
    """`3` for `field(default=3)`."""
    call = bound.node
    if isinstance(call, ast.Call) and _last_name(call.func) in _FIELD_MAKERS:
        return _keyword(bound, "default") or [bound._replace(node=arg) for arg in call.args[:1]]
    return [bound]


def binding(holder: Any, name: str, steps: int = _MAX_STEPS) -> Expression | None:
    """What a module or a class assigns to a name, if it does so exactly once."""
    is_class = inspect.isclass(holder)
    module = sys.modules.get(str(probe(holder, "__module__"))) if is_class else holder
    if not isinstance(module, types.ModuleType) or not steps:
        return None
    found: list[Expression | None] = []
    for node in class_body(holder) if is_class else module_statements(module):
        if isinstance(node, ast.ImportFrom):
            found += [binding(*source, steps - 1) for source in _imported(node, name, module)]
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                found += [
                    Expression(v, (holder, module)) for v in _assigned(target, node.value, name)
                ]
    return found[0] if len(found) == 1 else None


def module_statements(module: types.ModuleType) -> list[ast.stmt]:
    """Those under `if` and `try` too, but not those in its functions and classes."""
    return list(_statements(_body(vars(module).get("__file__"), module)))


def class_body(kind: type) -> list[ast.stmt]:
    """The same for a class. It is empty if the source is not found."""
    module = sys.modules.get(str(probe(kind, "__module__")))
    body = module_statements(module) if isinstance(module, types.ModuleType) else []
    for part in (part for part in kind.__qualname__.split(".") if part != "<locals>"):
        inner = [node for node in body if isinstance(node, _DEFINITIONS) and node.name == part]
        body = list(_statements(inner[-1].body)) if inner else []
    return body


def _imported(node: ast.ImportFrom, name: str, module: Any) -> Iterator[tuple[Any, str]]:
    for alias in node.names:
        if (alias.asname or alias.name) in (name, "*"):
            path = "." * node.level + (node.module or "")
            source = sys.modules.get(importlib.util.resolve_name(path, module.__package__))
            own = name if alias.name == "*" else alias.name
            if source is not None and own in vars(source):
                yield source, own


def _assigned(target: ast.expr, value: ast.expr, name: str) -> Iterator[ast.expr]:
    if isinstance(target, ast.Name) and target.id == name:
        yield value
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for position, item in enumerate(target.elts if len(target.elts) == len(value.elts) else ()):
            yield from _assigned(item, value.elts[position], name)


def _statements(body: Iterable[Any], nested: bool = False) -> Iterator[Any]:
    """Those inside `if`, `try` and the like too, and with `nested` those inside definitions."""
    for node in body:
        yield node
        if nested or not isinstance(node, _DEFINITIONS):
            for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _statements(getattr(node, part, ()), nested)


@functools.lru_cache(maxsize=64)
def _body(path: str | None, module: types.ModuleType | None) -> list[ast.stmt]:
    if not isinstance(path, str) or not path.endswith(".py"):
        return []
    lines = linecache.getlines(path, vars(module) if module else None)  # it may lie in an archive
    return parse("".join(lines), "exec") or []


@functools.lru_cache(maxsize=64)
def _functions_in(
    path: str, module: types.ModuleType | None, lambdas: bool
) -> dict[int, list[Any]]:
    """Keyed by the line on which their code starts, which is that of the first decorator."""
    body = _body(path, module)
    found: dict[int, list[Any]] = {}
    for node in _nodes(body) if lambdas else _statements(body, nested=True):
        if isinstance(node, ast.Lambda if lambdas else _FUNCTIONS):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.setdefault(first, []).append(node)
    return found


def _nodes(body: list[ast.stmt]) -> Iterator[Any]:
    return (node for statement in body for node in ast.walk(statement))


@functools.lru_cache(maxsize=64)
def literals_in(path: str) -> frozenset[str]:
    """The `repr` of each number and string that a source file spells out."""
    nodes = _nodes(_body(path, None))
    return frozenset(repr(node.value) for node in nodes if isinstance(node, ast.Constant))
