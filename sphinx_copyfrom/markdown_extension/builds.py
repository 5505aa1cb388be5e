"""One build's check. Its engine stays open, for the references that only the builder can see."""

import atexit
import logging
import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..core.wording import count, printable
from ..engine.configuration import project_settings
from ..engine.engine import Engine
from ..engine.tasks import Result
from ..projects.discovery import whole_project
from ..projects.settings_files import Layer
from ..reports.as_text import render_finding
from ..reports.summary import summary
from ..sources.document import Document, Reference
from ..sources.markers import Target
from ..sources.source import Source
from .builders import Page

_LEVELS = {"error": logging.ERROR, "warning": logging.WARNING, "note": logging.INFO}
_lock = threading.RLock()  # Zensical converts pages in several threads
_latest: list["Build"] = []


class Content(NamedTuple):
    code: str
    language: str
    problems: tuple[str, ...]


def build_of(page: Page) -> "Build":
    """Raises `CheckError` if the build must fail."""
    with _lock:
        if not (_latest and _latest[0].covers(page)):
            _close()
            _latest.append(Build(page))
        _latest[0].require_no_errors(page)
        return _latest[0]


@atexit.register
def _close() -> None:
    while _latest:
        _latest.pop().engine.close()


class Build:
    def __init__(self, page: Page) -> None:
        if page.is_served:  # a new .pyc file would look like an edit of the library
            os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        project = whole_project(page.docs)
        settings = project_settings(project, None, Layer({}, "the build", page.docs))
        self.engine = engine = Engine(project, settings)
        self._token, self._logger = page.build, page.logger
        self._times = {file: _changed_at(file) for file in project.pages}
        self._errors: list[Finding] = []
        self._contents: dict[str, Content] = {}
        try:
            engine.read(preload=True)
            engine.reuse_readings()
            report = engine.check()
            self._log(report.findings)
            self._keep(engine.run(engine.tasks(engine.documents)).values())
        except BaseException:
            engine.close()
            raise
        for warning in report.warnings:
            self._logger.warning("copyfrom: %s", printable(warning))
        self._logger.info("copyfrom: %s", summary(report))
        if page.is_served:
            page.watched.extend(own for own in engine.library_folders() if own not in page.watched)
        engine.library.cache.flush()

    def covers(self, page: Page) -> bool:
        """Zensical converts a saved page again within the same build."""
        changed_at = _changed_at(page.file)
        is_same = self._times.setdefault(page.file, changed_at) == changed_at
        return page.build is self._token and is_same

    def require_no_errors(self, page: Page) -> None:
        if self._errors and not page.is_served:
            first = self._errors[0]
            errors = count(len(self._errors), "error")
            raise CheckError(f"{errors}; the first is at {first.location}: {first.message}")

    def content(self, target: Target, page: Page) -> Content:
        with _lock:
            if str(target) not in self._contents:  # as on a page that a plugin generates
                self._check_alone(target, page)
            self.require_no_errors(page)
            return self._contents[str(target)]

    def _check_alone(self, target: Target, page: Page) -> None:
        lines = enumerate(Source.for_display(str(page.file)).lines, 1)
        line = next((number for number, text in lines if target.object_path in text), 1)
        reference = Reference(Location(str(page.file), line), target.object_path, target.name)
        results = self.engine.run(self.engine.tasks_of(Document(references=[reference]))).values()
        self._log(self.engine.filter.apply(f for result in results for f in result.findings))
        self._keep(results)
        self.engine.library.cache.flush()

    def _log(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self._logger.log(_LEVELS[finding.severity], "%s", render_finding(finding))
            self._errors += [finding] * (finding.severity == "error")

    def _keep(self, results: Iterable[Result]) -> None:
        errors = {(finding.location, finding.rule) for finding in self._errors}
        for result in results:
            if (entry := result.entry) and entry.kind == "reference":
                code = f"COPY-FROM: {entry.target}" if entry.code is None else entry.code
                content = Content(code, entry.language or "text", result.problems(errors))
                self._contents.setdefault(entry.target, content)


def _changed_at(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_mtime_ns
    return 0
