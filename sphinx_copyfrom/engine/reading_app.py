"""A Sphinx that only reads pages. It has its own process, and may not change the project."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import sphinx.config
from docutils.parsers.rst import Directive, directives
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from ..core.errors import CheckError
from ..core.location import display_path
from ..core.wording import first_line
from ..projects.conf import EXTENSION, is_followed
from ..projects.conf_statements import ConfRun
from ..projects.conf_syntax import names_in_functions
from ..projects.extensions import is_harmless
from ..projects.protecting import protect
from ..sources.document import CODE_RUNNERS
from ..sources.standins import stand_in
from ..sources.unsaved import unsaved_text
from .sphinx_reading import APIDOC, Request

_FIRST, _LAST = -20_000, 20_000  # priorities, beyond those with which our extension watches hooks


class _Nothing(Directive):
    has_content = True

    def run(self) -> list[Any]:
        return []


class Problems(list[str]):
    """What could not be loaded or read, and why."""

    has_refused_write = False

    @contextmanager
    def noted(self, prefix: str = "") -> Iterator[None]:
        """Go on after an error, since the other hooks and pages may still work."""
        try:
            yield
        except BaseException as error:
            cause = error.__cause__ or error
            said = first_line(str(error).strip() or type(error).__name__)
            if isinstance(cause, PermissionError) and cause.filename:
                self.has_refused_write = True
                said = f"they write {display_path(cause.filename)}, which a check may not change"
            self.append(prefix + said)


class Reader(Sphinx):
    def __init__(self, request: Request, root: Path, scratch: str, problems: Problems) -> None:
        """`root` is the docs folder, or a copy of it."""
        self._request, self._scratch, self._problems = request, scratch, problems
        self.own_directives: list[str] = []  # those that the project itself defines
        out = os.path.join(scratch, "out")
        overrides = {"nb_execution_mode": "off", "nbsphinx_execute": "never"}
        conf = request.project.conf
        self._lost: set[str] = set()  # names that conf.py set in its first run, and not in this one
        if conf.problem or not request.may_write:
            vars(sphinx.config)["eval_config_file"] = self._run_conf
        self.missing: list[str] = []  # extensions that are not installed
        self.first_docs: set[str] = set()  # before autosummary and apidoc add theirs
        super().__init__(
            root, root, out, out, "dummy", overrides, None, io.StringIO(), True, tags=conf.tags
        )
        if self._lost & {"setup", *self.config.values, *names_in_functions(root / "conf.py")}:
            problems.has_refused_write = True
        if self.missing or problems or conf.lost:
            _read_unknown_directives()
        for name in CODE_RUNNERS:
            directives.register_directive(name, _Nothing)
        self.builder.create_template_bridge()  # hooks render pages with it
        self.builder.templates.init(self.builder, dirs=[])
        self.connect("source-read", _before_hooks, priority=_FIRST)
        self.connect("source-read", _after_hooks, priority=_LAST)
        self.env.find_files(self.config, self.builder)

    def _protect(self) -> None:
        protect(self._request.project.root, self._request.library.path, self._scratch)

    def _run_conf(self, file: Path | str, tags: Any) -> dict[str, Any]:
        """It has run once, so what it writes is there. Writing that again would spoil the cache."""
        self._protect()
        run = ConfRun(Path(file), "conf.py", tags, self._protect)
        try:
            with chdir(Path(file).parent):
                run.run()
        except CheckError:
            self._problems.has_refused_write = True
            raise
        self._lost = set() if self._request.project.conf.problem else set(run.lost)
        return run.names

    def setup_extension(self, extname: str) -> None:
        self._protect()  # in a copy of the docs, the body of conf.py has run as it always does
        with self._problems.noted():
            try:
                super().setup_extension(extname)
            except ExtensionError as error:
                cause = error.__cause__
                absent = cause.name if isinstance(cause, ModuleNotFoundError) else None
                if not (f"{extname}.".startswith(f"{absent}.") or is_harmless(extname)):
                    raise
                self.missing.append(extname)

    def preload_builder(self, name: str) -> None:
        """Sphinx calls this once the extensions of `conf.py` are loaded, and then `setup`."""
        self.setup_extension(EXTENSION)
        if callable(self.config.setup):
            self.config.setup = self._tolerant(self.config.setup)

    def connect(self, event: str, callback: Any, priority: int = 500) -> int:  # type: ignore[override,unused-ignore]
        is_start = event in ("config-inited", "builder-inited")
        return super().connect(event, self._tolerant(callback) if is_start else callback, priority)

    def _tolerant(self, function: Callable[..., Any]) -> Any:
        @wraps(function)
        def call(*arguments: Any) -> None:
            with self._problems.noted():
                function(*arguments)

        return call

    def add_directive(self, name: str, cls: Any, override: bool = False) -> None:
        file = getattr(getattr(getattr(cls, "run", None), "__code__", None), "co_filename", "")
        if file and "-packages" not in file and not is_followed(str(cls.__module__)):
            self.own_directives.append(name)
        super().add_directive(name, cls, override)

    def _init_builder(self) -> None:
        """At this event, extensions generate pages, run galleries and fetch inventories."""
        listeners = self.events.listeners["builder-inited"]
        kept, project = [EXTENSION, "myst_parser"], self._request.project
        if self._request.with_docstrings:
            kept += ["sphinx.ext.autosummary", *[APIDOC] * project.is_whole]
            if getattr(self.config, "autosummary_generate", None) is True:
                pages = [str(page.relative_to(project.root)) for page in project.pages]
                self.config.autosummary_generate = [p for p in pages if (self.srcdir / p).is_file()]
        # The other hooks of such an extension may need what it would have set up here.
        idle = set(filter(is_harmless, map(_module_of, listeners)))
        for own in self.events.listeners.values():
            own[:] = [one for one in own if _module_of(one) not in idle]
        listeners[:] = [one for one in listeners if _module_of(one).startswith(tuple(kept))]
        self.first_docs = set(self.env.found_docs)
        super()._init_builder()

    def has_hook(self, *events: str) -> bool:
        listeners = (one for event in events for one in self.events.listeners[event])
        return not all(is_followed(_module_of(one)) for one in listeners)


def _module_of(listener: Any) -> str:
    return str(getattr(listener.handler, "__module__", ""))


def _read_unknown_directives() -> None:
    """docutils would drop their content, with the references in it."""
    find = directives.directive

    def directive(name: str, *rest: Any) -> Any:
        return find(name, *rest)[0] or stand_in(name), []

    vars(directives)["directive"] = directive


def _before_hooks(app: Sphinx, docname: str, source: list[str]) -> None:
    """Many hooks act only in an HTML build, which is the one that people read."""
    if (text := unsaved_text(app.env.doc2path(docname))) is not None:
        source[0] = text.replace("\r\n", "\n")
    vars(app.builder).update(name="html", format="html")


def _after_hooks(app: Sphinx, docname: str, source: list[str]) -> None:
    vars(app.builder).update(name="dummy", format="")
