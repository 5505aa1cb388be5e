"""Whether a method may give its object an attribute whose name it works out as it runs."""

from __future__ import annotations

import ast
import re
import types
from collections.abc import Collection

from .expressions import node_of

_SETTERS = {"setattr", "__setattr__", "vars", "__dict__"}
_READERS = ("copy", "get", "items", "keys", "pop", "values")


def may_set(method: types.FunctionType, name: str) -> bool:
    """As `setattr(self, key, value)` and `self.__dict__.update(values)` may."""
    code = method.__code__
    if not code.co_argcount or _SETTERS.isdisjoint(code.co_names):
        return False
    if not (function := node_of(method)):
        return True
    receiver, nodes = code.co_varnames[0], list(ast.walk(function))
    parents = {child: parent for parent in nodes for child in ast.iter_child_nodes(parent)}
    # As in `own = self.__dict__`.
    aliasing = [n for n in nodes if isinstance(n, ast.Assign) and _is_own_dict(n.value, receiver)]
    aliases = {ast.unparse(n.targets[0]): n for n in aliasing if isinstance(n.targets[0], ast.Name)}
    for node in nodes:
        if key := _key_of_setattr(node, receiver):
            if _may_be(key, name, nodes, receiver):
                return True
        elif _is_own_dict(node, receiver) or _is_read_alias(node, aliases):
            parent = parents[node]
            if isinstance(parent, ast.Subscript):
                if isinstance(parent.ctx, ast.Store) and _may_be(
                    parent.slice, name, nodes, receiver
                ):
                    return True
            elif parent not in aliases.values() and not _is_only_read(parent):
                return True
    return False


def _key_of_setattr(node: ast.AST, receiver: str) -> ast.expr | None:
    if not isinstance(node, ast.Call) or not ast.unparse(node.func).endswith(
        ("setattr", "setattr__")
    ):
        return None
    if len(node.args) == 3:
        return node.args[1] if ast.unparse(node.args[0]) == receiver else None
    is_own = ast.unparse(node.func).startswith((f"{receiver}.__", "super("))
    return node.args[0] if is_own and node.args else None


def _is_own_dict(node: ast.AST, receiver: str) -> bool:
    spellings = (f"{receiver}.__dict__", f"vars({receiver})")
    return isinstance(node, (ast.Attribute, ast.Call)) and ast.unparse(node) in spellings


def _is_read_alias(node: ast.AST, aliases: Collection[str]) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in aliases


def _is_only_read(parent: ast.AST) -> bool:
    if isinstance(parent, ast.Attribute):
        return parent.attr in _READERS
    if isinstance(parent, ast.Call):  # as in `copy.__dict__.update(self.__dict__)`
        return ast.unparse(parent.func).rpartition(".")[2] in ("dict", "len", "sorted", "update")
    is_unpacked = isinstance(parent, (ast.keyword, ast.Dict)) and not getattr(parent, "arg", None)
    return is_unpacked or isinstance(parent, (ast.Compare, ast.For, ast.comprehension))


def _may_be(key: ast.expr, name: str, nodes: list[ast.AST], receiver: str) -> bool:
    """Whether the expression may give this name."""
    if isinstance(key, ast.Constant):
        return key.value == name
    if isinstance(key, ast.JoinedStr):
        parts = (
            re.escape(str(v.value)) if isinstance(v, ast.Constant) else ".*" for v in key.values
        )
        return bool(re.fullmatch("".join(parts), name))
    written = ast.unparse(key)
    for node in nodes:
        if isinstance(node, ast.For) and ast.unparse(node.target) == written:
            if isinstance(node.iter, (ast.Tuple, ast.List)):
                return any(_may_be(item, name, [], receiver) for item in node.iter.elts)
            if ast.unparse(node.iter).endswith(".__slots__"):
                return False
        if isinstance(node, ast.If) and ast.unparse(node.test) == f"hasattr({receiver}, {written})":
            return not any(key is inner for own in node.body for inner in ast.walk(own))
    return True
