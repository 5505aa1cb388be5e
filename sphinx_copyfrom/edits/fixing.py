"""`copyfrom fix`: prove the fixes that findings carry, and add them to the plan."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..checks.fixes.making import only_a_guess
from ..checks.fixes.titles import is_title
from ..checks.references import resolve, resolve_all
from ..core.findings import Finding, Fix, Refusal
from ..core.location import NOWHERE, Location
from ..engine.engine import Engine
from ..projects.discovery import NOTEBOOK
from ..sources.document import Reference
from ..sources.source import Edit
from .pages import Pages, ParseSummary
from .plan import PlannedEdit
from .running_names import without_those_that_run
from .source_fixes import SourceFixes, edits_of


def plan_fixes(pages: Pages, *, unsafe: bool) -> None:
    """Findings that a comment or a setting turns off are skipped. Those in a baseline are not."""
    findings = _findings(pages.engine)
    changed = pages.plan.leave_changed({finding.path for finding in findings})
    findings = without_those_that_run([f for f in findings if f.path not in changed], pages)
    _Fixer(pages, unsafe).plan(findings)
    pages.verify()


def _findings(engine: Engine) -> list[Finding]:
    """Of every check but those that judge examples, whose failures are for `update`."""
    tasks = []
    for task in (*engine.tasks(engine.documents), *engine.library_tasks):
        checks = [c for c in task.checks if all(r.name != "example-failed" for r in c.rules)]
        tasks += [replace(task, checks=tuple(checks))] if checks else []
    return engine.filter.apply(f for result in engine.run(tasks).values() for f in result.findings)


def _reference(target: str) -> Reference:
    path, _, name = target.partition(":")
    return Reference(NOWHERE, path, name)


class _Fixer:
    def __init__(self, pages: Pages, unsafe: bool) -> None:
        self._pages, self._plan, self._unsafe = pages, pages.plan, unsafe
        self._mended: set[tuple[Location, str]] = set()  # rules, by the fixes of other findings
        self._sources = SourceFixes(pages)

    def plan(self, findings: Sequence[Finding]) -> None:
        targets = (fix.new_target for finding in findings for fix in finding.fixes)
        resolve_all(map(_reference, filter(None, targets)), self._pages.context)  # in one batch
        by_fixes: dict[tuple[Fix, ...], list[Finding]] = defaultdict(list)
        for finding in findings:
            by_fixes[finding.fixes].append(finding)
        unfixable = by_fixes.pop((), [])
        # A fix that mends other findings too goes before theirs.
        for fixes, sharing in sorted(by_fixes.items(), key=lambda item: not item[0][0].also_mends):
            if (sharing[0].location, sharing[0].rule) not in self._mended:
                with self._plan.fixing(*sharing):
                    self._add_first_possible(fixes, sharing)
        self._sources.add_proven()
        for finding in unfixable:
            is_mended = (finding.location, finding.rule) in self._mended
            if not is_mended and (finding.why_no_fix or finding.severity == "error"):
                self._plan.leave(finding, finding.why_no_fix)

    def _add_first_possible(self, fixes: Sequence[Fix], findings: list[Finding]) -> None:
        refusals = []
        for fix in fixes:
            try:
                return self._add(fix, findings)
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _add(self, fix: Fix, findings: list[Finding]) -> None:
        finding, place = findings[0], findings[0].location
        self._require_wanted(fix, finding)
        path = fix.edits[0].location.path
        is_shown = path != place.path  # as by literalinclude
        is_code = path.endswith((NOTEBOOK, ".pyi", ".py"))
        if (is_shown or is_code) and Path(path) not in self._pages.documents:
            self._sources.add(fix, findings)
            return
        fix, file = self._with_working_target(fix), self._pages.file(place.path)
        edits = edits_of(fix, file)
        is_new_reference = finding.rule == "stray-marker"
        if is_new_reference:
            self._require_read_as_reference(fix, edits[0], finding)
        for line in (edit.location.line for edit in fix.edits if not fix.in_code):
            if is_title(file, line):
                self._require_own_title(line, place)
        summary, target = f"fixed: {fix.summary}", fix.new_target if is_new_reference else None
        self._plan.add(PlannedEdit(place, summary, {file: edits}, fix.in_code, new_target=target))
        self._mended.update((place, rule) for rule in fix.also_mends)

    def _require_wanted(self, fix: Fix, finding: Finding) -> None:
        if fix.doubt and finding.suggestion:
            old, new = (text.partition(":")[0] for text in (finding.subject, finding.suggestion))
            # If both names have a directive, the object was probably removed, and not renamed.
            if old != new and finding.path in self._declared[old] and self._declared[new]:
                nearest = f"the nearest name, {finding.suggestion}"
                raise Refusal(f"{nearest}, is documented already; is the object gone?")
        if fix.doubt and not self._unsafe:
            raise Refusal(fix.doubt)
        for rule in fix.also_mends:
            if not self._pages.engine.filter.apply([replace(finding, rule=rule)]):
                raise Refusal(f"the edit would also mend {rule}, which is turned off here")

    @cached_property
    def _declared(self) -> dict[str, set[str]]:
        """For each dotted name, the files in which a directive documents it."""
        files = defaultdict(set)
        for document in self._pages.documents.values():
            for signature in document.signatures:
                for name in signature.subject.names if signature.origin == "directive" else ():
                    files[name].add(signature.location.path)
        return files

    def _with_working_target(self, fix: Fix) -> Fix:
        """The reference that a fix writes must resolve. If it is misspelt too, that is a guess."""
        if not (target := fix.new_target):
            return fix
        failure = resolve(_reference(target), self._pages.context)
        if not isinstance(failure, Finding):
            return fix
        if fix.doubt:
            raise Refusal(f"the nearest is {target}, but {failure.message}")
        if not (self._unsafe and (guess := failure.suggestion)):
            raise Refusal(f"as a reference it would fail: {failure.message}")
        edits = tuple(replace(e, new=guess.join(e.new.rsplit(target, 1))) for e in fix.edits)
        guessed = replace(fix, edits=edits, new_target=guess, doubt=only_a_guess(guess))
        return self._with_working_target(guessed)

    def _require_read_as_reference(self, fix: Fix, edit: Edit, finding: Finding) -> None:
        def fits(before: ParseSummary, after: ParseSummary) -> bool:
            return (
                after.targets == before.targets + Counter([fix.new_target or ""])
                and after.strays < before.strays
                and after.errors <= before.errors
                and not after.code - before.code
            )

        if not self._pages.first_that_fits(finding.path, [edit], fits):
            raise Refusal(finding.help or "correct it by hand")

    def _require_own_title(self, line: int, place: Location) -> None:
        pages = self._pages
        if pages.reading_at(place.path, line) != pages.reading_at(place.path, place.line):
            raise Refusal("the page does not include the title above it")
        pages.require_unlinked(place.path, line)
