"""The child process that checks pages, open ones first. It is replaced when code changes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...checks.base import Part
from ...checks.references import Resolutions, ResolvedReference, resolve_all
from ...core.errors import CheckError
from ...engine.engine import Engine
from ...engine.selection import Selection
from ...engine.tasks import Result
from ...reports.as_html import finding_row
from .channel import Channel
from .messages import Badges, Failed, PagesChecked, PagesRead, SiteChecked, Viewed, badge_class

_PAGES_PER_JOB = 12  # per batch; edits are picked up between batches
_NICENESS = 10


class CheckProcess:
    def __init__(self, channel: Channel, engine: Engine) -> None:
        self._channel, self._engine = channel, engine
        self._viewed: list[str] = []
        self._paths: dict[str, Path] = {}  # by address
        self._waiting: dict[str, None] = {}
        self._serial = 0

    def work(self, first: PagesRead) -> None:
        self._engine.expect(r for page in first.pages.values() for r in page.document.references)
        self._handle([first])
        while True:
            self._handle(self._channel.take(0))
            if self._waiting:
                self._check_batch()
                continue
            report = self._engine.check()
            entries = tuple(replace(entry, code=None) for entry in report.references)
            self._channel.send(SiteChecked(self._serial, replace(report, references=entries)))
            serial = self._serial
            while serial == self._serial and not self._waiting:
                self._handle(self._channel.take(None))

    def _handle(self, messages: Iterable[object]) -> None:
        for message in messages:
            if isinstance(message, Viewed):
                self._viewed = message.addresses
            elif isinstance(message, PagesRead):
                self._serial, present = message.serial, message.present
                paths = self._paths | {
                    address: page.path for address, page in message.pages.items()
                }
                self._paths = {address: paths[address] for address in paths if address in present}
                gone = self._engine.documents.keys() - self._paths.values()
                self._engine.adopt(dict(message.pages.values()), gone)
                self._waiting = {a: None for a in (*message.pages, *self._waiting) if a in present}

    def _check_batch(self) -> None:
        engine, total = self._engine, len(self._paths)
        batch = [address for address in self._viewed if address in self._waiting]
        batch = batch or list(self._waiting)[: _PAGES_PER_JOB * engine.settings.jobs]
        self._channel.progress("Checking pages", total - len(self._waiting), total)
        pages = [self._paths[address] for address in batch]
        references = [r for page in pages for r in engine.documents[page].references]
        resolutions = resolve_all(references, engine.context)
        self._channel.send(self._badges(resolutions, {}))
        self._channel.send(self._badges(resolutions, engine.run(engine.tasks(pages))))
        findings = engine.check(Selection(pages=pages, with_library=False)).findings
        own = [finding for finding in findings if finding.path != engine.settings.baseline]
        self._channel.send(PagesChecked(engine.files_of(pages), own))
        for address in batch:
            del self._waiting[address]

    def _badges(self, resolutions: Resolutions, results: Mapping[Part, Result]) -> Badges:
        badges = {}
        for reference, resolution in resolutions.items():
            badge: dict[str, Any] = {"target": reference.target}
            if isinstance(resolution, ResolvedReference):
                origin = self._engine.library.origins.of(resolution.docstring)
                badge["origin"] = origin and str(origin.at(resolution.block.start))
            if (result := results.get(reference)) and (entry := result.entry):
                without_verdict = "not run" if entry.status == "resolved" else "missing"
                badge["state"], badge["reason"] = entry.verdict or without_verdict, entry.reason
                badge["findings"] = list(
                    map(finding_row, self._engine.filter.rated(result.findings))
                )
            badges[badge_class(reference)] = badge
        return Badges(badges)


def serve() -> None:
    channel = Channel()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # writing the page comes first

    def work() -> None:
        first: PagesRead = channel.first_message
        try:
            with Engine(first.project, first.settings) as engine:
                CheckProcess(channel, engine).work(first)
        except CheckError as error:
            channel.send(Failed(str(error)))

    channel.serve(work)
