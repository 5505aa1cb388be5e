"""The one check that every front end calls."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..model import CheckError, Finding, Report, display_path
from ..pages.content import PageContent
from ..pages.loading import load_pages
from ..pages.projects import Project, find_projects
from ..settings import Layer, Settings, conf_layer, load_settings, with_conf_additions
from .checker import Checker, Progress, silent
from .shards import Shard

StrPath = str | os.PathLike[str]


def check(*paths: StrPath, config: StrPath | None = None, **settings: Any) -> Report:
    """Check the pages under `paths`, as `copyfrom check` does.

    `config` names a settings file. Each other keyword replaces that setting.
    Raises `ValueError` when the check cannot be made, as with bad settings or no pages.
    """
    return check_paths(paths, config, Layer(settings, "check()", Path.cwd()))


def check_paths(
    paths: Sequence[StrPath],
    config: StrPath | None,
    flags: Layer,
    progress: Progress = silent,
    shard: Shard | None = None,
) -> Report:
    projects, empty = find_projects(paths)
    nothing = [f"there are no pages in {display_path(path)}" for path in empty]
    if not projects:
        hint = "name a folder of .rst or .md files, and see source_suffix and exclude_patterns"
        raise CheckError(f"{nothing[0]}; {hint}")
    chosen = [project_settings(project, config, flags) for project in projects]
    reports = []
    for project, settings in zip(projects, chosen, strict=True):
        with Checker(settings, project.root, progress) as checker:
            reports.append(_check_project(project, checker, shard))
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


def read_pages(project: Project, checker: Checker, preload: bool = True) -> dict[Path, PageContent]:
    contents = {}
    for page, content in load_pages(project, checker.cache, checker.settings.jobs):
        contents[page] = content
        if preload:
            checker.expect(content.references)
        checker.progress("Reading pages", len(contents), len(project.pages))
    return {page: contents[page] for page in project.pages}


def _check_project(project: Project, checker: Checker, shard: Shard | None) -> Report:
    contents = read_pages(project, checker).values()
    references = [reference for content in contents for reference in content.references]
    findings = [finding for content in contents for finding in content.findings]
    if shard:

        def page_of(finding: Finding) -> str:
            return Path(os.path.relpath(finding.path, project.root)).as_posix()

        targets = shard.share(reference.target for reference in references)
        pages = shard.share(map(page_of, findings))
        references = [reference for reference in references if reference.target in targets]
        findings = [finding for finding in findings if page_of(finding) in pages]
    return checker.report(checker.run(checker.resolve(references)).values(), findings)
