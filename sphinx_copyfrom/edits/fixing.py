"""`copyfrom fix`: repair what is certain, and on request what is likely."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..checks.claims import Question, check_claim, meaning
from ..checks.references import Resolved
from ..claims.comparing import callees
from ..library.objects import Description, Live
from ..model import Finding, Location, Reference
from ..pages.markers import Target, parse_target
from ..pipeline.claiming import questions_by_page
from . import markers
from .files import Edit, Refusal
from .pages import Pages, with_underlines
from .signatures import rewrite

_ABOUT_PARAMETERS = {"signature-mismatch", "signature-incomplete"}
_ANOTHER = "the nearest name, {}, is documented already; is the object gone?"
_ABSENT = {"missing-object", "import-error"}
_OURS = {*_ABOUT_PARAMETERS, *_ABSENT, "bad-signature"}


def plan_fixes(pages: Pages, *, unsafe: bool) -> None:
    _Fixer(pages, unsafe).plan()


class _Fixer:
    def __init__(self, pages: Pages, unsafe: bool) -> None:
        self._pages, self._plan, self._checker = pages, pages.plan, pages.checker
        self._unsafe = unsafe
        self._sieve = pages.sieve
        self._renamed: set[tuple[str, int]] = set()
        self._declared: set[str] = set()
        self._gone: set[tuple[str, str | None]] = set()  # by page
        self._signatures: dict[str, Description] = {}

    def plan(self) -> None:
        contents = self._pages.contents
        by_page = questions_by_page(contents, self._checker).values()
        asked = {
            q.claim: q
            for page in by_page
            for q in page
            if q.claim.names_an_object and q.claim.form != "auto"
        }
        self._describe(asked.values())
        declaring = (q for q in asked.values() if q.claim.form not in ("title", "fence"))
        self._declared = {meaning(question, self._signatures)[0] for question in declaring}
        for question in asked.values():
            self._claim(question)
        resolutions = self._checker.resolve(r for c in contents.values() for r in c.references)
        for reference, resolution in resolutions.items():
            if isinstance(resolution, Finding):
                for finding in self._sieve.unsuppressed([resolution]):
                    with self._plan.mending(finding):
                        self._reference(reference, finding)
        for finding in self._sieve.unsuppressed(f for c in contents.values() for f in c.findings):
            with self._plan.mending(finding):
                self._stray(finding)

    def _describe(self, questions: Iterable[Question]) -> None:
        requests = {request for question in questions for request in question.requests()}
        self._signatures |= self._checker.describe(requests - self._signatures.keys(), "signature")

    def _findings(self, question: Question) -> list[Finding]:
        checker = self._checker
        found = check_claim(question, self._signatures, checker.settings, checker.origins) or []
        return [f for f in self._sieve.unsuppressed(found) if f.rule in _OURS]

    def _claim(self, question: Question) -> None:
        claim, findings = question.claim, self._findings(question)
        edits: list[Edit] = []
        mended: list[str] = []
        if missing := next((finding for finding in findings if finding.rule in _ABSENT), None):
            findings.remove(missing)
            with self._plan.mending(missing):
                edits, question = self._rename(question, missing)
                mended.append(f"{missing.subject} is now {missing.suggestion}")
                findings = self._findings(question)
        if findings:
            with self._plan.mending(*findings):
                edits.append(self._signature(question, findings))
                mended += [finding.message for finding in findings]
        if edits:
            place, file = Location(claim.path, claim.line), self._pages.file(claim.path)
            edits = with_underlines(file, claim.line, edits) if claim.form == "title" else edits
            with self._plan.attempt(place, mended[0]):
                if claim.form == "title":
                    self._pages.require_unlinked(claim.path, claim.line)
                self._plan.add(place, f"fixed: {'; '.join(mended)}", {file: edits})
                self._renamed.add((claim.path, claim.line))

    def _signature(self, question: Question, findings: Sequence[Finding]) -> Edit:
        settings, (_, live) = self._checker.settings, meaning(question, self._signatures)
        every = check_claim(question, self._signatures, settings, self._checker.origins) or []
        is_excused = {f.rule for f in every} & _ABOUT_PARAMETERS - {f.rule for f in findings}
        choices = callees(live.facts) if isinstance(live, Live) and not is_excused else []
        file = self._pages.file(question.claim.path)
        return rewrite(file, question, choices, settings.ignore_parameters, guess=self._unsafe)

    def _guess(self, finding: Finding) -> str:
        if not finding.suggestion:
            raise Refusal
        if not self._unsafe:
            raise Refusal(f"{finding.suggestion} is only a guess; --unsafe writes it")
        return finding.suggestion

    def _rename(self, question: Question, finding: Finding) -> tuple[list[Edit], Question]:
        claim = question.claim
        if claim.form not in ("title", "fence") and finding.suggestion in self._declared:
            self._gone.add((claim.path, finding.subject))  # the likeliest name is another's
            raise Refusal(_ANOTHER.format(finding.suggestion))
        new = self._guess(finding)
        renamed = replace(question, claim=replace(claim, names=(new,)))
        self._describe([renamed])
        edits = markers.rename(self._pages.file(claim.path), claim.line, finding.subject or "", new)
        if not edits or not isinstance(meaning(renamed, self._signatures)[1], Live):
            raise Refusal
        return edits, renamed

    def _resolve(self, reference: Reference) -> Resolved | Finding:
        return self._checker.resolve([reference])[reference]

    def _working_guess(self, reference: Reference, finding: Finding) -> Reference:
        if (reference.path, reference.object_path) in self._gone:
            raise Refusal(_ANOTHER.format(finding.suggestion))
        guess = _aimed(reference, self._guess(finding))
        if isinstance(failure := self._resolve(guess), Finding):
            raise Refusal(f"the nearest is {guess.target}, but {failure.message}")
        return guess

    def _reference(self, reference: Reference, finding: Finding) -> None:
        guess, file = self._working_guess(reference, finding), self._pages.file(reference.path)
        place = Location(reference.path, reference.line)
        edits = [markers.retarget(file, reference, guess.target)]
        title = markers.title_above(file, reference.line)
        is_renamed = guess.object_path != reference.object_path
        if title and is_renamed and (reference.path, title) not in self._renamed:
            edits += markers.rename_title(file, title, reference.object_path, guess.object_path)
            if edits[1:]:
                self._pages.require_unlinked(reference.path, title)
        self._plan.add(place, f"fixed: {reference.target} is now {guess.target}", {file: edits})

    def _stray(self, finding: Finding) -> None:
        if finding.rule != "stray-marker" or not finding.suggestion:
            raise Refusal
        written = finding.suggestion.removeprefix("COPY-FROM:")
        meant = aim = _aimed(Reference(finding.path, finding.line, ""), written)
        if isinstance(failure := self._resolve(meant), Finding):
            if not (self._unsafe and failure.suggestion):
                raise Refusal(f"as a reference it would fail: {failure.message}")
            aim = self._working_guess(meant, failure)
        edit = markers.mend_stray(self._pages, finding, meant, aim.target)
        place, file = Location(finding.path, finding.line), self._pages.file(finding.path)
        self._plan.add(place, f"fixed: {finding.message}", {file: [edit]})


def _aimed(reference: Reference, text: str) -> Reference:
    target = parse_target(text)
    if not isinstance(target, Target):
        raise Refusal
    return replace(reference, object_path=target.object_path, name=target.name)
