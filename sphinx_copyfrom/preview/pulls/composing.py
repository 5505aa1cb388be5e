"""Lay out a preview: both sites, a view of each change, the landing page and the record."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...core.findings import worst_first
from ...reports.as_json import finding_json
from ...reports.summary import summary
from .. import ASSETS, render_page, script
from .building import BuiltSite
from .comment import render_comment
from .copies import publish, read_page, write_copy, write_page
from .differences import PageChange, changed_pages, file_hashes
from .finding_pages import write_finding_pages
from .marking import mark
from .new_findings import new_findings
from .storage import RECORD, VERSION


def compose(
    site: Path,
    before: BuiltSite | None,
    after: BuiltSite,
    renames: Mapping[str, str],
    metadata: dict[str, Any],
    url: str,
) -> dict[str, Any]:
    """Write the preview and return its record, which includes `metadata`."""
    changes, findings = changed_pages(before, after), new_findings(before, after, renames)
    for name, built in (("before", before), ("after", after)):
        if built:
            publish(built, site / name)
    pages = [_entry(change) for change in changes]
    old_addresses = {
        renames.get(page.files[0], page.files[0]): address
        for address, page in (before.pages.items() if before else ())
    }
    for number, change in enumerate(changes):
        _write_view(site, change, before, after, pages, number, old_addresses.get(change.source))
    record = {
        "version": VERSION,
        **metadata,
        "library": {"before": before and before.library, "after": after.library},
        "summary": summary(after.report),
        "pages": pages,
        "new_findings": [finding_json(finding) for finding in findings],
    }
    rows = write_finding_pages(site, after, worst_first(findings))
    home = {"before": before and quote(before.home), "after": quote(after.home)}
    write_page(site / "index.html", render_page("landing", **record, findings=rows, home=home))
    write_page(site / "comment.md", render_comment(record, rows, url))
    write_page(site / RECORD, json.dumps(record, indent=2) + "\n")
    return record


def _entry(change: PageChange) -> dict[str, Any]:
    side = "before" if change.status == "removed" else "after"
    return {
        "status": change.status,
        "cause": change.cause,
        "source": change.source,
        "title": change.title,
        "page": f"{side}/{quote(change.address)}",
        "changes": f"changes/{quote(change.address)}",
    }


def _write_view(
    site: Path,
    change: PageChange,
    before: BuiltSite | None,
    after: BuiltSite,
    pages: list[dict[str, Any]],
    number: int,
    old_address: str | None,
) -> None:
    """A page that was renamed counts as added, but is compared with what it was."""
    address, places = change.address, None
    old = old_address if change.status == "added" else address
    frames = {"before": old, "after": None if change.status == "removed" else address}
    if before and old and change.status != "removed":
        bodies = before.pages[old].body, after.pages[address].body
        marked = mark(*bodies, (file_hashes(before, old), file_hashes(after, address)))
        places, styles = marked.places, (ASSETS / "marks.css").read_text(encoding="utf-8")
        extra = f"<style>{styles}</style><script>{script('reveal.js', 'marks.js')}</script>"
        for side, own, body, with_marks in zip(
            frames, (old, address), bodies, marked[:2], strict=True
        ):
            page = read_page(site / side / own).replace(body, with_marks, 1)
            frames[side] = write_copy(site / side, own, "changes", page, extra)
    view = render_page(
        "change",
        top="../" * (address.count("/") + 1),
        page=pages[number],
        frames={side: name and f"{side}/{quote(str(name))}" for side, name in frames.items()},
        places=places,
        position=(number + 1, len(pages)),
        previous=pages[number - 1] if number else None,
        next=pages[number + 1] if number + 1 < len(pages) else None,
    )
    write_page(site / "changes" / address, view)
