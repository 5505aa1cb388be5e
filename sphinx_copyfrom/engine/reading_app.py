"""A Sphinx that only reads pages. It has its own process, and may not change the project."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from docutils.parsers.rst import Directive, directives
from sphinx.application import Sphinx

from ..core.location import display_path
from ..core.wording import first_line
from ..projects.conf import EXTENSION, is_followed
from ..projects.protecting import protect
from ..sources.document import CODE_RUNNERS
from ..sources.unsaved import unsaved_text
from .sphinx_reading import Request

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
        except (Exception, SystemExit) as error:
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
        super().__init__(root, root, out, out, "dummy", overrides, None, io.StringIO(), True)
        for name in CODE_RUNNERS:
            directives.register_directive(name, _Nothing)
        self.builder.create_template_bridge()  # hooks render pages with it
        self.builder.templates.init(self.builder, dirs=[])
        self.connect("source-read", _before_hooks, priority=_FIRST)
        self.connect("source-read", _after_hooks, priority=_LAST)
        self.env.find_files(self.config, self.builder)

    def setup_extension(self, extname: str) -> None:
        # The body of conf.py has run by now, and it may write as it always does.
        protect(self._request.project.root, self._request.project.conf.path, self._scratch)
        with self._problems.noted():
            super().setup_extension(extname)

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
        kept = (EXTENSION, "myst_parser")
        listeners[:] = [one for one in listeners if _module_of(one).startswith(kept)]
        super()._init_builder()

    def has_hook(self, *events: str) -> bool:
        listeners = (one for event in events for one in self.events.listeners[event])
        return not all(is_followed(_module_of(one)) for one in listeners)


def _module_of(listener: Any) -> str:
    return str(getattr(listener.handler, "__module__", ""))


def _before_hooks(app: Sphinx, docname: str, source: list[str]) -> None:
    """Many hooks act only in an HTML build, which is the one that people read."""
    if (text := unsaved_text(app.env.doc2path(docname))) is not None:
        source[0] = text.replace("\r\n", "\n")
    vars(app.builder).update(name="html", format="html")


def _after_hooks(app: Sphinx, docname: str, source: list[str]) -> None:
    vars(app.builder).update(name="dummy", format="")
