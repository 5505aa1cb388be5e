"""Write the code that reproduces a replay: the example up to its call, with the casts in it."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable, Mapping, Sequence

from .arrays import Caster, arrays_in, is_array
from .calls import Call, Slot


def write_snippet(
    imports: Iterable[str],
    statements: Sequence[ast.stmt],
    call: Call,
    casts: Mapping[Slot, str],
    caster: Caster,
) -> str:
    lines, notes = list(imports), []
    kept = [s for s in statements[:-1] if not _only_shows(s, call.node)] + list(statements[-1:])
    kept, node = copy.deepcopy((kept, call.node))
    for slot, dtype in casts.items():
        value, place = call.arguments[slot], _place(node, slot, call)
        arrays = arrays_in(value)
        if place is None or (arrays and not is_array(value) and len(arrays) < len(value)):
            notes.append(f"# with {call.names[slot]} cast to {dtype}")
            continue
        if arrays:
            code, package = caster.expression(arrays[0], dtype)
            lines += [f"import {package}"] if package and f"import {package}" not in lines else []
            item = place if is_array(value) else ast.Name("item")
            new = _Substitute({"x": item, "dtype": ast.Constant(dtype)}).visit(_parse(code))
            if item is not place:
                new = ast.ListComp(new, [ast.comprehension(item, place, [], 0)])
        elif isinstance(place, ast.Attribute) and place.attr != "dtype":  # `lib.float32`
            new = ast.Attribute(place.value, dtype)
        else:
            new = ast.Constant(dtype)
        _Replace(place, new).generic_visit(node)
    for statement in kept:
        text = ast.unparse(statement)
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        lines += [] if is_import and text in lines else [text]
    return "\n".join(lines + notes)


def _only_shows(statement: ast.stmt, call: ast.Call) -> bool:
    if not isinstance(statement, ast.Expr) or call in ast.walk(statement):
        return False
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return all(isinstance(node.func, ast.Name) and node.func.id == "print" for node in calls)


def _place(node: ast.Call, slot: Slot, call: Call) -> ast.expr | None:
    """None for an argument that comes out of a `*`, a `**` or a `partial`."""
    if isinstance(slot, str):
        return next((keyword.value for keyword in node.keywords if keyword.arg == slot), None)
    if slot < call.bound:
        return (
            node.func.value if call.has_receiver and isinstance(node.func, ast.Attribute) else None
        )
    before = node.args[: slot - call.bound + 1]
    return None if any(isinstance(arg, ast.Starred) for arg in before) else before[-1]


def _parse(code: str) -> ast.expr:
    return ast.parse(code.strip(), mode="eval").body


class _Substitute(ast.NodeTransformer):
    def __init__(self, names: Mapping[str, ast.expr]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._names.get(node.id, node)


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.expr, new: ast.expr) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)
