"""The child that checks the pages, those that are looked at first. It lives until code changes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...checks.references import Resolved
from ...model import CheckError, Reference
from ...pages.conf import Conf
from ...pages.content import PageContent, Wanted
from ...pages.parsing import read_page
from ...pages.projects import Project
from ...pipeline import with_written_parts
from ...pipeline.checker import Checker, Resolutions, Result
from ...pipeline.sites import Extent, check_site
from ...reports.as_html import finding_row
from ...rules import with_severities
from ...settings import Settings
from .channel import Channel, Message
from .hooks import hook

_PAGES_PER_JOB = 12  # in one batch; between batches, an edit gets its turn
_NICENESS = 10


class Inspector:
    def __init__(self, channel: Channel, checker: Checker) -> None:
        self._channel, self._checker = channel, checker
        self._project = Project(Path(channel.order["root"]), Conf(channel.order["conf"]))
        self._viewed: list[str] = channel.order["viewed"]
        self._paths: dict[str, Path] = {}  # by address
        self._contents: dict[Path, PageContent] = {}
        self._waiting: dict[str, None] = {}
        self._serial = 0

    def work(self) -> None:
        self._take_in(self._channel.order)
        while True:
            for message in self._channel.take(0):
                self._take_in(message)
            if self._waiting:
                self._check_some()
                continue
            root = self._project.root
            report, _ = check_site(self._checker, root, self._contents, Extent(folders=[root]))
            brief = replace(
                report, references=tuple(replace(r, code=None) for r in report.references)
            )
            self._channel.send("report", serial=self._serial, report=asdict(brief))
            serial = self._serial
            while serial == self._serial and not self._waiting:
                for message in self._channel.take(None):
                    self._take_in(message)

    def _take_in(self, message: Message) -> None:
        if message["kind"] == "viewed":
            self._viewed = message["pages"]
            return
        is_first, self._serial = message is self._channel.order, message["serial"]
        paths = {address: Path(page["path"]) for address, page in message["pages"].items()}
        read = {paths[a]: PageContent.from_json(p["content"]) for a, p in message["pages"].items()}
        project = replace(self._project, pages=tuple(filter(self._project.markup, read)))
        settings = self._checker.settings
        if is_first:
            self._checker.expect(r for content in read.values() for r in content.references)
            read = with_written_parts(project, read, self._checker)
        elif settings.claims or settings.run_inline:  # a cache knows each file as it first saw it
            for page in project.pages:
                own = read_page(project, page, Wanted(settings.claims, settings.run_inline))
                read[page] = replace(read[page], claims=own.claims, inline=own.inline)
        present, known = set(message["present"]), self._contents | read
        self._paths = {a: path for a, path in (self._paths | paths).items() if a in present}
        self._contents = {path: known[path] for path in self._paths.values()}
        self._waiting = dict.fromkeys(a for a in (*paths, *self._waiting) if a in present)

    def _check_some(self) -> None:
        checker, total = self._checker, len(self._paths)
        batch = [address for address in self._viewed if address in self._waiting]
        batch = batch or list(self._waiting)[: _PAGES_PER_JOB * checker.settings.jobs]
        self._channel.progress("Checking pages", total - len(self._waiting), total)
        pages = [self._paths[address] for address in batch]
        resolutions = checker.resolve(r for page in pages for r in self._contents[page].references)
        self._channel.send("badges", badges=dict(self._badges(resolutions, {})))
        report, results = check_site(checker, self._project.root, self._contents, Extent(pages))
        self._channel.send("badges", badges=dict(self._badges(resolutions, results)))
        files = [str(f) for page in pages for f in (page, *self._contents[page].included)]
        self._channel.send("findings", files=files, findings=list(map(asdict, report.findings)))
        for address in batch:
            del self._waiting[address]

    def _badges(
        self, resolutions: Resolutions, results: Mapping[Reference, Result]
    ) -> Iterable[tuple[str, dict[str, Any]]]:
        settings = self._checker.settings
        for reference, resolution in resolutions.items():
            badge: dict[str, Any] = {"target": reference.target}
            if isinstance(resolution, Resolved):
                found = resolution.found
                origin = self._checker.origins.find(found.sources, found.docstring)
                badge["origin"] = origin and str(origin.at(resolution.blocks[-1].start))
            if result := results.get(reference):
                checked = result.checked
                without_verdict = "not run" if checked.status == "resolved" else "missing"
                findings = with_severities(result.findings, settings.severity)
                badge["state"] = checked.verdict or without_verdict
                badge["reason"] = checked.reason
                badge["findings"] = list(map(finding_row, findings))
            yield hook(reference), badge


def serve() -> None:
    channel = Channel()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # writing the page comes first

    def work() -> None:
        try:
            settings = Settings(**channel.order["settings"])
            with Checker(settings, Path(channel.order["root"])) as checker:
                Inspector(channel, checker).work()
        except CheckError as error:
            channel.send("failed", text=str(error))

    channel.serve(work)
