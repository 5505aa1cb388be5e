"""Markdown for a job summary."""

import re
from collections import Counter

from ..core.findings import worst_first
from ..core.report import Report
from ..core.wording import printable
from .dtype_grid import exemptions
from .summary import block_lines, summary

_MAX_ROWS = 300  # GitHub drops a summary of more than 1 MiB
_MAX_CHARACTERS = 400


def render_markdown(report: Report) -> str:
    lines = [f"## copyfrom: {'passed' if report.ok else 'failed'}", "", summary(report), ""]
    if blocks := list(block_lines(report.blocks)):
        lines += [*(f"    {line}" for line in blocks), ""]
    lines += [f"Warning: {code_span(warning)}\n" for warning in report.warnings]
    lines += [f"Exempt: {code_span(line)}\n" for line in exemptions(report.dtypes)]
    if not report.findings:
        return "\n".join(lines)
    lines += ["| Rule | Severity | Findings |", "| --- | --- | --: |"]
    tally = Counter((finding.rule, finding.severity) for finding in report.findings)
    lines += [f"| {rule} | {severity} | {n:,} |" for (rule, severity), n in tally.most_common()]
    lines += ["", "| Where | Rule | Problem | Help |", "| --- | --- | --- | --- |"]
    for finding in worst_first(report.findings)[:_MAX_ROWS]:
        place = code_span(str(finding.location))
        cells = place, finding.rule, code_span(finding.message), code_span(finding.help)
        lines.append(f"| {' | '.join(cells)} |")
    if len(report.findings) > _MAX_ROWS:
        lines += [
            "",
            f"And {len(report.findings) - _MAX_ROWS:,} more, which the other reports list.",
        ]
    return "\n".join([*lines, ""])


def code_span(text: str | None) -> str:
    """Only in a code span is nothing a link, a mention, a tag or an emoji."""
    if not text:
        return ""
    text = printable(text)
    text = text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "..."
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}".replace("\\|", "\\ |").replace("|", "\\|")
