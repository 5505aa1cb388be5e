"""Decide the conditions of `REQUIRES` and `:skipif:` in the library's interpreter."""

from __future__ import annotations

import importlib.util
import io
import os
import platform
import re
import sys
from contextlib import redirect_stdout
from typing import Any


class Skipifs:
    """As in Sphinx, each is decided before the page runs, and sees none of the page's names."""

    def __init__(self, conditions: list[str], around: list[str], given: dict[str, Any]) -> None:
        self._values: dict[str, bool | Exception] = {}
        before, after = around
        for condition in conditions:
            names = dict(given)
            try:
                with redirect_stdout(io.StringIO()):
                    exec(before, names)
                    self._values[condition] = bool(eval(condition, names))
                    exec(after, names)
            except Exception as error:
                self._values[condition] = error

    def __call__(self, condition: str) -> bool:
        """A condition's error is raised only now, so that it is reported at its block."""
        value = self._values[condition]
        if isinstance(value, Exception):
            raise value
        return value


def _is_importable(module: str) -> bool:
    try:
        return module in sys.modules or importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False


def is_installed(requirement: str) -> bool:
    """It names a module or a distribution, perhaps with versions, as `numpy>=2` does."""
    if re.fullmatch(r"[\w.]+", requirement) and _is_importable(requirement):
        return True
    from importlib import metadata

    try:
        wanted = importlib.import_module("packaging.requirements").Requirement(requirement)
        is_python = wanted.name == "python"
        version = platform.python_version() if is_python else metadata.version(wanted.name)
    except (ImportError, ValueError):
        return False
    return bool(wanted.specifier.contains(version, prereleases=True))


def is_met(condition: str) -> bool:
    kind, _, subject = condition.partition(":")
    if kind == "env":
        name, *comparison = re.split("(==|!=)", subject, maxsplit=1)
        value = os.environ.get(name, "")
        if comparison:
            return (value == comparison[1]) == (comparison[0] == "==")
        return bool(value)
    if kind == "module":
        return _is_importable(subject)
    if kind == "installed":
        return is_installed(subject)
    return condition in (sys.platform, os.name, sys.implementation.name, "py3")
