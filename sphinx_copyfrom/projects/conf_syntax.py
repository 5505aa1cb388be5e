"""What the syntax tree of a `conf.py` tells, where running the file cannot."""

import ast
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

_SPHINX_SETTING = re.compile(
    r"extensions|project|(master|root)_doc|html_theme|exclude_patterns|source_suffix|copyfrom_\w+"
)


def _nodes(file: Path) -> list[ast.AST] | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as a bad escape in a string
            return list(ast.walk(ast.parse(file.read_bytes())))
    except (OSError, SyntaxError, ValueError):
        return None


def is_for_sphinx(file: Path) -> bool:
    """Whether a top-level statement starts with a setting. If it is broken, pages beside it do."""
    if (nodes := _nodes(file)) is None:
        return any(other.suffix in (".rst", ".md") for other in file.parent.iterdir())
    names = (node.id for node in nodes if isinstance(node, ast.Name) and not node.col_offset)
    return any(map(_SPHINX_SETTING.fullmatch, names))


def extensions_of_setup(file: Path) -> list[str]:
    """The extensions that it gives to `setup_extension`. Only a build calls its `setup`."""
    found = []
    for node in _nodes(file) or ():
        match node:
            case ast.Call(ast.Attribute(attr="setup_extension"), [ast.Constant(str(name))]):
                found.append(name)
    return found


def literal_values(file: Path) -> dict[str, Any]:
    """The names that top-level statements give a plain value."""
    found = {}
    for node in _nodes(file) or ():
        match node:
            case ast.Assign([ast.Name(name)], value) if not node.col_offset:
                with suppress(ValueError, TypeError):
                    found[name] = ast.literal_eval(value)
    return found


def names_in_functions(file: Path) -> set[str]:
    """Those that a hook may read."""
    functions = (
        node for node in _nodes(file) or () if isinstance(node, ast.FunctionDef | ast.Lambda)
    )
    return {node.id for one in functions for node in ast.walk(one) if isinstance(node, ast.Name)}


def searches_sys_path(file: Path) -> bool:
    """Whether it asks if a folder is on `sys.path`, as in `if root not in sys.path`."""
    comparisons = (node for node in _nodes(file) or () if isinstance(node, ast.Compare))
    return any(ast.unparse(node.comparators[-1]) == "sys.path" for node in comparisons)
