"""The rule table. The manual's page of rules is generated from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import cast

from .model import Finding, Severity


@dataclass(frozen=True)
class Rule:
    severity: Severity
    summary: str


RULES = {
    "missing-target": Rule("error", "The object does not exist, or lies outside `packages`."),
    "missing-example": Rule("error", "The object's docstring has no example."),
    "missing-name": Rule("error", "No block of the docstring has that name or number."),
    "ambiguous-name": Rule("error", "Two blocks of the docstring have that name."),
    "import-error": Rule("error", "A module raised, exited, crashed or hung on import."),
    "stray-marker": Rule("error", "A line looks like a reference, but cannot be read as one."),
    "unreadable-page": Rule("error", "A page cannot be opened, decoded or parsed."),
    "example-failed": Rule("error", "The example raised, did not compile, or left early."),
    "example-mismatch": Rule("error", "The example's output is not what the docstring shows."),
    "example-timeout": Rule("error", "The example ran past its time limit."),
    "example-crashed": Rule("error", "The example's process died."),
    "implicit-name": Rule(
        "note", "The example takes a name from an earlier block or from its module."
    ),
}


def with_severities(findings: Iterable[Finding], chosen: Mapping[str, str]) -> Iterator[Finding]:
    """Give each finding its rule's severity, and drop those whose rule is off."""
    for finding in findings:
        severity = chosen.get(finding.rule, RULES[finding.rule].severity)
        if severity != "off":
            yield replace(finding, severity=cast(Severity, severity))
