"""Read a page's text."""

from __future__ import annotations

import codecs
from pathlib import Path

from .. import limits
from ..model import Finding
from .content import unreadable
from .markers import MENTION


def decode_page(path: Path, encoding: str) -> str | Finding:
    try:
        with path.open("rb") as file:
            data = file.read(limits.PAGE_BYTES + 1)
    except OSError as error:
        message, hint = f"cannot be read: {error.strerror}", "restore the file, or exclude it"
        return Finding(rule="unreadable-page", path=str(path), line=1, message=message, help=hint)
    if len(data) > limits.PAGE_BYTES:
        return _too_large(path, f"is larger than {limits.PAGE_BYTES // 10**6} MB")
    name = encoding.removesuffix("-sig")
    if data.startswith(codecs.BOM_UTF8) and not codecs.lookup(encoding).name.startswith("utf-8"):
        return unreadable(str(path), f"the page is marked as UTF-8, not {name}", encoding)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return unreadable(str(path), f"the page is in UTF-16, not {name}", encoding)
        message = f"the page is not valid {name} (byte {error.object[error.start]:#04x})"
        line = error.object.count(b"\n", 0, error.start) + 1
        return unreadable(str(path), message, encoding, line)
    if "\0" in text:  # UTF-16 without its mark decodes as almost anything, and hides every marker
        return unreadable(str(path), f"the page holds NUL bytes: it is not {name} text", encoding)
    if len(MENTION.findall(text)) > limits.PAGE_MARKERS:
        return _too_large(path, f"has more than {limits.PAGE_MARKERS:,} markers")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _too_large(path: Path, problem: str) -> Finding:
    message, hint = f"the page {problem}", "split it, or add it to exclude_patterns"
    return Finding(rule="unreadable-page", path=str(path), line=1, message=message, help=hint)
