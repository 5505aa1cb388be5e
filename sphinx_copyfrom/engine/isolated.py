"""Check a few tasks at a time, with the findings that a check of the whole project would give.

pytest needs this. Its tests may run in any order and in several processes, so no test can rely
on what an earlier one did with the baseline.
"""

from collections.abc import Sequence
from pathlib import Path

from ..core.findings import Finding
from .baseline import Baseline
from .engine import Engine
from .selection import Selection
from .tasks import Task


def findings_of(engine: Engine, tasks: Sequence[Task], baseline: Baseline | None) -> list[Finding]:
    """The tasks have the same name."""
    found = _unsuppressed(engine, tasks)
    known = [finding for finding in found if baseline and finding in baseline]
    if not (baseline and known):
        return found
    # One entry excuses one finding, so others of the same file may have used it up.
    rules, label = {finding.rule for finding in known}, tasks[0].label
    rivals = [
        task
        for task in engine.tasks(_pages_holding(engine, {finding.path for finding in known}))
        + engine.library_tasks
        + [task for task in engine.tasks(engine.documents) if task.is_shown_docstring]
        if task.may_break(rules) and (task.label in (label, None) or label is None)
    ]
    new = set(baseline.new(_unsuppressed(engine, list(dict.fromkeys([*rivals, *tasks])))))
    return [finding for finding in found if finding not in baseline or finding in new]


def stale_entries(engine: Engine, baseline: Baseline) -> list[Finding]:
    report = engine.check(Selection(pages=_pages_holding(engine, baseline.files)))
    return [finding for finding in report.findings if finding.path == str(baseline.file)]


def _unsuppressed(engine: Engine, tasks: Sequence[Task]) -> list[Finding]:
    return engine.filter.apply(f for result in engine.run(tasks).values() for f in result.findings)


def _pages_holding(engine: Engine, files: set[str]) -> list[Path]:
    return [page for page in engine.documents if not files.isdisjoint(engine.files_of([page]))]
