"""`copyfrom fix`: make the safe repairs, and with `--unsafe` also the guessed ones."""

from collections.abc import Sequence
from dataclasses import replace

from ..checks.claims import look_up
from ..checks.pages import page_finding, unread_parts
from ..checks.references import resolve, resolve_all
from ..checks.signatures.check import (
    SignatureClaim,
    check_signature,
    claim_questions,
    signature_claims,
)
from ..checks.signatures.comparing import call_forms
from ..checks.suppressions import bad_suppressions, suppression_findings
from ..core.findings import Finding
from ..core.location import Location
from ..library.answers import SignatureInfo, Unavailable
from ..sources.document import Reference, StrayMarker
from ..sources.markers import Target
from ..sources.source import Edit
from . import markers
from .dtypes import fix_dtypes
from .files import Refusal
from .pages import Pages, with_underlines
from .signatures import rewrite
from .stated_defaults import fix_defaults
from .tables import with_padding
from .usage import plan_usage_fixes

_ABOUT_PARAMETERS = {"signature-mismatch", "signature-incomplete"}
_ALREADY_DOCUMENTED = "the nearest name, {}, is documented already; is the object gone?"
_ABSENT = {"missing-object", "import-error"}
_REPAIRABLE = {*_ABOUT_PARAMETERS, *_ABSENT, "bad-signature"}


def plan_fixes(pages: Pages, *, unsafe: bool) -> None:
    _Fixer(pages, unsafe).plan()
    fix_defaults(pages, unsafe=unsafe)
    if pages.engine.settings.usage:
        plan_usage_fixes(pages, unsafe=unsafe)
    if pages.engine.settings.dtypes:
        fix_dtypes(pages, unsafe=unsafe)
    pages.verify()


def _aimed_at(reference: Reference, target: str) -> Reference:
    path, _, name = target.partition(":")
    return replace(reference, object_path=path, name=name)


