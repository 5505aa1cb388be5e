"""The plain text report."""

from ..core.findings import Finding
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
    slowest = sorted(timed.values(), key=lambda reference: -(reference.seconds or 0))[
        : most or None
    ]
    rows = [f"{r.seconds:8.2f} s  {r.target}{' (cached)' if r.cached else ''}" for r in slowest]
    return "".join(f"{printable(row)}\n" for row in ["slowest examples:", *rows])
