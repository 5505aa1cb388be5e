"""The rule table. `copyfrom explain` and the manual's page of rules are made from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import cast

from .model import Finding, Severity

LIBRARY = '''def scale(x, factor=2):
    """Multiply.

    ```pycon
    :name: basic
    >>> from lib import scale
    >>> scale(3)
    6
    ```
    """
    return x * factor
'''
"""The module `lib`, which the snippets of pages are about."""


@dataclass(frozen=True)
class Rule:
    """`bad` breaks the rule and `good` does not. `file` says what they are parts of."""

    severity: Severity
    stage: str
    summary: str
    bad: str
    good: str
    file: str = "page"

    @property
    def snippets(self) -> dict[str, str]:
        """By caption."""
        place = "the conf.py of UTF-8 pages" if self.file == "conf.py" else f"a {self.file}"
        return {f"Bad, in {place}:": self.bad, "Good:": self.good}


def _example(severity: Severity, summary: str, bad: str, good: str) -> Rule:
    return Rule(severity, "examples", summary, bad, good, "docstring")


_SCALE = ".. py:function:: lib.scale(x, factor=2)"
_NAMED = ".. code-block:: python\n   :name: {}\n\n   pass"
_TABLE = f"{_SCALE}\n\n.. csv-table::\n\n   Other, Ours\n   k, {{}}"
_IGNORE = ".. copyfrom: ignore[missing-target]{}\n\nCOPY-FROM: lib.scale"
_ENTRY = '{"path": "page.rst", "rule": "missing-target", "subject": "lib.scale"}'

RULES = {
    "missing-target": Rule(
        "error",
        "references",
        "The object does not exist, or lies outside `packages`.",
        "COPY-FROM: lib.rescale",
        "COPY-FROM: lib.scale",
    ),
    "missing-example": Rule(
        "error",
        "references",
        "The object's docstring has no example.",
        "Add one.",
        "Add one.\n\n>>> 1 + 1\n2",
        "docstring",
    ),
    "missing-name": Rule(
        "error",
        "references",
        "No block of the docstring has that name or number.",
        "COPY-FROM: lib.scale:simple",
        "COPY-FROM: lib.scale:basic",
    ),
    "ambiguous-name": Rule(
        "error",
        "references",
        "Two blocks of the docstring have that name.",
        f"{_NAMED.format(1)}\n\n{_NAMED.format(1)}",
        f"{_NAMED.format(1)}\n\n{_NAMED.format(2)}",
        "docstring",
    ),
    "import-error": Rule(
        "error",
        "references",
        "A module raised, exited, crashed or hung on import.",
        "import not_installed",
        "def load():\n    import not_installed",
        "module",
    ),
    "stray-marker": Rule(
        "error",
        "pages",
        "A line looks like a reference, but cannot be read as one.",
        "See COPY-FROM: lib.scale",
        "See:\n\nCOPY-FROM: lib.scale",
    ),
    "unreadable-page": Rule(
        "error",
        "pages",
        "A page cannot be opened, decoded or parsed.",
        'source_encoding = "utf-16"',
        'source_encoding = "utf-8"',
        "conf.py",
    ),
    "example-failed": _example(
        "error",
        "The example raised, did not compile, or left early.",
        ">>> int('x')",
        ">>> int('7')",
    ),
    "example-mismatch": _example(
        "error",
        "The example's output is not what the docstring shows.",
        ">>> 1 + 1\n3",
        ">>> 1 + 1\n2",
    ),
    "example-timeout": _example(
        "error",
        "The example ran past its time limit.",
        ">>> import time; time.sleep(2)  # doctest: +TIMEOUT(1)",
        ">>> import time; time.sleep(2)  # doctest: +TIMEOUT(60)",
    ),
    "example-crashed": _example(
        "error",
        "The example's process died.",
        ">>> import os; os.abort()",
        ">>> import os",
    ),
    "implicit-name": _example(
        "note",
        "The example takes a name from an earlier block or from its module.",
        ">>> scale(3)",
        ">>> from lib import scale\n>>> scale(3)",
    ),
    "missing-object": Rule(
        "error",
        "claims",
        "A directive, a title or a fence names an object that does not exist.",
        ".. py:function:: lib.rescale(x, factor=2)",
        _SCALE,
    ),
    "bad-signature": Rule(
        "error",
        "claims",
        "A signature has a stray or full-width mark, or repeats a parameter.",
        f"{_SCALE}:",
        _SCALE,
    ),
    "signature-mismatch": Rule(
        "error",
        "claims",
        "A signature has a wrong name, order or default, or omits a required parameter.",
        ".. py:function:: lib.scale(x, factor=1)",
        _SCALE,
    ),
    "signature-incomplete": Rule(
        "warning",
        "claims",
        "A signature omits an optional parameter, or only some of its defaults.",
        ".. py:function:: lib.scale(x)",
        _SCALE,
    ),
    "parameter-list": Rule(
        "warning",
        "claims",
        "A list of parameters has an unknown one, or omits a required one.",
        f"{_SCALE}\n\n   :param value: The number.",
        f"{_SCALE}\n\n   :param x: The number.",
    ),
    "parameter-table": Rule(
        "error",
        "claims",
        "A column that `parameter-columns` ties to a package, as `Ours` to `lib` here, has an "
        "unknown parameter, or `-` for one that exists.",
        _TABLE.format("k"),
        _TABLE.format("factor"),
    ),
    "wrong-kind": Rule(
        "warning",
        "claims",
        "A class is documented as a function, a property as a method, or the like.",
        ".. py:class:: lib.scale(x, factor=2)",
        _SCALE,
    ),
    "inline-copy": Rule(
        "note",
        "claims",
        "A code block repeats a docstring's example. `copyfrom migrate` replaces it.",
        ">>> from lib import scale\n>>> scale(3)\n6",
        "COPY-FROM: lib.scale:basic",
    ),
    "bad-suppression": Rule(
        "error",
        "pages",
        "A `copyfrom: ignore` comment lacks a known rule or a reason.",
        _IGNORE.format(""),
        _IGNORE.format(" comes with the next release"),
    ),
    "stale-baseline": Rule(
        "warning",
        "pages",
        "The baseline lists a finding that is gone.",
        f'"findings": [{_ENTRY}]',
        '"findings": []',
        "baseline",
    ),
}


def with_severities(findings: Iterable[Finding], chosen: Mapping[str, str]) -> Iterator[Finding]:
    """Give each finding its rule's severity, and drop those whose rule is off."""
    for finding in findings:
        severity = chosen.get(finding.rule, RULES[finding.rule].severity)
        if severity != "off":
            yield replace(finding, severity=cast(Severity, severity))
