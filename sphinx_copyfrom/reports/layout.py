"""Lay a report out as lines of text. A terminal shows their styles, and a file does not."""

from collections.abc import Callable, Iterator
from functools import cache

from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Report
from ..core.wording import count, display_width, printable
from ..sources.source import Source
from .details import detail_lines
from .dtype_grid import exemptions
from .groups import grouped, rule_counts
from .summary import summary_lines

Line = list[tuple[str, str]]  # pieces of text, each with the name of its style
_WIDTH = 100  # of a quoted line


def report_lines(report: Report, *, in_colour: bool) -> Iterator[Line]:
    source = cache(Source.for_display)
    for first, *others in grouped(report.findings):
        yield headline(first)
        yield from _quoted(first.location, source, "" if first.cell else first.severity)
        yield from explanation_lines(first, source, in_colour=in_colour)
        if others:
            yield [(f"   = the same cause in {count(len(others), 'more place')}:", "gutter")]
            yield from map(headline, others)
        yield []
    for warning in report.warnings:
        yield [("warning: ", "warning"), (printable(warning), "")]
    yield from ([(printable(f"exempt: {line}"), "dim")] for line in exemptions(report.dtypes))
    yield from ([(line, "")] for line in rule_counts(report.findings))
    *lines, last = summary_lines(report)
    yield from ([(line, "")] for line in lines)
    yield [(last, "passed" if report.ok else "error")]


def headline(finding: Finding) -> Line:
    return [
        (printable(f"{finding.location}: "), "place"),
        (f"{finding.severity}: ", finding.severity),
        (printable(finding.message), ""),
        (f" [{finding.rule}]", "dim"),
    ]


def explanation_lines(
    finding: Finding, source: Callable[[str], Source] | None = None, *, in_colour: bool = False
) -> Iterator[Line]:
    """Without colour, the words that differ are underlined."""
    if finding.origin:
        yield [(printable(f"   --> {finding.origin}"), "gutter")]
        yield from _quoted(finding.origin, source, "") if source else ()
    for kind, pieces in detail_lines(finding.detail):
        yield [
            ("   | ", "gutter"),
            *((text, f"{kind}-word" if mark else kind) for text, mark in pieces),
        ]
        if not in_colour and any(mark for _, mark in pieces):
            carets = "".join(" ^"[mark] * display_width(text) for text, mark in pieces)
            yield [(f"   | {carets}", "")]
    if finding.help:
        yield [(printable(f"   help: {finding.help}"), "help")]


def plain(line: Line) -> str:
    return "".join(text for text, _ in line).rstrip()


def _quoted(place: Location, source: Callable[[str], Source], style: str) -> Iterator[Line]:
    """The line, and below it an underline of this style. A long line is cut around that."""
    line = source(place.path).line(place.line).rstrip().replace("\t", " ") if place.line else ""
    if not line:
        return
    margin = len(line) - len(line.lstrip())
    start = min(max(place.column - 1, margin), len(line) - 1)
    end = place.end_column - 1 if place.end_line == place.line and place.end_column else len(line)
    first = margin if min(end, start + _WIDTH // 2) - margin <= _WIDTH else start - _WIDTH // 4
    last = first + _WIDTH
    before = printable("..." * (first > margin) + line[first:start])
    marked, after = printable(line[start : min(end, last)]), printable(line[max(end, start) : last])
    number = f"{place.line:>5} | "
    yield [(number, "gutter"), (before + marked + after + "..." * (len(line) > last), "")]
    if style:
        gap, carets = " " * display_width(before), "^" * max(display_width(marked), 1)
        yield [("| ".rjust(len(number)), "gutter"), (gap + carets, style)]
