"""`copyfrom show`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from ..core.findings import Finding
from ..core.wording import printable
from ..reports.as_text import explanation
from .options import docs_option, library_options, open_engine

if TYPE_CHECKING:
    from ..engine.listing import Entry


@click.command(short_help="List a docstring's examples.")
@click.argument("target")
@docs_option
@library_options
def show(target: str, **flags: Any) -> None:
    """List the examples in TARGET's docstring, each with the line to paste.

    TARGET is a dotted path, such as json.dumps. With :NAME after it, only that example is listed.

    Exits 1 when TARGET or its example is missing.
    """
    from ..engine.listing import list_examples

    with open_engine(run=False, **flags) as engine:
        result = list_examples(target, engine.library)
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
