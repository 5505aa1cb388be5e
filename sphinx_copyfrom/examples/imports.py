"""The imports that an example makes before it does anything else."""

import ast
import re
from collections.abc import Iterator

from .example import Example
from .uses import parsed

_MAY_IMPORT = re.compile(r"""\s*(import |from |print\(|[rRuU]?["']|#|%|$)""")
_CHOOSES_A_BACKEND = re.compile(r"(?m)^%matplotlib\b.*")
_MAGIC = re.compile(r"(?m)^\s*[%!]")


def leading_imports(example: Example, setup: str) -> list[str]:
    """Each is a module, or "module:name" for `from module import name`. They are in order."""
    steps = [example.module] * example.with_module_names
    if any(statement.cell in ("notebook", "ipython") for statement in example.statements):
        steps += ["IPython.core.interactiveshell"]
    for node in _nodes(example, setup):
        if isinstance(node, ast.Import):
            steps += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            steps += [node.module, *(f"{node.module}:{alias.name}" for alias in node.names)]
        elif not _changes_nothing(node):
            break
    return list(dict.fromkeys(steps))


def _nodes(example: Example, setup: str) -> Iterator[ast.stmt | None]:
    """None stands for code that is not understood, or that may not run."""
    yield from _parse(setup)
    for statement in example.statements:
        options = statement.options
        is_certain = all(condition.startswith("installed:") for condition in options.requires)
        if statement.role == "earlier" or statement.skip_if or not is_certain or example.skipifs:
            yield None
        if not (options.skip or statement.refused_host):
            yield from _parse(statement.source)


def _parse(code: str) -> Iterator[ast.stmt | None]:
    above, *magics = _MAGIC.split(_CHOOSES_A_BACKEND.sub("", code), maxsplit=1)
    tree = parsed(above) if _MAY_IMPORT.match(above) else None
    yield from tree.body if tree else [None]
    yield from [None] * len(magics)


def _changes_nothing(node: ast.stmt | None) -> bool:
    """A docstring, or the `print(__doc__)` with which many gallery scripts begin."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or (isinstance(node, ast.Expr) and ast.unparse(node) == "print(__doc__)")
