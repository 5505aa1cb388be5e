"""The child process that checks pages, open ones first. It is replaced when code changes."""

import os
from collections.abc import Iterable
from dataclasses import replace

from ...checks.references import ResolvedReference, resolve_all
from ...core.errors import CheckError
from ...core.location import Location
from ...engine.tasks import Result
from ...engine.workspace import Workspace
from ...sources.document import Reference
from .channel import Channel
from .messages import (
    Badge,
    Badges,
    Failed,
    PagesChecked,
    PagesRead,
    ReadPage,
    SiteChecked,
    Viewed,
    badge_class,
)
from .running_work import RunningWork

_PAGES_PER_JOB = 12  # per batch; edits are picked up between batches
_NICENESS = 10


class CheckProcess:
    def __init__(self, channel: Channel, workspace: Workspace, running: RunningWork) -> None:
        self._channel, self._running = channel, running
        self._workspace, self._engine = workspace, workspace.engine
        self._viewed: list[str] = []
        self._pages: dict[str, ReadPage] = {}  # by address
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
            report = self._workspace.report()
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
                pages = self._pages | message.pages
                self._pages = {address: pages[address] for address in pages if address in present}
                gone = self._engine.documents.keys() - {page.path for page in self._pages.values()}
                read = {page.path: page.document for page in message.pages.values()}
                self._workspace.adopt(read, gone)
                self._waiting = {a: None for a in (*message.pages, *self._waiting) if a in present}

    def _check_batch(self) -> None:
        workspace, engine, total = self._workspace, self._engine, len(self._pages)
        batch = [address for address in self._viewed if address in self._waiting]
        batch = batch or list(self._waiting)[: _PAGES_PER_JOB * engine.settings.jobs]
        self._channel.progress("Checking pages", total - len(self._waiting), total)
        pages = [self._pages[address].path for address in batch]
        self._running.begin(
            {
                task: (address, self._pages[address])
                for address, page in zip(batch, pages, strict=True)
                for task in workspace.tasks([page])
                if task.label or isinstance(task.part, Reference)
            }
        )
        origins = self._origins(r for page in pages for r in engine.documents[page].references)
        self._channel.send(Badges({badge_class(r): Badge(at) for r, at in origins.items()}))
        for task, result in workspace.run_each(workspace.tasks(pages)):
            self._running.finish(task)
            if isinstance(task.part, Reference):
                badge = self._badge(origins.get(task.part), result)
                self._channel.send(Badges({badge_class(task.part): badge}))
        findings = workspace.findings(pages)
        self._channel.send(PagesChecked(self._serial, engine.files_of(pages), findings))
        for address in batch:
            del self._waiting[address]

    def _origins(self, references: Iterable[Reference]) -> dict[Reference, Location]:
        origins = {}
        for reference, found in resolve_all(list(references), self._engine.context).items():
            if isinstance(found, ResolvedReference) and (
                origin := self._engine.library.origins.of(found.docstring)
            ):
                origins[reference] = origin.at(found.block.start)
        return origins

    def _badge(self, origin: Location | None, result: Result) -> Badge:
        if not (entry := result.entry):
            return Badge(origin)
        state = entry.verdict or ("not run" if entry.status == "resolved" else "missing")
        return Badge(origin, state, entry.reason, self._engine.filter.rated(result.findings))


def serve() -> None:
    channel = Channel()
    running = RunningWork(channel)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # writing the page comes first

    def work() -> None:
        first: PagesRead = channel.first_message
        try:
            with Workspace(first.project, first.settings) as workspace:
                CheckProcess(channel, workspace, running).work(first)
        except CheckError as error:
            channel.send(Failed(str(error)))

    channel.serve(work, running.on_message)
