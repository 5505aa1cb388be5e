"""The one line that sums a report up."""

from collections import Counter
from collections.abc import Sequence

from ..core.report import CheckedReference, Report
from ..core.wording import count
from .dtype_grid import dtype_summary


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
    for item in report.counts:
        text += f"; {count(item.checked, item.noun)} checked, {item.unverifiable:,} unverifiable"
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
