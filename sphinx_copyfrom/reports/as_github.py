"""Workflow commands, which GitHub Actions shows as annotations."""

from collections import Counter

from ..core.findings import Finding
from ..core.report import Report
from ..core.wording import printable
from .as_text import explanation
from .identity import committed_path
from .summary import summary_lines

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_SHOWN = 10  # annotations of each level in one step


def render_github(report: Report) -> str:
    # These come first, so that the warnings of pages cannot crowd them out.
    lines = [f"::warning::{_data(printable(warning))}" for warning in report.warnings]
    lines += map(_command, report.findings)
    levels = Counter(finding.severity for finding in report.findings)
    levels["warning"] += len(report.warnings)
    if max(levels.values()) > _SHOWN:
        lines.append(f"GitHub annotates the first {_SHOWN} of each level. This log has them all.")
    return "\n".join([*lines, *summary_lines(report), ""])


def _command(finding: Finding) -> str:
    """The log shows only a command's message, so that repeats the place and the rule."""
    headline = printable(f"{finding.location}: {finding.message} [{finding.rule}]")
    text = _data("\n".join([headline, *explanation(finding)]))
    place = f"file={_property(committed_path(finding.path))},line={max(finding.line, 1)}"
    return f"::{_LEVELS[finding.severity]} {place},title={finding.rule}::{text}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return printable(_data(text)).replace(":", "%3A").replace(",", "%2C")
