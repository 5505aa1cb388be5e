"""The one engine behind the command, Sphinx, pytest and the previews."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from glob import glob
from itertools import chain
from pathlib import Path
from typing import Self

from ..checks.base import Context, Part
from ..checks.changes import history_of
from ..checks.modules import read_modules
from ..checks.registry import CHECKS, RULES
from ..checks.sessions.tools import pytest_package
from ..checks.targets import refusal
from ..core.findings import Finding
from ..core.location import relative_path
from ..core.progress import Progress, silent
from ..core.report import Report
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..library.library import Library
from ..projects.conf import FORMAT_NAMES, WITHOUT_SPHINX, Conf
from ..projects.discovery import PROGRAMS, Project
from ..projects.layout import programs_of
from ..sources.document import Document, Reference, Suppression
from ..worker.tracing.traces import is_installed
from .baseline import Baseline, Scope
from .filtering import FindingFilter, without_repeats
from .kept_readings import KeptReadings
from .reading import joined, load_pages
from .selection import EVERYTHING, Selection
from .shards import Shard
from .sphinx_reading import read_with_sphinx
from .tasks import Result, Task, in_report_order, make_report, plan_tasks, prepare_tasks
from .unused import unused_comments
from .warnings import (
    NOTHING_CHECKED,
    ProjectWarning,
    failed_includes,
    not_imported,
    package_warnings,
    partial_conf,
    pytest_warnings,
    settings_warnings,
    unmatched_globs,
    unpublished,
    unseen_changes,
    unsuppressed,
    unwatched,
)


class Engine:
    """Checks one project. Give it documents with `read` or `adopt`, and then call `check`.

    A page's results are kept until the page is read again. The library is seen as it was when
    first asked, until `refresh_library`.
    """

    def __init__(self, project: Project, settings: Settings, progress: Progress = silent) -> None:
        self.project, self.settings, self.progress = project, settings, progress
        self.library = Library(settings, project.root, progress)
        if site := project.conf.site:
            self.library.cache.project.note_outputs([str(project.root / site.output)])
        self.documents: dict[Path, Document] = {}
        self._checks = [c for c in CHECKS if all(getattr(settings, s) for s in c.switches)]
        self._whole = any(check.needs_whole_page for check in self._checks)
        self._needs_packages = any(check.needs_packages for check in self._checks)
        self._other_documents: list[Document] = []  # pages that were not asked for
        self.unseen: list[str] = []  # why Sphinx could not show us all that hooks do
        self.has_hooks = False  # whether they may change pages, by the content of any file
        self.extra_pages: list[Path] = []
        self._readings: KeptReadings | None = None
        self._comments_in_modules: list[Suppression] = []
        self._packages: Collection[str] = ()
        self._tasks: dict[Path, list[Task]] = {}
        self._results: dict[Task, Result] = {}
        self._failing = self.library.cache.hints("failing")  # targets, which will run again
        self._failing_before = dict(self._failing)
        self._documents_changed(())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._failing != self._failing_before:
            self.library.cache.keep_hints("failing", self._failing)
        self.library.close()

    def refresh_library(self) -> None:
        """Ask the library anew from now on. The documents are kept."""
        self.library.close()
        self.library = Library(self.settings, self.project.root, self.progress)
        vars(self).pop("library_tasks", None)
        self.forget_results()

    def forget_results(self) -> None:
        self._tasks.clear()
        self._results.clear()
        self._documents_changed(())

    @property
    def infers_packages(self) -> bool:
        """Whether a page's findings depend on the packages that other pages' references name."""
        return self._needs_packages and self.settings.packages is None

    def read(self, *, preload: bool = False, checked: Collection[Path] = ()) -> None:
        """Parse the pages that are not `checked` yet. `preload` imports the library meanwhile."""
        pages = [
            p for p in self.project.pages if p not in checked and not self.settings.excludes(p)
        ]
        found = {}
        if preload:
            self._preload()
        for page, document in self._load(pages):
            found[page] = document
            self.expect(document.references if preload else ())
            self.progress("Reading pages", len(found), len(pages))
        found = self._as_sphinx_reads({page: found[page] for page in pages})
        self.documents |= found
        self._read_extra_pages(checked)
        self.extra_pages += [
            page for page in found if page not in checked and found[page].is_generated
        ]
        if self.infers_packages:
            # A page must not go unchecked because only other pages' references name its package.
            self._other_documents = [other for _, other in self._load(self.project.other_pages)]
        self._documents_changed(found)

    def _preload(self) -> None:
        settings = self.settings
        if settings.run and settings.pytest is not None:
            self.library.expect_pytest(pytest_package(settings))
        runs_docstrings = settings.run and settings.run_docstrings and self.project.is_whole
        for package in settings.packages or () if self._needs_packages or runs_docstrings else ():
            self.library.expect_package(package.partition(".")[0])

    def _as_sphinx_reads(
        self, own: dict[Path, Document], unsaved: Mapping[str, str] | None = None
    ) -> dict[Path, Document]:
        project, cache = self.project, self.library.cache
        reading = read_with_sphinx(project, own, self.settings, cache, unsaved)
        self.has_hooks |= reading.has_hooks
        again = tuple(f"{relative_path(page, project.root)}: " for page in own if self.unseen)
        earlier = [problem for problem in self.unseen if not problem.startswith(again)]
        self.unseen = list(dict.fromkeys(earlier + reading.unseen))
        return own | {
            page: joined(project, page, built, own.get(page), cache if unsaved is None else None)
            for page, built in reading.documents.items()
            if not self.settings.excludes(page)
        }

    def read_again(
        self, pages: Collection[Path], gone: Collection[Path] = (), unsaved: Mapping[str, str] = {}
    ) -> None:
        """Read these pages without the cache. Call it with `unsaved` laid over the files."""
        extra = sorted(set(pages).difference(self.project.pages))
        own = [page for page in pages if page not in extra]
        parsed = dict(load_pages(self.project, own, self._whole, None, 1))
        for page in gone:
            del self.documents[page]
        found = self._as_sphinx_reads(parsed, unsaved) | self._load_extra(extra, cached=False)
        self.documents |= found
        self._documents_changed([*found, *gone])

    def find_extra_pages(self) -> list[Path]:
        """Notebooks, scripts, and the files outside the docs that the settings name."""
        patterns = self.settings.extra_pages if self.project.is_whole else ()
        files = {Path(file) for pattern in patterns for file in glob(pattern, recursive=True)}
        if self.settings.reads_programs:
            files.update(programs_of(self.project))
        files.difference_update(self.project.pages)
        links = {f for f in files if f.is_symlink()}  # a README may be a link to one of the pages
        files -= {link for link in links if link.resolve() in self.project.pages}
        return sorted(f for f in files if f.is_file() and not self.settings.excludes(f))

    def _read_extra_pages(self, checked: Collection[Path] = ()) -> None:
        taken = {*checked, *self.documents}
        self.extra_pages = [page for page in self.find_extra_pages() if page not in taken]
        self.documents |= self._load_extra(self.extra_pages)

    def _load_extra(self, pages: Sequence[Path], cached: bool = True) -> dict[Path, Document]:
        """They are read as if there were no conf.py, but for the formats of its notebooks."""
        formats = {name: self.project.conf.strings(name) for name in FORMAT_NAMES}
        project = Project(self.project.root, Conf({**WITHOUT_SPHINX.names, **formats}))
        cache = self.library.cache if cached else None
        read = dict(load_pages(project, pages, self._whole, cache, 1))
        return {page: replace(read[page], is_extra=True) for page in pages}

    def adopt(self, read: Mapping[Path, Document], gone: Collection[Path] = ()) -> None:
        """Take the documents that Sphinx has read, in place of any earlier ones of those pages."""
        pages = [page for page in read if self._whole and self.project.markup(page)]
        pages += [page for page in read if self.settings.reads_programs and page.suffix in PROGRAMS]
        pages = [page for page in pages if not self.settings.excludes(page)]
        # The cache knows each file as it first saw it, so a page that comes again is parsed anew.
        is_first = not self.documents
        wholes = dict(self._load(pages, cached=is_first))
        cache = self.library.cache if is_first else None
        for page, built in read.items():
            own = (
                joined(self.project, page, built, wholes[page], cache) if page in wholes else built
            )
            # Sphinx reports a missing include itself.
            self.documents[page] = replace(own, is_from_sphinx=True, failed_includes=[])
        for page in set(gone).difference(self.extra_pages):
            del self.documents[page]
        if is_first:
            self._read_extra_pages()
        self._documents_changed([*read, *gone])

    def _load(self, pages: Sequence[Path], cached: bool = True) -> Iterator[tuple[Path, Document]]:
        cache = self.library.cache if cached else None
        return load_pages(self.project, pages, self._whole, cache, self.settings.jobs)

    def _documents_changed(self, pages: Iterable[Path]) -> None:
        """Forget the tasks and results of these pages, and keep those of the others."""
        packages: Collection[str] | None = self.settings.packages
        if packages is None:
            documents = (*self.documents.values(), *self._other_documents)
            packages = {r.object_path.partition(".")[0] for d in documents for r in d.references}
            packages.update(self.settings.parameter_columns.values(), self.settings.found_packages)
        if packages != self._packages:  # every check of a claim or a name depends on these
            self._packages, pages = packages, list(self._tasks)
        for task in [task for page in pages for task in self._tasks.pop(page, ())]:
            self._results.pop(task, None)
        self.context = Context(
            self.settings,
            self.project.root,
            self.project.conf,
            self.library,
            packages,
            RULES,
            self.documents.values(),
        )
        if not self.settings.run_docstrings:  # then a docstring that a page shows is read there
            vars(self).pop("library_tasks", None)
        self.filter = FindingFilter(self.settings, self.documents)
        self.filter.add(self._comments_in_modules)
        for task in chain.from_iterable(self._tasks.values()):
            self.filter.extend(task.comments, task.part.location)
        self.library.cache.project.note_pages(self.files_of(self.documents))

    def expect(self, references: Iterable[Reference]) -> None:
        """Start the imports that these references will need, without waiting for them."""
        for reference in references:
            if not refusal(reference, self.settings):
                will_run = self.settings.run and reference.run and reference.target in self._failing
                self.library.expect(reference.object_path, will_run=will_run)

    def reuse_readings(self) -> None:
        """For one check of saved files, once they are read. Pages then have fewer tasks."""
        if self.settings.cache_dir:
            self._readings = KeptReadings(self.project, self.context)

    def tasks_of(self, document: Document, context: Context | None = None) -> list[Task]:
        return plan_tasks(document, self._checks, context or self.context)

    def tasks(self, pages: Iterable[Path]) -> list[Task]:
        pages = list(pages)
        for page in (page for page in pages if page not in self._tasks):
            # A build must still fill the references of a page that is left out.
            checks = [c for c in self._checks if not (c.switches and self.settings.excludes(page))]
            plan = partial(self._readings.plan, page) if self._readings else plan_tasks
            self._tasks[page] = plan(self.documents[page], checks, self.context)
            for task in self._tasks[page]:
                self.filter.extend(task.comments, task.part.location)
        return in_report_order(task for page in pages for task in self._tasks[page])

    @cached_property
    def library_tasks(self) -> list[Task]:
        """Those of the packages' docstrings. Only a check of the whole project has them."""
        modules = list(read_modules(self.context)) if self.project.is_whole else []
        self._comments_in_modules = [c for module in modules for c in module.suppressions]
        self.filter.add(self._comments_in_modules)
        return in_report_order(task for module in modules for task in self.tasks_of(module))

    def ask(self, tasks: Iterable[Task]) -> None:
        tasks, context = list(tasks), self.context
        self.library.ask(question for task in tasks for question in task.questions(context))
        self.library.ask(question for task in tasks for question in task.later_questions(context))

    def run(self, tasks: Sequence[Task]) -> dict[Part, Result]:
        new = [task for task in dict.fromkeys(tasks) if task not in self._results]
        self.ask(new)
        self.library.run(example for task in new for example in task.examples(self.context))
        prepare_tasks(new, self.context)
        for task in new:
            self._results[task] = task.run(self.context)
            if (entry := self._results[task].entry) and entry.verdict:
                self._failing.pop(entry.target, None)
                if entry.verdict not in ("passed", "skipped") and entry.seconds:
                    self._failing[entry.target] = 1
        return {task.part: self._results[task] for task in tasks}

    def run_each(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Result]]:
        """Like `run`, but it yields each task as soon as its own examples have ended."""
        self.ask(tasks)
        waiting = {task: set(task.examples(self.context)) for task in tasks}
        users: dict[Example | None, list[Task]] = {}
        for task, examples in waiting.items():
            for example in examples or [None]:
                users.setdefault(example, []).append(task)
        for ended in chain([None], self.library.run_each(filter(None, users))):
            for task in users.get(ended, ()):
                waiting[task] -= {ended}
                if not waiting[task] and not task.needs_preparing:
                    yield task, self.run([task])[task.part]
        batch = [task for task in tasks if task.needs_preparing]
        results = self.run(batch)
        yield from ((task, results[task.part]) for task in batch)

    def check(self, selection: Selection = EVERYTHING) -> Report:
        file = self.settings.baseline
        baseline = Baseline(file, may_be_new=selection.write_baseline) if file else None
        pages = list(self.documents if selection.pages is None else selection.pages)
        pages = [page for page in pages if not self.settings.excludes(page)]
        outside = self.library_tasks if selection.with_library else []
        if selection.with_library and self.project.is_whole and not selection.shard:
            # A docstring's baseline entry is stale only if no page reports it, so look at them all.
            outside = outside + [t for t in self.tasks(self.documents) if t.is_shown_docstring]
        self.run(tasks := self._share(pages, outside, selection.shard))
        results = [self._results[task] for task in dict.fromkeys(tasks)]
        if self._readings:
            self._readings.keep(self._results)
        rated = self.filter.rated(finding for result in results for finding in result.findings)
        new = kept = [finding for finding in rated if not self.filter.is_suppressed(finding)]
        stale = []
        if baseline:
            files = self.files_of(pages) | {os.path.abspath(t.part.location.path) for t in outside}
            scope = self._scope(
                set() if selection.shard else files, not selection.shard, bool(outside)
            )
            if selection.write_baseline:
                baseline.write(kept, scope)
            new, stale = baseline.new(kept), self.filter.rated(baseline.stale(kept, scope))
        report = make_report(
            results,
            without_repeats(new)
            + stale
            + ([] if selection.shard else self.unused_suppressions(pages)),
            [warning.text for warning in self.warnings()] if selection.with_warnings else (),
            suppressed=len(rated) - len(kept),
            baselined=len(kept) - len(new),
        )
        return replace(report, limits=self._limits(pages) if selection.with_warnings else ())

    def _limits(self, pages: Iterable[Path]) -> tuple[str, ...]:
        """A missing history matters only where a page has code or names of its own."""
        documents = (self.documents[page] for page in pages)
        has_names = any(
            d.code_blocks or d.paragraphs or d.dotted_names or d.named_objects for d in documents
        )
        return tuple(history_of(self.context).gaps) if self.settings.usage and has_names else ()

    def unused_suppressions(self, pages: Iterable[Path]) -> list[Finding]:
        return self.filter.rated(unused_comments(self, set(pages), self._checks))

    def _share(self, pages: list[Path], outside: list[Task], shard: Shard | None) -> list[Task]:
        """References are shared out by target, so that no example runs twice; the rest by page."""
        if shard is None:
            return self.tasks(pages) + outside
        names = {relative_path(page, self.project.root): page for page in pages}
        own = set(self.tasks(names[name] for name in shard.share(names)))
        targets = shard.share(r.target for page in pages for r in self.documents[page].references)
        labels = shard.share(task.name for task in outside)
        return [
            task
            for task in self.tasks(pages)
            if (task.part.target in targets if isinstance(task.part, Reference) else task in own)
        ] + [task for task in outside if task.name in labels]

    def files_of(self, pages: Iterable[Path]) -> set[str]:
        return {str(file) for page in pages for file in (page, *self.documents[page].included)}

    def _scope(self, files: set[str], with_gone_pages: bool, with_library: bool) -> Scope:
        """Tells the baseline entries that a check of these files would have found again."""
        checks = [
            check for check in self._checks if self.context.packages or not check.needs_packages
        ]
        checks = [c for c in checks if with_library or c.looks_at_pages]
        rules = {rule.name for check in checks for rule in check.rules}
        prefixes = tuple(c.subject_prefix for c in CHECKS if c.subject_prefix and c not in checks)

        def in_scope(file: str, rule: str, subject: str) -> bool:
            if subject.startswith(prefixes) and not os.path.exists(file):
                return False
            if (
                not os.path.exists(file)
                and file not in files
                and any(map(Path(file).is_relative_to, self.project.parts))
            ):
                return with_gone_pages
            is_on = (rule in rules or rule not in RULES) and self.settings.severity.get(
                rule
            ) != "off"
            return file in files and is_on and not subject.startswith(prefixes)

        return in_scope

    def warnings(self) -> list[ProjectWarning]:
        """About the project as a whole. No example is run for them."""
        documents = self.documents.values()
        about_packages = package_warnings(documents, self.context) if self._needs_packages else ()
        found = [*about_packages, *unpublished(self.project, documents)]
        kept = {p: page for p, page in self.documents.items() if not self.settings.excludes(p)}
        found += unwatched(self.project, self.library_folders)
        found += pytest_warnings(self.context)
        found += () if partial_conf(self.project) else unseen_changes(self.unseen)
        found += not_imported(kept, self.context)
        found += failed_includes(kept.values())
        found += unmatched_globs(self.project, self._checks, self.context, kept)
        return unsuppressed(self.project, [*found, *settings_warnings(self.settings)])

    def library_folders(self) -> list[str]:
        """Those of the packages that are edited in place, and not installed as a copy."""
        places = (
            own for name in sorted(self.context.packages) for own in self.library.places(name)
        )
        return [place for place in places if not is_installed(place)]

    def proves_nothing(self) -> bool:
        pages = [page for page in self.documents if not self.settings.excludes(page)]
        tasks = chain((task for page in pages for task in self.tasks([page])), self.library_tasks)
        return not any(t.name for t in tasks) and not self.project.conf.suppresses(NOTHING_CHECKED)
