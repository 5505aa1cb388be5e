"""The one check that every front end calls."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from ..model import CheckError, Progress, Report
from ..pages.content import PageContent, Wanted
from ..pages.loading import load_pages
from ..pages.projects import Project, find_projects
from ..rules import RULES
from ..settings import Layer, Settings, conf_layer, load_settings, with_conf_additions
from .changes import affected, changed_files
from .checker import Checker, silent
from .shards import Shard
from .sites import Extent, check_site
from .unpublished import unpublished

StrPath = str | os.PathLike[str]


def check(*paths: StrPath, config: StrPath | None = None, **settings: Any) -> Report:
    """Check the pages under `paths`, as `copyfrom check` does.

    `config` names a settings file. Each other keyword replaces that setting.
    Raises `ValueError` when the check cannot be made, as with bad settings or no pages.
    """
    return check_paths(paths, config, Layer(settings, "check()", Path.cwd()))


@dataclass(frozen=True)
class Choices:
    """What flags choose for one check, and no setting can."""

    shard: Shard | None = None
    changed_since: str | None = None
    write_baseline: bool = False
    select: Collection[str] | None = None
    ignore: Collection[str] = ()


def check_paths(
    paths: Sequence[StrPath],
    config: StrPath | None,
    flags: Layer,
    progress: Progress = silent,
    choices: Choices | None = None,
) -> Report:
    choices = choices or Choices()
    projects, nothing = projects_with_pages(paths)
    chosen = [_with_choices(project_settings(p, config, flags), choices) for p in projects]
    reports = [Report(warnings=tuple(nothing))]
    for project, settings in zip(projects, chosen, strict=True):
        changed = (
            None
            if choices.changed_since is None
            else changed_files(project.root, choices.changed_since)
        )
        with Checker(settings, project.root, progress) as checker:
            contents = read_pages(project, checker, preload=changed is None)
            pages = None if changed is None else affected(contents, changed, checker, config)
            extent = Extent(pages, project.parts, choices.shard, choices.write_baseline)
            reports.append(check_site(checker, project.root, contents, extent)[0])
        reports.append(Report(warnings=tuple(unpublished(project, contents.values()))))
    return Report(
        **{f.name: reduce(add, (vars(r)[f.name] for r in reports)) for f in fields(Report)}
    )


def projects_with_pages(paths: Sequence[StrPath]) -> tuple[list[Project], list[str]]:
    """At least one, and the warnings about what is no page."""
    projects, nothing = find_projects(paths)
    if not projects:
        hint = (
            "name a folder of .rst or .md files, and see source_suffix, exclude_patterns "
            "and, for Markdown, myst_parser in conf.py"
        )
        raise CheckError(f"{nothing[0]}; {hint}")
    return projects, nothing


def _with_choices(settings: Settings, choices: Choices) -> Settings:
    if choices.write_baseline and not settings.baseline:
        hint = "set baseline, or write --write-baseline baseline.json"
        raise CheckError(f"--write-baseline needs a file that is no folder or page; {hint}")
    selected = set(RULES if choices.select is None else choices.select) - set(choices.ignore)
    stages = {RULES[rule].stage for rule in selected}
    return replace(
        settings,
        severity={**settings.severity, **dict.fromkeys(RULES.keys() - selected, "off")},
        run=settings.run and "examples" in stages,
        # Selecting a rule that is never looked for would be a sure pass.
        claims="claims" in stages and (settings.claims or choices.select is not None),
    )


def project_settings(project: Project, config: StrPath | None, flags: Layer) -> Settings:
    conf = project.conf
    layers = [conf_layer(conf.names, project.root), flags]
    settings = load_settings(project.root, layers, Path(config) if config else None)
    return with_conf_additions(settings, conf.path, conf.env, conf.strings("suppress_warnings"))


def read_pages(project: Project, checker: Checker, preload: bool = True) -> dict[Path, PageContent]:
    contents = {}
    settings = checker.settings
    wanted = Wanted(settings.claims, settings.run and settings.run_inline)
    for page, content in load_pages(project, wanted, checker.cache, settings.jobs):
        contents[page] = content
        if preload:
            checker.expect(content.references)
        checker.progress("Reading pages", len(contents), len(project.pages))
    if settings.claims and settings.packages is None:
        # A page's claims must not go unchecked because the references are on other pages.
        rest = replace(project, pages=project.other_pages)
        for _, content in load_pages(rest, wanted, checker.cache, settings.jobs):
            checker.named_elsewhere += content.references
    return {page: contents[page] for page in project.pages}


def with_written_parts(
    project: Project, read: Mapping[Path, PageContent], checker: Checker
) -> dict[Path, PageContent]:
    """Add to what Sphinx read the parts that are read from a page as it is written."""
    pages = dict(read)
    if checker.settings.claims or checker.settings.run_inline:
        for page, written in read_pages(project, checker, preload=False).items():
            pages[page] = replace(pages[page], claims=written.claims, inline=written.inline)
    return pages
