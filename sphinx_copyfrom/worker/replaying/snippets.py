"""Write the code that reproduces a replay: the example up to its call, with the casts in it."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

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
            new = _filled_in(code, {"x": item, "dtype": ast.Constant(dtype)})
            if item is not place:
                new = ast.ListComp(new, [ast.comprehension(item, place, [], 0)])
        elif isinstance(place, ast.Attribute) and place.attr != "dtype":  # `lib.float32`
            new = ast.Attribute(place.value, dtype)
        else:
            new = ast.Constant(dtype)
        _Replace({place: new}).generic_visit(node)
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


def _filled_in(code: str, values: Mapping[str, ast.expr]) -> Any:
    """The expression, with these values in the place of their names."""
    tree = ast.parse(code.strip(), mode="eval").body
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return _Replace({name: values.get(name.id, name) for name in names}).visit(tree)


class _Replace(ast.NodeTransformer):
    def __init__(self, replacements: Mapping[ast.AST, ast.AST]) -> None:
        self._replacements = replacements

    def visit(self, node: ast.AST) -> ast.AST:
        return self._replacements.get(node) or self.generic_visit(node)
