"""Find the blocks whose names a later block uses. A copied example would share no names."""

import ast
from collections.abc import Callable, Iterable

from ..checks.usage.fragments import parse_fragment
from ..core.location import Location
from ..examples.uses import bound_names, code_of, needed_names
from ..sources.document import Document, PageBlock


def later_uses(
    documents: Iterable[Document], shares_names: Callable[[PageBlock], bool]
) -> dict[Location, str]:
    """By the block's location, the first later use of one of its names, in words."""
    found = {}
    for document in documents:
        wanted: dict[str, int] = {}  # each name that the blocks below need, with the first line
        for block in reversed(document.code_blocks):
            if not (block.is_python or shares_names(block)):
                continue
            tree = ast.Module(parse_fragment(code_of(block.dedented).split("\n")).statements, [])
            if uses := [(wanted[name], name) for name in bound_names(tree) if name in wanted]:
                line, name = min(uses)
                found[block.location] = f"the block at line {line} uses its name {name}"
            if shares_names(block):
                for statement in tree.body:
                    if isinstance(statement, ast.Assign | ast.Import | ast.ImportFrom):
                        for name in bound_names(statement):
                            wanted.pop(name, None)
                wanted |= dict.fromkeys(needed_names(tree), block.location.line)
    return found
