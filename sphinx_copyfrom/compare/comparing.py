"""Compare all that a project's pages document, between two interpreters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..checks.base import Context
from ..checks.claims import in_packages
from ..checks.examples import example_of
from ..checks.references import resolve_all
from ..checks.targets import refusal, unavailable
from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..core.progress import Progress
from ..core.settings.schema import Settings
from ..core.wording import count
from ..engine.engine import Engine
from ..examples.example import Example
from ..examples.judging import Outcome
from ..library.answers import Answer, ImportFailure, Missing, Question, SignatureInfo
from ..library.installs import label, own_copy_first
from ..library.interpreter import locate
from ..library.library import Library
from ..projects.discovery import Project
from ..sources.document import Document, Mention, Reference
from .changes import ApiChange, Comparison
from .results import VERDICT, run_all, run_pairs, values_of
from .signatures import signature_change

_Examples = Mapping[Reference, Example | Finding]


def compare_project(
    project: Project, old: Settings, new: Settings, progress: Progress, into: Comparison
) -> None:
    with Engine(project, replace(new, claims=True), progress) as reader:
        reader.read()
        documents, packages = reader.documents.values(), reader.context.packages
        names = _documented(documents, reader.context)
    old, new = (_prepared(side, packages) for side in (old, new))
    _set_labels(old, new, packages, into)
    references = [reference for document in documents for reference in document.references]
    paths = {path for candidates in names for path in candidates}
    answers, resolutions = [], []
    for settings in (old, new):
        with Engine(project, settings, progress) as engine:
            _require_imports(engine.library, packages)
            engine.library.ask(Question("signature", path) for path in paths)
            answers.append({path: engine.library.signature(path) for path in paths})
            resolutions.append(_examples_of(references, engine.context))
    into.changes += _object_changes(names, answers[0], answers[1], into)
    into.changes += _example_changes(
        resolutions[0], resolutions[1], old, new, project.root, progress, into
    )


def _examples_of(references: Iterable[Reference], context: Context) -> _Examples:
    return {
        reference: found if isinstance(found, Finding) else example_of(found, context)
        for reference, found in resolve_all(references, context).items()
    }


def _prepared(settings: Settings, packages: Collection[str]) -> Settings:
    variables = {"PYTHONHASHSEED": "0", **settings.env}
    settings = replace(settings, env=variables, cache_dir=None, run=False)
    return own_copy_first(settings, packages)[0]


def _set_labels(old: Settings, new: Settings, packages: Collection[str], into: Comparison) -> None:
    places = [locate(side, packages) for side in (old, new)]
    for settings, found in zip((old, new), places, strict=True):
        if not found:
            named = ", ".join(sorted(packages)) or "none; set packages"
            raise CheckError(f"{settings.python} has no package that the pages name ({named})")
    into.old, into.new = (", ".join(label(n, p) for n, p in found.items()) for found in places)
    if places[0] == places[1]:
        into.warnings.append("both sides have the very same copy of the library")


def _require_imports(library: Library, packages: Collection[str]) -> None:
    for package in sorted(packages):
        if isinstance(answer := library.docstring(package), ImportFailure):
            cause = unavailable(Location(package, 0), package, answer, library)
            raise CheckError(f"with {library.settings.python}, {cause.message}")


def _documented(
    documents: Iterable[Document], context: Context
) -> dict[tuple[str, ...], list[Location]]:
    """The lines that document each object, keyed by the object's possible full names."""
    names = defaultdict(list)
    for document in documents:
        mentions = [
            *document.mentions,
            *(Mention(s.location, s.subject) for s in document.signatures),
        ]
        for mention in in_packages(mentions, context.packages):
            names[mention.subject.names].append(_line(mention.location))
        for reference in document.references:
            if not refusal(reference, context.settings):
                names[(reference.object_path,)].append(_line(reference.location))
    return names


def _line(location: Location) -> Location:
    return Location(location.path, location.line)


