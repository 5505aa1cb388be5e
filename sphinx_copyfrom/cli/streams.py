"""Standard output and error that survive a full disk, a closed pipe and any character."""

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class _Destination(io.FileIO):
    """Reports the first write that fails, and drops the rest.

    Raising instead could stop a command between two edits, or stop a server from following saves.
    """

    has_failed = False

    def write(self, data: Any, /) -> int:
        try:
            while not self.has_failed:
                if (count := super().write(data)) is not None:
                    return count
                time.sleep(0.01)  # a pipe that does not block is full
        except OSError as error:
            self.has_failed = True
            if self.fileno() == 1:
                problem = f"cannot write to standard output: {error.strerror}"
                print(f"copyfrom: error: {problem}", file=sys.stderr, flush=True)
        return len(data)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Exits with 2 if any output was lost, whatever the command's own status."""
    before = sys.stdout, sys.stderr
    destinations: list[_Destination] = []
    sys.stdout = _guard(sys.stdout, 1, destinations)
    sys.stderr = _guard(sys.stderr, 2, destinations)
    try:
        yield
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        if any(destination.has_failed for destination in destinations):
            sys.exit(2)
        sys.stdout, sys.stderr = before


def _guard(stream: TextIO | None, descriptor: int, destinations: list[_Destination]) -> TextIO:
    if stream is None:  # closed, as by `>&-`
        return open(os.devnull, "w", encoding="utf-8", errors="backslashreplace")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    file = getattr(stream.buffer, "raw", stream.buffer)
    if not isinstance(file, io.FileIO) or file.fileno() != descriptor:
        return stream  # a Windows console, or a caller's own stream
    # Python would use a code page such as cp1252, which lacks most characters.
    is_code_page = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
    destinations.append(_Destination(descriptor, "w", closefd=False))
    return io.TextIOWrapper(
        io.BufferedWriter(destinations[-1]),
        "utf-8" if is_code_page else stream.encoding,
        stream.errors,
        line_buffering=bool(stream.line_buffering or stream.write_through),
    )


def print_in_format(text: str, form: str) -> None:
    """Only plain text follows the locale. Whatever reads another format expects UTF-8."""
    if form != "text" and isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.write(text)
