"""Sphinx's own warnings and errors, as findings."""

import os
import re
from collections.abc import Iterable
from functools import cache

from ..core.findings import Finding
from ..library.source_outline import Outline, read_outline

RULE = "sphinx"  # no rule of ours, so no setting or comment turns it off
_MESSAGE = re.compile(
    r"(?:(?P<path>[^\n]+?)(?::docstring of (?P<name>[^\s:]+))?(?::(?P<line>\d*))?: )??"
    r"(?P<level>WARNING|ERROR|SEVERE|CRITICAL): (?P<text>.*)",
    re.DOTALL,
)


def read_messages(texts: Iterable[str]) -> tuple[list[Finding], list[str]]:
    """Each text is what Sphinx wrote for one message. Those that name no file stay text."""
    findings, others, outline = [], [], cache(read_outline)
    for text in dict.fromkeys(text.strip() for text in texts):
        match = _MESSAGE.fullmatch(text)
        if not (match and match["path"] and os.path.isfile(match["path"])):
            others += [f"Sphinx: {text}"] if text else []
            continue
        first, _, rest = match["text"].partition("\n")
        name, line = match["name"], int(match["line"] or 0)
        findings.append(
            Finding(
                rule=RULE,
                severity="warning" if match["level"] == "WARNING" else "error",
                path=os.path.abspath(match["path"]),
                line=_line_in_file(outline(match["path"]), name, line) if name else line,
                message=f"in the docstring of {name}: {first}" if name else first,
                detail=rest.strip("\n") or None,
                subject=name or "",  # no baseline holds these
            )
        )
    return findings, others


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
