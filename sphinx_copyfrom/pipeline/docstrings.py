"""Check every example of some objects, whether or not a page copies it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from .. import limits
from ..checks.references import Resolved, refusal, resolve, too_long, unavailable
from ..examples.blocks import find_blocks, name_to_write
from ..library.objects import Broken, Description, Found, Live, Missing, Survey
from ..model import CheckError, Finding, Reference, Report
from .checker import Checker, Resolutions
from .listing import read_target
from .sieve import Sieve
from .sites import report_of


def run_docstrings(targets: Sequence[str], checker: Checker) -> Report:
    """Findings stand at the example's line in the library, there being no page."""
    resolutions, problems = resolve_targets(targets, checker)
    results = list(checker.run(resolutions).values())
    sieve = Sieve(checker.settings, None)
    findings = sieve.unsuppressed([*problems, *(f for result in results for f in result.findings)])
    return report_of(results, findings, sieve)


def resolve_targets(targets: Sequence[str], checker: Checker) -> tuple[Resolutions, list[Finding]]:
    asked = [read_target(text) for text in targets]
    resolutions: dict[Reference, Resolved | Finding] = {}
    problems = []
    seen: set[object] = set()
    for reference in asked:
        if refused := refusal(reference, checker.settings):
            problems.append(refused)
            continue
        for path, found in _objects(reference, checker):
            if not isinstance(found, Found):
                whole = Reference(path, 0, path, reference.name)
                problems.append(unavailable(whole, found, checker.settings, checker.origins))
            elif len(found.docstring or "") > limits.DOCSTRING_CHARACTERS:
                problems.append(too_long(Reference(path, 0, path)))
            elif reference.name:
                picked = resolve(reference, found, checker.settings, checker.origins)
                if isinstance(picked, Finding):
                    problems.append(picked)
                else:
                    resolutions.update(_examples(path, found, checker, picked.blocks[-1].start))
            elif (identity := (found.docstring, found.module, found.sources[:1])) not in seen:
                seen.add(identity)  # an object may have several names, and wrappers
                resolutions.update(_examples(path, found, checker))
    if not resolutions and not problems:
        raise CheckError(f"there is no Python example in {', '.join(targets)}")
    return dict(sorted(resolutions.items())), problems


def _objects(
    reference: Reference, checker: Checker
) -> Iterator[tuple[str, Found | Missing | Broken]]:
    checker.progress("Importing", 0, 1)
    answers: dict[str, Description]
    answers = checker.describe([reference.object_path], "object" if reference.name else "members")
    while answers:
        modules: list[str] = []
        for path, answer in sorted(answers.items()):
            if isinstance(answer, Survey):
                yield from answer.objects.items()
                modules += answer.modules
            elif not isinstance(answer, Live):
                yield path, answer
        skipped = checker.settings.skip
        wanted = [name for name in modules if not any(fnmatchcase(name, p) for p in skipped)]
        answers = checker.describe(wanted, "module")


def _examples(
    path: str, found: Found, checker: Checker, only: int | None = None
) -> Iterator[tuple[Reference, Resolved]]:
    blocks = find_blocks(found.docstring or "")
    python = [block for block in blocks if block.is_python]
    for block in blocks:
        if block.start == only or (only is None and block.is_python):
            origin = checker.origins.find(found.sources, found.docstring)
            place = origin.at(block.numbers[0]) if origin else None
            name = name_to_write(blocks, block)
            name = f"at line {block.start + 1}" if name is None else name
            reference = Reference(
                place.path if place else path, place.line if place else 0, path, name
            )
            earlier = (other for other in python if other.start < block.start)
            yield reference, Resolved(reference, found, (*earlier, block))
