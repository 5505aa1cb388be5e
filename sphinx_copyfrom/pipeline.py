"""The one check that every front end calls."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from pathlib import Path
from typing import Any

from .checks.examples import example_findings, reason_to_skip, run_example
from .checks.references import Resolved, refusal, resolve, unavailable
from .examples.display import show
from .examples.example import Example
from .examples.judging import Outcome
from .library.objects import Broken, Missing, describe
from .library.origins import Origins
from .library.pool import Pool
from .model import CheckedReference, CheckError, Finding, Reference, Report, display_path
from .pages.parsing import read_page
from .pages.projects import Project, find_projects
from .pages.reader import PageContent
from .rules import with_severities
from .settings import Layer, Settings, conf_layer, load_settings, with_conf_additions

Progress = Callable[[str, int, int], object]  # the stage, how much is done, and of how much
StrPath = str | os.PathLike[str]


def _silent(stage: str, done: int, total: int) -> None:
    pass


def check(*paths: StrPath, config: StrPath | None = None, **settings: Any) -> Report:
    """Check the pages under `paths`, as `copyfrom check` does.

    `config` names a settings file. Each other keyword replaces that setting.
    Raises `ValueError` when the check cannot be made, as with bad settings or no pages.
    """
    return check_paths(paths, config, Layer(settings, "check()", Path.cwd()))


def check_paths(
    paths: Sequence[StrPath], config: StrPath | None, flags: Layer, progress: Progress = _silent
) -> Report:
    projects, empty = find_projects(paths)
    nothing = [f"there are no pages in {display_path(path)}" for path in empty]
    if not projects:
        hint = "name a folder of .rst or .md files, and see source_suffix and exclude_patterns"
        raise CheckError(f"{nothing[0]}; {hint}")
    chosen = [project_settings(project, config, flags) for project in projects]
    reports = []
    for project, settings in zip(projects, chosen, strict=True):
        contents = []
        for page in project.pages:
            contents.append(read_page(project, page))
            progress("Reading pages", len(contents), len(project.pages))
        reports.append(check_pages(contents, settings, progress)[0])
    return Report(
        references=tuple(reference for report in reports for reference in report.references),
        findings=tuple(finding for report in reports for finding in report.findings),
        warnings=(*nothing, *(warning for report in reports for warning in report.warnings)),
    )


def project_settings(project: Project, config: StrPath | None, flags: Layer) -> Settings:
    conf = project.conf
    layers = [conf_layer(conf.names, project.root), flags]
    settings = load_settings(project.root, layers, Path(config) if config else None)
    return with_conf_additions(settings, conf.path, conf.env, conf.strings("suppress_warnings"))


def check_pages(
    contents: Sequence[PageContent], settings: Settings, progress: Progress = _silent
) -> tuple[Report, dict[Reference, tuple[CheckedReference, list[Finding]]]]:
    """The report, and each reference's part in it, before severities are applied."""
    # A file that several pages include yields its references several times.
    references = sorted({reference for content in contents for reference in content.references})
    origins = Origins()
    with Pool(settings) as pool:
        resolutions = _resolve_all(references, pool, origins, progress)
        examples = {
            reference: resolution.example()
            for reference, resolution in resolutions.items()
            if isinstance(resolution, Resolved)
            and settings.run
            and reference.run
            and not reason_to_skip(resolution, settings)
        }
        outcomes = _run_all(examples.values(), pool, progress)
    parts = {}
    for reference, resolution in resolutions.items():
        outcome = outcomes[examples[reference]] if reference in examples else None
        parts[reference] = _conclude(reference, resolution, outcome, settings, origins)
    findings = [finding for content in contents for finding in content.findings]
    findings += [finding for _, own in parts.values() for finding in own]
    findings = sorted(dict.fromkeys(findings), key=lambda finding: (finding.path, finding.line))
    checked = tuple(entry for entry, _ in parts.values())
    report = Report(
        references=checked,
        findings=tuple(with_severities(findings, settings.severity)),
        warnings=_warnings(checked),
    )
    return report, parts


def _resolve_all(
    references: Sequence[Reference], pool: Pool, origins: Origins, progress: Progress
) -> dict[Reference, Resolved | Finding]:
    refusals = {reference: refusal(reference, pool.settings) for reference in references}
    paths = {reference.object_path for reference in references if not refusals[reference]}
    progress("Importing", 0, len(paths))
    described = describe(pool, paths)
    progress("Importing", len(paths), len(paths))
    return {
        reference: refusals[reference]
        or resolve(reference, described[reference.object_path], pool.settings, origins)
        for reference in references
    }


def _run_all(
    examples: Iterable[Example], pool: Pool, progress: Progress
) -> Mapping[Example, Outcome | Missing | Broken]:
    distinct = sorted(dict.fromkeys(examples), key=lambda example: example.package)
    futures = {pool.executor.submit(run_example, pool, example): example for example in distinct}
    outcomes: dict[Example, Outcome | Missing | Broken] = {}
    if futures:
        progress("Running examples", 0, len(futures))
    for future in as_completed(futures):
        outcomes[futures[future]] = future.result()
        progress("Running examples", len(outcomes), len(futures))
    return outcomes


def _conclude(
    reference: Reference,
    resolution: Resolved | Finding,
    outcome: Outcome | Missing | Broken | None,
    settings: Settings,
    origins: Origins,
) -> tuple[CheckedReference, list[Finding]]:
    entry = CheckedReference(
        path=reference.path, line=reference.line, target=reference.target, status="resolved"
    )
    if isinstance(outcome, Missing | Broken):
        resolution, outcome = unavailable(reference, outcome, settings, origins), None
    if isinstance(resolution, Finding):
        return replace(entry, status=resolution.rule), [resolution]
    shown = show(resolution.blocks[-1], script=reference.script)
    entry = replace(entry, code=shown.code, language=shown.language)
    if outcome is None and settings.run and reference.run:
        outcome = Outcome("skipped", reason_to_skip(resolution, settings))
    if outcome is None:
        return entry, []
    entry = replace(
        entry,
        verdict=outcome.verdict,
        reason=outcome.reason,
        cached=False,
        seconds=round(outcome.seconds, 3),
        statements_run=outcome.statements_run,
        statements_skipped=outcome.statements_skipped,
    )
    return entry, list(example_findings(resolution, outcome, origins))


def _warnings(checked: Sequence[CheckedReference]) -> tuple[str, ...]:
    judged = [entry for entry in checked if entry.verdict]
    if judged and all(entry.verdict == "skipped" for entry in judged):
        return (
            f"every example was skipped, so nothing was proved (the first: {judged[0].reason})",
        )
    return ()
