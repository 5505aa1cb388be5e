"""Sphinx's own warnings and errors, as findings."""

import os
import re
from collections.abc import Iterable
from functools import cache

from ..core.findings import Finding
from ..library.source_outline import Outline, read_outline

_RULE = "sphinx"  # no rule of ours, so no setting or comment turns it off
_MESSAGE = re.compile(
    r"(?:(?P<path>[^\n]+?)(?::docstring of (?P<name>[^\s:]+))?(?::(?P<line>\d*))?: )??"
    r"(?P<level>WARNING|ERROR|SEVERE|CRITICAL): (?P<text>.*)",
    re.DOTALL,
)


def read_messages(texts: Iterable[str], folder: str = "") -> tuple[list[Finding], list[str]]:
    """Each text is what Sphinx wrote for one message.

    One that names no file becomes a finding about `folder`. With no folder, it stays text.
    """
    findings, others, outline = [], [], cache(read_outline)
    for text in filter(None, dict.fromkeys(map(str.strip, texts))):
        match = _MESSAGE.fullmatch(text)
        if match and (path := match["path"]) and os.path.isfile(path):
            name, line = match["name"] or "", int(match["line"] or 0)
            line = _line_in_file(outline(path), name, line) if name else line
            findings.append(
                _finding(os.path.abspath(path), line, name, *match.group("level", "text"))
            )
        elif folder:
            level, words = match.group("level", "text") if match and not path else ("WARNING", text)
            findings.append(_finding(folder, 0, "", level, words))
        else:
            others.append(f"Sphinx: {text}")
    return findings, others


def _finding(path: str, line: int, name: str, level: str, text: str) -> Finding:
    first, _, rest = text.partition("\n")
    return Finding(
        rule=_RULE,
        severity="warning" if level == "WARNING" else "error",
        path=path,
        line=line,
        message=f"in the docstring of {name}: {first}" if name else first,
        detail=rest.strip("\n") or None,
        subject=name,  # no baseline holds these
    )


def _line_in_file(outline: Outline, name: str, line: int) -> int:
    """Sphinx counts from the start of the docstring. 0 if the file does not define that name."""
    own = [(len(end), at) for end, at in outline.definitions if f".{name}".endswith(f".{end}")]
    if not own:
        return 0
    _, start = max(own)
    stop = min((at for _, at in outline.definitions if at > start), default=float("inf"))
    docstrings = (lines for copies in outline.docstrings.values() for lines in copies)
    lines = min((lines for lines in docstrings if start <= lines[0] < stop), default=(start,))
    return lines[min(max(line, 1), len(lines)) - 1]
