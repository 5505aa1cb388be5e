"""The plain text report."""

from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Report
from ..core.wording import printable
from .layout import explanation_lines, headline, plain, report_lines


def render_text(report: Report) -> str:
    return "".join(f"{plain(line)}\n" for line in report_lines(report, in_colour=False))


def render_finding(finding: Finding) -> str:
    return "\n".join([plain(headline(finding)), *explanation(finding)])


def explanation(finding: Finding) -> list[str]:
    """The indented lines under a finding."""
    return list(map(plain, explanation_lines(finding)))


def render_durations(report: Report, most: int) -> str:
    """The slowest examples; all of them if `most` is 0."""
    timed = {r.code: r for r in report.references if r.seconds is not None and r.statements_run}
    rows = []
    for one in sorted(timed.values(), key=lambda one: -(one.seconds or 0))[: most or None]:
        name = Location(one.path, one.line) if one.kind == "page" else one.target
        rows.append(f"{one.seconds:8.2f} s  {name}{' (cached)' if one.cached else ''}")
    return "".join(f"{printable(row)}\n" for row in ["slowest examples:", *rows])
