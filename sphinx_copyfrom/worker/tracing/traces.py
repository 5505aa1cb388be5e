"""Summarize what was recorded as a *trace*: JSON from which the cache makes dependencies."""

from __future__ import annotations

import dis
import os
import re
import sys
import types
from collections.abc import Iterator
from inspect import CO_OPTIMIZED
from typing import Any

from .. import FOLDER
from ..generated import may_be_generated
from ..protocol import Trace
from .native import child_page_faults
from .taps import EVERY_VARIABLE
from .variables import PER_RUN

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_SYSTEM_FILE = re.compile(r"/(dev/(?!shm/)|proc/|sys/)")
_WORD = re.compile(r"[\w.~-]+")
_LONGEST_PATH = 200  # a longer string is prose
_FRAME_LINES = frozenset(("f_lineno", "tb_lineno"))
_LINE_NUMBERS = _FRAME_LINES | {"co_firstlineno", "co_lines", "co_positions", "lineno"}
_COPY_DOCSTRINGS = ("contextlib.py", "dataclasses.py", "enum.py", "functools.py", "typing.py")
_STARTS_PROCESSES = os.path.join(_STANDARD_LIBRARY, "multiprocessing", "popen_")


class Usage:
    def __init__(self) -> None:
        self.codes: list[types.CodeType] = []
        self.inspected: dict[int, types.CodeType] = {}
        self.loaded: set[str] = set()
        self.read: set[str] = set()
        self.traceback_files: set[str] = set()  # source files read only to format a traceback
        self.seen: dict[str, str] = {}
        self.ensured: set[str] = set()  # folders that were made if they were not there
        self.written: set[str] = set()
        self.libraries: set[str] = set()
        self.listed: dict[str, str] = {}
        self.variables: set[str] = set()
        self.missed_calls = False
        self.native_code = False  # whether it loaded some that is not Python's own
        self.commands: list[bool] = []  # for each process, whether it could find the project
        self.left_its_folder = False
        self.connected = False
        self.asked_a_server = False  # over a connection, as opposed to sending it a log line
        self.volatile = False
        self.child_page_faults = child_page_faults()


def is_ignored(path: str, scratch: str) -> bool:
    is_ours = path.startswith((scratch, FOLDER))
    return is_ours or "__pycache__" in path or bool(_SYSTEM_FILE.match(path))


def is_standard(path: str) -> bool:
    return (path + os.sep).startswith(_STANDARD_LIBRARY) and not is_installed(path)


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def summarize(
    usage: Usage, package: str, scratch: str, written: set[str], importing: bool
) -> Trace:
    roots = package_folders(package)
    own = tuple(root + os.sep if os.path.isdir(root) else root for root in roots)

    def matters(path: str) -> bool:
        if not os.path.isabs(path) or is_ignored(path, scratch):
            return False
        # The cache key has the Python version, which covers the standard library.
        return not is_standard(path) or path.startswith(own)

    by_file: dict[str, list[types.CodeType]] = {}
    for code in (*usage.codes, *usage.inspected.values()):
        by_file.setdefault(code.co_filename, []).append(code)
    # After a traceback, `inspect` can get source from `linecache` without opening the file.
    may_reread = importing or any(code.co_name == "findsource" for code in usage.codes)
    read = usage.read | usage.traceback_files if may_reread else usage.read
    read = read | {library for library in usage.libraries if not is_installed(library)}
    started_process = bool(usage.commands) or child_page_faults() != usage.child_page_faults
    own_codes: list[types.CodeType] = []  # the example's and the project's
    reads_docstrings = False
    lines = {}
    for path, codes in by_file.items():
        started_process |= path.startswith(_STARTS_PROCESSES)
        if matters(path) and (path in usage.loaded or path not in written):
            # A module's own code starts at line 1, where a function may start too.
            lines[path] = sorted({c.co_firstlineno for c in codes if c.co_name != "<module>"})
        if path.startswith(scratch):
            reads_docstrings |= any(map(_mentions_docstrings, codes))
            own_codes += codes
        elif path in lines and (path.startswith(own) or not is_installed(path)):
            reads_docstrings |= any(map(_consumes_docstrings, codes))
            own_codes += codes
        elif not importing:  # at import, other packages read their own docstrings
            reads_docstrings |= any(_mentions_docstrings(c) for c in codes if _is_reader(c))
    words = {word for code in own_codes for word in _words(code.co_consts)}
    any_variable = EVERY_VARIABLE in usage.variables or usage.native_code or started_process
    named_variables = set(filter(PER_RUN.fullmatch, words - {"_"})) if any_variable else set()
    # Much that runs at import notes line numbers, but only the project's own code will show them.
    line_readers = own_codes if importing else usage.codes
    # Python may have searched folders besides those of `sys.path`, such as a namespace package's.
    searched = [p for p in sys.path_importer_cache if not f"{p}{os.sep}".startswith(own)]
    return {
        "roots": roots,
        "path": [
            p for p in dict.fromkeys([*sys.path, *searched]) if isinstance(p, str) and matters(p)
        ],
        "loaded": sorted(filter(matters, usage.loaded)),
        "lines": lines,
        "read": sorted(filter(matters, read)),
        "seen": {path: value for path, value in usage.seen.items() if matters(path)},
        "ensured": sorted(usage.ensured),
        "written": sorted(filter(matters, usage.written)),
        "generated": sorted(filter(may_be_generated, words)),
        "listed": {path: value for path, value in usage.listed.items() if matters(path)},
        "variables": sorted((usage.variables | named_variables) - {EVERY_VARIABLE}),
        "environment": any_variable,
        "docstrings": reads_docstrings,
        "line_numbers": any(map(_reads_line_numbers, line_readers)),
        "whole": usage.missed_calls or (started_process and not importing),
        "process": started_process,
        "repository": started_process
        and (not importing or usage.left_its_folder or any(usage.commands or [True])),
        "volatile": usage.volatile or (usage.asked_a_server if importing else usage.connected),
    }


