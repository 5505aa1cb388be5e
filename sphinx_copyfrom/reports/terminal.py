"""The text report in colour."""

from rich.console import Console
from rich.text import Text

from ..core.report import Report
from .layout import report_lines

_STYLES = {
    "": "",
    "error": "bold red",
    "warning": "bold yellow",
    "note": "bold cyan",
    "passed": "bold green",
    "place": "bold",
    "dim": "dim",
    "gutter": "blue",
    "help": "cyan",
    "old": "red",
    "new": "green",
    "old-word": "bold reverse red",
    "new-word": "bold reverse green",
}


def print_report(report: Report, console: Console) -> None:
    for line in report_lines(report, in_colour=console.color_system is not None):
        console.print(Text.assemble(*((text, _STYLES[style]) for text, style in line)))
