"""Which pages differ between two builds."""

import posixpath
import re
from dataclasses import dataclass
from html import unescape
from typing import Literal
from urllib.parse import unquote

from ...library.cache.files import hash_file
from .building import BuiltSite
from .comparing import hunks_between
from .words import words_of

# Error boxes are ignored: failures are listed as findings, and flaky ones would change the page.
_ERROR_BOX = re.compile(r'<div class="[^"]*copyfrom-error[^"]*">.*?</div>\n', re.DOTALL)
_FILE = re.compile(r'(?:src|data|href)="((?:\.\./)*_(?:downloads|images|static)/[^"?#]+)')


@dataclass(frozen=True)
class PageChange:
    status: Literal["added", "changed", "removed"]
    address: str
    source: str
    title: str
    cause: str | None = None  # "docstring" or "indirect", if the page's own file is unchanged


def changed_pages(before: BuiltSite | None, after: BuiltSite) -> list[PageChange]:
    old, changes = before.pages if before else {}, []
    for address in sorted(old.keys() | after.pages.keys()):
        page = after.pages.get(address) or old[address]
        fields = address, page.files[0], page.title
        if before is None or address not in old:
            changes.append(PageChange("added", *fields))
        elif address not in after.pages:
            changes.append(PageChange("removed", *fields))
        elif _looks_different(before, after, address):
            changes.append(PageChange("changed", *fields, _cause(before, after, address)))
    return sorted(changes, key=lambda change: (change.status, change.cause or ""))


def file_hashes(built: BuiltSite, address: str) -> dict[str, str | None]:
    """The hash of each image, download and static file that a page links to, by URL."""
    folder = built.html / posixpath.dirname(address)
    names = _FILE.findall(built.pages[address].body)
    return {name: hash_file(folder / unquote(unescape(name))) for name in names}


def _looks_different(before: BuiltSite, after: BuiltSite, address: str) -> bool:
    """A page whose source was only wrapped anew looks the same."""
    old, new = (_ERROR_BOX.sub("", built.pages[address].body) for built in (before, after))
    if file_hashes(before, address) != file_hashes(after, address):
        return True
    if old == new or "".join(old.split()) != "".join(new.split()):
        return old != new
    return bool(hunks_between(words_of(old, {}), words_of(new, {})))


def _cause(before: BuiltSite, after: BuiltSite, address: str) -> str | None:
    old, new = before.pages[address], after.pages[address]

    def differ(files: list[str]) -> bool:
        return any(hash_file(before.source / f) != hash_file(after.source / f) for f in files)

    if differ(new.files[:1]):
        return None
    if differ(new.files):
        return "indirect"
    is_docstring = (old.codes, old.docstrings) != (new.codes, new.docstrings)
    return "docstring" if is_docstring else "indirect"