def joined(first: Trace | None, second: Trace | None) -> Trace | None:
    """The trace of two imports, one after the other."""

    def both(earlier: Any, later: Any) -> Any:
        if isinstance(earlier, dict):
            return {**earlier, **{k: both(earlier.get(k, v), v) for k, v in later.items()}}
        return (
            list(dict.fromkeys(earlier + later)) if isinstance(earlier, list) else earlier or later
        )

    return both(first, second) if first and second else None


def _words(constants: tuple[object, ...]) -> Iterator[str]:
    """The parts of the strings that may be paths, commands or the names of variables."""
    for constant in constants:
        if isinstance(constant, tuple):
            yield from _words(constant)
        elif isinstance(constant, (str, bytes)) and len(constant) <= _LONGEST_PATH:
            yield from _WORD.findall(os.fsdecode(constant))


def _reads_line_numbers(code: types.CodeType) -> bool:
    if _LINE_NUMBERS.isdisjoint(code.co_names) or code.co_filename.startswith(FOLDER):
        return False
    # `ast` and `dis` use the other names whenever we compile an example.
    return not is_standard(code.co_filename) or not _FRAME_LINES.isdisjoint(code.co_names)


def package_folders(package: str) -> list[str]:
    """The folders of the package, or the file of a lone module."""
    names = getattr(sys.modules.get(package), "__dict__", {})
    places = names.get("__path__") or [names.get("__file__")]
    return [os.path.abspath(place) for place in places if isinstance(place, str)]


def _is_reader(code: types.CodeType) -> bool:
    """Class bodies, and the standard library's decorators, only pass a docstring along."""
    return bool(code.co_flags & CO_OPTIMIZED) and not code.co_filename.endswith(_COPY_DOCSTRINGS)


def _mentions_docstrings(code: types.CodeType) -> bool:
    return (
        "__doc__" in code.co_consts
        or "getdoc" in code.co_names
        or "LOAD_ATTR" in _uses_of_docstrings(code)
    )


def _consumes_docstrings(code: types.CodeType) -> bool:
    """Whether it reads `__doc__` without also assigning it, as a decorator would."""
    return _mentions_docstrings(code) and "STORE_ATTR" not in _uses_of_docstrings(code)


def _uses_of_docstrings(code: types.CodeType) -> set[str]:
    if "__doc__" not in code.co_names:
        return set()
    return {step.opname for step in dis.get_instructions(code) if step.argval == "__doc__"}