class _Fixer:
    """Skips findings that a comment or setting turns off, but fixes those in the baseline."""

    def __init__(self, pages: Pages, unsafe: bool) -> None:
        self._pages, self._plan, self._context = pages, pages.plan, pages.context
        self._unsafe, self._filter = unsafe, pages.engine.filter
        self._renamed: set[tuple[str, int]] = set()
        self._declared: set[str] = set()  # the objects that directives document
        self._gone: set[tuple[str, str | None]] = set()  # (page, name) of objects that seem removed

    def plan(self) -> None:
        pages, context = self._pages, self._context
        claims = pages.parts(signature_claims)
        pages.library.ask(q for claim in claims for q in claim_questions(claim, context))
        self._declared = {self._look_up(c)[0] for c in claims if c.signature.origin == "directive"}
        for claim in claims:
            self._fix_claim(claim)
        resolutions = resolve_all(pages.references, context)
        if self._unsafe:  # the library is asked about all guesses at once
            failed = ((r, own) for r, own in resolutions.items() if isinstance(own, Finding))
            resolve_all((_aimed_at(r, f.suggestion) for r, f in failed if f.suggestion), context)
        for reference, resolution in resolutions.items():
            if isinstance(resolution, Finding):
                for finding in self._filter.apply([resolution]):
                    with self._plan.fixing(finding):
                        self._fix_reference(reference, finding)
        for part in pages.parts(unread_parts):
            for finding in self._filter.apply([page_finding(part)]):
                with self._plan.fixing(finding):
                    self._fix_stray(
                        finding, part.stray.meant if isinstance(part, StrayMarker) else None
                    )
        for comment in pages.parts(bad_suppressions):
            for finding in self._filter.apply(suppression_findings(comment, context)):
                self._plan.leave(finding)

    def _look_up(self, claim: SignatureClaim) -> tuple[str, SignatureInfo | Unavailable]:
        return look_up(claim.signature.subject, self._pages.library, claim.symbols)

    def _findings(self, claim: SignatureClaim) -> list[Finding]:
        found = check_signature(claim, self._context)
        return [f for f in found if isinstance(f, Finding) and f.rule in _REPAIRABLE]

    def _fix_claim(self, claim: SignatureClaim) -> None:
        place, findings = claim.location, self._filter.apply(self._findings(claim))
        edits: list[Edit] = []
        fixes: list[str] = []
        if missing := next((finding for finding in findings if finding.rule in _ABSENT), None):
            findings.remove(missing)
            with self._plan.fixing(missing):
                edits, claim = self._rename(claim, missing)
                fixes.append(f"{missing.subject} is now {missing.suggestion}")
                findings = self._filter.apply(self._findings(claim))
        if findings:
            with self._plan.fixing(*findings):
                edits.append(self._signature_edit(claim, findings))
                fixes += [finding.message for finding in findings]
        if edits:
            file, is_title = self._pages.file(place.path), claim.signature.origin == "title"
            edits = with_underlines(file, place.line, edits) if is_title else edits
            with self._plan.attempt(place, fixes[0]):
                if is_title:
                    self._pages.require_unlinked(place.path, place.line)
                self._add(place, "; ".join(fixes), edits, claim.signature.origin == "fence")
                self._renamed.add((place.path, place.line))

    def _signature_edit(self, claim: SignatureClaim, findings: Sequence[Finding]) -> Edit:
        _, info = self._look_up(claim)
        excused = {f.rule for f in self._findings(claim)} - {f.rule for f in findings}
        may_change = not excused & _ABOUT_PARAMETERS
        forms = call_forms(info) if isinstance(info, SignatureInfo) and may_change else []
        file = self._pages.file(claim.location.path)
        may_omit = self._context.settings.ignore_parameters
        return rewrite(file, claim, forms, may_omit, guess=self._unsafe)

    def _guess(self, finding: Finding) -> str:
        if not finding.suggestion:
            raise Refusal
        if not self._unsafe:
            raise Refusal(f"{finding.suggestion} is only a guess; --unsafe writes it")
        return finding.suggestion

    def _rename(self, claim: SignatureClaim, finding: Finding) -> tuple[list[Edit], SignatureClaim]:
        signature, place = claim.signature, claim.location
        if signature.origin == "directive" and finding.suggestion in self._declared:
            self._gone.add((place.path, finding.subject))  # probably removed, not renamed
            raise Refusal(_ALREADY_DOCUMENTED.format(finding.suggestion))
        new = self._guess(finding)
        subject = replace(signature.subject, names=(new,))
        renamed = replace(claim, signature=replace(signature, subject=subject))
        column = max(place.column, 1) if signature.origin == "directive" else 1
        file = self._pages.file(place.path)
        edits = markers.rename(file, place.line, finding.subject or "", new, column)
        if not edits or not isinstance(self._look_up(renamed)[1], SignatureInfo):
            raise Refusal
        return edits, renamed

    def _working_guess(self, reference: Reference, finding: Finding) -> Reference:
        if (finding.path, reference.object_path) in self._gone:
            raise Refusal(_ALREADY_DOCUMENTED.format(finding.suggestion))
        guess = _aimed_at(reference, self._guess(finding))
        if isinstance(failure := resolve(guess, self._context), Finding):
            raise Refusal(f"the nearest is {guess.target}, but {failure.message}")
        return guess

    def _fix_reference(self, reference: Reference, finding: Finding) -> None:
        place, guess = reference.location, self._working_guess(reference, finding)
        file = self._pages.file(place.path)
        edits = [markers.retarget(file, reference, guess.target)]
        title = markers.title_above(self._pages, place.path, place.line)
        is_renamed = guess.object_path != reference.object_path
        if title and is_renamed and (place.path, title) not in self._renamed:
            edits += markers.rename_title(file, title, reference.object_path, guess.object_path)
            if edits[1:]:
                self._pages.require_unlinked(place.path, title)
        self._add(place, f"{reference.target} is now {guess.target}", edits)

    def _fix_stray(self, finding: Finding, target: Target | None) -> None:
        if target is None:
            raise Refusal
        meant = reference = Reference(finding.location, target.object_path, target.name)
        if isinstance(failure := resolve(meant, self._context), Finding):
            if not (self._unsafe and failure.suggestion):
                raise Refusal(f"as a reference it would fail: {failure.message}")
            reference = self._working_guess(meant, failure)
        edit = markers.fix_stray(self._pages, finding, meant, reference.target)
        self._add(
            finding.location, finding.message, [edit], in_code=True, new_target=reference.target
        )

    def _add(
        self,
        place: Location,
        fixed: str,
        edits: list[Edit],
        in_code: bool = False,
        new_target: str | None = None,
    ) -> None:
        file = self._pages.file(place.path)
        self._plan.add(
            place,
            f"fixed: {fixed}",
            {file: with_padding(file, edits)},
            in_code=in_code,
            new_target=new_target,
        )
