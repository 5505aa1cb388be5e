"""Every check, and every rule."""

from importlib import import_module
from typing import Any

from ..core.findings import Rule
from .base import Check
from .suppressions import UNUSED_SUPPRESSION

# Each of these modules has a `CHECK`. Findings on one line are reported in this order.
_MODULES = [
    "pages",
    "suppressions",
    "signatures.check",
    "parameter_lists",
    "stated_defaults",
    "docstring_parameters",
    "parameter_tables",
    "copies",
    "references",
    "examples",
    "sessions.pages",
    "sessions.docstrings",
    "blocks",
    "usage.pages",
    "usage.examples",
    "shown_modules",
    "removed.check",
    "commands.check",
    "dtypes.pages",
    "dtypes.docstrings",
]
CHECKS: list[Check[Any]] = [import_module(f"{__package__}.{name}").CHECK for name in _MODULES]

# The engine raises this one itself, once it knows the findings of all checks.
STALE_BASELINE = Rule(
    name="stale-baseline",
    severity="warning",
    summary="The baseline lists a finding that is gone.",
    bad='"findings": [{"path": "page.rst", "rule": "missing-target", "subject": "lib.scale"}]',
    good='"findings": []',
    file="baseline",
)
_ALL_RULES = [
    *(rule for check in CHECKS for rule in check.rules),
    STALE_BASELINE,
    UNUSED_SUPPRESSION,
]
RULES = {rule.name: rule for rule in sorted(_ALL_RULES, key=lambda rule: rule.name)}

# The module `lib`, which the rules' snippets are about.
SNIPPET_LIBRARY = '''def scale(x, factor=2):
    """Multiply.

    ```pycon
    :name: basic
    >>> from lib import scale
    >>> scale(3)
    6
    ```
    """
    return x * factor


def double(x):
    """Multiply by two.

    .. deprecated:: 2.0
        Use `scale`.
    """
    return x * 2


def halve(x):
    """Divide an array of floats by two.

    >>> import numpy
    >>> halve(numpy.array([3.0], "float32"))
    array([1.5], dtype=float32)
    """
    if x.dtype.kind != "f":
        raise TypeError("only floats can be halved")
    return (x + 4096) / 2 - 2048
'''
