"""Fingerprint a module's parts, leaving out comments and layout. Line numbers are kept apart."""

import ast
import warnings
from typing import TypedDict

from ...sources.docstrings import read_docstring
from .store import digest

MODULE_LINE = 0  # stands for the code outside functions, among the first lines of functions
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Fingerprints(TypedDict):
    """Hashes of a module's parts. Equal skeletons have the same functions in the same order."""

    skeleton: str  # everything except function bodies and the examples of plain functions
    docstrings: list[tuple[str, str]]  # the name of each function that has one, and its hash
    functions: list[tuple[int, int, str]]  # first line, last line and hash of the body
    positions: list[tuple[int, int, str]]  # the same with a hash of line numbers; the module too
    values: list[tuple[int, int, list[str]]]  # the same with the names that are used as values


def fingerprints(source: bytes) -> Fingerprints | None:
    """None if our Python cannot compile it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            compile(tree, "", "exec", dont_inherit=True)  # a stray `break` fails the whole import
        found = Fingerprints(skeleton="", docstrings=[], functions=[], positions=[], values=[])
        found["docstrings"] = _remove_docstrings(tree)
        _remove_bodies(tree, found)
        _describe(tree, MODULE_LINE, MODULE_LINE, found)
        found["skeleton"] = digest(ast.dump(tree))
        return found
    except (SyntaxError, ValueError, RecursionError):
        return None


def _describe(code: ast.AST, first: int, last: int, found: Fingerprints) -> None:
    nodes = list(ast.walk(code))
    found["positions"].append((first, last, digest([getattr(n, "lineno", 0) for n in nodes])))
    # Calling a function, or reaching into it for something else, does not touch its docstring.
    passive = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    passive |= {id(n.value) for n in nodes if isinstance(n, ast.Attribute) and n.attr != "__doc__"}
    used = [n for n in nodes if isinstance(getattr(n, "ctx", 0), ast.Load) and id(n) not in passive]
    names = {node.id for node in used if isinstance(node, ast.Name)}
    if isinstance(code, _Function):
        names -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    names |= {node.attr for node in used if isinstance(node, ast.Attribute)}
    found["values"].append((first, last, sorted(names)))


def _remove_docstrings(tree: ast.Module) -> list[tuple[str, str]]:
    """Take out the examples of plain functions. Tools such as click turn other text into output."""
    nodes = list(ast.walk(tree))
    docstrings = []
    for node in nodes:
        if isinstance(node, _Function) and (text := ast.get_docstring(node, clean=False)):
            docstrings.append((node.name, digest(text)))
            if all(map(_is_transparent, node.decorator_list)):
                node.body[0] = ast.Expr(ast.Constant(_prose(text)))
    return docstrings


def _is_transparent(decorator: ast.expr) -> bool:
    return getattr(decorator, "id", "") in ("classmethod", "property", "staticmethod")


def _prose(docstring: str) -> str:
    lines = docstring.split("\n")
    for block in read_docstring(docstring):
        for number in block.numbers if block.is_python else ():
            lines[number] = ""
    return "\n".join(filter(str.strip, lines))


def _remove_bodies(node: ast.AST, found: Fingerprints) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function):
            first = min(part.lineno for part in [child, *child.decorator_list])
            prose = ast.get_docstring(child, clean=False)
            body = ast.Module(child.body, [])
            last = child.end_lineno or first
            found["functions"].append((first, last, digest(ast.dump(body))))
            _describe(child, first, last, found)
            # Calling a generator runs no code, so no trace shows it. Put `yield` in the skeleton.
            yields = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(body))
            child.body = [ast.Expr(ast.Constant(f"{yields} {prose!r}"))]
        elif not isinstance(child, ast.expr):
            _remove_bodies(child, found)
