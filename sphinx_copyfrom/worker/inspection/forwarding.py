"""What a function does with its `**kwargs`: which keys it reads, and to whom it hands the rest."""

from __future__ import annotations

import ast
import inspect
import types
from typing import Any, NamedTuple

from .docstrings import layers_of
from .expressions import node_of

_ABSENT = object()


class Forwarding(NamedTuple):
    keys: list[str]  # those that it takes out by name
    targets: list[Any]  # functions and classes


def forwarding_of(
    function: types.FunctionType, kind: type | None, is_final: bool
) -> Forwarding | None:
    """None unless each use of its `**kwargs` is understood.

    `kind` is the class of its receiver. `is_final` says that no subclass can override its methods.
    """
    node = node_of(function)
    if not (node and node.args.kwarg):
        return None
    nodes = list(ast.walk(node))
    parents = {child: parent for parent in nodes for child in ast.iter_child_nodes(parent)}
    names = [own for own in nodes if isinstance(own, ast.Name)]
    found = Forwarding([], [])
    for name in (own for own in names if own.id in (node.args.kwarg.arg, "locals", "vars")):
        parent = parents[name]
        above = parents.get(parent)
        if isinstance(parent, ast.keyword) and not parent.arg and isinstance(above, ast.Call):
            found.targets.append(_callee(above.func, function, kind, is_final))
        elif (key := _key(parent, above)) is not None:
            found.keys.append(key)
        else:
            return None
    return found if found.targets and all(t is not _ABSENT for t in found.targets) else None


def _key(parent: ast.AST, above: ast.AST | None) -> str | None:
    """In `kwargs["key"]`, `"key" in kwargs` or `kwargs.pop("key")`."""
    key = None
    if isinstance(parent, ast.Subscript):
        key = parent.slice
    elif isinstance(parent, ast.Compare) and isinstance(parent.ops[0], (ast.In, ast.NotIn)):
        key = parent.left
    elif isinstance(parent, ast.Attribute) and parent.attr in ("get", "pop", "setdefault"):
        key = above.args[0] if isinstance(above, ast.Call) and above.args else None
    return key.value if isinstance(key, ast.Constant) and isinstance(key.value, str) else None


def _callee(node: ast.expr, function: types.FunctionType, kind: type | None, is_final: bool) -> Any:
    code = function.__code__
    receiver = code.co_varnames[0] if code.co_argcount and kind else None
    holder = node.value if isinstance(node, ast.Attribute) else None
    if kind and isinstance(node, ast.Attribute):
        line: list[type] | None = None
        if isinstance(holder, ast.Call) and ast.unparse(holder.func) == "super":
            line = _bases_after(function, kind)
        elif holder and ast.unparse(holder) == receiver:
            line = list(kind.__mro__) if is_final else []
        if line is not None:
            return next(
                (vars(base)[node.attr] for base in line if node.attr in vars(base)), _ABSENT
            )
    if isinstance(node, ast.Attribute):
        outer = _callee(node.value, function, None, is_final)
        is_static = isinstance(outer, (type, types.ModuleType))
        return inspect.getattr_static(outer, node.attr, _ABSENT) if is_static else _ABSENT
    if not isinstance(node, ast.Name):
        return _ABSENT
    if node.id == receiver == "cls" and is_final:
        return kind
    is_local = node.id in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    return _ABSENT if is_local else function.__globals__.get(node.id, _ABSENT)


def _bases_after(function: types.FunctionType, kind: type) -> list[type]:
    """Those that `super()` searches, in a method of one of the bases."""
    line = list(kind.__mro__)
    own = (layers_of(vars(base).get(function.__name__))[0] is function for base in line)
    return next((line[at + 1 :] for at, is_own in enumerate(own) if is_own), [])


def receiver_of_keywords(function: types.FunctionType) -> str | None:
    """The parameter that takes the function to which `**kwargs: P.kwargs` is handed."""
    node = node_of(function)
    annotation = node and node.args.kwarg and node.args.kwarg.annotation
    spec, _, ending = (
        ast.unparse(annotation).strip("'").rpartition(".") if annotation else ("",) * 3
    )
    if ending != "kwargs" or node.args.kwonlyargs:
        return None
    for argument in (*node.args.posonlyargs, *node.args.args):
        written = ast.unparse(argument.annotation) if argument.annotation else ""
        if f"[{spec}]" in written or f"[{spec}," in written:
            return str(argument.arg)
    return None
