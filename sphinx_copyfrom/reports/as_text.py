"""The plain text report."""

import re
from collections import Counter
from collections.abc import Sequence

from ..core.findings import Finding
from ..core.report import CheckedReference, Report
from ..core.wording import count
from .dtype_grid import dtype_summary, exemptions

_CONTROL = re.compile(
    r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """One line, in which no character from a page or an example can steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def render_text(report: Report) -> str:
    lines = [render_finding(finding) for finding in report.findings]
    lines += [printable(f"warning: {warning}") for warning in report.warnings]
    lines += [printable(f"exempt: {line}") for line in exemptions(report.dtypes)]
    return "\n".join([*lines, summary(report), ""])


def render_finding(finding: Finding) -> str:
    place = finding.location
    headline = printable(f"{place}: {finding.severity}: {finding.message} [{finding.rule}]")
    return "\n".join([headline, *explanation(finding)])


def render_durations(report: Report, most: int) -> str:
    """The slowest examples; all of them if `most` is 0."""
    timed = {r.code: r for r in report.references if r.seconds is not None and r.statements_run}
    slowest = sorted(timed.values(), key=lambda reference: -(reference.seconds or 0))[
        : most or None
    ]
    rows = [f"{r.seconds:8.2f} s  {r.target}{' (cached)' if r.cached else ''}" for r in slowest]
    return "".join(f"{printable(row)}\n" for row in ["slowest examples:", *rows])


def explanation(finding: Finding) -> list[str]:
    """The indented lines under a finding."""
    lines = [f"   --> {finding.origin}"] if finding.origin else []
    lines += (
        [f"   | {line}".rstrip() for line in finding.detail.split("\n")] if finding.detail else []
    )
    lines += [f"   help: {finding.help}"] if finding.help else []
    return [printable(line) for line in lines]


def summary(report: Report) -> str:
    references = report.references
    verdicts = Counter(reference.verdict for reference in references)
    unresolved = sum(reference.status != "resolved" for reference in references)
    results = {
        "passed": verdicts["passed"],
        "failed": verdicts["failed"] + verdicts["timeout"] + verdicts["crashed"],
        "skipped": verdicts["skipped"],
    }
    if verdicts[None] == len(references):
        results = {}
    extra = {"not run": verdicts[None] - unresolved, "unresolved": unresolved}
    results.update({word: number for word, number in extra.items() if number})
    text = _what_was_checked(references)
    if results:
        text += ": " + ", ".join(f"{number:,} {word}" for word, number in results.items())
    run = sum(reference.statements_run or 0 for reference in references)
    skipped = sum(reference.statements_skipped or 0 for reference in references)
    if run or skipped:
        text += f" ({count(run, 'statement')} run, {skipped:,} skipped)"
    if cached := sum(bool(reference.cached) for reference in references):
        text += f", {cached:,} from the cache"
    if report.claims_checked or report.claims_unverifiable:
        text += f"; {count(report.claims_checked, 'claim')} checked, "
        text += f"{report.claims_unverifiable:,} unverifiable"
    if report.uses_checked or report.uses_unverifiable:
        text += f"; {count(report.uses_checked, 'name')} checked, "
        text += f"{report.uses_unverifiable:,} unverifiable"
    if report.dtypes:
        text += f"; {dtype_summary(report.dtypes)}"
    if idle := sum(item.count for item in report.not_run):
        causes = [
            f"{i.reason}: {i.count:,}" + (f", set {i.setting}" if i.setting else "")
            for i in report.not_run
        ]
        text += f"; {count(idle, 'Python block')} not run ({'; '.join(causes)})"
    severities = Counter(finding.severity for finding in report.findings)
    severities["warning"] += len(report.warnings)
    tally = [count(severities["error"], "error")]
    tally += [count(severities[kind], kind) for kind in ("warning", "note") if severities[kind]]
    hidden = {"suppressed": report.suppressed, "in the baseline": report.baselined}
    tally += [f"{number:,} {where}" for where, number in hidden.items() if number]
    return f"{text}; {', '.join(tally)}"


def _what_was_checked(entries: Sequence[CheckedReference]) -> str:
    """A page may give several examples, each with its own verdict."""
    kinds: Counter[str] = Counter(entry.kind for entry in entries)
    parts = [count(kinds["reference"], "reference")] if kinds["reference"] or not entries else []
    pages = {entry.path for entry in entries if entry.kind == "page"}
    docstrings = {entry.target.partition(":")[0] for entry in entries if entry.kind == "docstring"}
    for kind, holders in (("page", len(pages)), ("docstring", len(docstrings))):
        if holders:
            several = f"{count(kinds[kind], 'example')} in " if kinds[kind] > holders else ""
            parts.append(several + count(holders, kind))
    return " and ".join(parts)
