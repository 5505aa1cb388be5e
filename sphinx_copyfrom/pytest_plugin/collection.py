"""Pages as pytest files."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from _pytest.doctest import DoctestTextfile

from ..core.errors import CheckError
from ..core.location import absolute_path
from ..engine.configuration import has_notebooks, project_settings
from ..engine.engine import Engine
from ..engine.tasks import Task
from ..engine.warnings import shadowed_settings
from ..projects.discovery import find_projects
from ..projects.settings_files import Layer
from .items import ProjectItem, Site, TasksItem


class PageCollector:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._open = ExitStack()
        self._sites: dict[Path, Site] = {}
        self._folders: set[Path] = set()

    def pytest_sessionstart(self) -> None:
        config, here = self._config, self._config.invocation_params.dir
        paths = [here / argument.partition("::")[0] for argument in config.args]
        try:
            tags = config.getoption("copyfrom_tag")
            flags, paths = Layer({}, "pytest", here), [path for path in paths if path.exists()]
            projects, warnings = find_projects(paths, tags, partial(has_notebooks, None, flags))
            warnings += dict.fromkeys(text for p in projects for text in shadowed_settings(p))
            for project in projects:
                settings = project_settings(project, None, flags)
                engine = self._open.enter_context(Engine(project, settings))
                site = Site(engine, warnings if project is projects[0] else [])
                self._sites.update(dict.fromkeys(_files(engine), site))
        except CheckError as error:
            raise pytest.UsageError(f"--copyfrom: {error}") from None
        self._folders = {folder for page in self._sites for folder in page.parents}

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
        if not (site := self._sites.get(Path(absolute_path(file_path)))):
            return others
        # pytest takes any .rst or .txt file that is named on the command line for a doctest.
        if not any(map(file_path.match, self._config.getoption("doctestglob", None) or ())):
            others = [other for other in others if not isinstance(other, DoctestTextfile)]
        return [Page.from_parent(parent, path=file_path, site=site), *others]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, TasksItem):
                item.site.selected += item.tasks


def _files(engine: Engine) -> tuple[Path, ...]:
    project = engine.project
    return project.pages + ((project.notebooks or ()) if engine.settings.usage else ())


class Page(pytest.File):
    def __init__(self, *, site: Site, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.site = site

    def collect(self) -> Iterator[pytest.Item]:
        engine, file = self.site.engine, Path(absolute_path(self.path))
        self.site.read()
        tests: dict[str, list[Task]] = {}
        seen: Counter[str] = Counter()
        is_last = file == _files(engine)[-1]
        tasks = engine.tasks([file] if file in engine.documents else [])
        named = [(task.name, task) for task in tasks + engine.library_tasks * is_last]
        # pytest is not given the files outside the docs.
        for page in (page for page in engine.extra_pages * is_last if page not in _files(engine)):
            named += [(f"{page.name}:{task.name}", task) for task in engine.tasks([page])]
        for name, task in (pair for pair in named if pair[1].name):
            # A name holds no line number, so that `--lf` still finds it after an edit.
            seen[name] += bool(task.label)
            tests.setdefault(f"{name}[{seen[name]}]" if seen[name] > 1 else name, []).append(task)
        for name, own in tests.items():
            # `--lf` parses the ids that it stored. A name with brackets matches only if parsed too.
            nodeid = f"{self.nodeid}::{name}"
            yield TasksItem.from_parent(self, name=name, nodeid=nodeid, site=self.site, tasks=own)
        has_comments = is_last and any(page.suppressions for page in engine.documents.values())
        if is_last and (self.site.baseline or self.site.warnings or has_comments):
            yield ProjectItem.from_parent(self, name="project", site=self.site)
