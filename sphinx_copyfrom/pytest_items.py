"""Pages as pytest files, and references as tests."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from .checks.claims import Question
from .model import CheckError, Claim, Finding, InlineBlock, Reference
from .pages.content import PageContent
from .pages.projects import Project, find_projects
from .pipeline import project_settings, read_pages
from .pipeline.checker import Checker, Resolutions, Result
from .pipeline.claiming import packages_of, questions_by_page, run_inline, verify
from .pipeline.sieve import Sieve
from .pipeline.sites import open_sieve
from .reports.as_text import render_finding
from .rules import with_severities
from .settings import Layer


class CopyFromWarning(UserWarning):
    """A finding whose severity is `warning`."""


class Site:
    """One project in one pytest process. Its worker lives as long as the session."""

    def __init__(self, project: Project, checker: Checker) -> None:
        self.project, self.checker = project, checker
        self.selected: list[Reference] = []

    @cached_property
    def contents(self) -> dict[Path, PageContent]:
        return read_pages(self.project, self.checker, preload=False)

    @cached_property
    def resolutions(self) -> Resolutions:
        return self.checker.resolve(self.selected)

    @cached_property
    def questions(self) -> dict[Path, list[Question]]:
        return questions_by_page(self.contents, self.checker)

    @cached_property
    def sieve(self) -> Sieve:
        return open_sieve(self.checker, self.contents.values())


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._open = ExitStack()
        self._sites: dict[Path, Site] = {}
        self._folders: set[Path] = set()

    def pytest_sessionstart(self) -> None:
        here = self._config.invocation_params.dir
        paths = [here / argument.partition("::")[0] for argument in self._config.args]
        try:
            projects, _ = find_projects(path for path in paths if path.exists())
            if not projects:
                raise CheckError(f"there are no pages in {', '.join(self._config.args)}")
            for project in projects:
                settings = project_settings(project, None, Layer({}, "pytest", here))
                site = Site(project, self._open.enter_context(Checker(settings, project.root)))
                self._sites.update(dict.fromkeys(project.pages, site))
        except CheckError as error:
            raise pytest.UsageError(f"--copyfrom: {error}") from None
        self._folders = {folder for page in self._sites for folder in page.parents}

    def pytest_unconfigure(self) -> None:
        self._open.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """pytest passes over folders named `build` or `dist`, where pages may well be."""
        options = self._config.option
        if collection_path not in self._folders or options.ignore or options.ignore_glob:
            return None
        patterns = self._config.getini("norecursedirs")
        return False if any(fnmatch(collection_path.name, p) for p in patterns) else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Page | None:
        site = self._sites.get(file_path)
        return Page.from_parent(parent, path=file_path, site=site) if site else None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, ReferenceItem):
                item.site.selected.append(item.subject)


class Page(pytest.File):
    def __init__(self, *, site: Site, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.site = site

    def collect(self) -> Iterator[pytest.Item]:
        content = self.site.contents[self.path]
        seen: Counter[str] = Counter()

        def named(name: str) -> str:
            """With no line number, so that `--lf` still finds it after an edit."""
            seen[name] += 1
            return name if seen[name] == 1 else f"{name}[{seen[name]}]"

        for reference in content.references:
            name = named(reference.target)
            yield ReferenceItem.from_parent(self, name=name, site=self.site, subject=reference)
        for finding in with_severities(content.findings, self.site.checker.settings.severity):
            name = named(finding.rule)
            yield FindingItem.from_parent(self, name=name, site=self.site, subject=finding)
        if questions := self.site.questions[self.path]:
            yield ClaimsItem.from_parent(
                self, name="claims", site=self.site, subject=questions[0].claim
            )
        if content.inline:
            yield InlineItem.from_parent(
                self, name="inline", site=self.site, subject=content.inline[0]
            )


class _Item(pytest.Item):
    def __init__(
        self, *, site: Site, subject: Reference | Finding | Claim | InlineBlock, **arguments: Any
    ) -> None:
        super().__init__(**arguments)
        self.site, self.subject = site, subject

    def reportinfo(self) -> tuple[str, int, str]:
        return self.subject.path, self.subject.line - 1, f"COPY-FROM {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, CheckError):
            return f"copyfrom: {excinfo.value}"
        return super().repr_failure(excinfo, style)

    def deliver(self, findings: Sequence[Finding]) -> None:
        rated = self.site.sieve.new(self.site.sieve.unsuppressed(findings))
        if any(finding.severity == "error" for finding in rated):
            pytest.fail("\n".join(map(render_finding, rated)), pytrace=False)
        for finding in rated:
            if finding.severity == "warning":
                text = f"{finding.message} [{finding.rule}]"
                warnings.warn_explicit(text, CopyFromWarning, finding.path, finding.line)
            else:
                self.add_report_section("call", "copyfrom", render_finding(finding))

    def conclude(self, result: Result) -> None:
        self.user_properties.append(("cached", bool(result.checked.cached)))
        self.deliver(result.findings)
        if result.checked.verdict == "skipped":
            pytest.skip(result.checked.reason or "")
        if result.checked.status != "resolved" or result.checked.verdict not in ("passed", None):
            pytest.xfail(
                f"{result.findings[0].rule} is excused by the settings, a comment or the baseline"
            )


class FindingItem(_Item):
    subject: Finding

    def runtest(self) -> None:
        self.deliver([self.subject])


class ClaimsItem(_Item):
    def runtest(self) -> None:
        self.deliver(verify(self.site.questions[self.path], self.site.checker).findings)


class InlineItem(_Item):
    def runtest(self) -> None:
        contents, checker = self.site.contents, self.site.checker
        packages = packages_of(contents.values(), checker)
        self.conclude(run_inline([contents[self.path]], packages, checker)[0])


class ReferenceItem(_Item):
    subject: Reference

    def runtest(self) -> None:
        resolution = self.site.resolutions[self.subject]
        self.conclude(self.site.checker.run({self.subject: resolution})[self.subject])
