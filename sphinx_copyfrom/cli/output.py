"""Make a report, deliver it, and exit with its status."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from ..model import CheckError, Report
from ..reports.as_json import render_json
from ..reports.as_text import render_durations, render_text
from .progress import progress_bar

FORMATS = {"text": render_text, "json": render_json}


def deliver(
    make: Callable[[Callable[[str, int, int], object]], Report],
    form: str,
    output: str | None,
    durations: int | None,
) -> NoReturn:
    output = None if output == "-" else output
    if output:
        _require_writable(output)
    with progress_bar() as progress:
        report = make(progress)
    if output:
        _write(output, FORMATS[form](report))
    as_text = bool(output) or form == "text"
    if durations is not None:
        (sys.stdout if as_text else sys.stderr).write(render_durations(report, durations))
    if as_text:
        _print_text(report)
    else:
        sys.stdout.write(FORMATS[form](report))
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
