"""The names that an example's code binds and uses. Nothing is run."""

import ast
import builtins
import warnings
from collections.abc import Iterable, Iterator

from .lines import Role, classify


def syntax_tree(code: str) -> ast.Module:
    """An empty tree if our Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def code_of(lines: tuple[str, ...]) -> str:
    """Without prompts, comments and output."""
    return "\n".join("" if line.role is Role.OUTPUT else line.code for line in classify(lines))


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


def bound_names(tree: ast.AST) -> set[str]:
    names = {name for name, _ in imports_of(tree)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
    return names


def needed_names(tree: ast.Module) -> set[str]:
    """Those that it reads before it binds them, and so takes from somewhere else."""
    needed: set[str] = set()
    bound = set(dir(builtins))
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


def uses_name(paths: Iterable[str], name: str) -> bool:
    """Whether some path ends as this dotted name does. A method's receiver may be anything."""
    return any(path.rpartition(".")[2] == name.rpartition(".")[2] for path in paths)
