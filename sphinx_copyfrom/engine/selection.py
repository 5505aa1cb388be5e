"""Which pages and rules one check looks at."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..checks.registry import CHECKS, RULES
from ..checks.suppressions import UNUSED_SUPPRESSION
from ..core.errors import CheckError
from ..core.settings.schema import Settings
from .shards import Shard


@dataclass(frozen=True, kw_only=True)
class Selection:
    pages: Collection[Path] | None = None  # None for all that were read
    with_library: bool = True  # whether what is in no page, such as all docstrings, is checked too
    with_warnings: bool = True  # whether the warnings about the whole project are looked for
    changed_since: str | None = None
    shard: Shard | None = None
    select: Sequence[Collection[str]] = ()  # the rules that each pattern of --select matches
    ignore: Collection[str] = ()
    write_baseline: bool = False
    outputs: Collection[str] = ()  # the files that reports will be written to

    def applied_to(self, settings: Settings) -> Settings:
        """Turn off the rules that are not wanted, and the work that only they need."""
        if self.write_baseline and not settings.baseline:
            hint = "set baseline, or write --write-baseline baseline.json"
            raise CheckError(f"--write-baseline needs a file that is no folder or page; {hint}")
        wanted = {rule for rules in self.select or [RULES] for rule in rules} - set(self.ignore)
        needed = set().union(*map(_switches_of, wanted))
        switches: dict[str, Any] = {s: False for r in RULES for s in _switches_of(r) - needed}
        if self.select:  # selecting a rule turns its check on, unless that would run code
            switches |= dict.fromkeys(needed - {"run"}, True)
        severity = {**settings.severity, **dict.fromkeys(RULES.keys() - wanted, "off")}
        return replace(settings, severity=severity, **switches)

    def warnings(self, settings: Settings) -> Iterator[str]:
        """To select only rules that are not looked for would be a sure pass."""
        if {rule for rules in self.select for rule in rules} == {UNUSED_SUPPRESSION.name}:
            yield f"--select names only {UNUSED_SUPPRESSION.name}; add the rules that comments name"
        for matched in self.select:
            rules = sorted(set(matched).difference(self.ignore))
            causes = [_why_off(rule, settings) for rule in rules]
            if causes and all(causes):
                yield f"--select names {', '.join(rules)}, but {causes[0]}"


EVERYTHING = Selection()


def _switches_of(rule: str) -> set[str]:
    """The settings without which no check reports this rule."""
    owners = [set(check.switches) for check in CHECKS if RULES[rule] in check.rules]
    return set.intersection(*owners) if owners else set()


def _why_off(rule: str, settings: Settings) -> str | None:
    if settings.severity.get(rule) == "off":
        return "the severity setting or suppress_warnings turns that off, so it was not looked for"
    for switch in sorted(_switches_of(rule)):
        if not getattr(settings, switch):
            flag = switch.replace("_", "-")
            return f"{flag} is off, so that was not looked for; add --{flag}"
    return None
