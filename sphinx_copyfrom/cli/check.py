"""`copyfrom check`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click

from ..model import CheckError, Report
from ..reports.as_json import render_json
from ..reports.as_text import render_text
from .options import config_option, flag_layer, python_option
from .progress import progress_bar

_FORMATS = {"text": render_text, "json": render_json}


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@python_option
@click.option("--run/--no-run", default=None, help="Run the examples, or only resolve references.")
@click.option("-j", "--jobs", metavar="N", help="Examples at once. [default: the usable cores]")
@click.option("--timeout", metavar="SECONDS", help="The time limit of each example.")
@click.option("--isolation", metavar="auto|fork|spawn", help="How each example gets its process.")
@config_option
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_FORMATS)),
    default="text",
    show_default=True,
    help="The form of the report.",
)
@click.option("-o", "--output", metavar="FILE", help="Write that report to FILE, and print text.")
def check(
    paths: tuple[str, ...], config: str | None, form: str, output: str | None, **flags: Any
) -> None:
    """Resolve every reference under PATH, and run its example.

    PATH is a docs folder, or a folder or page inside one. The default is ./docs, or else the
    working folder.

    Exits 0 with no errors, 1 with errors, and 2 when it could not check.
    """
    from ..pipeline import check_paths

    output = None if output == "-" else output
    if output:
        _require_writable(output)
    with progress_bar() as progress:
        report = check_paths(paths, config, flag_layer(**flags), progress)
    if output:
        _write(output, _FORMATS[form](report))
    if output or form == "text":
        _print_text(report)
    else:
        sys.stdout.write(_FORMATS[form](report))
    sys.exit(0 if report.ok else 1)


def _require_writable(output: str) -> None:
    """Found out now, and not after every example has run."""
    if os.path.isdir(output):
        raise CheckError(f"--output {output} is a folder; name a file")
    if not Path(output).parent.is_dir():
        raise CheckError(f"--output {output}: the folder {Path(output).parent} does not exist")
    if output.endswith((".rst", ".py", ".toml")) and os.path.exists(output):
        raise CheckError(f"--output {output} would overwrite a source file; name another")


def _write(output: str, text: str) -> None:
    try:
        Path(output).write_text(text, encoding="utf-8")
    except OSError as error:
        raise CheckError(f"cannot write {output}: {error.strerror}") from None


def _print_text(report: Report) -> None:
    if sys.stdout.isatty():
        from rich.console import Console

        from ..reports.terminal import print_report

        print_report(report, Console(soft_wrap=True))
    else:
        sys.stdout.write(render_text(report))
