"""Decide the conditions of `REQUIRES` in the library's interpreter."""

from __future__ import annotations

import importlib.util
import os
import re
import sys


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
