"""`copyfrom init`."""

import os
import shlex
from pathlib import Path

import click

from ..core.errors import CheckError
from ..core.wording import printable
from ..reports.summary import summary_lines
from .progress import progress_bar

_MANY_EXAMPLES = 100


@click.command(short_help="Write settings that fit this project.")
@click.option("--no-run", is_flag=True, help="Run no example, and so skip none that fails.")
def init(no_run: bool) -> None:
    """Write a copyfrom.toml for the project in the working folder.

    It finds the packages, the docs, the README and the doctest tool in use, and tries the settings,
    which runs the project's examples. It asks nothing, and never overwrites settings.

    Exits 0 when the file is written, whatever fails, and 2 when it is not.
    """
    from ..adoption.proposing import FILE, as_toml, propose
    from ..adoption.telling import found_lines
    from ..projects.discovery import default_folder

    with progress_bar() as bar:
        is_told = no_run

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal is_told
            if stage == "Running examples" and total >= _MANY_EXAMPLES and not is_told:
                is_told = True
                click.echo(f"Running {total:,} examples. 'init --no-run' is quicker.", err=True)
            bar(stage, done, total)

        proposal = propose(Path.cwd(), progress, run=not no_run)
    try:
        with open(FILE, "x", encoding="utf-8", errors="backslashreplace") as file:
            file.write(as_toml(proposal))
    except OSError as error:
        if not error.filename:  # we made the file, and half of it would block the next attempt
            os.unlink(FILE)
        raise CheckError(f"cannot write {FILE}: {error.strerror}") from None

    report = proposal.report
    docs = os.path.relpath(proposal.docs)
    command = "copyfrom check" + f" {shlex.quote(docs)}" * (proposal.docs != default_folder())
    lines = [*found_lines(proposal), ""]
    if report:
        lines += [*summary_lines(report), "", f"Wrote {FILE}. From now on, run:", f"    {command}"]
    else:
        lines += [f"Not tried: {proposal.problem}", ""]
        lines.append(f"Wrote {FILE} untried. Mend the above, delete that file and run init again.")
    if report and not report.ok:
        lines += [
            "That shows each error in full. To fail only on new ones, record those of today:",
            f"    {command} --write-baseline copyfrom-baseline.json",
            f'and add baseline = "copyfrom-baseline.json" near the top of {FILE}.',
        ]
    click.echo("\n".join(map(printable, lines)))
