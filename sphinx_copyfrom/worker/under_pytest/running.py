"""Run an example in place of the test that pytest makes of it, between its setup and teardown."""

from __future__ import annotations

import doctest
import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from unittest import SkipTest

from ..execution.execute import Session
from ..protocol import PytestItem
from ..tracing.recording import recorder
from .collecting import example_of
from .loading import sessions


def run_as_item(wanted: PytestItem, session: Session, run: Callable[[], None]) -> None:
    (pytest_session,) = sessions
    config, errors, has_run = pytest_session.config, [], []
    folder = str(config.invocation_params.dir)

    class Plugin:
        def pytest_runtest_makereport(self, call: Any) -> None:
            if call.excinfo:
                errors.append(call.excinfo.value)

    def run_with(names: dict[str, Any]) -> None:
        has_run.append(True)
        session.namespace.update({n: v for n, v in names.items() if not n.startswith("__")})
        run()

    start = os.getcwd()
    os.chdir(folder)  # test modules may look for pages as they are imported
    listed = recorder.listed()
    items = pytest_session.perform_collect([wanted["test_file"] or wanted["file"]])
    # The example is ours already, so neither its file nor that file's neighbours bear on it.
    recorder.forget_listings(listed)
    recorder.forget_reading(os.path.abspath(wanted["file"]))
    item = _choose(items, wanted)
    os.chdir(start)
    if item is None:  # pytest's tool finds no example in this file
        run()
        return
    if item.get_closest_marker("xfail") and not hasattr(item, "callspec"):
        session.fail_to_start(SkipTest("pytest expects it to fail"))
        return
    config.pluginmanager.register(Plugin())
    _replace_test(item, session, run_with)
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    if errors and not has_run:
        session.fail_to_start(errors[0])
    elif not has_run:
        run()


def _choose(items: Sequence[Any], wanted: PytestItem) -> Any:
    """Any item of the file will do where none is the example's own: they share their fixtures."""
    if wanted["test_file"]:
        path = os.path.realpath(wanted["file"])
        items = [i for i in items if example_of(i) and os.path.realpath(example_of(i).path) == path]
    else:
        items = [item for item in items if not hasattr(item, "originalname")]  # no ordinary tests
    for item in items if wanted["docstring"] else ():
        text = getattr(getattr(item, "dtest", None), "docstring", None)
        if inspect.cleandoc(text or "").split() == wanted["docstring"].split():
            return item
    above = [item for item in items if _start_line(item) <= wanted["line"]]
    return max(above, key=_start_line, default=items[0] if items else None)


def _start_line(item: Any) -> int:
    return int(getattr(example_of(item) or item, "start_line", 0))


def _replace_test(item: Any, session: Session, run_with: Callable[[dict[str, Any]], None]) -> None:
    if example_of(item):
        item.runtest = partial(_run_its_test, item, item.runtest, session, run_with)
        return
    if not hasattr(item, "dtest"):
        item.runtest = lambda: run_with(_names_of(item))
        return
    # Plugins wrap doctest's own runner in their setup, so only that innermost step is replaced.
    original, runner = doctest.DocTestRunner.run, item.runner

    def run(self: object, test: doctest.DocTest, *_: object, **__: object) -> doctest.TestResults:
        doctest.DocTestRunner.run = original  # type: ignore[method-assign]
        session.dialect.follow(test, getattr(item.config, "dt_config", None))
        run_with(test.globs)
        return doctest.TestResults(0, 1)

    doctest.DocTestRunner.run = run  # type: ignore[method-assign]
    item.runtest = lambda: runner.run(item.dtest, out=[])


def _run_its_test(
    item: Any,
    test: Callable[[], None],
    session: Session,
    run_with: Callable[[dict[str, Any]], None],
) -> None:
    """A test of pytest-examples may patch things first, or choose not to run its example."""
    if not (runner := item.funcargs.get("eval_example")):
        run_with({})
        return

    def run(*_: object, module_globals: dict[str, Any] | None = None, **__: object) -> None:
        session.rewrite_print = getattr(runner, "print_callback", None) or str
        run_with(module_globals or {})
        raise SkipTest("it has run")  # the rest of the test would judge the example

    for name in ("lint", "lint_black", "lint_ruff", "format", "format_black", "format_ruff"):
        setattr(runner, name, lambda *_, **__: None)
    runner.run = runner.run_print_check = runner.run_print_update = run
    test()
    raise SkipTest("the project's test does not run it")


def _names_of(item: Any) -> dict[str, Any]:
    if hasattr(item, "example"):  # Sybil
        return dict(item.example.namespace)
    hook = getattr(item.config.hook, "pytest_markdown_docs_globals", None)
    if not (hook and hasattr(item, "test_definition")):
        return {}
    asked = {name: item.fixture_request.getfixturevalue(name) for name in item.fixturenames}
    return {**{name: value for names in hook() for name, value in names.items()}, **asked}
