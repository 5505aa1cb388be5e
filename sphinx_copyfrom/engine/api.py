"""Check the projects under some paths."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.progress import Progress, silent
from ..core.report import Report, merged
from ..library.cache.files import is_module
from ..projects.settings_files import Layer
from .changes import affected_pages, changed_files
from .configuration import StrPath, open_projects
from .engine import Engine
from .selection import EVERYTHING, Selection
from .warnings import nothing_proved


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
    selection: Selection = EVERYTHING,
    progress: Progress = silent,
    tags: Collection[str] = (),
) -> Report:
    projects, warnings = open_projects(paths, config, flags, tags)
    # Bad settings in the last project should not wait for the examples of the first.
    projects = [(project, selection.applied_to(own)) for project, own in projects]
    warnings += dict.fromkeys(text for _, own in projects for text in selection.warnings(own))
    reports = [Report(warnings=tuple(warnings))]
    checked: set[Path] = set()
    packages: list[object] = []  # those whose docstrings have been checked, and if they were run
    proves_nothing = not selection.select and not selection.ignore
    for project, own in projects:
        since = selection.changed_since
        changed = None if since is None else changed_files(project.root, since)
        with Engine(project, own, progress) as engine:
            engine.library.cache.project.note_outputs(selection.outputs)
            engine.read(preload=changed is None, checked=checked)
            pages = None if changed is None else affected_pages(engine, changed, config)
            if not selection.shard:
                engine.reuse_readings()
            is_touched = (
                changed is None or pages == list(engine.documents) or any(map(is_module, changed))
            )
            with_library = is_touched and (own.own_packages, own.run_docstrings) not in packages
            reports.append(engine.check(replace(selection, pages=pages, with_library=with_library)))
            proves_nothing &= engine.proves_nothing()
            checked.update(engine.documents)
            packages += [(own.own_packages, own.run_docstrings)] * project.is_whole
    if proves_nothing:
        reports.append(Report(warnings=(nothing_proved(projects[0][1]).text,)))
    return merged(reports)