def _object_changes(
    names: Mapping[tuple[str, ...], list[Location]],
    old: Mapping[str, Answer],
    new: Mapping[str, Answer],
    into: Comparison,
) -> Iterator[ApiChange]:
    places = defaultdict(set)
    for candidates, own in names.items():
        real = (
            n
            for n in candidates
            if isinstance(old[n], SignatureInfo) or isinstance(new[n], SignatureInfo)
        )
        if name := next(real, None):
            places[name].update(own)
    into.objects += len(places)
    for name, own_places in places.items():
        before, after, where = old[name], new[name], tuple(sorted(own_places))
        if isinstance(before, SignatureInfo) and isinstance(after, SignatureInfo):
            yield from filter(None, [signature_change(name, before, after, where)])
        elif any(isinstance(side, Missing) and side.on_instances for side in (before, after)):
            continue
        elif isinstance(after, Missing):
            hint = f"; the nearest name is {after.similar!r}" if after.similar else ""
            yield ApiChange("gone", name, f"it is gone{hint}", where)
        elif isinstance(after, ImportFailure):
            yield ApiChange("gone", name, "it can no longer be imported", where)
        else:
            yield ApiChange("new", name, "it is new", where)


def _example_changes(
    before: _Examples,
    after: _Examples,
    old: Settings,
    new: Settings,
    root: Path,
    progress: Progress,
    into: Comparison,
) -> Iterator[ApiChange]:
    """Both sides run the old text, since that is what users have copied."""
    lines = defaultdict(set)
    for reference in before:
        lines[reference.target].add(_line(reference.location))
    places = {target: tuple(sorted(own)) for target, own in lines.items()}
    texts: dict[str, tuple[Example, Example]] = {}
    for target, reference in {reference.target: reference for reference in before}.items():
        was, now, where = before[reference], after[reference], places[target]
        if isinstance(was, Example) and isinstance(now, Example):
            texts[target] = was, now
        elif isinstance(was, Example) and _lacks_example(now):
            assert isinstance(now, Finding)
            texts[target] = was, was
            yield ApiChange("gone", target, f"its example is gone: {now.message}", where)
        elif isinstance(now, Example) and _lacks_example(was):
            yield ApiChange("new", target, "its example is new", where)
    pairs = run_pairs({text: None for text, _ in texts.values()}, old, new, root, progress)
    rewritten = {now: None for was, now in texts.values() if now.statements != was.statements}
    suspects = {e: run.outcome for e, run in run_all(rewritten, new, root, progress).items()}
    failing = run_all(
        [e for e, outcome in suspects.items() if outcome.problem], new, root, progress
    )
    for target, (example, successor) in texts.items():
        pair, where = pairs[example], places[target]
        outcomes = pair.old.outcome, pair.new.outcome
        is_compared = any(outcome.verdict != "skipped" for outcome in outcomes)
        into.examples += is_compared
        into.not_compared += not is_compared
        into.unstable += [target] if pair.is_unstable else []
        if VERDICT in pair.differing:
            yield ApiChange("verdict", target, _verdicts("its example", *outcomes), where)
        elif (
            successor in failing and failing[successor].outcome.problem and not outcomes[0].problem
        ):
            text = _verdicts(
                "its example, which was rewritten,", outcomes[0], failing[successor].outcome
            )
            yield ApiChange("verdict", target, text, where)
        if values := sorted(values_of(pair, new), key=lambda value: -(value.error or 0)):
            more = f", and {count(len(values) - 1, 'more value')}" if values[1:] else ""
            message, worst = f"{values[0].name}{more}", values[0].error
            yield ApiChange("result", target, message, where, tuple(values), worst)


def _lacks_example(resolution: Example | Finding) -> bool:
    about_the_object = ("missing-target", "import-error")
    return isinstance(resolution, Finding) and resolution.rule not in about_the_object


def _verdicts(subject: str, old: Outcome, new: Outcome) -> str:
    problem = new.problem or old.problem
    cause = f"it {problem.message}" if problem else new.reason or old.reason
    return f"{subject} went from {old.verdict} to {new.verdict}: {cause}"
