"""`copyfrom check`."""

import os
from fnmatch import filter as matching
from typing import Any

import click

from ..core.errors import CheckError
from ..core.wording import did_you_mean
from .options import (
    checking_options,
    flag_layer,
    library_options,
    report_options,
    rerunning_options,
    running_options,
)
from .output import Delivery


@click.command(short_help="Check the pages against the library.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@checking_options
@click.option(
    "--select", multiple=True, metavar="RULE,...", help="Report only these rules. Takes *."
)
@click.option("--ignore", multiple=True, metavar="RULE,...", help="Do not report these rules.")
@click.option("--baseline", metavar="FILE", help="Let the findings in FILE pass; 'false' for none.")
@click.option(
    "--write-baseline",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Record today's findings in FILE, or in the baseline that the settings name.",
)
@click.option(
    "--changed-since", metavar="REF", help="Check only the pages that git changes bear on."
)
@click.option("--shard", metavar="I/N", help="Check only the Ith of N equal parts, counted from 1.")
@click.option(
    "-t",
    "--tag",
    "tags",
    multiple=True,
    metavar="TAG",
    help="Give conf.py this tag, as sphinx-build does.",
)
@library_options
@running_options
@rerunning_options
@report_options
def check(
    paths: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    write_baseline: str | None,
    changed_since: str | None,
    shard: str | None,
    config: str | None,
    tags: tuple[str, ...],
    **flags: Any,
) -> None:
    """Resolve every reference under PATH, and run its example.

    PATH is a docs folder, or a folder or page inside one. The default is ./docs, or else the
    working folder. Without a conf.py, all .rst and .md files are pages.

    Exits 0 with no errors, 1 with errors, and 2 when it could not check.
    """
    from ..engine.api import check_paths
    from ..engine.selection import Selection
    from ..engine.shards import Shard

    delivery = Delivery.take_from(flags)
    if write_baseline and (
        os.path.isdir(write_baseline) or write_baseline.endswith((".rst", ".md"))
    ):
        paths = (*paths, write_baseline)  # a PATH that merely follows the flag
    elif write_baseline:
        flags["baseline"] = write_baseline
    if shard and write_baseline is not None:
        raise CheckError("--write-baseline needs every finding of a page; leave out --shard")
    selection = Selection(
        changed_since=changed_since,
        shard=None if shard is None else Shard.parse(shard),
        select=_rules("--select", select),
        ignore=set().union(*_rules("--ignore", ignore)),
        write_baseline=write_baseline is not None,
        outputs=list(delivery.files),
    )
    layer = flag_layer(**flags)
    delivery.deliver(lambda progress: check_paths(paths, config, layer, selection, progress, tags))


def _rules(flag: str, texts: tuple[str, ...]) -> list[list[str]]:
    """The rules that each pattern matches."""
    from ..checks.registry import RULES

    rules = []
    for pattern in (part.strip() for text in texts for part in text.split(",")):
        if not (found := matching(RULES, pattern)):
            raise CheckError(
                f"{flag} names the unknown rule {pattern!r}; {did_you_mean(pattern, RULES)}"
            )
        rules.append(found)
    return rules
