"""Fingerprint a module's parts, leaving out comments, layout and line numbers."""

import ast
import warnings
from typing import TypedDict

from ...sources.scanning import scan_blocks
from .store import digest

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Outline(TypedDict):
    """Hashes of a module's parts. Equal skeletons have the same functions in the same order."""

    skeleton: str  # everything except function bodies and the examples of plain functions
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


def _remove_docstrings(tree: ast.Module) -> list[str]:
    """Take out the examples of plain functions. Tools such as click turn other text into output."""
    nodes = list(ast.walk(tree))
    passed = _passed_at_import(tree)
    docstrings = []
    for node in nodes:
        if isinstance(node, _Function) and (text := ast.get_docstring(node, clean=False)):
            docstrings.append(text)
            if node.name not in passed and all(map(_is_transparent, node.decorator_list)):
                node.body[0] = ast.Expr(ast.Constant(_prose(text)))
    return docstrings


def _passed_at_import(node: ast.AST) -> set[str]:
    """The names that code outside functions uses as values, as in `register(main)`."""
    if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
        own = {node.id if isinstance(node, ast.Name) else node.attr}
    else:
        own = set()
    children = [] if isinstance(node, _Function) else ast.iter_child_nodes(node)
    return own.union(*map(_passed_at_import, children))


def _is_transparent(decorator: ast.expr) -> bool:
    return getattr(decorator, "id", "") in ("classmethod", "property", "staticmethod")


def _prose(docstring: str) -> str:
    lines = docstring.split("\n")
    for block in scan_blocks(lines, "docstring"):
        if block.is_python:
            lines[block.start : block.start + len(block.lines)] = [""] * len(block.lines)
    return "\n".join(filter(str.strip, lines))


def _remove_bodies(node: ast.AST, functions: list[tuple[int, int, str]]) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function):
            first = min(part.lineno for part in [child, *child.decorator_list])
            prose = ast.get_docstring(child, clean=False)
            body = ast.Module(child.body, [])
            functions.append((first, child.end_lineno or first, digest(ast.dump(body))))
            # Calling a generator runs no code, so no trace shows it. Put `yield` in the skeleton.
            yields = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(body))
            child.body = [ast.Expr(ast.Constant(f"{yields} {prose!r}"))]
        elif not isinstance(child, ast.expr):
            _remove_bodies(child, functions)
