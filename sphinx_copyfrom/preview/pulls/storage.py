"""The folder of previews. A subfolder without our `preview.json` is never replaced or removed."""

import ctypes
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ...core.errors import CheckError
from ...core.location import display_path

RECORD = "preview.json"
VERSION = 1
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
_UNFINISHED = ".copyfrom-unfinished-"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def read_record(site: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        record: dict[str, Any] = json.loads((site / RECORD).read_bytes())
        if not site.is_symlink() and "version" in record and built_at(record).tzinfo:
            return record
    return None


def built_at(record: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(record["built"])


def previews(sites: Path) -> dict[str, dict[str, Any]]:
    """The record of each preview by name, newest first."""
    folders = [folder for folder in sites.glob("*") if _NAME.fullmatch(folder.name)]
    found = {folder.name: record for folder in folders if (record := read_record(folder))}
    return dict(sorted(found.items(), key=lambda item: built_at(item[1]), reverse=True))


def require_replaceable(sites: Path, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise CheckError(
            f"--name {name!r} must be letters, digits, '.', '_' and '-', such as pr-12"
        )
    if os.path.lexists(sites / name) and not read_record(sites / name):
        place = display_path(sites / name)
        raise CheckError(f"{place} exists and is no preview; move it, or choose another --name")


@contextmanager
def replacing(sites: Path, name: str) -> Iterator[Path]:
    """Yield an empty folder. On success, it replaces the preview atomically."""
    try:
        sites.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=sites) as scratch:
            new, site = Path(scratch, "new"), sites / name
            new.mkdir()
            yield new
            require_replaceable(sites, name)
            if not _exchange(new, site):
                with suppress(FileNotFoundError):
                    site.rename(Path(scratch, "old"))
                new.rename(site)
    except OSError as error:
        raise CheckError(f"cannot write the preview in {display_path(sites)}: {error}") from None


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders atomically. Returns False if that fails or is unsupported."""
    if sys.platform == "linux" and (swap := getattr(ctypes.CDLL(None), "renameat2", None)):
        return not swap(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE)
    return False


def prune(sites: Path, days: float, keep: str | None) -> list[str]:
    """Remove the previews that are older than `days`, and return their names."""
    now = datetime.now(UTC)
    ages = {name: now - built_at(record) for name, record in previews(sites).items()}
    old = [name for name, age in ages.items() if age / timedelta(1) > days and name != keep]
    try:
        for name in old:
            with tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=sites) as scratch:
                (sites / name).rename(Path(scratch, name))
    except OSError as error:
        raise CheckError(f"cannot prune {display_path(sites)}: {error}") from None
    for leftover in sites.glob(f"{_UNFINISHED}*"):  # left by a killed run
        if now - datetime.fromtimestamp(leftover.stat().st_mtime, UTC) > timedelta(1):
            shutil.rmtree(leftover, ignore_errors=True)
    return old
