"""`copyfrom show`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..model import CheckError, Finding
from ..reports.as_text import explanation, printable
from .options import config_option, flag_layer, python_option

if TYPE_CHECKING:
    from ..listing import Entry


@click.command()
@click.argument("target")
@click.option("--docs", metavar="DIR", help="Use this project's settings. [default: ./docs or .]")
@python_option
@config_option
def show(target: str, docs: str | None, python: str | None, config: str | None) -> None:
    """List the examples in TARGET's docstring, each with the line to paste.

    TARGET is a dotted path, such as json.dumps. With :NAME after it, only that example is listed.

    Exits 1 when TARGET or its example is missing.
    """
    from ..listing import list_examples
    from ..pages.projects import default_folder, open_project, sphinx_root
    from ..pipeline import project_settings

    folder = Path(os.path.abspath(docs)) if docs else default_folder()
    if not folder.is_dir():
        raise CheckError(f"--docs {docs} is not a folder")
    project = open_project(sphinx_root(folder) or folder)
    result = list_examples(target, project_settings(project, config, flag_layer(python=python)))
    if isinstance(result, Finding):
        headline = printable(f"error: {result.message} [{result.rule}]")
        click.echo("\n".join([headline, *explanation(result)]), err=True)
        sys.exit(1)
    for number, entry in enumerate(result):
        click.echo("\n" * bool(number), nl=False)
        _print_entry(entry)


def _print_entry(entry: Entry) -> None:
    if entry.target:
        click.secho(printable(f"COPY-FROM: {entry.target}"), bold=True)
    else:
        click.secho(printable(f"(give this {entry.language} block its own :name: to copy it)"))
    if entry.origin:
        click.secho(printable(f"   --> {entry.origin}"), fg="blue")
    for line in entry.code.split("\n"):
        click.echo(printable(f"   {line}".rstrip()))
