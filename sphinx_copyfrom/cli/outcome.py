"""Carry out a plan of edits, or show it, and say what became of it."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

import click

from ..core.wording import count, printable
from ..edits.patches import patch_folder, patch_lines
from ..edits.plan import Plan
from ..sources.source import Source

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def conclude(
    plan: Plan, diff: bool, write: Callable[[], None] | None = None, quietly: bool = False
) -> NoReturn:
    """With `diff`, standard output holds only the patch."""

    def say(text: str) -> None:
        click.echo(printable(text), err=diff)

    if not write:
        plan.write(dry_run=diff)
    elif not diff:
        write()
    if diff:
        results = plan.results()
        _print_patch(results)
        if (folder := patch_folder(results)) != Path.cwd():
            say(f"Apply this patch in {folder}, since it edits files outside the working folder")
    lossy = [change for change in plan.changes if change.dropped is not None]
    for change in sorted(lossy if diff or quietly else plan.changes, key=lambda c: c.place):
        say(f"{change.place}: {change.summary}")
        for line in change.dropped.split("\n") if change.dropped and not diff else ():
            say(f"   {line}")
    remarks = sorted(dict.fromkeys(plan.remarks), key=lambda remark: remark.place)
    for remark in remarks:
        say(f"{remark.place}: {remark.text}")
        for line in remark.detail.split("\n") if remark.detail else ():
            say(f"   {line}")
    files = {file for change in plan.changes for file in change.edits}
    made = f"{count(len(plan.changes), 'edit')} in {count(len(files), 'file')}"
    made += f", of which {len(lossy):,} with the page's own text dropped" if lossy else ""
    say(f"{'Would make' if diff else 'Made'} {made}; {len(remarks):,} left alone")
    sys.exit(1 if any(remark.fails for remark in remarks) or (diff and files) else 0)


def _print_patch(results: Mapping[Source, bytes]) -> None:
    if sys.stdout.isatty():
        for line in (line.decode(errors="replace") for line in patch_lines(results, readable=True)):
            click.secho(printable(line.rstrip("\r\n")), fg=_COLOURS.get(line[0]))
    else:
        sys.stdout.buffer.write(b"".join(patch_lines(results)))
        sys.stdout.flush()
