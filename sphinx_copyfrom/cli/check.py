"""`copyfrom check`."""

from __future__ import annotations

from typing import Any

import click

from .options import flag_layer, library_options, report_options, running_options
from .output import deliver


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--run/--no-run", default=None, help="Run the examples, or only resolve references.")
@click.option("--shard", metavar="I/N", help="Check only the Ith of N equal parts, counted from 1.")
@library_options
@running_options
@report_options
def check(
    paths: tuple[str, ...],
    shard: str | None,
    config: str | None,
    form: str,
    output: str | None,
    durations: int | None,
    **flags: Any,
) -> None:
    """Resolve every reference under PATH, and run its example.

    PATH is a docs folder, or a folder or page inside one. The default is ./docs, or else the
    working folder.

    Exits 0 with no errors, 1 with errors, and 2 when it could not check.
    """
    from ..pipeline import check_paths
    from ..pipeline.shards import Shard

    part, layer = None if shard is None else Shard.parse(shard), flag_layer(**flags)
    deliver(
        lambda progress: check_paths(paths, config, layer, progress, part), form, output, durations
    )
