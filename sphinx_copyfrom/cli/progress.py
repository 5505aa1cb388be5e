"""A progress bar on a terminal. A log, as in CI, gets a line now and then."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.progress import Progress

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        with _progress_lines() as report:
            yield report
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Finding pages", total=None)

        def advance(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total, refresh=not done)

        yield advance


@contextmanager
def _progress_lines() -> Iterator[Progress]:
    latest, began, ended = "Finding pages", time.monotonic(), threading.Event()

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = f"{stage}: {done:,} of {total:,}"

    def write() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LINES):
            print(f"{latest}, after {time.monotonic() - began:.0f} s", file=sys.stderr, flush=True)

    threading.Thread(target=write, daemon=True).start()
    try:
        yield advance
    finally:
        ended.set()
