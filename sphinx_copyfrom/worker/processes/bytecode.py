"""Ignore stale `.pyc` files, and save those that a job may not write itself."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from json import dumps
from time import time_ns

from .file_times import change_time_ns
from .folder import Folder, append

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def distrust_stale_caches() -> None:
    """Python compares size and whole seconds, so it misses quick edits."""
    read = SourceFileLoader.get_data

    def get_data(self: SourceFileLoader, path: str) -> bytes:
        if str(path).endswith(".pyc") and _changed_since(self.path, os.stat(path).st_mtime_ns):
            raise OSError(f"{path} is older than its source")  # the loader then compiles afresh
        return read(self, path)

    SourceFileLoader.get_data = get_data  # type: ignore[method-assign,assignment]


def leave_to_supervisor(folder: Folder, is_protected: Callable[[str], bool]) -> None:
    """Without these files, each example would compile anew all that it imports.

    The forks of a fork server leave them to its supervisor too, since their own may not write.
    """
    write = SourceFileLoader.set_data

    def set_data(self: SourceFileLoader, path: str, data: bytes, **options: int) -> None:
        if is_protected(os.path.realpath(path)):
            append(folder.bytecode, dumps([path, time_ns(), data.hex()]).encode() + b"\n")
        else:
            write(self, path, data, **options)

    SourceFileLoader.set_data = set_data  # type: ignore[method-assign,assignment]


def save_for_job(folder: Folder, done: int) -> int:
    """`done` is how much of the job's file has been dealt with. It returns the new figure."""
    with suppress(OSError, ValueError), open(folder.bytecode, "rb") as lines:
        lines.seek(done)
        for line in (line for line in lines if line.endswith(b"\n")):
            done += len(line)
            path, compiled_ns, data = json.loads(line)
            with suppress(OSError):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(draft := f"{path}.{os.getpid()}", "wb") as file:
                    file.write(bytes.fromhex(data))
                os.utime(draft, ns=(compiled_ns, compiled_ns))  # its source may be newer by now
                os.replace(draft, path)
    return done


def _changed_since(source: str, compiled_ns: int) -> bool:
    if source.startswith(_STANDARD_LIBRARY) and "-packages" not in source:
        return False
    status = os.stat(source)
    if "-packages" + os.sep in source:
        # Ignore ctime, which installers and container images change without any edit.
        return status.st_mtime_ns > compiled_ns
    return max(status.st_mtime_ns, change_time_ns(source, status)) >= compiled_ns
