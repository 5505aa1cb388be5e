"""Fingerprint a module's parts, leaving out comments, layout and line numbers."""

import ast
import warnings
from typing import TypedDict

from .store import digest

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Outline(TypedDict):
    """Hashes of a module's parts. Equal skeletons have the same functions in the same order."""

    skeleton: str  # everything except function bodies and docstrings
    docstrings: str
    functions: list[tuple[int, int, str]]  # first line, last line and hash of the body


def outline(source: bytes) -> Outline | None:
    """None if our Python cannot compile it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            compile(tree, "", "exec", dont_inherit=True)  # a stray `break` fails the whole import
        docstrings = _remove_docstrings(tree)
        functions: list[tuple[int, int, str]] = []
        _remove_bodies(tree, functions)
        return Outline(
            skeleton=digest(ast.dump(tree)), docstrings=digest(docstrings), functions=functions
        )
    except (SyntaxError, ValueError, RecursionError):
        return None


def _remove_docstrings(tree: ast.Module) -> list[str | None]:
    nodes = list(ast.walk(tree))
    # A bare `__doc__` is the module's or a class's own, used as data.
    as_data = any(isinstance(node, ast.Name) and node.id == "__doc__" for node in nodes)
    docstrings = []
    for node in nodes:
        if isinstance(node, _Function | ast.Module | ast.ClassDef):
            docstrings.append(ast.get_docstring(node, clean=False))
            if docstrings[-1] is not None and (isinstance(node, _Function) or not as_data):
                # Keep an empty docstring: code that formats `__doc__` fails if it becomes None.
                node.body[0] = ast.Expr(ast.Constant(""))
    return docstrings


def _remove_bodies(node: ast.AST, functions: list[tuple[int, int, str]]) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function):
            first = min(part.lineno for part in [child, *child.decorator_list])
            body = ast.Module(child.body, [])
            functions.append((first, child.end_lineno or first, digest(ast.dump(body))))
            # Calling a generator runs no code, so no trace shows it. Put `yield` in the skeleton.
            yields = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(body))
            has_docstring = ast.get_docstring(child) is not None
            child.body = [ast.Expr(ast.Constant(f"{yields} {has_docstring}"))]
        elif not isinstance(child, ast.expr):
            _remove_bodies(child, functions)
