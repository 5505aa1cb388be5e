"""Workflow commands, which GitHub Actions shows as annotations."""

from ..core.report import Report
from .as_text import explanation, printable, summary
from .identity import web_path

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def render_github(report: Report) -> str:
    lines = []
    for finding in report.findings:
        place = f"file={_property(web_path(finding.path))},line={max(finding.line, 1)}"
        text = _data("\n".join([printable(finding.message), *explanation(finding)]))
        lines.append(f"::{_LEVELS[finding.severity]} {place},title={finding.rule}::{text}")
    lines += [f"::warning::{_data(printable(warning))}" for warning in report.warnings]
    return "\n".join([*lines, summary(report), ""])


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return printable(_data(text)).replace(":", "%3A").replace(",", "%2C")
