"""Facts about the library's interpreter that need no import of the library."""

import json
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..core.git import REPOSITORY_VARIABLES
from ..core.processes import portable_environment
from ..core.settings.schema import Settings
from ..worker import BOOT_SCRIPT

START_SECONDS = 30
# Examples already fill the cores. One thread each also keeps rounding the same for any `jobs`.
_THREAD_COUNTS = (
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def environment(settings: Settings) -> dict[str, str]:
    # Under a git hook, these would aim an example's git commands at the user's repository.
    unset = dict.fromkeys(REPOSITORY_VARIABLES)
    windowless = {"MPLBACKEND": "agg"}
    variables = portable_environment(
        {**unset, **windowless, **settings.env, "PYTHONIOENCODING": "utf-8"}
    )
    for name in _THREAD_COUNTS:
        variables.setdefault(name, "1")
    variables.pop("PYTHONOPTIMIZE", None)  # it would drop assertions and docstrings
    if not settings.network:  # a proxy on loopback would carry connections out
        variables.update(no_proxy="*", NO_PROXY="*")
    return variables


def probe(settings: Settings) -> dict[str, Any] | None:
    """The interpreter's version and search path. None if it does not run."""
    return _ask(settings, "inspection.probe")


def locate(settings: Settings, packages: Iterable[str]) -> dict[str, list[str]]:
    """The folders, or the one file, of each package that is there. None is imported."""
    return _ask(settings, "inspection.locate", json.dumps([settings.path, sorted(packages)])) or {}


def _ask(settings: Settings, *question: str) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        answer = subprocess.run(
            [settings.python, BOOT_SCRIPT, *question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment(settings),
            timeout=START_SECONDS,
            check=False,
        )
        return dict(json.loads(answer.stdout.splitlines()[-1]))
    return None
