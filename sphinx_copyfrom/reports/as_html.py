"""One self-contained page, with charts, filters and diffs."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from ..core import limits
from ..core.findings import Finding
from ..core.report import Report
from .as_text import printable, summary
from .dtype_grid import dtype_grid, exemptions
from .identity import web_path

_MAX_BARS = 12
_LINE_KINDS = {"-": "old", "+": "new", "?": "mark"}


def render_html(
    report: Report, links: Mapping[str, str] | None = None, title: str = "", outline: str = ""
) -> str:
    """With `links`, from pages' paths to their addresses, it is a page of a served site."""
    folders = [posixpath.dirname(web_path(finding.path)) for finding in report.findings]
    levels = zip(*(folder.split("/")[:-1] for folder in folders), strict=False)
    shared = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    rows = [
        finding_row(finding)
        | {"folder": printable(folder.removeprefix(shared).strip("/") or ".")}
        | {"link": (links or {}).get(finding.path)}
        for finding, folder in zip(report.findings, folders, strict=True)
    ]
    return html_template(Path(__file__).with_name("report.html.jinja")).render(
        title=title or ("passed" if report.ok else "failed"),
        served=links is not None,
        summary=outline or summary(report),
        warnings=["\n".join(map(printable, warning.split("\n"))) for warning in report.warnings],
        rows=rows if len(rows) <= limits.HTML_FINDINGS else _worst(rows),
        total=len(rows),
        charts={key: _bars(rows, key) for key in ("rule", "folder")},
        grid=dtype_grid(report.dtypes),
        exemptions=list(map(printable, exemptions(report.dtypes))),
        most_bars=_MAX_BARS,
    )


def html_template(path: Path) -> Template:
    """It escapes every value, and may include `report.css`, the look that all reports share."""
    loader = FileSystemLoader([path.parent, Path(__file__).parent])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template(path.name)


def finding_row(finding: Finding) -> dict[str, Any]:
    """Its parts as plain text."""
    lines = finding.detail.split("\n") if finding.detail else []
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "place": printable(str(finding.location)),
        "message": printable(finding.message),
        "help": printable(finding.help or ""),
        "origin": printable(str(finding.origin or "")),
        "detail": [(_LINE_KINDS.get(line[:1], ""), printable(line)) for line in lines],
    }


def _worst(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: row["severity"] != "error")[: limits.HTML_FINDINGS]


def _bars(rows: Iterable[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        groups[row[key]][row["severity"]] += 1
    bars = [{"name": name, "total": n.total(), "counts": n} for name, n in sorted(groups.items())]
    return sorted(bars, key=lambda bar: bar["total"], reverse=True)
