"""Link each new finding to a copy of its page that shows it where it stands."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import chdir
from html import escape
from pathlib import Path
from urllib.parse import quote

from ...checks.sessions.rules import FAILURES
from ...core.findings import Finding
from ...core.location import Location
from ...reports.as_html import Row
from ...sources.source import Source
from .. import script
from ..places import PageIndex, Places, anchor
from .building import BuiltSite
from .copies import read_page, write_copy


def write_finding_pages(site: Path, after: BuiltSite, findings: Sequence[Finding]) -> list[Row]:
    """Returns a row for each finding. One that no page shows has no link."""
    index = PageIndex(places := Places())
    for address, built in sorted(after.pages.items()):
        index.add(address, [*built.files, *built.modules], built.objects)
    rows, by_page = [], defaultdict(list)
    codes = {(entry.path, entry.line): entry.code for entry in after.report.references}
    with chdir(after.source):  # the paths of findings are relative to it
        for finding in findings:
            rows.append(row := places.row(finding))
            if finding.rule in FAILURES and finding.origin and not row["at"]["object"]:
                code = codes.get((finding.path, finding.line)) or ""
                row["at"] |= {"words": _failed_statement(finding.origin, code), "earlier": []}
            if shown_in := index.address_of(finding):
                by_page[shown_in].append(row)
    program = script("reveal.js", "panels.js", "places.js", "findings.js")
    for address, own in by_page.items():
        extra = f'<script data-findings="{escape(json.dumps(own))}">{program}</script>'
        page = read_page(after.html / address)  # this one still has its source lines
        name = write_copy(site / "after", address, "findings", page, extra)
        for row in own:
            row["link"] = f"after/{quote(name)}{anchor(row)}"
    return rows


def _failed_statement(origin: Location, code: str) -> str:
    """What to mark in a copied example. If its line occurs twice, the whole block is marked."""
    line = Source.for_display(origin.path).line(origin.line).strip() if origin.line else ""
    return line if code.count(line) == 1 else ""
