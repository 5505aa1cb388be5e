"""Check one value of a setting. Each reader takes the value and the folder that paths start at."""

import ast
import glob
import math
import os
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..globs import across_folders
from ..location import absolute_path
from ..wording import did_you_mean

Reader = Callable[[Any, Path], Any]
# Those of doctest and its plugins. Only the ones that change what matches are consulted.
DOCTEST_FLAGS = (
    "ALLOW_BYTES",
    "ALLOW_UNICODE",
    "DONT_ACCEPT_BLANKLINE",
    "DONT_ACCEPT_TRUE_FOR_1",
    "ELLIPSIS",
    "FAIL_FAST",
    "FLOAT_CMP",
    "IGNORE_EXCEPTION_DETAIL",
    "IGNORE_OUTPUT",
    "IGNORE_OUTPUT_3",
    "IGNORE_WANT",
    "IGNORE_WARNINGS",
    "IGNORE_WHITESPACE",
    "KEEP_TRAILING_WHITESPACE",
    "NORMALIZE_WHITESPACE",
    "NUMBER",
    "REPORT_CDIFF",
    "REPORT_NDIFF",
    "REPORT_ONLY_FIRST_FAILURE",
    "REPORT_UDIFF",
    "SHOW_WARNINGS",
)
_SWITCHES = {"1": True, "true": True, "0": False, "false": False}


class BadValue(Exception):
    """The message completes a sentence that starts with the setting's name."""


def _expected(what: str, value: Any) -> BadValue:
    return BadValue(f"must be {what}, not {value!r}")


def switch(value: Any, _: Path) -> bool:
    # Text is accepted for switches and numbers because `sphinx-build -D` gives nothing else.
    if not isinstance(value, str | int) or str(value).lower() not in _SWITCHES:
        raise _expected("true or false", value)
    return _SWITCHES[str(value).lower()]


def _number(what: str, kind: type[float], allowed: Callable[[float], bool]) -> Reader:
    def read(value: Any, _: Path) -> float:
        with suppress(ValueError, OverflowError):
            number = kind(str(value))
            if math.isfinite(number) and allowed(number):
                return number
        raise _expected(what, value)

    return read


seconds = _number("a number of seconds above 0", float, lambda n: n > 0)
job_count = _number("a whole number, 1 or more", int, lambda n: n >= 1)
tolerance = _number("a number from 0 to below 1", float, lambda n: 0 <= n < 1)


def text(value: Any, _: Path) -> str:
    if not isinstance(value, str):
        raise _expected("text", value)
    return value


def one_of(*choices: str) -> Reader:
    def read(value: Any, _: Path) -> str:
        if not isinstance(value, str) or value.lower() not in choices:
            raise BadValue(f"cannot be {value!r}; {did_you_mean(str(value), choices)}")
        return value.lower()

    return read


def _items(value: Any) -> list[str]:
    items = [value] if isinstance(value, str | os.PathLike) else value
    if not isinstance(items, list | tuple) or not all(
        isinstance(item, str | os.PathLike) for item in items
    ):
        raise _expected("a list of text", value)
    return [os.fspath(item) for item in items]


def some_of(*choices: str) -> Reader:
    def read(value: Any, _: Path) -> tuple[str, ...]:
        for item in (items := _items(value)):
            if item not in choices:
                raise BadValue(f"cannot hold {item!r}; {did_you_mean(item, choices)}")
        return tuple(items)

    return read


def globs(value: Any, base: Path) -> tuple[str, ...]:
    return tuple(
        os.path.normpath(os.path.join(glob.escape(str(base)), item)) for item in _items(value)
    )


def globs_left_out(value: Any, base: Path) -> tuple[str, ...]:
    return across_folders(globs(value, base))


def folder(value: Any, base: Path) -> str:
    if not isinstance(value, str | os.PathLike) or not os.path.isdir(absolute(value, base)):
        raise _expected("the path of a folder that exists", value)
    return absolute(value, base)


def absolute(path: str | os.PathLike[str], base: Path) -> str:
    # Links are not followed: a virtual environment's interpreter is one.
    return absolute_path(base / os.path.expanduser(path))


def folders(value: Any, base: Path) -> tuple[str, ...]:
    paths = tuple(absolute(item, base) for item in _items(value))
    for path in paths:
        if not os.path.exists(path):
            raise BadValue(f"names {path}, which does not exist (paths start at {base})")
    return paths


