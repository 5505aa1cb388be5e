"""Sphinx's own warnings and errors, as findings."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from ..checks.pages import STRAY_MARKER
from ..core.findings import Finding
from ..core.location import Location
from ..library.source_outline import Outline, read_outline
from ..sources.source import Source
from .named_links import named_links

RULE = "sphinx"  # no rule of ours, so no setting or comment turns it off
_OUR_DIRECTIVE = re.compile(r"""(['"])copy-from\1""")
_MESSAGE = re.compile(
    r"(?:(?P<path>[^\n]+?)(?::docstring of (?P<name>[^\s:]+))?(?::(?P<line>\d*))?: )??"
    r"(?P<level>WARNING|ERROR|SEVERE|CRITICAL): (?P<text>.*)",
    re.DOTALL,
)


def read_messages(texts: Iterable[str], folder: str = "") -> tuple[list[Finding], list[str]]:
    """Each text is what Sphinx wrote for one message.

    One that names no file becomes a finding about `folder`. With no folder, it stays text.
    """
    findings, others = [], []
    outline, source = cache(read_outline), cache(Source.for_display)
    for text, copies in Counter(filter(None, map(str.strip, texts))).items():
        match = _MESSAGE.fullmatch(text)
        if match and (path := _file_of(match["path"])):
            name, line = match["name"] or "", int(match["line"] or 0)
            if name:
                line, lines = _line_in_file(outline(path), name, line)
            else:
                lines = _paragraph_at(source(path), line)
            # Sphinx names the start of a paragraph, and says the same of each copy of a link.
            links = named_links(source(path), lines, line, match["text"])[:copies]
            for at in links or [Location(path, line)]:
                findings.append(_finding(at, name, *match.group("level", "text")))
        elif folder:
            is_plain = match and not match["path"]
            level, words = match.group("level", "text") if match and is_plain else ("WARNING", text)
            findings.append(_finding(Location(folder, 0), "", level, words))
        else:
            others.append(f"Sphinx: {text}")
    return list(dict.fromkeys(findings)), others


def is_vague(finding: Finding) -> bool:
    """Whether it names only the start of its block, so that no words can be blamed."""
    return finding.rule == RULE and not finding.column


def with_messages(ours: Sequence[Finding], messages: Iterable[Finding]) -> list[Finding]:
    """Our findings and Sphinx's, in the order of their files, with each fault once."""
    # A bad `copy-from` directive is a finding of ours too, which says what to do.
    told = {finding.path for finding in ours if finding.rule == STRAY_MARKER.name}
    others = (f for f in messages if not (f.path in told and _OUR_DIRECTIVE.search(f.message)))
    return sorted((*ours, *others), key=lambda finding: (finding.path, finding.line))


def _file_of(path: str | None) -> str | None:
    """In its warnings about the options of code blocks, Sphinx adds a suffix to the file's name."""
    names = (path, os.path.splitext(path)[0]) if path else ()
    return next((os.path.abspath(name) for name in names if os.path.isfile(name)), None)


def _finding(at: Location, name: str, level: str, text: str) -> Finding:
    first, _, rest = text.partition("\n")
    return Finding(
        rule=RULE,
        severity="warning" if level == "WARNING" else "error",
        **vars(at),
        message=f"in the docstring of {name}: {first}" if name else first,
        detail=rest.strip("\n") or None,
        subject=name,  # no baseline holds these
    )


def _paragraph_at(source: Source, line: int) -> range:
    """With the line above, since a title has the line of its underline."""
    end = line + 1
    while source.line(end).strip():
        end += 1
    return range(max(line - 1, 1), end) if line else range(0)


def _line_in_file(outline: Outline, name: str, line: int) -> tuple[int, range]:
    """Sphinx counts from the start of a docstring. Gives the file's line, and the docstring's.

    The line is 0 if the file does not define that name.
    """
    own = [(len(end), at) for end, at in outline.definitions if f".{name}".endswith(f".{end}")]
    if not own:
        return 0, range(0)
    _, start = max(own)
    stop = min((at for _, at in outline.definitions if at > start), default=float("inf"))
    docstrings = (lines for copies in outline.docstrings.values() for lines in copies)
    lines = min((lines for lines in docstrings if start <= lines[0] < stop), default=(start,))
    return lines[min(max(line, 1), len(lines)) - 1], range(lines[0], lines[-1] + 1)
