"""Decide which findings are reported."""

from __future__ import annotations

from collections.abc import Iterable

from ..checks.inline import INLINE
from ..model import Finding, Suppression
from ..rules import RULES, with_severities
from ..settings import Settings
from .baseline import Baseline


class Sieve:
    """Severities first, then comments in the pages, then the baseline."""

    def __init__(self, settings: Settings, baseline: Baseline | None) -> None:
        self._settings, self.baseline = settings, baseline
        self._suppressions: dict[str, list[Suppression]] = {}
        self.checked_claims = settings.claims
        self.suppressed = self.baselined = 0

    def add(self, suppressions: Iterable[Suppression]) -> None:
        for suppression in suppressions:
            self._suppressions.setdefault(suppression.path, []).append(suppression)

    def looks_for(self, rule: str, subject: str) -> bool:
        """Whether a check with these settings could report the rule."""
        settings = self._settings
        if subject.startswith(INLINE) and not settings.run_inline:
            return False
        stage = RULES[rule].stage if rule in RULES else "pages"
        is_on = {"examples": settings.run, "claims": self.checked_claims}.get(stage, True)
        return is_on and settings.severity.get(rule) != "off"

    def is_suppressed(self, finding: Finding) -> bool:
        return any(
            finding.rule in s.rules and s.first <= finding.line <= s.last
            for s in self._suppressions.get(finding.path, ())
        )

    def unsuppressed(self, findings: Iterable[Finding]) -> list[Finding]:
        in_order = sorted(dict.fromkeys(findings), key=lambda finding: (finding.path, finding.line))
        rated = list(with_severities(in_order, self._settings.severity))
        kept = [finding for finding in rated if not self.is_suppressed(finding)]
        self.suppressed += len(rated) - len(kept)
        return kept

    def new(self, findings: list[Finding]) -> list[Finding]:
        kept = [f for f in findings if not (self.baseline and self.baseline.excuses(f))]
        self.baselined += len(findings) - len(kept)
        return kept
