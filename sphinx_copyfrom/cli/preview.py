"""`copyfrom preview`."""

import signal
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from ..core.errors import CheckError
from ..core.wording import printable
from .options import (
    cache_options,
    checking_options,
    config_option,
    flag_layer,
    running_options,
    sphinx_folder,
)


@click.command(short_help="Build a site that shows what a commit changes.")
@click.argument("docs", required=False)
@click.option("--name", metavar="NAME", help="The preview's folder, such as pr-6005.")
@click.option("--out", required=True, metavar="DIR", help="The folder that holds all previews.")
@click.option("--base", metavar="REF", help="The branch that the change is to be merged into.")
@click.option("--ref", metavar="REF", help="The change. [default: HEAD]")
@click.option("--url", default="", metavar="URL", help="Where DIR is published, for the comment.")
@click.option("--python", metavar="EXE", help="Pair with the library that this interpreter has.")
@click.option("--library", metavar="REQUIREMENT", help="Pair with this wheel, folder or git URL.")
@click.option("--pr-body", metavar="FILE", help="Pair with the library change that FILE names.")
@click.option(
    "--prune", type=click.FloatRange(0), metavar="DAYS", help="Remove previews older than this."
)
@config_option
@cache_options
@checking_options
@running_options
def preview(
    docs: str | None,
    name: str | None,
    out: str,
    base: str | None,
    ref: str | None,
    url: str,
    python: str | None,
    library: str | None,
    pr_body: str | None,
    prune: float | None,
    config: str | None,
    **flags: Any,
) -> None:
    """Build a site that shows what a commit changes in the docs. This runs the commit's code.

    DOCS is the folder that holds conf.py. The default is ./docs, or else the working folder.
    Give --name and --base, unless you only --prune.

    Exits 0 when the site is built, whatever its findings, and 2 when it is not.
    """
    from ..preview.pulls import storage
    from ..preview.pulls.comment import headline
    from ..preview.pulls.making import PreviewRequest, make_preview

    if library is not None and pr_body is not None:
        raise CheckError("--library and --pr-body both choose the library; give one")
    if name is not None and base is not None:
        request = PreviewRequest(
            # The work tree need not have the docs that the commit has.
            docs=Path(docs).resolve() if docs and not _is_site(docs) else sphinx_folder(docs),
            name=name,
            sites=Path(out).resolve(),
            base=base,
            ref=ref,
            url=quote(url, safe=":/%@"),
            python=python,
            library=library,
            pr_body=None if pr_body is None else Path(pr_body),
            config=None if config is None else Path(config).resolve(),
            flags=flag_layer(**flags),
        )
        for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(ending) == signal.SIG_DFL:  # leave no folder behind
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
        record = make_preview(request, _say)
        _say(f"{headline(record)}.")
        _say(f"Wrote {Path(out, name, 'index.html')} and {Path(out, name, 'comment.md')}")
    elif prune is None or name is not None or base is not None:
        raise CheckError("give --name and --base to build a preview, or --prune alone")
    elif not Path(out).is_dir():
        raise CheckError(f"--out {out} is not a folder")
    if prune is not None:
        _say(f"Pruned: {', '.join(storage.prune(Path(out), prune, name)) or 'nothing'}")


def _is_site(docs: str) -> bool:
    from ..projects.sites import sites_around

    return any(sites_around(Path(docs).resolve()))


def _say(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))
