"""Ask pytest which files hold examples that it runs, and with which of its plugins."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..protocol import CollectedFile, CollectionAnswer
from .loading import sessions

# By the package that defines a collector, its value of `like`.
_TOOLS = {
    "pytest_doctestplus": "doctestplus",
    "scipy_doctest": "scipy-doctest",
    "sybil": "sybil",
    "pytest_markdown_docs": "markdown",
    "pytest_codeblocks": "markdown",
    "xdoctest": "xdoctest",
}


def list_collected() -> CollectionAnswer:
    (session,) = sessions
    config, watcher = session.config, _Watcher()
    config.pluginmanager.register(watcher.plugin())
    for path in config.args:  # together, a folder would swallow one in it that it otherwise ignores
        session.perform_collect([path])
    # pytest-doctestplus keeps its own list, for the files whose requirements are not met.
    unmet = getattr(config.pluginmanager.get_plugin("doctestplus"), "_ignore_paths", ())
    watcher.ignored.update(map(str, unmet))
    return CollectionAnswer(
        status="collection",
        files={os.path.relpath(path): found for path, found in watcher.files.items()},
        ignored=sorted(
            os.path.relpath(path) for path in watcher.ignored if not watcher.holds_examples(path)
        ),
        flags=list(config.getini("doctest_optionflags")),
        ignores_import_errors=bool(config.getoption("doctest_ignore_import_errors", False)),
    )


class _Watcher:
    def __init__(self) -> None:
        self.files: dict[str, CollectedFile] = {}
        self.ignored: set[str] = set()

    def plugin(self) -> object:
        import pytest

        watcher = self

        class Plugin:
            @pytest.hookimpl(hookwrapper=True)
            def pytest_ignore_collect(self, collection_path: Path) -> Iterator[None]:
                outcome: Any = yield
                if outcome.get_result() and collection_path.name != "__pycache__":
                    watcher.ignored.add(str(collection_path))

            @pytest.hookimpl(tryfirst=True)
            def pytest_make_collect_report(self, collector: Any) -> Any:
                """Look inside no file, since that would import every test of the project."""
                is_folder = os.path.isdir(collector.path) or isinstance(collector, pytest.Package)
                if is_folder or not isinstance(collector, pytest.File):
                    return None
                watcher.note(collector)
                return pytest.CollectReport(collector.nodeid, "passed", None, [])

        return Plugin()

    def holds_examples(self, path: str) -> bool:
        """One argument may collect what another ignores."""
        return any((file + os.sep).startswith(path + os.sep) for file in self.files)

    def note(self, collector: Any) -> None:
        path, kind = str(collector.path), type(collector)
        tool = _TOOLS.get(kind.__module__.partition(".")[0])
        if tool or any(base.__module__ == "_pytest.doctest" for base in kind.__mro__):
            self.files.setdefault(path, CollectedFile(tool=tool or "doctest", test_file=None))
        elif collector.session.isinitpath(collector.path):
            # pytest-examples makes each example the parameter of an ordinary test.
            for example in filter(None, map(example_of, collector.collect())):
                found = CollectedFile(tool="pytest-examples", test_file=os.path.relpath(path))
                self.files[os.path.abspath(example.path)] = found


def example_of(item: Any) -> Any:
    """The `CodeExample` of pytest-examples that a test is given, if any."""
    given = getattr(getattr(item, "callspec", None), "params", {}).values()
    return next((value for value in given if type(value).__name__ == "CodeExample"), None)
