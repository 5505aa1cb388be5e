"""The files that a page brings in: keep the limits, and notice text that does not arrive."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from docutils import nodes

from ..core import limits
from ..core.location import Location
from .document import ReadFailure
from .markers import MENTION
from .source import Source
from .unsaved import exists, open_bytes, unsaved_text

_INCLUDE = re.compile(r"\.\. +include *:: *(.*)")
_ERROR = 3  # docutils' level


@dataclass
class IncludeLog:
    """What went wrong with the includes of one page."""

    refused: list[ReadFailure] = field(default_factory=list)  # files that are past a limit
    failed: list[ReadFailure] = field(default_factory=list)

    def admits(self, place: Location, written: str, path: str, *, is_markup: bool = True) -> bool:
        """Whether the parser should read this file, which the page names as `written`."""
        if path.startswith("<"):  # one of docutils' own
            return True
        if not exists(path):
            cause = "is no file" if os.path.exists(path) else "does not exist"
            self.fail(place, f"{written} {cause}", "correct the path, or generate the file first")
            return False
        if is_markup and (failure := past_limits(path)):
            self.refused.append(failure)
            return False
        return True

    def note_error(
        self, place: Location, written: str, level: int, message: str, path: str, encoding: str
    ) -> None:
        """A file that cannot be decoded is left out here, since it makes its page unreadable."""
        if level >= _ERROR and _can_be_decoded(path, encoding):
            cause = " ".join(message.split()).rstrip(".")
            self.fail(place, f"{written} cannot be included ({cause})", "correct the directive")

    def fail(self, place: Location, problem: str, hint: str) -> None:
        problem = f"the included file {problem}, so nothing in it was checked"
        self.failed.append(ReadFailure(place, "include", problem, hint))


def include_log(document: nodes.document) -> IncludeLog:
    """The settings carry it, since a file with another parser gets a document of its own."""
    log: IncludeLog = document.settings.copyfrom_includes
    return log


def note_rejected_includes(tree: nodes.document) -> None:
    """docutils never runs a directive that has a bad option, such as a parser that it lacks."""
    log = include_log(tree)
    for message in tree.findall(nodes.system_message):
        if len(message) < 2 or not (written := _INCLUDE.match(message[-1].astext())):
            continue
        place = Location(os.path.abspath(message.get("source") or ""), message.get("line") or 1)
        is_new = place not in (failure.location for failure in log.failed)
        cause = " ".join(message[0].astext().split()).rstrip(".")
        if is_new and cause.startswith('Error in "include"'):
            log.fail(place, f"{written[1]} cannot be included ({cause})", "correct the directive")


def is_parsed(options: Collection[str]) -> bool:
    """Whether an `include` with these options reads its file as markup."""
    return "literal" not in options and "code" not in options


def past_limits(path: str) -> ReadFailure | None:
    """An included file has the limits of a page."""
    if (text := unsaved_text(path)) is not None:
        size = len(text)
    else:
        size = os.path.getsize(path) if os.path.isfile(path) else 0
    if size > limits.PAGE_BYTES:
        kind, problem = "size", f"is larger than {limits.PAGE_BYTES // 10**6} MB"
    elif size > limits.PAGE_MARKERS and _markers_in(path) > limits.PAGE_MARKERS:
        kind, problem = "markers", f"has more than {limits.PAGE_MARKERS:,} markers"
    else:
        return None
    hint = "split it, or show it with literalinclude"
    return ReadFailure(Location(path, 1), kind, f"the included file {problem}", hint)


def _can_be_decoded(path: str, encoding: str) -> bool:
    try:
        with suppress(OSError, LookupError), open_bytes(path, encoding) as file:
            file.read().decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _markers_in(path: str) -> int:
    return len(MENTION.findall(Source.for_display(path).text))
