"""Decide the conditions of `REQUIRES` and `:skipif:` in the library's interpreter."""

from __future__ import annotations

import importlib.util
import io
import os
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


def is_met(condition: str) -> bool:
    kind, _, subject = condition.partition(":")
    if kind == "env":
        name, *comparison = re.split("(==|!=)", subject, maxsplit=1)
        value = os.environ.get(name, "")
        if comparison:
            return (value == comparison[1]) == (comparison[0] == "==")
        return bool(value)
    if kind == "module":
        try:
            return subject in sys.modules or importlib.util.find_spec(subject) is not None
        except ImportError:
            return False
    return condition in (sys.platform, os.name, sys.implementation.name, "py3")
