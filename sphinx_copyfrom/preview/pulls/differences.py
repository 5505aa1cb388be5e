"""Which pages and findings differ between two builds."""

import posixpath
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from ...core.findings import Finding, identity
from ...library.cache.files import hash_bytes
from .building import Built

# A failure is news as a finding. Its box would also make every flaky example a change.
_ERROR_BOX = re.compile(r'<div class="[^"]*copyfrom-error[^"]*">.*?</div>\n', re.DOTALL)
_FILE = re.compile(r'(?:src|data|href)="((?:\.\./)*_(?:downloads|images|static)/[^"?#]+)')


@dataclass(frozen=True)
class PageChange:
    """`cause` tells a changed page whose own text is the same: "docstring" or "indirect"."""

    status: Literal["added", "changed", "removed"]
    address: str
    source: str
    title: str
    cause: str | None = None


def changed_pages(before: Built | None, after: Built) -> list[PageChange]:
    old, changes = before.pages if before else {}, []
    for address in sorted(old.keys() | after.pages.keys()):
        page = after.pages.get(address) or old[address]
        facts = address, page.files[0], page.title
        if before is None or address not in old:
            changes.append(PageChange("added", *facts))
        elif address not in after.pages:
            changes.append(PageChange("removed", *facts))
        elif _look(before, address) != _look(after, address):
            changes.append(PageChange("changed", *facts, _cause(before, after, address)))
    return sorted(changes, key=lambda change: (change.status, change.cause or ""))


def pictures(built: Built, address: str) -> dict[str, str | None]:
    """The content of each image and download of a page, by how the page names it."""
    folder = built.html / posixpath.dirname(address)
    names = _FILE.findall(built.pages[address].body)
    return {name: _content(folder / unquote(unescape(name))) for name in names}


def _look(built: Built, address: str) -> object:
    return _ERROR_BOX.sub("", built.pages[address].body), pictures(built, address)


def _cause(before: Built, after: Built, address: str) -> str | None:
    old, new = before.pages[address], after.pages[address]

    def differ(files: list[str]) -> bool:
        return any(_content(before.source / f) != _content(after.source / f) for f in files)

    if differ(new.files[:1]):
        return None
    if differ(new.files):
        return "indirect"
    uses_other_code = old.modules != new.modules or differ(new.modules)
    return "docstring" if old.codes != new.codes or uses_other_code else "indirect"


def _content(file: Path) -> str | None:
    with suppress(OSError):
        return hash_bytes(file.read_bytes())
    return None


def new_findings(before: Built | None, after: Built) -> list[Finding]:
    """A finding that only moved to another line is not new."""

    def key(finding: Finding) -> object:
        return finding.path, finding.rule, identity(finding)

    known, new = Counter(map(key, before.report.findings if before else ())), []
    for finding in after.report.findings:
        known[key(finding)] -= 1
        if known[key(finding)] < 0:
            new.append(finding)
    return new
