"""Note which docstrings each autodoc directive shows, and which objects it cannot import."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx

from ..sources.built_blocks import CONTENT, IN_A_DOCSTRING, RUN
from ..sources.docstrings import read_docstring
from ..sources.document import AutodocRun, ShownDocstring
from ..sources.shown_docstrings import code_of
from .hooks import FIRST, LAST, current_page

_EVENT = "autodoc-process-docstring"


def watch_autodoc(app: Sphinx) -> None:
    if _EVENT in app.events.events:
        _Watcher(app)


class _Watcher:
    def __init__(self, app: Sphinx) -> None:
        self._app = app
        self._before: list[str] = []
        self._running: list[int | None] = [-1]  # numbers of runs, and None in autosummary
        app.connect(_EVENT, self._remember, priority=FIRST)
        app.connect(_EVENT, self._note, priority=LAST)
        for name, base in list(vars(directives)["_directives"].items()):
            # Sphinx 9 has two classes of this name, and extensions derive their own from them.
            if any(kind.__name__ == "AutodocDirective" for kind in getattr(base, "__mro__", ())):
                app.add_directive(name, self._watched(base), override=True)
            elif name == "autosummary" and hasattr(base, "import_by_name"):
                app.add_directive(name, self._watched_summary(base), override=True)

    @contextmanager
    def _within(self, run: int | None) -> Iterator[None]:
        self._running.append(run)
        try:
            yield
        finally:
            self._running.pop()

    def _watched(self, base: Any) -> Any:
        watcher = self

        class Watched(base):  # type: ignore[misc]
            def run(self) -> Any:
                page = current_page(watcher._app)
                runs, count = page.autodoc_runs, len(page.docstrings)
                is_nested = IN_A_DOCSTRING in str(self.get_source_info()[0])
                runs.append(AutodocRun(self.name.lower(), self.arguments[0], is_nested))
                number = len(runs) - 1
                with watcher._within(watcher._running[-1] if is_nested else number):
                    result = super().run()
                made = [node for top in result for node in top.findall(nodes.Element)]
                content = " ".join(" ".join(self.content).split())
                for node in () if is_nested else made:
                    vars(node).setdefault(CONTENT, content)
                    vars(node).setdefault(RUN, number)  # a directive in its content came first
                # Outside `eval-rst`, MyST makes nothing of a docstring that we could follow.
                texts = [node for node in made if node.tagname in ("paragraph", "desc")]
                is_parsed = not texts or any(
                    node.tagname == "desc" or IN_A_DOCSTRING in str(node.source) for node in made
                )
                if is_parsed and (made or len(page.docstrings) > count):
                    runs[number] = replace(runs[number], is_imported=True)
                return result

        return Watched

    def _watched_summary(self, base: Any) -> Any:
        watcher = self

        class Watched(base):  # type: ignore[misc]
            def run(self) -> Any:
                with watcher._within(None):  # it fetches whole docstrings, and shows one line
                    return super().run()

            def import_by_name(self, name: str, *rest: Any, **options: Any) -> Any:
                try:
                    return super().import_by_name(name, *rest, **options)
                except BaseException:  # Sphinx 9 raises a BaseExceptionGroup
                    if "toctree" in self.options:  # so it has made no page for this row
                        run = AutodocRun("autosummary", name, is_nested=True)
                        current_page(watcher._app).autodoc_runs.append(run)
                    raise

        return Watched

    def _remember(self, *arguments: Any) -> None:
        self._before.append("\n".join(arguments[-1]))

    def _note(self, app: Sphinx, what: str, name: str, target: Any, *rest: Any) -> None:
        old, text = self._before.pop(), "\n".join(rest[-1])
        if (run := self._running[-1]) is None:
            return
        shown = ShownDocstring(name, "", is_changed=False, run=run)
        if read_docstring(old) or (old != text and read_docstring(text)):
            code = code_of(old)
            is_changed = old != text and code_of(text) != code
            shown = ShownDocstring(name, text, is_changed, _owner(name, target, code), run)
        current_page(app).docstrings.append(shown)


def _owner(name: str, target: Any, code: str) -> str:
    """Under a class's name, autodoc may also show the docstring of its constructor."""
    for member in ("", "__init__", "__new__") if inspect.isclass(target) else ("",):
        with suppress(Exception):
            text = inspect.getdoc(getattr(target, member) if member else target)
            if text and code_of(text) == code:
                return f"{name}.{member}" if member else name
    return ""
