"""The messages between the server and its two child processes.

Each save gets a serial number, so that an answer about an older save can be ignored. A page's
address is its path in the site, such as "guide/intro.html".
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...core.findings import Finding
from ...core.location import Location
from ...core.report import Report
from ...core.settings.schema import Settings
from ...library.cache.store import digest
from ...projects.conf import SphinxOptions
from ...projects.discovery import Project
from ...projects.settings_files import Layer
from ...sources.document import Document, Reference


class ReadPage(NamedTuple):
    path: Path
    document: Document
    objects: Sequence[str] = ()  # the full names of those that it describes


class LiveOptions(NamedTuple):
    """What `copyfrom serve` was given."""

    root: Path
    flags: Layer
    config: Path | None
    unwatched: Sequence[str]
    watched: Sequence[str]
    sphinx: SphinxOptions


class StartBuild(NamedTuple):
    options: LiveOptions
    work: Path
    served: Path
    serial: int
    changed: set[str]
    viewed: list[str]
    setup: list[str]  # files and folders whose change makes all of `work` useless
    may_resume: bool  # `work` is from an earlier run of the server


class FilesChanged(NamedTuple):
    serial: int
    paths: set[str]
    in_library: bool


class Viewed(NamedTuple):
    """The pages that are open in a browser. They are written and checked first."""

    addresses: list[str]


class PagesRead(NamedTuple):
    """From the build process. The server passes it on to the check process."""

    serial: int
    project: Project
    settings: Settings
    home: str
    present: set[str]  # the address of every page
    pages: dict[str, ReadPage]  # those that were just read


class WatchFiles(NamedTuple):
    library: list[str]
    path: list[str]
    folders: list[str]
    files: list[str]
    cache: str | None


class Published(NamedTuple):
    names: list[str]


class EditsWritten(NamedTuple):
    """The edited and the viewed pages are up to date."""

    serial: int
    warnings: list[str]


class SiteWritten(NamedTuple):
    serial: int
    warnings: list[str]


class Restart(NamedTuple):
    fresh: bool


class Badge(NamedTuple):
    origin: Location | None = None
    state: str | None = None  # None while it runs
    reason: str | None = None
    findings: Sequence[Finding] = ()


class Badges(NamedTuple):
    by_class: dict[str, Badge]


class Superseded(NamedTuple):
    """The check process is busy with something that a page no longer has."""


class PagesChecked(NamedTuple):
    serial: int
    files: set[str]
    findings: Sequence[Finding]


class SiteChecked(NamedTuple):
    serial: int
    report: Report


class Stage(NamedTuple):
    name: str
    done: int = 0
    total: int = 0


class Failed(NamedTuple):
    text: str
    serial: int | None = None


def badge_class(reference: Reference) -> str:
    """The CSS class that links a badge to its block. It stays the same when the block moves."""
    return f"copyfrom-live-{digest(reference.target, reference.run)[:12]}"
