"""Open a page, or say why it cannot be read."""

import codecs
from pathlib import Path

from ..core import limits
from ..core.location import Location
from .document import ReadFailure
from .markers import MENTION
from .source import Source
from .unsaved import open_bytes


def open_page(path: Path, encoding: str) -> Source | ReadFailure:
    top = Location(str(path), 1)
    try:
        with open_bytes(path, encoding) as file:
            data = file.read(limits.PAGE_BYTES + 1)
    except OSError as error:
        return ReadFailure(
            top, "access", f"cannot be read: {error.strerror}", "restore the file, or exclude it"
        )
    if len(data) > limits.PAGE_BYTES:
        return _too_large(top, "size", f"is larger than {limits.PAGE_BYTES // 10**6} MB")
    name = encoding.removesuffix("-sig")
    if data.startswith(codecs.BOM_UTF8) and not codecs.lookup(encoding).name.startswith("utf-8"):
        return undecodable(top, f"the page is marked as UTF-8, not {name}", encoding)
    try:
        source = Source(path, data, encoding)
    except UnicodeDecodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return undecodable(top, f"the page is in UTF-16, not {name}", encoding)
        message = f"the page is not valid {name} (byte {error.object[error.start]:#04x})"
        line = error.object.count(b"\n", 0, error.start) + 1
        return undecodable(Location(str(path), line), message, encoding)
    if "\0" in source.text:  # UTF-16 without its mark decodes as almost anything
        return undecodable(top, f"the page holds NUL bytes: it is not {name} text", encoding)
    if len(MENTION.findall(source.text)) > limits.PAGE_MARKERS:
        return _too_large(top, "markers", f"has more than {limits.PAGE_MARKERS:,} markers")
    return source


def undecodable(location: Location, problem: str, encoding: str) -> ReadFailure:
    hint = f"save it as {encoding.removesuffix('-sig')}, or set source_encoding in conf.py"
    return ReadFailure(location, "encoding", problem, hint)


def _too_large(location: Location, kind: str, problem: str) -> ReadFailure:
    hint = "split it, or add it to exclude_patterns"
    return ReadFailure(location, kind, f"the page {problem}", hint)
