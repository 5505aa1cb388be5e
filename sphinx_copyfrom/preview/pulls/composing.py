"""Lay out a preview: both sites, a view of each change, the landing page and the record."""

import json
import os
import posixpath
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...core.findings import worst_first
from ...reports.as_html import finding_row
from ...reports.as_json import finding_json
from ...reports.summary import summary
from .. import ASSETS, render_page
from .building import BuiltSite
from .comment import render_comment
from .differences import PageChange, changed_pages, file_hashes, new_findings
from .marking import mark
from .storage import RECORD, VERSION


def compose(
    site: Path, before: BuiltSite | None, after: BuiltSite, metadata: dict[str, Any], url: str
) -> dict[str, Any]:
    """Write the preview and return its record, which includes `metadata`."""
    changes, findings = changed_pages(before, after), new_findings(before, after)
    for name, built in (("before", before), ("after", after)):
        if built:
            shutil.copytree(built.html, site / name, ignore=_symlinks)
    pages = [_entry(change) for change in changes]
    for number, change in enumerate(changes):
        _write_view(site, change, before, after, pages, number)
    record = {
        "version": VERSION,
        **metadata,
        "library": {"before": before and before.library, "after": after.library},
        "summary": summary(after.report),
        "pages": pages,
        "new_findings": [finding_json(finding) for finding in findings],
    }
    links = _page_links(after)
    rows = [finding_row(finding) | {"link": links.get(finding.path)} for finding in findings]
    home = {"before": before and quote(before.home), "after": quote(after.home)}
    _write(site / "index.html", render_page("landing", **record, findings=rows, home=home))
    _write(site / "comment.md", render_comment(record, worst_first(findings), url))
    _write(site / RECORD, json.dumps(record, indent=2) + "\n")
    return record


def _symlinks(folder: str, names: list[str]) -> list[str]:
    """Skip symlinks: publishing the site could expose the files that they point to."""
    return [name for name in names if os.path.islink(os.path.join(folder, name))]


def _page_links(built: BuiltSite) -> dict[str, str]:
    pages = built.pages.items()
    return {file: f"after/{quote(address)}" for address, page in pages for file in page.files}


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
) -> None:
    address, places = change.address, None
    frames = {
        "before": change.status != "added" and address,
        "after": change.status != "removed" and address,
    }
    if before and change.status == "changed":
        bodies = before.pages[address].body, after.pages[address].body
        marked = mark(*bodies, (file_hashes(before, address), file_hashes(after, address)))
        places, extra = marked.places, (ASSETS / "marks.html").read_text(encoding="utf-8")
        for side, body, with_marks in zip(frames, bodies, marked[:2], strict=True):
            # Written beside the original page, so that relative links still work.
            frames[side] = name = f"{posixpath.splitext(address)[0]}.changes.html"
            page = (site / side / address).read_text(encoding="utf-8", errors="replace")
            _write(site / side / name, page.replace(body, f"{with_marks}{extra}", 1))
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
    _write(site / "changes" / address, view)


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="backslashreplace")
