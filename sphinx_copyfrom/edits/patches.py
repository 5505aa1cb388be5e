"""Show edits as a patch that `git apply` and `patch -p1` turn into the very same bytes."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..sources.source import Source


def patch_folder(files: Iterable[Source]) -> Path:
    """Where the patch applies: the working folder or one above it, since both tools refuse `..`."""
    here, paths = Path.cwd(), [file.path for file in files]
    return next((f for f in (here, *here.parents) if all(p.is_relative_to(f) for p in paths)), here)


def patch_lines(results: Mapping[Source, bytes], *, readable: bool = False) -> Iterator[bytes]:
    """Each file keeps its own encoding and line ends. `readable` makes them all UTF-8."""
    folder = patch_folder(results)
    for file, data in sorted(results.items(), key=lambda item: item[0].path):
        path = file.path.relative_to(folder) if file.path.is_relative_to(folder) else file.path
        old, new = (
            _lines(side.decode(file.encoding).encode() if readable else side)
            for side in (file.data, data)
        )
        before, after = (_header(f"{side}/{path.as_posix()}") for side in "ab")
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, before, after):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _header(name: str) -> bytes:
    """As git writes it: odd characters are quoted, and a tab ends a name that holds a space."""
    written = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda odd: b"\\%03o" % odd[0][0], written)
    return (written if escaped == written else b'"%s"' % escaped) + b"\t" * (" " in name)


def _lines(data: bytes) -> list[bytes]:
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + ([last] if last else [])
