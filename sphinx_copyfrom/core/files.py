"""Replace a file in one step, so that nobody reads it half written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def draft_of(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A new, empty file, which takes the place of `path` unless the block raises."""
    draft = path.with_name(f".copyfrom-{os.urandom(8).hex()}.tmp")
    draft.touch(mode, exist_ok=False)
    try:
        yield draft
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(data)
