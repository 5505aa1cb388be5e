"""Ignore stale `.pyc` files. Python compares size and whole seconds, so it misses quick edits."""

from __future__ import annotations

import os
from importlib.machinery import SourceFileLoader

from .file_times import change_time_ns

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def distrust_stale_caches() -> None:
    read = SourceFileLoader.get_data

    def get_data(self: SourceFileLoader, path: str) -> bytes:
        if str(path).endswith(".pyc") and _changed_since(self.path, os.stat(path).st_mtime_ns):
            raise OSError(f"{path} is older than its source")  # the loader then compiles afresh
        return read(self, path)

    SourceFileLoader.get_data = get_data  # type: ignore[method-assign,assignment]


def _changed_since(source: str, compiled_ns: int) -> bool:
    if source.startswith(_STANDARD_LIBRARY) and "-packages" not in source:
        return False
    status = os.stat(source)
    if "-packages" + os.sep in source:
        # Ignore ctime, which installers and container images change without any edit.
        return status.st_mtime_ns > compiled_ns
    return max(status.st_mtime_ns, change_time_ns(source, status)) >= compiled_ns
