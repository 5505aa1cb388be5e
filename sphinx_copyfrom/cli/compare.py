"""`copyfrom compare`."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..core.errors import CheckError
from ..core.settings.values import BadValue, interpreter
from .options import config_option, flag_layer, format_options, running_options
from .output import Delivery
from .progress import progress_bar
from .streams import print_in_format

_FORMATS = ("text", "json", "markdown", "html")


@click.command(short_help="Show what a library upgrade changes.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--old", required=True, metavar="EXE", help="The interpreter with the old library.")
@click.option("--new", required=True, metavar="EXE", help="The interpreter with the new library.")
@config_option
@running_options
@format_options(_FORMATS)
def compare(paths: tuple[str, ...], old: str, new: str, config: str | None, **flags: Any) -> None:
    """Show what an upgrade does to the objects and examples that the pages under PATH document.

    PATH is as for check.

    Exits 0 with no change, 1 with a change, and 2 when it could not compare.
    """
    from ..compare.changes import Comparison
    from ..compare.comparing import compare_project
    from ..compare.reporting import render
    from ..engine.configuration import open_projects, project_settings

    delivery = Delivery.take_from(flags, _FORMATS)
    old_flags = flag_layer(python=_interpreter("old", old), **flags)
    new_flags = flag_layer(python=_interpreter("new", new), **flags)
    projects, warnings = open_projects(paths, config, old_flags)
    comparison = Comparison(warnings=warnings)
    with progress_bar() as progress:
        for project, before in projects:
            after = project_settings(project, config, new_flags)
            compare_project(project, before, after, progress, comparison)
    if not comparison.objects:
        raise CheckError("the pages name no object that either side has, so nothing was compared")
    comparison.changes.sort(key=lambda change: change.rank)
    delivery.write(
        partial(render, comparison), lambda form: print_in_format(render(comparison, form), form)
    )
    sys.exit(1 if comparison.changes else 0)


def _interpreter(side: str, value: str) -> str:
    try:
        return interpreter(value, Path.cwd())
    except BadValue as problem:
        raise CheckError(f"--{side} {problem}") from None
