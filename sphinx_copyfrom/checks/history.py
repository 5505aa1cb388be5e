"""Whether a place in a page tells of old versions. A name that is gone is no fault there."""

import os
from functools import lru_cache
from itertools import dropwhile, zip_longest
from pathlib import Path

from ..core.location import Location
from ..sources.document import Document
from ..sources.old_wording import is_history_name
from .base import Context


def is_in_history_file(place: Location, document: Document, context: Context) -> bool:
    """Whether the page, or the file that it includes here, is a changelog or an upgrade guide."""
    names = _history_names(document.path, context.root) | _history_names(place.path, context.root)
    # The page `history.rst` may also be the manual of the module `lib.history`.
    return bool(names) and names.isdisjoint(m.rpartition(".")[2] for m in document.modules)


def is_in_old_block(place: Location, document: Document, context: Context) -> bool:
    return is_in_history_file(place, document, context) or any(
        block.line <= place.line <= max(block.line, block.end_line) and block.path == place.path
        for block in document.old_blocks
    )


@lru_cache(maxsize=256)
def _history_names(path: str, root: Path) -> frozenset[str]:
    """The folders that hold the whole project say nothing of a page."""
    parts = Path(os.path.splitext(path)[0]).parts
    own = dropwhile(lambda pair: pair[0] == pair[1], zip_longest(parts, root.parts))
    return frozenset(name for name, _ in own if name and is_history_name(name))
