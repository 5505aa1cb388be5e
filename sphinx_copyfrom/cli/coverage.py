"""`copyfrom coverage`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import CheckError
from ..core.location import display_path
from .options import flag_layer, format_options, library_options, running_options
from .output import Delivery
from .progress import progress_bar
from .streams import print_in_format

if TYPE_CHECKING:
    from ..coverage.results import Totals

_FORMATS = ("text", "json", "html")
_MINIMUM = re.compile(r"(?:(pages|examples)=)?(\d+(?:\.\d+)?)%?", re.ASCII)


def _minimums(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Decimal]:
    minimums: dict[str, Decimal] = {}
    for text in sorted(texts, key=lambda text: "=" in text):  # a named figure's own wins
        match = _MINIMUM.fullmatch(text)
        if not match or Decimal(match[2]) > 100:
            hint = "write a number from 0 to 100, as in 80, pages=80 or examples=80"
            raise click.BadParameter(f"{text!r} is no percentage; {hint}")
        minimums |= dict.fromkeys(
            [match[1]] if match[1] else ["pages", "examples"], Decimal(match[2])
        )
    return minimums


@click.command(short_help="List public objects with no page or no example.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--fail-under",
    "minimums",
    multiple=True,
    callback=_minimums,
    metavar="[pages=|examples=]PERCENT",
    help="Exit 1 if that figure is lower. A bare number is for both.",
)
@click.option(
    "--omit", multiple=True, metavar="GLOB", help="Leave out these dotted modules or objects."
)
@click.option("--only-all", is_flag=True, help="Count only the names that an __all__ lists.")
@click.option("--run/--no-run", default=None, help="Run the examples, or measure only pages.")
@library_options
@running_options
@format_options(_FORMATS)
def coverage(
    paths: tuple[str, ...],
    minimums: dict[str, Decimal],
    omit: tuple[str, ...],
    only_all: bool,
    config: str | None,
    **flags: Any,
) -> None:
    """List the public functions and classes with no page under PATH, or no example that runs.

    PATH is as for check, within one project.

    Exits 1 below --fail-under or if a module or page cannot be read, 2 when it could not measure,
    and else 0.
    """
    from ..coverage.measuring import measure
    from ..coverage.reporting import render
    from ..engine.configuration import open_projects

    delivery = Delivery.take_from(flags, _FORMATS)
    projects, warnings = open_projects(paths, config, flag_layer(**flags))
    if len(projects) > 1:
        roots = ", ".join(display_path(project.root) for project, _ in projects)
        raise CheckError(f"coverage measures one project at a time; name one of {roots}")
    project, settings = projects[0]
    if "examples" in minimums and not settings.run:
        raise CheckError("examples are not measured unless they run; write --fail-under pages=N")
    with progress_bar() as progress:
        found = measure(project, settings, progress, omit=omit, only_all=only_all)
    found = replace(found, warnings=(*warnings, *found.warnings))
    delivery.write(partial(render, found), lambda form: print_in_format(render(found, form), form))
    shortfalls = list(_shortfalls(found.totals, minimums))
    sys.stdout.flush()
    for shortfall in shortfalls:
        click.echo(f"copyfrom: {shortfall}", err=True)
    sys.exit(1 if shortfalls or found.errors else 0)


def _shortfalls(totals: Totals, minimums: Mapping[str, Decimal]) -> Iterator[str]:
    from ..coverage.reporting import percent

    for figure, minimum in minimums.items():
        covered = totals.with_page if figure == "pages" else totals.with_example or 0
        if 100 * covered < minimum * totals.objects:
            share = percent(covered, totals.objects)
            yield f"coverage by {figure} is {share}, which is under {minimum}%"
