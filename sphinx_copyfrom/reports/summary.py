"""What a report comes to: what ran, what was only read, and what was not checked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..core.report import Block, CheckedReference, Report
from ..core.wording import count, first_line, printable
from .dtype_grid import dtype_summary

_HEADINGS = {"skipped": "skipped", "read": "read, but not run", "unchecked": "not checked"}
_MOST_REASONS = 4


def summary(report: Report) -> str:
    """In one line, without the reasons."""
    idle = sum(item.count for item in report.not_run)
    not_run = [f"{count(idle, 'Python block')} not run"] * bool(idle)
    return "; ".join([_examples(report), *_counts(report), *not_run, _findings(report)])


def summary_lines(report: Report) -> list[str]:
    ran = [_examples(report)] * bool(report.references)
    read = ["; ".join(counts)] if (counts := _counts(report)) else []
    return [
        *ran,
        *read,
        *block_lines(report.blocks),
        *map(printable, report.limits),
        _findings(report),
    ]


def block_lines(blocks: Iterable[Block]) -> Iterator[str]:
    """The blocks that did not run, by status, and below each the commonest reasons."""
    # What follows a colon is about one block alone.
    tally = Counter((b.status, (b.reason or "").partition(": ")[0], b.setting) for b in blocks)
    for status, heading in _HEADINGS.items():
        own = [(key, number) for key, number in tally.most_common() if key[0] == status]
        if own:
            yield f"{count(sum(number for _, number in own), 'block')} {heading}:"
        shown = own if len(own) <= _MOST_REASONS + 1 else own[:_MOST_REASONS]
        for (_, reason, setting), number in shown:
            advice = f"; to run them, set {setting}" if setting else ""
            yield f"{number:>6,}  {printable(first_line(reason, 90))}{advice}"
        if rest := sum(number for _, number in own[len(shown) :]):
            yield f"{rest:>6,}  for other reasons, which the HTML and JSON reports give"


def _examples(report: Report) -> str:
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
    return text


def _counts(report: Report) -> list[str]:
    counts = [
        f"{count(item.checked, item.noun)} checked, {item.unverifiable:,} unverifiable"
        for item in report.counts
    ]
    return [*counts, dtype_summary(report.dtypes)] if report.dtypes else counts


def _findings(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    severities["warning"] += len(report.warnings)
    tally = [count(severities["error"], "error")]
    tally += [count(severities[kind], kind) for kind in ("warning", "note") if severities[kind]]
    hidden = {"suppressed": report.suppressed, "in the baseline": report.baselined}
    tally += [f"{number:,} {where}" for where, number in hidden.items() if number]
    return ", ".join(tally)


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
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
