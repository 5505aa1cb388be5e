"""Carry out a plan of edits, or show it, and say what became of it."""

import sys
from collections.abc import Callable
from typing import NoReturn

import click

from ..core.wording import count
from ..edits.plan import Plan
from ..reports.as_text import printable

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def conclude(
    plan: Plan, diff: bool, write: Callable[[], None] | None = None, quietly: bool = False
) -> NoReturn:
    """With `diff`, standard output holds only the patch."""

    def say(text: str) -> None:
        click.echo(printable(text), err=diff)

    if not diff:
        (write or plan.write)()
    elif sys.stdout.isatty():
        for line in plan.diff():
            click.secho(printable(line.rstrip("\r\n")), fg=_COLOURS.get(line[0]))
    else:
        sys.stdout.buffer.write("".join(plan.diff()).encode(errors="surrogateescape"))
        sys.stdout.flush()
    for change in [] if diff or quietly else sorted(plan.changes, key=lambda c: c.place):
        say(f"{change.place}: {change.summary}")
    remarks = sorted(dict.fromkeys(plan.remarks), key=lambda remark: remark.place)
    for remark in remarks:
        say(f"{remark.place}: {remark.text}")
        for line in remark.detail.split("\n") if remark.detail else ():
            say(f"   {line}")
    files = {file for change in plan.changes for file in change.edits}
    made = f"{count(len(plan.changes), 'edit')} in {count(len(files), 'file')}"
    say(f"{'Would make' if diff else 'Made'} {made}; {len(remarks):,} left alone")
    sys.exit(1 if any(remark.fails for remark in remarks) or (diff and files) else 0)
