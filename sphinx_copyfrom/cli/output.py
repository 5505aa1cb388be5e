"""Make a report, deliver it in each form asked for, and exit with its status."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, Self

from ..core.errors import CheckError
from ..core.progress import Progress
from ..core.report import Report
from ..core.wording import did_you_mean
from ..reports import FORMATS, render
from ..reports.as_text import render_durations
from .progress import progress_bar
from .streams import print_in_format


@dataclass(frozen=True)
class Delivery:
    """`files` maps each file to its format. `printed` is the format for standard output."""

    printed: str
    files: dict[str, str]
    durations: int | None
    strict: bool

    @classmethod
    def take_from(cls, flags: dict[str, Any], formats: Sequence[str] = FORMATS) -> Self:
        """Removes its own flags. A format with no `=FILE` takes the next `--output`, if any."""
        outputs, printed = list(flags.pop("outputs")), []
        files: dict[str, str] = {}
        for text in flags.pop("formats") or ["text"]:
            form, has_file, file = text.partition("=")
            if form not in formats:
                raise CheckError(f"--format {form!r} is unknown; {did_you_mean(form, formats)}")
            file = file if has_file else outputs.pop(0) if outputs else "-"
            if file == "-":
                printed.append(form)
            elif os.path.abspath(file) in map(os.path.abspath, files):
                raise CheckError(f"two reports would be written to {file}")
            else:
                _require_writable(file)
                files[file] = form
        if outputs:
            raise CheckError(f"--output {outputs[0]} has no --format of its own")
        if len(printed) > 1:
            raise CheckError(f"only one report can be printed; write --format {printed[1]}=FILE")
        others = flags.pop("durations", None), flags.pop("strict", False)
        return cls(printed[0] if printed else "text", files, *others)

    def write(self, render: Callable[[str], str], show: Callable[[str], object]) -> None:
        """A file that cannot be written costs neither the others nor what is printed."""
        problems = [_write(file, render(form)) for file, form in self.files.items()]
        show(self.printed)
        if any(problems):
            raise CheckError("; ".join(filter(None, problems)))

    def deliver(self, make: Callable[[Progress], Report]) -> NoReturn:
        with progress_bar() as progress:
            report = make(progress)
        if self.durations is not None:
            stream = sys.stdout if self.printed == "text" else sys.stderr
            stream.write(render_durations(report, self.durations))
        self.write(partial(render, report), partial(_print, report))
        warned = report.warnings or any(f.severity == "warning" for f in report.findings)
        sys.exit(0 if report.ok and not (self.strict and warned) else 1)


def _require_writable(output: str) -> None:
    """Found out now, and not after every example has run."""
    if not output or os.path.isdir(output):
        raise CheckError(f"the report file {output!r} is a folder; name a file")
    if not os.path.isdir(Path(output).parent):
        raise CheckError(f"cannot write {output}: the folder {Path(output).parent} does not exist")
    if not os.access(output if os.path.exists(output) else Path(output).parent, os.W_OK):
        raise CheckError(f"cannot write {output}: Permission denied")
    start = b""
    if os.path.isfile(output):
        with suppress(OSError), open(output, "rb") as file:
            start = file.read(200)
    is_page = output.endswith(".md") and not start.startswith(b"## copyfrom")
    if start and (
        is_page or output.endswith((".rst", ".py", ".toml")) or b"copyfrom-baseline" in start[:50]
    ):
        raise CheckError(
            f"a report would overwrite {output}, which is no report; name another file"
        )


def _write(output: str, text: str) -> str | None:
    try:
        Path(output).write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        return f"cannot write {output}: {error.strerror}"
    return None


def _print(report: Report, form: str) -> None:
    if form == "text" and (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        from rich.console import Console

        from ..reports.terminal import print_report

        print_report(report, Console(soft_wrap=True))
    else:
        print_in_format(render(report, form), form)
