"""Link each new finding to a copy of its page that shows it where it stands."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import chdir
from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import quote

from ...core.findings import Finding
from ...reports.as_html import Row, finding_row
from .. import script
from ..places.files import Files
from ..places.page_index import PageIndex, anchor
from ..places.placing import ShownPage, placed_row
from .building import BuiltSite
from .copies import read_page, write_copy


def write_finding_pages(site: Path, after: BuiltSite, findings: Sequence[Finding]) -> list[Row]:
    """Returns a row for each finding. One that no page shows has no link."""
    index = PageIndex(files := Files())
    for address, built in sorted(after.pages.items()):
        index.add(address, [*built.files, *built.modules], built.objects)

    @cache
    def shown(address: str) -> ShownPage:
        return ShownPage(read_page(after.html / address), files)

    rows, by_page = [], defaultdict(list)
    with chdir(after.source):  # the paths of findings are relative to it
        for finding in findings:
            rows.append(row := finding_row(finding))
            for address in index.addresses_of(finding):
                if placed := placed_row(finding, shown(address)):
                    row.update(placed)
                    by_page[address].append(row)
                    break
    program = script("reveal.js", "panels.js", "places.js", "findings.js")
    for address, own in by_page.items():
        extra = f'<script data-findings="{escape(json.dumps(own))}">{program}</script>'
        page = read_page(after.html / address)  # unlike the published one, it names its sources
        name = write_copy(site / "after", address, "findings", page, extra)
        for row in own:
            row["link"] = f"after/{quote(name)}{anchor(row)}"
    return rows
