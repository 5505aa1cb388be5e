"""Keep what the checks that only read have found in a page, so an unchanged page costs nothing.

An entry holds while the page, the library's source and its history are the same, and while the
library would give the same answers to all that was asked of it in the check that made the entry.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from ..checks.base import Check, Context
from ..checks.changes import history_of
from ..checks.commands.check import metadata_of
from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Block, Record, Tally
from ..library.cache.store import digest
from ..projects.discovery import Project
from ..sources.document import Document
from .reading import page_keys
from .tasks import Result, Task, plan_tasks


@dataclass(frozen=True)
class _Reading:
    location: Location
    findings: list[Finding] = field(compare=False)
    tallies: list[tuple[Tally, int]] = field(compare=False)
    blocks: list[Block] = field(compare=False)

    def items(self) -> list[Finding | Record]:
        tallies = (tally for tally, number in self.tallies for _ in range(number))
        return [*self.findings, *tallies, *self.blocks]


_KEPT = Check[_Reading](name="reading", rules=(), parts=lambda *_: (), run=lambda r, _: r.items())


class KeptReadings:
    def __init__(self, project: Project, context: Context) -> None:
        self._library, self._cache = context.library, context.library.cache
        settings = replace(context.settings, given=frozenset(), jobs=1)
        self._setting = digest(settings, project.conf.names, sorted(context.packages))
        self._history = history_of(context) if settings.claims or settings.usage else None
        self._setting += (
            digest(self._history.version, metadata_of(context)) if self._history else ""
        )
        self._page_key = page_keys(project, True, self._cache)
        self._answers_hold = cache(self._library.answers_hold)
        self._new: dict[Path, list[Task]] = {}

    def plan(
        self, page: Path, document: Document, checks: Sequence[Check[Any]], context: Context
    ) -> list[Task]:
        reading = [check for check in checks if _only_reads(check)]
        if not (reading and _stands_alone(document)):
            return plan_tasks(document, checks, context)
        others = plan_tasks(document, (check for check in checks if check not in reading), context)
        kept = self._cache.from_files(self._key(page))
        if kept and self._answers_hold(kept["answers"]):
            found = msgspec.convert(kept["reading"], _Reading)
            return others + [Task(found, (_KEPT,))] * bool(
                found.findings or found.tallies or found.blocks
            )
        self._new[page] = plan_tasks(document, reading, context)
        return others + self._new[page]

    def keep(self, results: Mapping[Task, Result]) -> None:
        """Those of the pages that were read in this check."""
        if self._history and self._history.has_failed:
            return
        done = {
            page: [results[task] for task in tasks]
            for page, tasks in self._new.items()
            if all(task in results and not results[task].rests_on_a_run for task in tasks)
        }
        answers = self._library.keep_answers() if done else ""
        for page, own in done.items():
            records = [record for result in own for record in result.records]
            reading = _Reading(
                Location(str(page), 0),
                [finding for result in own for finding in result.findings],
                list(Counter(record for record in records if isinstance(record, Tally)).items()),
                [record for record in records if isinstance(record, Block)],
            )
            if all(isinstance(record, Tally | Block) for record in records):
                value = {"answers": answers, "reading": msgspec.to_builtins(reading)}
                self._cache.keep_from_files(self._key(page), value, [str(page)])

    def _key(self, page: Path) -> object:
        return "reading", str(page), self._page_key(page), self._setting


def _only_reads(check: Check[Any]) -> bool:
    """A check of the docstrings that pages show is left out, since pages share its tasks."""
    return check.needs_packages and "run" not in check.switches and not check.comments


def _stands_alone(document: Document) -> bool:
    """Whether its file is all that it rests on. Its comments would need the tasks themselves."""
    shows_a_file = any(block.directive == "literalinclude" for block in document.code_blocks)
    rests_on_more = (
        document.included or document.is_from_sphinx or document.is_program or shows_a_file
    )
    return bool(document.path) and not (rests_on_more or document.suppressions)
