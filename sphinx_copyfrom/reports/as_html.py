"""One self-contained page, with charts, filters and diffs."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ..model import Finding, Location, Report
from .as_text import printable, summary
from .identity import web_path

_MOST_BARS = 12
_LINE_KINDS = {"-": "old", "+": "new", "?": "mark"}


def render_html(report: Report) -> str:
    folders = [posixpath.dirname(web_path(finding.path)) for finding in report.findings]
    levels = zip(*(folder.split("/")[:-1] for folder in folders), strict=False)
    shared = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    rows = [
        _row(finding, folder.removeprefix(shared).strip("/") or ".")
        for finding, folder in zip(report.findings, folders, strict=True)
    ]
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(template).render(
        ok=report.ok,
        summary=summary(report),
        warnings=[printable(warning) for warning in report.warnings],
        rows=rows,
        charts={key: _bars(rows, key) for key in ("rule", "folder")},
        most_bars=_MOST_BARS,
    )


def _row(finding: Finding, folder: str) -> dict[str, Any]:
    lines = finding.detail.split("\n") if finding.detail else []
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "folder": printable(folder),
        "place": printable(str(Location(finding.path, finding.line))),
        "message": printable(finding.message),
        "help": printable(finding.help or ""),
        "origin": printable(str(finding.origin or "")),
        "detail": [(_LINE_KINDS.get(line[:1], ""), printable(line)) for line in lines],
    }


def _bars(rows: Iterable[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        groups[row[key]][row["severity"]] += 1
    bars = [{"name": name, "total": n.total(), "counts": n} for name, n in sorted(groups.items())]
    return sorted(bars, key=lambda bar: bar["total"], reverse=True)
