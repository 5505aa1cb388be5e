"""The one engine behind the command, Sphinx, pytest and the previews."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

from ..checks.base import Context, Part
from ..checks.registry import CHECKS, RULES
from ..checks.targets import refusal
from ..core.progress import Progress, silent
from ..core.report import Report
from ..core.settings.schema import Settings
from ..library.library import Library
from ..projects.discovery import Project
from ..sources.document import Document, Reference
from .baseline import Baseline, Scope
from .filtering import FindingFilter
from .reading import load_pages
from .selection import EVERYTHING, Selection
from .shards import Shard
from .tasks import Result, Task, in_report_order, make_report, plan_tasks
from .warnings import package_warnings, unpublished


class Engine:
    """Checks one project. Give it documents with `read` or `adopt`, and then call `check`.

    It sees the library as it was when first asked, so make a new one after the library changes.
    """

    def __init__(self, project: Project, settings: Settings, progress: Progress = silent) -> None:
        self.project, self.settings, self.progress = project, settings, progress
        self.library = Library(settings, project.root, progress)
        self.documents: dict[Path, Document] = {}
        self._checks = [c for c in CHECKS if all(getattr(settings, s) for s in c.switches)]
        self._whole = any(check.needs_whole_page for check in self._checks)
        self._needs_packages = any(check.needs_packages for check in self._checks)
        self._other_documents: list[Document] = []  # pages that were not asked for
        self._results: dict[Task, Result] = {}
        self._failing = self.library.cache.hints("failing")  # targets, which will run again
        self._failing_before = dict(self._failing)
        self._documents_changed()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._failing != self._failing_before:
            self.library.cache.keep_hints("failing", self._failing)
        self.library.close()

    def read(self, *, preload: bool = False) -> None:
        """Parse the project's pages. With `preload`, the library is imported meanwhile."""
        found = {}
        for page, document in self._load(self.project.pages):
            found[page] = document
            self.expect(document.references if preload else ())
            self.progress("Reading pages", len(found), len(self.project.pages))
        self.documents = {page: found[page] for page in self.project.pages}
        if self._needs_packages and self.settings.packages is None:
            # A page must not go unchecked because only other pages' references name its package.
            self._other_documents = [other for _, other in self._load(self.project.other_pages)]
        self._documents_changed()

    def adopt(self, read: Mapping[Path, Document], gone: Collection[Path] = ()) -> None:
        """Take the documents that Sphinx has read, in place of any earlier ones of those pages."""
        pages = [page for page in read if self._whole and self.project.markup(page)]
        # The cache knows each file as it first saw it, so a page that comes again is parsed anew.
        wholes = dict(self._load(pages, cached=not self.documents))
        for page, document in read.items():
            self.documents[page] = (
                document.completed_by(wholes[page]) if page in wholes else document
            )
        self.documents = {page: kept for page, kept in self.documents.items() if page not in gone}
        self._documents_changed()

    def _load(self, pages: Sequence[Path], cached: bool = True) -> Iterator[tuple[Path, Document]]:
        cache = self.library.cache if cached else None
        return load_pages(self.project, pages, self._whole, cache, self.settings.jobs)

    def _documents_changed(self) -> None:
        packages: Collection[str] | None = self.settings.packages
        if packages is None:
            documents = (*self.documents.values(), *self._other_documents)
            packages = {r.object_path.partition(".")[0] for d in documents for r in d.references}
            packages.update(self.settings.parameter_columns.values())
        self.context = Context(self.settings, self.library, packages, RULES)
        self.filter = FindingFilter(self.settings, self.documents.values())
        self._tasks: dict[Path, list[Task]] = {}
        self._results.clear()

    def expect(self, references: Iterable[Reference]) -> None:
        """Start the imports that these will need, without waiting for them."""
        for reference in references:
            if not refusal(reference, self.settings):
                will_run = self.settings.run and reference.run and reference.target in self._failing
                self.library.expect(reference.object_path, will_run=will_run)

    def tasks_of(self, document: Document) -> list[Task]:
        return plan_tasks(document, self._checks, self.context)

    def tasks(self, pages: Iterable[Path]) -> list[Task]:
        pages = list(pages)
        self._tasks |= {p: self.tasks_of(self.documents[p]) for p in pages if p not in self._tasks}
        return in_report_order(task for page in pages for task in self._tasks[page])

    def ask(self, tasks: Iterable[Task]) -> None:
        self.library.ask(question for task in tasks for question in task.questions(self.context))

    def run(self, tasks: Sequence[Task]) -> dict[Part, Result]:
        new = [task for task in tasks if task not in self._results]
        self.ask(new)
        self.library.run(example for task in new for example in task.examples(self.context))
        for task in new:
            self._results[task] = task.run(self.context)
            if (entry := self._results[task].entry) and entry.verdict:
                self._failing.pop(entry.target, None)
                if entry.verdict not in ("passed", "skipped") and entry.seconds:
                    self._failing[entry.target] = 1
        return {task.part: self._results[task] for task in tasks}

    def check(self, selection: Selection = EVERYTHING) -> Report:
        file = self.settings.baseline
        baseline = Baseline(file, may_be_new=selection.write_baseline) if file else None
        pages = list(self.documents if selection.pages is None else selection.pages)
        results = self.run(self._share(pages, selection.shard)).values()
        rated = self.filter.rated(finding for result in results for finding in result.findings)
        new = kept = [finding for finding in rated if not self.filter.is_suppressed(finding)]
        stale = []
        if baseline:
            scope = self._scope([] if selection.shard else pages, not selection.shard)
            if selection.write_baseline:
                baseline.write(kept, scope)
            new, stale = baseline.new(kept), self.filter.rated(baseline.stale(kept, scope))
        return make_report(
            results,
            new + stale,
            self.warnings(),
            suppressed=len(rated) - len(kept),
            baselined=len(kept) - len(new),
        )

    def _share(self, pages: list[Path], shard: Shard | None) -> list[Task]:
        """References are shared out by target, so that no example runs twice; the rest by page."""
        if shard is None:
            return self.tasks(pages)
        names = {Path(os.path.relpath(page, self.project.root)).as_posix(): page for page in pages}
        own = set(self.tasks(names[name] for name in shard.share(names)))
        targets = shard.share(r.target for page in pages for r in self.documents[page].references)
        return [
            task
            for task in self.tasks(pages)
            if (task.part.target in targets if isinstance(task.part, Reference) else task in own)
        ]

    def files_of(self, pages: Iterable[Path]) -> set[str]:
        return {str(file) for page in pages for file in (page, *self.documents[page].included)}

    def _scope(self, pages: list[Path], with_gone_pages: bool) -> Scope:
        """Tells the baseline entries that a check of these pages would have found again."""
        files = self.files_of(pages)
        checks = [
            check for check in self._checks if self.context.packages or not check.needs_packages
        ]
        rules = {rule.name for check in checks for rule in check.rules}
        prefixes = tuple(c.subject_prefix for c in CHECKS if c.subject_prefix and c not in checks)

        def in_scope(file: str, rule: str, subject: str) -> bool:
            if not os.path.exists(file) and any(map(Path(file).is_relative_to, self.project.parts)):
                return with_gone_pages
            is_on = (rule in rules or rule not in RULES) and self.settings.severity.get(
                rule
            ) != "off"
            return file in files and is_on and not subject.startswith(prefixes)

        return in_scope

    def warnings(self) -> list[str]:
        """About the project as a whole. No example is run for them."""
        documents = self.documents.values()
        about_packages = package_warnings(documents, self.context) if self._needs_packages else ()
        return [*about_packages, *unpublished(self.project, documents)]
