"""The engine's tasks as pytest tests."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pytest

from ..core.errors import CheckError
from ..core.findings import Finding
from ..engine.baseline import Baseline
from ..engine.engine import Engine
from ..engine.isolated import findings_of, stale_entries
from ..engine.tasks import Result, Task, all_skipped_warning
from ..engine.warnings import nothing_proved
from ..reports.as_text import render_finding


class CopyFromWarning(UserWarning):
    """A finding whose severity is `warning`, or a warning about the whole project."""


class Site:
    """One project in one pytest process. Its worker lives as long as the session."""

    def __init__(self, engine: Engine, warnings: Sequence[str]) -> None:
        self.engine, self._warnings = engine, warnings
        self.baseline = Baseline(engine.settings.baseline) if engine.settings.baseline else None
        self.selected: list[Task] = []
        self.showing: dict[Task, Path] = {}  # for each docstring, the page whose test checks it
        self.has_project_tests = False  # whether the tests of no page have been collected
        self._has_asked = False
        self.read = cache(engine.read)

    @cached_property
    def warnings(self) -> list[str]:
        nothing = [nothing_proved(self.engine.settings)] if self.engine.proves_nothing() else []
        return [*self._warnings, *(warning.text for warning in (*self.engine.warnings(), *nothing))]

    def run(self, tasks: Sequence[Task]) -> list[Result]:
        if not self._has_asked:  # for all tests at once, which is far quicker
            self._has_asked = True
            self.engine.ask(self.selected)
        return list(self.engine.run(tasks).values())

    @cached_property
    def examples(self) -> list[Task]:
        return [task for task in self.selected if task.examples(self.engine.context)]


class _Item(pytest.Item):
    def __init__(self, *, site: Site, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.site = site

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, CheckError):
            return f"copyfrom: {excinfo.value}"
        return super().repr_failure(excinfo, style)

    def deliver(self, findings: Sequence[Finding]) -> None:
        for finding in findings:
            if finding.severity == "warning":
                text = f"{finding.message} [{finding.rule}]"
                warnings.warn_explicit(text, CopyFromWarning, finding.path, finding.line)
            elif finding.severity == "note":
                self.add_report_section("call", "copyfrom", render_finding(finding))
        if errors := [finding for finding in findings if finding.severity == "error"]:
            pytest.fail("\n".join(map(render_finding, errors)), pytrace=False)

    def warn_of_project(self, texts: Iterable[str]) -> None:
        for text in texts:
            warnings.warn_explicit(text, CopyFromWarning, str(self.site.engine.project.root), 0)


class TasksItem(_Item):
    """One reference, or all that one kind of check looks at in a page."""

    def __init__(self, *, tasks: list[Task], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.tasks = tasks

    def reportinfo(self) -> tuple[str, int, str]:
        location = self.tasks[0].part.location
        return location.path, location.line - 1, f"COPY-FROM {self.name}"

    def runtest(self) -> None:
        site = self.site
        result = site.run(self.tasks)[0]
        if entry := result.entry:
            self.user_properties.append(("cached", bool(entry.cached)))
        self.deliver(findings_of(site.engine, self.tasks, site.baseline))
        if entry and entry.verdict == "skipped":
            if site.examples[:1] == self.tasks:  # one test asks for all, whichever process has it
                entries = (site.run([task])[0].entry for task in site.examples)
                self.warn_of_project(all_skipped_warning(entries))
            pytest.skip(entry.reason or "")
        if entry and (entry.status != "resolved" or entry.verdict not in ("passed", None)):
            rule = result.findings[0].rule
            pytest.xfail(f"{rule} is excused by the settings, a comment or the baseline")


class ProjectItem(_Item):
    """What concerns no single page: warnings, and comments and baseline entries left unused."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"COPY-FROM {self.name}"

    def runtest(self) -> None:
        engine, baseline = self.site.engine, self.site.baseline
        self.warn_of_project(self.site.warnings)
        stale = stale_entries(engine, baseline) if baseline else []
        self.deliver(engine.unused_suppressions(engine.documents) + stale)
