"""Gather the findings that have one cause, and count a long list by rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..core.findings import Finding, Repair

_LONG_RUN = 10  # findings
_COMMANDS: dict[Repair, str] = {
    "fix": "copyfrom fix",
    "unsafe": "copyfrom fix --unsafe",
    "update": "copyfrom update",
}


def grouped(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Each group stands where its first finding stood."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for number, finding in enumerate(findings):
        # Equal words mean one cause only if they are about the same place in the library.
        same_words = finding.origin and (finding.message, finding.origin, finding.detail)
        groups[finding.rule, finding.severity, finding.cause or same_words or number].append(
            finding
        )
    return list(groups.values())


def rule_counts(findings: Sequence[Finding]) -> list[str]:
    """The lines that end a long run."""
    if len(findings) < _LONG_RUN:
        return []
    rules = Counter(finding.rule for finding in findings).most_common()
    width = len(f"{rules[0][1]:,}")
    return [f"  {number:>{width},}  {rule}" for rule, number in rules] + repair_hints(findings)


def repair_hints(findings: Iterable[Finding]) -> list[str]:
    """A command tries each edit first, and may then leave it, so these are upper bounds."""
    counts = Counter(finding.repair for finding in findings)
    hints = [
        f"'{command}' can mend up to {counts[name]:,}"
        + " more" * (name == "unsafe" and "fix" in counts)
        for name, command in _COMMANDS.items()
        if name in counts
    ]
    return hints or ["'copyfrom fix' can mend none of them"]
