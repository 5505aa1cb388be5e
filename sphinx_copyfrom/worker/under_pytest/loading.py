"""Start a session of pytest, and do the rest of a job inside it.

The session never ends, since the job's process exits first. So no plugin writes its report, and a
fork server can hold pytest, its plugins and `conftest.py` for all its jobs.
"""

from __future__ import annotations

import importlib
import importlib.util
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import Any

from ..protocol import PytestCommand
from ..tracing.recording import recorder

_CAUSE = re.compile(r"(?m)(?:^ERROR: (?!usage)|: error: |^(?:E +|INTERNALERROR> )(?=[\w.]+: ))(.+)")
sessions: list[Any] = []  # holds the session, once there is one


class PytestError(Exception):
    """pytest did not start."""


def load(command: PytestCommand, then: Callable[[], object]) -> None:
    """Call `then` in place of pytest's collection. Raises if pytest does not get that far."""
    pytest = importlib.import_module("pytest")
    said, stderr = io.StringIO(), sys.stderr

    class Plugin:
        @pytest.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_cmdline_main(self, config: Any) -> None:
            # Each example has a process of its own already, and must not wait in a debugger.
            off = {"numprocesses": 0, "dist": "no", "tx": [], "usepdb": False, "trace": False}
            vars(config.option).update(off)

        @pytest.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_collection(self, session: Any) -> None:
            sys.stderr = stderr
            sessions.append(session)
            recorder.forget_listings(listed)
            then()

    listed = recorder.listed()
    os.chdir(command["folder"])
    # The package may be an installed copy of the files that pytest finds.
    os.environ["PY_IGNORE_IMPORTMISMATCH"] = "1"
    with redirect_stderr(said):
        pytest.main([*command["arguments"], *_our_arguments()], plugins=[Plugin()])
    causes = _CAUSE.findall(said.getvalue())
    raise PytestError(causes[-1].strip() if causes else "it gave no reason")


def _our_arguments() -> list[str]:
    cache = os.path.join(tempfile.gettempdir(), "pytest-cache")
    arguments = ["-qq", "--capture=no", "--assert=plain", "-o", f"cache_dir={cache}"]
    return arguments + ["--no-cov"] * bool(importlib.util.find_spec("pytest_cov"))
