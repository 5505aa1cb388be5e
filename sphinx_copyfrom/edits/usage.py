"""Repair what the `usage` check finds: punctuation, and misspelt names and keywords."""

from dataclasses import replace

from ..checks.usage.judging import judge, use_questions
from ..checks.usage.pages import RULES, PlacedUse
from ..checks.usage.uses import UNKNOWN_NAME, Fault, Use
from ..core.findings import Finding
from ..sources.document import Reference
from ..sources.source import Edit
from .files import Refusal
from .old_names import require_not_meant
from .pages import Pages, is_title, with_underlines
from .tables import with_padding


def plan_usage_fixes(pages: Pages, *, unsafe: bool) -> None:
    engine = pages.engine
    rules = {rule.name for rule in RULES}
    tasks = [task for task in engine.tasks(engine.documents) if task.may_break(rules)]
    results = engine.run(tasks)
    wrong = [p for p, result in results.items() if isinstance(p, PlacedUse) and result.findings]
    by_use = {placed: _faults(placed, pages) for placed in wrong}
    guesses = (_respelt(p.item, fault) for p, own in by_use.items() for fault in own.values())
    pages.library.ask(question for use in guesses if use for question in use_questions(use))
    for part, result in results.items():
        faults = by_use.get(part, {}) if isinstance(part, PlacedUse) else {}
        for found in result.findings:
            if isinstance(part, Reference) and found.rule not in rules:
                continue  # the repair of references deals with it
            for finding in engine.filter.apply([found]):
                with pages.plan.fixing(finding):
                    if not isinstance(part, PlacedUse) or found not in faults:
                        raise Refusal
                    _fix(part, faults[found], finding, pages, unsafe)


def _faults(placed: PlacedUse, pages: Pages) -> dict[Finding, Fault]:
    results = () if placed.shown_at else judge(placed.item, pages.context)
    return {placed.finding(fault): fault for fault in results if isinstance(fault, Fault)}


def _fix(placed: PlacedUse, fault: Fault, finding: Finding, pages: Pages, unsafe: bool) -> None:
    old, new, at = fault.word.text, fault.replacement, finding.location
    if not new or not _then_exists(placed.item, fault, pages):
        raise Refusal
    if finding.cell:
        raise Refusal(f"notebooks are not edited; {finding.help}")
    if not (fault.is_certain or unsafe):
        raise Refusal(f"{fault.suggestion} is only a guess; --unsafe writes it")
    file = pages.file(at.path)
    start = file.offset(at.line) + at.column - 1
    if not file.text.startswith(old, start):  # as when the block is indented with tabs
        raise Refusal
    if not fault.is_certain:
        require_not_meant(file, at.line, new, in_code=placed.in_code)
    edits = [Edit(start, start + len(old), new.replace("_", "\\_") if "\\_" in old else new)]
    if not placed.in_code and is_title(file, at.line):
        pages.require_unlinked(at.path, at.line)
        edits = with_underlines(file, at.line, edits)
    summary = f"fixed: {old} is now {new}" if fault.suggestion else f"fixed: {finding.message}"
    pages.plan.add(at, summary, {file: with_padding(file, edits)}, in_code=placed.in_code)


def _respelt(use: Use | Fault, fault: Fault) -> Use | None:
    if not (isinstance(use, Use) and fault.rule is UNKNOWN_NAME and fault.replacement):
        return None
    new = fault.word._replace(text=fault.replacement)
    attributes = tuple(new if word == fault.word else word for word in use.attributes)
    return replace(use, attributes=attributes, call=None)


def _then_exists(use: Use | Fault, fault: Fault, pages: Pages) -> bool:
    """A likely module is no repair if it lacks the rest of the name."""
    new = _respelt(use, fault)
    return not (new and any(isinstance(result, Fault) for result in judge(new, pages.context)))
