"""Find the `copyfrom: ignore` comments that excuse nothing.

A comment is unused only if its rule was really looked for. One above a skipped example, for
instance, may be needed on another machine.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..checks.base import Check
from ..checks.registry import CHECKS, RULES
from ..checks.suppressions import UNUSED_SUPPRESSION, suppression_problem
from ..core.findings import Finding
from ..sources.document import Document, Reference, Suppression
from .tasks import Task

if TYPE_CHECKING:
    from .engine import Engine

# A flaky example passes at times, and `migrate` heeds a comment on a block that is nearly a copy.
_NEVER_UNUSED = {"flaky-example", "inline-copy"}
_PAGE_CHECKS = [check for check in CHECKS if check.looks_at_pages]


def unused_comments(
    engine: Engine, pages: Collection[Path], checks: Collection[Check[Any]]
) -> Iterator[Finding]:
    """The unused comments of these pages. `checks` are the checks that are switched on."""
    settings = engine.context.settings
    if settings.severity.get(UNUSED_SUPPRESSION.name) == "off":
        return
    checks = [check for check in checks if engine.context.packages or not check.needs_packages]
    rules = {rule.name for check in checks for rule in check.rules} - _NEVER_UNUSED
    rules = {rule for rule in rules if settings.severity.get(rule) != "off"}
    for holders, comments in _by_holders(engine).items():
        documents = [engine.documents[page] for page in holders]
        if any(page not in pages or settings.excludes(page) for page in holders):
            continue
        if any(document.failures for document in documents):
            continue
        evidence = _Evidence(engine, engine.tasks(holders), documents, checks)
        for comment in comments:
            if idle := [r for r in comment.rules if r in rules and evidence.is_absent(r, comment)]:
                yield UNUSED_SUPPRESSION.at(
                    comment.location,
                    f"this comment ignores {', '.join(idle)}, but there is no such finding",
                    subject=",".join(idle),
                    help="remove the comment, or move it just above the line that it is about"
                    if len(idle) == len(comment.rules)
                    else f"remove {', '.join(idle)} from the comment",
                )


def _by_holders(engine: Engine) -> dict[tuple[Path, ...], list[Suppression]]:
    """A comment in an included file may be needed by any of the pages that include it."""
    holders: dict[Suppression, list[Path]] = defaultdict(list)
    for page, document in engine.documents.items():
        for comment in document.suppressions:
            is_own = comment.location.path == str(page)
            if (is_own or engine.project.is_whole) and not suppression_problem(comment, RULES):
                holders[comment].append(page)
    groups = defaultdict(list)
    for comment, pages in holders.items():
        groups[tuple(pages)].append(comment)
    return groups


@dataclass
class _Evidence:
    """What the tasks of some pages show about the lines that a comment covers."""

    engine: Engine
    tasks: list[Task]
    documents: list[Document]
    checks: Collection[Check[Any]]

    def is_absent(self, rule: str, comment: Suppression) -> bool:
        path = comment.location.path
        lines = [(path, line) for line in range(comment.first, comment.last + 1)]
        inside = [task for line in lines for task in self._by_line.get(line, ())]
        results = self.engine.run(inside).values()
        found = {(f.rule, f.path, f.line) for result in results for f in result.findings}
        if any((rule, *line) in found or (rule, *line) in self._found for line in lines):
            return False
        if shown := [t for t in self.tasks if comment in t.comments and t.may_break([rule])]:
            broken = {f.rule for one in self.engine.run(shown).values() for f in one.findings}
            return rule not in broken and all(self._is_conclusive(task, rule) for task in shown)
        if looked := [task for task in inside if task.may_break([rule])]:
            return all(self._is_conclusive(task, rule) for task in looked)
        if any(isinstance(task.part, Reference) and not task.part.run for task in inside):
            return False
        off = [c for c in _PAGE_CHECKS if c not in self.checks and RULES[rule] in c.rules]
        is_code = not self._code_lines.isdisjoint(lines)
        # A check that is off might run this code, or read any line as a claim.
        if any(is_code or check.needs_packages for check in off):
            return False
        # The lines may belong to a part that starts above them, such as a list or a session.
        above = [
            task
            for task in self._spanning
            if task.may_break([rule])
            and not task.is_shown_docstring
            and (task.part.location.path != path or task.part.location.line < comment.first)
        ]
        if is_code:
            return bool(above) and all(self._is_conclusive(task, rule) for task in above)
        nearest = max(above, key=lambda task: task.part.location.line, default=None)
        return nearest is None or self._is_conclusive(nearest, rule)

    def _is_conclusive(self, task: Task, rule: str) -> bool:
        result = self.engine.run([task])[task.part]
        # One error may hide another: an example that raises has no output to compare.
        if any(f.severity == "error" and f.rule != rule for f in result.findings):
            return False
        if any(record.is_unverifiable for record in result.records):
            return False
        needs_run = all("run" in c.switches for c in task.checks if RULES[rule] in c.rules)
        if not (needs_run and (entry := result.entry)):
            return True
        return entry.verdict in ("passed", "failed") and not entry.statements_skipped

    @cached_property
    def _by_line(self) -> dict[tuple[str, int], list[Task]]:
        tasks = defaultdict(list)
        for task in self.tasks:
            if any(check.rules for check in task.checks):  # the others only count
                tasks[task.part.location.path, task.part.location.line].append(task)
        return tasks

    @cached_property
    def _spanning(self) -> list[Task]:
        """The tasks whose findings may stand below their first line."""
        return [task for task in self.tasks if not isinstance(task.part, Reference)]

    @cached_property
    def _found(self) -> set[tuple[str, str, int]]:
        results = self.engine.run(self._spanning).values()
        return {(f.rule, f.path, f.line) for result in results for f in result.findings}

    @cached_property
    def _code_lines(self) -> set[tuple[str, int]]:
        return {
            (block.location.path, block.location.line + offset)
            for document in self.documents
            for block in document.code_blocks
            for offset in range(max(len(block.lines), 1))
        }
