"""One self-contained page, with charts, filters and diffs."""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from ..core import limits
from ..core.findings import Finding, worst_first
from ..core.location import display_path
from ..core.report import Block, Report
from ..core.wording import printable
from ..library.cache.store import digest
from .details import detail_lines
from .dtype_grid import dtype_grid, exemptions
from .groups import grouped, repair_hints
from .identity import web_path
from .summary import block_lines, summary

FOLDER = Path(__file__).parent
Row = dict[str, Any]


def finding_row(finding: Finding) -> Row:
    """Its parts as plain text. A preview fills in the addresses."""
    return {
        "id": digest(web_path(finding.path), finding.line, finding.column, finding.message)[:10],
        "rule": finding.rule,
        "severity": finding.severity,
        "place": printable(str(finding.location)),
        "message": printable(finding.message),
        "help": printable(finding.help or ""),
        "origin": printable(str(finding.origin or "")),
        "detail": detail_lines(finding.detail),
        "link": None,  # to where it stands in its page
        "editor": None,
        "origin_editor": None,
    }


def render_html(
    report: Report,
    row_of: Callable[[Finding], Row] | None = None,
    title: str = "",
    outline: str = "",
    rule_noun: str = "rule",
) -> str:
    """With `row_of`, which adds links to `finding_row`, it is a page of a served site."""
    findings: Sequence[Finding] = report.findings
    if len(findings) > limits.HTML_FINDINGS:
        findings = worst_first(findings)  # only so many are shown at once
    folders = [posixpath.dirname(web_path(finding.path)) for finding in findings]
    levels = zip(*(folder.split("/")[:-1] for folder in folders), strict=False)
    shared = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))

    def row(finding: Finding) -> Row:
        page = printable(web_path(finding.path).removeprefix(shared).strip("/"))
        own = (row_of or finding_row)(finding)
        return own | {"page": page, "folder": posixpath.dirname(page) or "."}

    return html_template(FOLDER / "report.html.jinja").render(
        title=title or ("passed" if report.ok else "failed"),
        served=row_of is not None,
        summary=outline or summary(report),
        repairs=repair_hints(report.findings) if any(f.repair for f in report.findings) else [],
        warnings=["\n".join(map(printable, warning.split("\n"))) for warning in report.warnings],
        groups=[list(map(row, group)) for group in grouped(findings)],
        reasons=list(block_lines(report.blocks)),
        files=[
            _file_row(path, list(own)) for path, own in groupby(report.blocks, lambda b: b.path)
        ],
        most=limits.HTML_FINDINGS,
        total=len(findings),
        rule_noun=rule_noun,
        grid=dtype_grid(report.dtypes),
        exemptions=list(map(printable, exemptions(report.dtypes))),
    )


def _file_row(path: str, blocks: Sequence[Block]) -> Row:
    statuses = Counter(block.status for block in blocks)
    return {
        "path": printable(display_path(path)),
        "outline": ", ".join(f"{number:,} {status}" for status, number in statuses.most_common()),
        "idle": [
            {"line": block.line, "status": block.status, "reason": printable(block.reason)}
            for block in blocks
            if block.reason
        ],
    }


@cache
def html_template(path: Path) -> Template:
    """It escapes every value, and may include `report.css`, the look that all reports share."""
    loader = FileSystemLoader([path.parent, FOLDER])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template(path.name)
