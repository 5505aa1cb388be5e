"""Notice changes that the editor does not report, such as those of a checkout."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from pathlib import Path

from watchfiles import awatch

from ..projects.layout import GENERATED


async def changes_under(folder: Path) -> AsyncIterator[set[Path]]:
    def matters(_: object, path: str) -> bool:
        parts = Path(os.path.relpath(path, folder)).parts
        is_scratch = any(part[0] == "." or part in ("_build", "__pycache__") for part in parts)
        return not (is_scratch or parts[0] in GENERATED or path.endswith("~"))

    async for changes in awatch(folder, watch_filter=matters, ignore_permission_denied=True):
        yield {Path(path) for _, path in changes}


class Stamps:
    """A save is reported twice, by the editor and by the system. This lets it count once."""

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[int, ...]] = {}

    def news(self, paths: Iterable[Path]) -> list[Path]:
        stamps = {path: _stamp(path) for path in paths}
        new = [path for path, stamp in stamps.items() if self._seen.get(path) != stamp]
        self._seen |= stamps
        return new


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return ()
