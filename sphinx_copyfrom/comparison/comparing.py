"""Compare all that a project's pages document, between two interpreters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..checks.examples import example_of
from ..checks.references import Resolved, refusal, unavailable
from ..examples.example import Example
from ..examples.judging import Outcome
from ..library.installs import label, own_copy_first
from ..library.lanes import locate
from ..library.objects import Broken, Description, Live, Missing
from ..model import CheckError, Finding, Location, Progress, Reference
from ..pages.content import PageContent
from ..pages.projects import Project
from ..pipeline import read_pages
from ..pipeline.checker import Checker, Resolutions
from ..pipeline.claiming import packages_of, questions_by_page
from ..settings import Settings
from .changes import Change, Comparison
from .results import VERDICT, run_all, run_pairs, values_of
from .signatures import signature_change


def compare_project(
    project: Project, old: Settings, new: Settings, progress: Progress, into: Comparison
) -> None:
    with Checker(replace(new, claims=True), project.root, progress) as reader:
        contents = read_pages(project, reader, preload=False)
        packages, names = packages_of(contents.values(), reader), _documented(contents, reader)
    old, new = (_prepared(side, packages) for side in (old, new))
    _identify(old, new, packages, into)
    references = [r for content in contents.values() for r in content.references]
    answers, resolutions = [], []
    for settings in (old, new):
        with Checker(settings, project.root, progress) as checker:
            _require_imports(checker, packages)
            answers.append(
                checker.describe({n for meanings in names for n in meanings}, "signature")
            )
            resolutions.append(checker.resolve(references))
    into.changes += _object_changes(names, answers[0], answers[1], into)
    into.changes += _example_changes(resolutions[0], resolutions[1], old, new, progress, into)


def _prepared(settings: Settings, packages: Collection[str]) -> Settings:
    variables = {"PYTHONHASHSEED": "0", **settings.env}
    settings = replace(settings, env=variables, cache_dir=None, run=False)
    return own_copy_first(settings, packages)[0]


def _identify(old: Settings, new: Settings, packages: Collection[str], into: Comparison) -> None:
    places = [locate(side, packages) for side in (old, new)]
    for settings, found in zip((old, new), places, strict=True):
        if not found:
            named = ", ".join(sorted(packages)) or "none; set packages"
            raise CheckError(f"{settings.python} has no package that the pages name ({named})")
    into.old, into.new = (", ".join(label(n, p) for n, p in found.items()) for found in places)
    if places[0] == places[1]:
        into.warnings.append("both sides have the very same copy of the library")


def _require_imports(checker: Checker, packages: Collection[str]) -> None:
    for package, answer in checker.describe(packages).items():
        if isinstance(answer, Broken):
            cause = unavailable(
                Reference("", 0, package), answer, checker.settings, checker.origins
            )
            raise CheckError(f"with {checker.settings.python}, {cause.message}")


def _documented(
    contents: Mapping[Path, PageContent], checker: Checker
) -> dict[tuple[str, ...], list[Location]]:
    """Where each object is documented, by the names that it may have."""
    names = defaultdict(list)
    for page, asked in questions_by_page(contents, checker).items():
        for claim in (question.claim for question in asked):
            if claim.names_an_object:
                names[claim.names].append(Location(claim.path, claim.line))
        for reference in contents[page].references:
            if not refusal(reference, checker.settings):
                names[(reference.object_path,)].append(Location(reference.path, reference.line))
    return names


def _object_changes(
    names: Mapping[tuple[str, ...], list[Location]],
    old: Mapping[str, Description],
    new: Mapping[str, Description],
    into: Comparison,
) -> Iterator[Change]:
    places = defaultdict(set)
    for meanings, own in names.items():
        real = (n for n in meanings if isinstance(old[n], Live) or isinstance(new[n], Live))
        if name := next(real, None):
            places[name].update(own)
    into.objects += len(places)
    for name, own_places in places.items():
        before, after, where = old[name], new[name], tuple(sorted(own_places))
        if isinstance(before, Live) and isinstance(after, Live):
            yield from filter(None, [signature_change(name, before, after, where)])
        elif any(isinstance(side, Missing) and side.on_instances for side in (before, after)):
            continue
        elif isinstance(after, Missing):
            hint = f"; the nearest name is {after.similar!r}" if after.similar else ""
            yield Change("gone", name, f"it is gone{hint}", where)
        elif isinstance(after, Broken):
            yield Change("gone", name, "it can no longer be imported", where)
        else:
            yield Change("new", name, "it is new", where)


def _example_changes(
    before: Resolutions,
    after: Resolutions,
    old: Settings,
    new: Settings,
    progress: Progress,
    into: Comparison,
) -> Iterator[Change]:
    """Both sides run the old text, since that is what users have copied."""
    places = defaultdict(list)
    for reference in before:
        places[reference.target].append(Location(reference.path, reference.line))
    texts: dict[str, tuple[Example, Example]] = {}
    for target, reference in {reference.target: reference for reference in before}.items():
        was, now, where = before[reference], after[reference], tuple(places[target])
        if isinstance(was, Resolved) and isinstance(now, Resolved):
            texts[target] = example_of(was, old), example_of(now, new)
        elif isinstance(was, Resolved) and _lacks_example(now):
            assert isinstance(now, Finding)
            texts[target] = example_of(was, old), example_of(was, old)
            yield Change("gone", target, f"its example is gone: {now.message}", where)
        elif isinstance(now, Resolved) and _lacks_example(was):
            yield Change("new", target, "its example is new", where)
    pairs = run_pairs({text: None for text, _ in texts.values()}, old, new, progress)
    rewritten = {now: None for was, now in texts.values() if now.program != was.program}
    suspects = {e: run.outcome for e, run in run_all(rewritten, new, progress).items()}
    failing = run_all([e for e, outcome in suspects.items() if outcome.problem], new, progress)
    for target, (example, successor) in texts.items():
        pair, where = pairs[example], tuple(places[target])
        outcomes = pair.old.outcome, pair.new.outcome
        is_compared = any(outcome.verdict != "skipped" for outcome in outcomes)
        into.examples += is_compared
        into.not_compared += not is_compared
        into.unstable += [target] if pair.is_unstable else []
        if VERDICT in pair.differing:
            yield Change("verdict", target, _verdicts("its example", *outcomes), where)
        elif (
            successor in failing and failing[successor].outcome.problem and not outcomes[0].problem
        ):
            text = _verdicts(
                "its example, which was rewritten,", outcomes[0], failing[successor].outcome
            )
            yield Change("verdict", target, text, where)
        if values := sorted(values_of(pair, new), key=lambda value: -(value.error or 0)):
            more = f", and {len(values) - 1} more" if values[1:] else ""
            message, worst = f"{values[0].name}{more}", values[0].error
            yield Change("result", target, message, where, tuple(values), worst)


def _lacks_example(resolution: Resolved | Finding) -> bool:
    return isinstance(resolution, Finding) and resolution.rule not in (
        "missing-target",
        "import-error",
    )


def _verdicts(subject: str, old: Outcome, new: Outcome) -> str:
    problem = new.problem or old.problem
    cause = f"it {problem.message}" if problem else new.reason or old.reason
    return f"{subject} went from {old.verdict} to {new.verdict}: {cause}"
