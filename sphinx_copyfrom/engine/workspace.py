"""A project that stays open while it is edited."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Self

from ..checks.module_files import module_in_file
from ..checks.modules import ModuleDocument, read_modules
from ..core.findings import Finding
from ..core.progress import Progress, silent
from ..core.report import Report
from ..core.settings.schema import Settings
from ..projects.discovery import Project, all_pages
from ..sources.document import Document
from ..sources.unsaved import laid_over
from .baseline import Baseline
from .engine import Engine
from .selection import Selection
from .tasks import Result, Task, in_report_order


class Workspace:
    """The project's files with unsaved text laid over them, and the results of each page.

    Tell it what changed with `edit`, `changed_on_disk`, `adopt` and `refresh_library`. Then ask
    for `findings` or a `report`. A page is parsed and checked only when an answer needs it, and
    again only after a change of the page or of a file that it includes. If hooks change pages, a
    change of any other file counts too. Paths are absolute.

    It is not thread-safe. After a change of the settings or of `conf.py`, make a new one.
    """

    def __init__(self, project: Project, settings: Settings, progress: Progress = silent) -> None:
        self.engine = Engine(project, settings, progress)
        self._unsaved: dict[str, str] = {}
        self._pages: set[Path] | None = None  # None until they are listed
        self._has_read_all = False
        self._changed: set[str] = set()  # files that changed since pages were last parsed
        self._outdated: set[Path] = set()  # pages that Sphinx read with the old library
        self._is_adopting = False
        self._ever_changed: set[str] = set()  # the cache knows only their first versions
        self._modules: list[Document] | None = None  # as they are saved

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.close()

    def edit(self, file: Path, text: str | None) -> None:
        """Lay unsaved text over a page, an included file or a module. `None` takes it away."""
        if text == self._unsaved.get(str(file)):
            return
        if text is None:
            del self._unsaved[str(file)]
        else:
            self._unsaved[str(file)] = text
        self._changed.add(str(file))

    def changed_on_disk(self, files: Iterable[Path]) -> None:
        """These files were saved, created or removed. For code, also call `refresh_library`."""
        files = set(files)
        self._changed.update(map(str, files))
        if any(file.exists() != (file in self.pages) for file in files):
            project = self.engine.project
            pages = tuple(all_pages(project))
            self.engine.project = replace(project, pages=pages, notebooks=None)
            self._pages = None

    def adopt(self, read: Mapping[Path, Document], gone: Collection[Path] = ()) -> None:
        """Take pages as Sphinx has read them. The first call must give every page."""
        self.engine.adopt(read, gone)
        self._is_adopting = True
        self._pages, self._has_read_all = set(self.engine.documents), True

    def refresh_library(self) -> None:
        """The library's code changed. Only pages that Sphinx read for us are parsed again."""
        self.engine.refresh_library()
        self._modules = None
        if not self._is_adopting:
            documents = self.engine.documents
            self._outdated = {page for page in documents if documents[page].is_from_sphinx}

    @property
    def pages(self) -> set[Path]:
        """Every page that a check of the project would read."""
        if self._pages is None:
            engine = self.engine
            own = (page for page in engine.project.pages if not engine.settings.excludes(page))
            self._pages = {*own, *engine.find_extra_pages()}
        return self._pages

    def pages_holding(self, file: Path) -> list[Path]:
        """The file itself if it is a page, or else the pages that include it."""
        if file in self.pages:
            return [file]
        self._read_all()
        return [p for p, page in self.engine.documents.items() if str(file) in page.included]

    def document(self, page: Path) -> Document:
        self._read([page])
        return self.engine.documents[page]

    def documents(self) -> list[Document]:
        self._read_all()
        return list(self.engine.documents.values())

    def module(self, file: Path) -> ModuleDocument | None:
        """The docstrings that a file of the library has now. Its code counts as it is saved."""
        self.engine.forget_results()  # checks keep the text of the files that they quote
        if self._modules is None:
            self._modules = list(read_modules(self.engine.context))
        return module_in_file(str(file), self._modules, self.engine.context, self._unsaved)

    def module_tasks(self, module: ModuleDocument) -> list[Task]:
        """All its docstrings are checked here, whether or not a page shows them."""
        engine = self.engine
        with self.as_edited():
            tasks = engine.tasks_of(module, replace(engine.context, pages=(), _memo={}))
        engine.filter.add(module.suppressions)
        for task in tasks:
            engine.filter.extend(task.comments, task.part.location)
        return in_report_order(tasks)

    def as_edited(self) -> AbstractContextManager[None]:
        """Meanwhile, files are read with their unsaved text."""
        return laid_over(self._unsaved)

    def reported(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that no setting, comment or baseline excuses."""
        kept, file = self.engine.filter.apply(findings), self.engine.settings.baseline
        return Baseline(file, may_be_new=False).new(kept) if file else kept

    def findings(self, pages: Collection[Path], *, alone: bool = False) -> list[Finding]:
        """What a check reports in these pages and their includes, after comments and baseline.

        With `alone`, no other page is read, so a package that only others name is not checked.
        """
        pages = [page for page in pages if page in self.pages]
        self._read(pages)
        if not alone and (self.engine.infers_packages or any(map(self._includes_a_comment, pages))):
            self._read_all()
        with self.as_edited():
            report = self.engine.check(
                Selection(pages=pages, with_library=False, with_warnings=False)
            )
        return [f for f in report.findings if f.path != self.engine.settings.baseline]

    def tasks(self, pages: Collection[Path]) -> list[Task]:
        self._read(pages)
        if self.engine.infers_packages:
            self._read_all()
        with self.as_edited():
            return self.engine.tasks(pages)

    def run_each(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Result]]:
        """Yield each task as soon as its examples have ended."""
        results = self.engine.run_each(tasks)
        while True:
            with self.as_edited():  # but not while the caller has control
                pair = next(results, None)
            if pair is None:
                return
            yield pair

    def report(self) -> Report:
        """Of the whole project. Only what has no result yet is checked."""
        self._read_all()
        with self.as_edited():
            return self.engine.check()

    def _includes_a_comment(self, page: Path) -> bool:
        """A comment in an included file is unused only if no page needs it."""
        return any(c.location.path != str(page) for c in self.engine.documents[page].suppressions)

    def _read_all(self) -> None:
        self._read(())
        if not self._has_read_all:
            self._has_read_all = True
            known = set(self.engine.documents)
            self.engine.read(checked=known)  # from the disk or the cache, and in parallel
            new = self.engine.documents.keys() - known
            self._parse(self._reading(new & self.pages, self._ever_changed))
        if not self.pages <= self.engine.documents.keys():
            self._read(self.pages)

    def _read(self, wanted: Iterable[Path]) -> None:
        """Parse the wanted pages that are new, and the known pages whose files have changed."""
        engine, changed, self._changed = self.engine, self._changed, set()
        new = {page for page in wanted if page not in engine.documents}
        outdated, self._outdated = self._outdated, set()
        if not (changed or outdated):
            self._parse(new)
            return
        self._ever_changed |= changed
        outdated |= self._reading(engine.documents, changed)
        generated = {page for page, own in engine.documents.items() if own.is_generated}
        gone = engine.documents.keys() - self.pages - generated
        if not changed <= engine.files_of(outdated) | set(map(str, self.pages)):
            engine.forget_results()  # a check may read such a file, as for `literalinclude`
            if engine.has_hooks:  # and so may a hook
                outdated |= engine.documents.keys() & engine.project.pages
        if generated and any(p in generated or engine.documents[p].stubs for p in outdated | gone):
            # Nobody knows which row made which page, so all are made again.
            outdated, gone = outdated | (self.pages & set(engine.project.pages)), gone | generated
        self._parse((outdated | new) - gone, gone)

    def _reading(self, pages: Iterable[Path], files: set[str]) -> set[Path]:
        """The pages that are, or include, one of these files."""
        return {page for page in pages if files and files & self.engine.files_of([page])}

    def _parse(self, pages: set[Path], gone: Collection[Path] = ()) -> None:
        if pages or gone:
            with self.as_edited():
                self.engine.read_again(sorted(pages), gone, self._unsaved)
