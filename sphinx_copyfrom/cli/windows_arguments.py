"""A Windows shell leaves `~`, variables and globs to the program."""

import os
from collections.abc import Iterator, Sequence
from glob import glob

_TAKE_PATTERNS = ("--allow-host", "--ignore", "--omit", "--select", "--unwatch")


def expand_arguments(arguments: Sequence[str]) -> Iterator[str]:
    """As click would, except that `--unwatch *.txt` is not replaced with the files of today."""
    for before, argument in zip(("", *arguments), arguments, strict=False):
        text = os.path.expandvars(os.path.expanduser(argument))
        yield from (before not in _TAKE_PATTERNS and glob(text, recursive=True)) or [text]
