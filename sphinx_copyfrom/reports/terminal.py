"""The text report in colour, with each offending line."""

from rich.console import Console
from rich.text import Text

from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Report
from ..sources.source import Source
from .as_text import explanation, printable, summary
from .dtype_grid import exemptions

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_LINE_STYLES = {
    "   --> ": "blue",
    "   | -": "red",
    "   | +": "green",
    "   | ?": "bold yellow",
    "   help: ": "cyan",
}


def print_report(report: Report, console: Console) -> None:
    for finding in report.findings:
        print_finding(finding, console)
    for warning in report.warnings:
        console.print(Text.assemble(("warning: ", _SEVERITY_STYLES["warning"]), printable(warning)))
    for line in exemptions(report.dtypes):
        console.print(Text(printable(f"exempt: {line}"), "dim"))
    console.print(Text(summary(report), "bold green" if report.ok else "bold red"))


def print_finding(finding: Finding, console: Console) -> None:
    place = finding.location
    lines = [
        Text.assemble(
            (printable(f"{place}: "), "bold"),
            (f"{finding.severity}: ", _SEVERITY_STYLES[finding.severity]),
            printable(finding.message),
            (f" [{finding.rule}]", "dim"),
        ),
        *_quoted(place),
    ]
    for line in explanation(finding):
        style = next((s for start, s in _LINE_STYLES.items() if line.startswith(start)), "")
        lines.append(Text(line, style))
        if finding.origin and line.startswith("   --> "):
            lines += _quoted(finding.origin)
    console.print(*lines, "", sep="\n")


def _quoted(place: Location) -> list[Text]:
    text = Source.for_display(place.path).line(place.line).strip()
    return [Text.assemble((f"{place.line:>5} | ", "blue"), printable(text[:200]))] if text else []