def folder_or_off(value: Any, base: Path, noun: str = "folder") -> str | None:
    if _SWITCHES.get(str(value).lower()) is False:
        return None
    if not isinstance(value, str | os.PathLike) or value == "":
        raise _expected(f"the path of a {noun}, or false", value)
    return absolute(value, base)


def file_or_off(value: Any, base: Path) -> str | None:
    return folder_or_off(value, base, "file")


def words(value: Any, _: Path) -> tuple[str, ...]:
    return tuple(_items(value))


def command(value: Any, base: Path) -> tuple[str, ...] | None:
    """The folder that it runs in, and then its arguments."""
    return None if value is False else (str(base), *_items(value))


def interpreter(value: Any, base: Path) -> str:
    if not isinstance(value, str | os.PathLike):
        raise _expected("the path of a Python interpreter", value)
    path = absolute(value, base)
    found = shutil.which(path) or (None if os.path.dirname(value) else shutil.which(value))
    if found is None and os.path.isdir(path):
        guess = Path(value, "Scripts/python.exe" if os.name == "nt" else "bin/python")
        raise BadValue(f"names no interpreter but a folder; try {guess}")
    if found is None:
        raise BadValue(f"names no interpreter: {path} is not a program that can be run")
    return os.path.abspath(found)


def packages(value: Any, _: Path) -> tuple[str, ...]:
    names = tuple(_items(value))
    for name in names:
        if not name.isidentifier():
            raise BadValue(f"takes the import names of top-level packages, not {name!r}")
    return names


def text_table(value: Any, _: Path) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise _expected("a table", value)
    for key, item in value.items():
        if isinstance(item, Mapping):
            raise BadValue(f"has a table under {key!r}; put a key that holds dots in quotes")
        if not isinstance(key, str) or not isinstance(item, str):
            raise BadValue(f"needs text in quotes for {key!r}, not {item!r}")
    return dict(value)


def variables(value: Any, base: Path) -> dict[str, str]:
    table = text_table(value, base)
    for name, item in table.items():
        if not name or "=" in name or "\0" in name + item:
            raise BadValue(f"cannot set the environment variable {name!r}")
    return table


def rewrites(value: Any, base: Path) -> dict[str, str]:
    table = text_table(value, base)
    for pattern, replacement in table.items():
        try:
            re.sub(pattern, replacement, "")
        except (re.error, IndexError) as error:
            raise BadValue(f"has a bad pattern or replacement for {pattern!r}: {error}") from None
    return table


def pattern_with_a_group(value: Any, base: Path) -> str:
    try:
        groups = re.compile(text(value, base)).groups
    except re.error as error:
        raise BadValue(f"is no regular expression: {error}") from None
    if groups != 1:
        raise _expected(r"a pattern with one group, such as 'LIBRARY_PR=(\S+)'", value)
    return str(value)


def template(value: Any, base: Path) -> str:
    if "{}" not in text(value, base):
        raise _expected("a requirement with {} where the token goes", value)
    return absolute(value, base) if value.startswith(".") else str(value)


def skips(value: Any, base: Path) -> dict[str, str]:
    table = text_table(value, base)
    for pattern, reason in table.items():
        if not reason.strip():
            raise BadValue(f"needs a reason for {pattern!r}")
    return table


def dtype_skips(value: Any, base: Path) -> dict[str, str]:
    table = skips(value, base)
    for key in table:
        if not re.fullmatch(r"[^:\s]+:[^:\s]+", key):
            raise BadValue(f'needs keys such as "lib.sort:float16" or "lib.*:int8", not {key!r}')
    return table


def cast_expression(value: Any, base: Path) -> str:
    code = text(value, base).strip()
    try:
        nodes = list(ast.walk(ast.parse(code or "(x, dtype)", mode="eval")))
    except (SyntaxError, ValueError):
        nodes = []
    if not {node.id for node in nodes if isinstance(node, ast.Name)} >= {"x", "dtype"}:
        raise BadValue('must be an expression that uses x and dtype, such as "lib.cast(x, dtype)"')
    return code


def severities(value: Any, base: Path) -> dict[str, str]:
    level = one_of("error", "warning", "note", "off")
    return {rule: level(item, base) for rule, item in text_table(value, base).items()}
