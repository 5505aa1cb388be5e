"""Check all that a project's pages hold, and make the report."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model import Finding, Reference, Report
from ..pages.content import PageContent
from ..rules import with_severities
from .baseline import Baseline
from .checker import Checker, Result
from .claiming import (
    Verified,
    packages_of,
    questions_by_page,
    run_inline,
    unchecked_packages,
    verify,
)
from .shards import Shard
from .sieve import Sieve


@dataclass(frozen=True)
class Extent:
    """How much of a project is checked, and what becomes of its findings.

    `pages` are the ones to check, if not all that were read. `folders` were read in full, so a
    page that the baseline names there, and that was not read, is gone.
    """

    pages: Collection[Path] | None = None
    folders: Sequence[Path] = ()
    shard: Shard | None = None
    write_baseline: bool = False


def open_sieve(
    checker: Checker, contents: Iterable[PageContent], may_be_new: bool = False
) -> Sieve:
    file = checker.settings.baseline
    sieve = Sieve(checker.settings, Baseline(file, may_be_new=may_be_new) if file else None)
    sieve.add(suppression for content in contents for suppression in content.suppressions)
    return sieve


def check_site(
    checker: Checker, root: Path, contents: Mapping[Path, PageContent], extent: Extent
) -> tuple[Report, Mapping[Reference, Result]]:
    settings = checker.settings
    sieve = open_sieve(checker, contents.values(), extent.write_baseline)
    packages = packages_of(contents.values(), checker)
    questions = questions_by_page(contents, checker)
    pages = list(contents if extent.pages is None else extent.pages)
    references = [reference for page in pages for reference in contents[page].references]
    if shard := extent.shard:
        targets = shard.share(reference.target for reference in references)
        references = [reference for reference in references if reference.target in targets]
        names = {Path(os.path.relpath(page, root)).as_posix(): page for page in pages}
        pages = [names[name] for name in sorted(shard.share(names))]

    resolutions = checker.resolve(references)
    verified = verify((question for page in pages for question in questions[page]), checker)
    by_reference = checker.run(resolutions)
    results = list(by_reference.values())
    if settings.run:
        results += run_inline((contents[page] for page in pages), packages, checker)

    found = [finding for page in pages for finding in contents[page].findings]
    found += [*verified.findings, *(finding for result in results for finding in result.findings)]
    findings = sieve.unsuppressed(found)
    sieve.checked_claims &= bool(packages)
    files = {str(file) for page in pages for file in (page, *contents[page].included)}
    findings = _against_baseline(findings, sieve, files, checker, extent)
    warnings = list(unchecked_packages(packages, contents.values(), questions.values(), checker))
    return report_of(results, findings, sieve, verified, warnings), by_reference


def _against_baseline(
    findings: list[Finding], sieve: Sieve, files: set[str], checker: Checker, extent: Extent
) -> list[Finding]:
    if sieve.baseline is None:
        return findings

    def in_scope(page: str, rule: str, subject: str) -> bool:
        is_gone = not os.path.exists(page) and any(
            Path(page).is_relative_to(f) for f in extent.folders
        )
        return not extent.shard and (is_gone or (page in files and sieve.looks_for(rule, subject)))

    if extent.write_baseline:
        sieve.baseline.write(findings, in_scope)
    new = sieve.new(findings)
    return new + list(with_severities(sieve.baseline.stale(in_scope), checker.settings.severity))


def report_of(
    results: Sequence[Result],
    findings: Sequence[Finding],
    sieve: Sieve,
    verified: Verified | None = None,
    warnings: Sequence[str] = (),
) -> Report:
    judged = [result.checked for result in results if result.checked.verdict]
    if judged and all(entry.verdict == "skipped" for entry in judged):
        first = judged[0].reason
        warnings = [
            *warnings,
            f"every example was skipped, so nothing was proved (the first: {first})",
        ]
    return Report(
        references=tuple(result.checked for result in results),
        findings=tuple(findings),
        warnings=tuple(warnings),
        claims_checked=verified.checked if verified else 0,
        claims_unverifiable=verified.unverifiable if verified else 0,
        suppressed=sieve.suppressed,
        baselined=sieve.baselined,
    )
