"""The names that an example's code binds and uses. Nothing is run."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

from .lines import Role, classify


def parsed(code: str) -> ast.Module | None:
    """None if our Python cannot parse the code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def syntax_tree(code: str) -> ast.Module:
    return parsed(code) or ast.Module([], [])


def code_of(lines: tuple[str, ...]) -> str:
    """Without prompts, comments and output."""
    return "\n".join("" if line.role is Role.OUTPUT else line.code for line in classify(lines))


def block_tree(lines: tuple[str, ...]) -> ast.Module:
    return syntax_tree(code_of(lines))


def imports_of(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with its full path. `from lib import *` binds "*"."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (package, package)


def own_names(node: ast.AST) -> list[str]:
    """The name that this very node binds, if any. Its children are not looked at."""
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.arg):
        return [node.arg]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return [name] if isinstance(name, str) else []


def bindings(nodes: Iterable[ast.AST]) -> list[str]:
    """Each binding of a name, at any depth."""
    names, waiting = [], list(nodes)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            names += _bindings_in(node)
        elif not isinstance(node, ast.Constant | ast.expr_context):
            names += own_names(node)
            waiting += ast.iter_child_nodes(node)
    return names


@lru_cache(maxsize=1024)
def _bindings_in(statement: ast.stmt) -> list[str]:
    """Cached, since a nested statement is asked about once for each statement around it."""
    return own_names(statement) + bindings(ast.iter_child_nodes(statement))


def bound_names(tree: ast.AST) -> set[str]:
    return {name for node in ast.walk(tree) for name in own_names(node)}


def needed_names(tree: ast.Module) -> set[str]:
    """The names that the code reads before it binds them, and so takes from somewhere else."""
    needed: set[str] = set()
    bound: set[str] = set()
    for statement in tree.body:
        own = bound_names(statement)
        read = {
            node.id
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        if isinstance(statement, ast.AugAssign):
            read |= own
        is_assignment = isinstance(statement, ast.Assign | ast.AugAssign)  # as in `x = f(x)`
        needed |= read - bound - (set() if is_assignment else own)
        bound |= own
    return needed


def used_paths(tree: ast.AST, imports: Iterable[tuple[str, str]] = ()) -> set[str]:
    """Each dotted path that it reads, with imports spelled out. An import is no use.

    An attribute of a call's result starts with a dot: `Model().fit` gives `.fit`.
    """
    pairs = [*imports, *imports_of(tree)]
    aliases, stars = dict(pairs), [path[:-1] for name, path in pairs if name == "*"]
    paths = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            rest = ""
            first: ast.expr = node
            while isinstance(first, ast.Attribute):
                rest, first = f".{first.attr}{rest}", first.value
            if not isinstance(first, ast.Name):
                paths.add(rest)
                continue
            paths.add(aliases.get(first.id, first.id) + rest)
            paths.update(f"{star}{first.id}{rest}" for star in stars if first.id not in aliases)
    return paths


def uses_name(tree: ast.AST, name: str) -> bool:
    return any(ends_alike(path, name) for path in used_paths(tree))


def ends_alike(path: str, name: str) -> bool:
    """Only the last parts are compared, since a method's receiver may be anything."""
    return path.rpartition(".")[2] == name.rpartition(".")[2]
