"""Pages as pytest files."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest
from _pytest.doctest import DoctestTextfile

from ..core.errors import CheckError
from ..core.location import absolute_path, relative_path
from ..engine.configuration import open_projects
from ..engine.engine import Engine
from ..engine.tasks import Task
from ..projects.settings_files import Layer
from .items import ProjectItem, Site, TasksItem


class PageCollector:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._open = ExitStack()
        self._sites: dict[Path, Site] = {}
        self._holders: dict[Site, Path] = {}  # the file that lists a site's tests of no page
        self._folders: set[Path] = set()

    def pytest_sessionstart(self) -> None:
        config, here = self._config, self._config.invocation_params.dir
        paths = [here / argument.partition("::")[0] for argument in config.args]
        try:
            tags = config.getoption("copyfrom_tag")
            flags, paths = Layer({}, "pytest", here), [path for path in paths if path.exists()]
            projects, warnings = open_projects(paths, None, flags, tags)
            for number, (project, settings) in enumerate(projects):
                engine = self._open.enter_context(Engine(project, settings))
                site = Site(engine, [] if number else warnings)
                self._sites.update(dict.fromkeys(_files(engine), site))
                kept = (file for file in reversed(_files(engine)) if not self._is_deselected(file))
                self._holders[site] = next(kept, project.root)
        except CheckError as error:
            raise pytest.UsageError(f"--copyfrom: {error}") from None
        self._folders = {folder for page in self._sites for folder in page.parents}

    def _is_deselected(self, file: Path) -> bool:
        prefixes = tuple(self._config.getoption("deselect") or ())
        return f"{relative_path(file, self._config.rootpath)}::".startswith(prefixes)

    def pytest_unconfigure(self) -> None:
        self._open.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """pytest passes over folders named `build` or `dist`, where pages may well be."""
        options = self._config.option
        folder = Path(absolute_path(collection_path))
        if folder not in self._folders or options.ignore or options.ignore_glob:
            return None
        patterns = self._config.getini("norecursedirs")
        return False if any(fnmatch(collection_path.name, p) for p in patterns) else None

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        file = Path(absolute_path(file_path))
        if not (site := self._sites.get(file)):
            return others
        # pytest takes any .rst or .txt file that is named on the command line for a doctest.
        if not any(map(file_path.match, self._config.getoption("doctestglob", None) or ())):
            others = [other for other in others if not isinstance(other, DoctestTextfile)]
        kind = LastPageFile if file == self._holders[site] else PageFile
        return [kind.from_parent(parent, path=file_path, site=site), *others]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        """Add the tests of no page, if pytest left out the page that lists them."""
        for site, holder in self._holders.items():
            if not site.has_project_tests:
                items += session.genitems(ProjectFile.from_parent(session, path=holder, site=site))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, TasksItem):
                item.site.selected += item.tasks


def _files(engine: Engine) -> tuple[Path, ...]:
    project = engine.project
    return project.pages + ((project.notebooks or ()) if engine.settings.reads_programs else ())


class _SiteFile(pytest.File):
    def __init__(self, *, site: Site, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.site = site

    def page_tasks(self) -> list[tuple[str, Task]]:
        """A docstring that several pages show is tested with the first of them."""
        site, file = self.site, Path(absolute_path(self.path))
        site.read()
        return [
            (task.name, task)
            for task in site.engine.tasks([file] if file in site.engine.documents else [])
            if not task.is_shown_docstring or site.showing.setdefault(task, file) == file
        ]

    def project_tests(self, before: Iterable[tuple[str, Task]] = ()) -> Iterator[pytest.Item]:
        """The tests of the package's docstrings, of the files outside the docs, and `project`."""
        site, engine = self.site, self.site.engine
        site.read()
        site.has_project_tests = True
        named = [
            *before,
            *((task.name, task) for task in engine.library_tasks if task not in site.showing),
        ]
        for page in (page for page in engine.extra_pages if page not in _files(engine)):
            named += [(f"{page.name}:{task.name}", task) for task in engine.tasks([page])]
        yield from self.tests(named)
        has_comments = any(page.suppressions for page in engine.documents.values())
        if site.baseline or site.warnings or has_comments:
            yield ProjectItem.from_parent(self, name="project", site=site)

    def tests(self, named: Iterable[tuple[str, Task]]) -> Iterator[pytest.Item]:
        tests: dict[str, list[Task]] = {}
        seen: Counter[str] = Counter()
        for name, task in (pair for pair in named if pair[1].name):
            # A name holds no line number, so that `--lf` still finds it after an edit.
            seen[name] += bool(task.label)
            tests.setdefault(f"{name}[{seen[name]}]" if seen[name] > 1 else name, []).append(task)
        for name, own in tests.items():
            # `--lf` parses the ids that it stored. A name with brackets matches only if parsed too.
            nodeid = f"{self.nodeid}::{name}"
            yield TasksItem.from_parent(self, name=name, nodeid=nodeid, site=self.site, tasks=own)


class PageFile(_SiteFile):
    def collect(self) -> Iterator[pytest.Item]:
        return self.tests(self.page_tasks())


class LastPageFile(_SiteFile):
    def collect(self) -> Iterator[pytest.Item]:
        return self.project_tests(before=self.page_tasks())


class ProjectFile(_SiteFile):
    def collect(self) -> Iterator[pytest.Item]:
        return self.project_tests()
