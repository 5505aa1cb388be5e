"""Publish a built site, and write the copies of its pages that carry marks."""

import os
import posixpath
import shutil
from itertools import count
from pathlib import Path

from ..places.blocks import without_block_sources
from .building import BuiltSite


def publish(built: BuiltSite, folder: Path) -> None:
    shutil.copytree(built.html, folder, ignore=_symlinks)
    for file in {*folder.rglob("*.html"), *(folder / address for address in built.pages)}:
        if file.is_file():
            page = file.read_bytes().decode("latin-1")  # which keeps every byte
            file.write_bytes(without_block_sources(page).encode("latin-1"))


def _symlinks(folder: str, names: list[str]) -> list[str]:
    """Skip symlinks: publishing the site could expose the files that they point to."""
    return [name for name in names if os.path.islink(os.path.join(folder, name))]


def read_page(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def write_page(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_copy(folder: Path, address: str, kind: str, page: str, extra: str) -> str:
    """Write `page` beside the original, so that relative links still work. Returns its address."""
    stem = posixpath.splitext(address)[0]
    # The site may have a page of that name: `lib.changes.html` describes a module.
    names = (f"{stem}.{kind}{number or ''}.html" for number in count())
    name = next(name for name in names if not (folder / name).exists())
    start, end, rest = page.rpartition("</body>")
    write_page(folder / name, f"{start}{extra}{end}{rest}" if end else page + extra)
    return name
