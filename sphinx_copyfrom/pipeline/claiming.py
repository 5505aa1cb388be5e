"""Check what pages hold besides references: their claims, and their own `>>>` blocks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..checks.claims import Question, check_claim, questions
from ..checks.copies import Copy, find_copy
from ..checks.inline import INLINE, PageExample
from ..checks.references import unavailable
from ..examples.judging import Outcome
from ..library.objects import Missing
from ..model import CheckedReference, Claim, Finding, Reference
from ..pages.content import PageContent
from .checker import Checker, Result, with_outcome

_MOST_FAILURES = 20  # of one page; each costs a run


@dataclass(frozen=True)
class Verified:
    findings: Sequence[Finding] = ()
    checked: int = 0
    unverifiable: int = 0


def packages_of(contents: Iterable[PageContent], checker: Checker) -> Collection[str]:
    settings = checker.settings
    if settings.packages is not None:
        return settings.packages
    references = [
        *checker.named_elsewhere,
        *(r for content in contents for r in content.references),
    ]
    named = {reference.object_path.partition(".")[0] for reference in references}
    return named | set(settings.parameter_columns.values())


def questions_by_page(
    contents: Mapping[Path, PageContent], checker: Checker
) -> dict[Path, list[Question]]:
    packages = packages_of(contents.values(), checker)
    return {page: questions(c.claims, packages, checker.settings) for page, c in contents.items()}


def unchecked_packages(
    packages: Collection[str],
    contents: Iterable[PageContent],
    asked: Iterable[list[Question]],
    checker: Checker,
) -> Iterator[str]:
    """Claims about other packages are passed over, so a wrong list must not go unnoticed."""
    if not checker.settings.claims:
        return
    if not packages:
        yield "no claim was checked, since no reference names a package; set packages"
    if not checker.settings.packages:
        return
    paths = [r.object_path for content in contents for r in content.references]
    paths += [name for page in asked for question in page for name in question.claim.names]
    idle = set(packages) - {path.partition(".")[0] for path in paths}
    for name, answer in sorted(checker.describe(idle).items() if idle else ()):
        if isinstance(answer, Missing):
            hint = (
                f"did you mean {answer.similar!r}?" if answer.similar else "correct or install it"
            )
            yield f"packages names {name!r}, which {checker.settings.python} lacks; {hint}"


def verify(asked: Iterable[Question], checker: Checker) -> Verified:
    distinct = list({question.claim: question for question in asked}.values())
    code = [question.claim for question in distinct if question.claim.form == "code"]
    distinct = [question for question in distinct if question.claim.form not in ("code", "auto")]
    described = checker.describe((r for q in distinct for r in q.requests()), "signature")
    answers = [check_claim(q, described, checker.settings, checker.origins) for q in distinct]
    findings = [finding for answer in answers for finding in answer or ()]
    if checker.settings.severity.get("inline-copy") != "off":
        findings += [copy.finding() for copy in copies(code, checker) if copy.is_equal]
    return Verified(findings, len(answers) - answers.count(None), answers.count(None))


def copies(code: Sequence[Claim], checker: Checker) -> list[Copy]:
    """The pages' code blocks that are, or resemble, a docstring's."""
    described = checker.describe(name for claim in code for name in claim.names)
    return [copy for claim in code if (copy := find_copy(claim, described))]


def run_inline(
    contents: Iterable[PageContent], packages: Collection[str], checker: Checker
) -> list[Result]:
    pages = [PageExample(content.inline, packages) for content in contents if content.inline]
    answers = dict(checker.outcomes(dict.fromkeys(page.example for page in pages)))
    results = []
    for page in pages:
        place, answer = page.places[0], answers[page.example]
        entry = CheckedReference(
            path=place.path,
            line=place.line,
            target=INLINE,
            status="resolved",
            code=page.code,
            language="pycon",
        )
        if isinstance(answer, Outcome):
            results.append(Result(with_outcome(entry, answer), _failures(page, answer, checker)))
        else:
            package = Reference(place.path, place.line, page.example.package)
            finding = unavailable(package, answer, checker.settings, checker.origins)
            results.append(
                Result(CheckedReference(**{**vars(entry), "status": finding.rule}), [finding])
            )
    return results


def _failures(page: PageExample, outcome: Outcome, checker: Checker) -> list[Finding]:
    """All of them, or one that a baseline excuses would hide the rest of the page."""
    findings = page.findings(outcome)
    while outcome.problem and len(findings) < _MOST_FAILURES and page.go_past(outcome.problem):
        ((_, answer),) = checker.outcomes([page.example])
        if not isinstance(answer, Outcome):
            break
        outcome = answer
        findings += page.findings(outcome)
    return findings
