"""Summarize what was recorded as a *trace*: JSON from which the cache makes dependencies."""

from __future__ import annotations

import dis
import os
import re
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from inspect import CO_OPTIMIZED

from .. import FOLDER
from ..protocol import Trace
from .taps import EVERY_VARIABLE

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")
_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9_]*_")
_COPY_DOCSTRINGS = ("contextlib.py", "dataclasses.py", "enum.py", "functools.py", "typing.py")
_STARTS_PROCESSES = os.path.join(_STANDARD_LIBRARY, "multiprocessing", "popen_")


def _child_page_faults() -> int:
    """Grows whenever a child is reaped, so it reveals even processes that C code started."""
    with suppress(ImportError):
        import resource

        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
    return 0


class Usage:
    def __init__(self) -> None:
        self.codes: list[types.CodeType] = []
        self.inspected: dict[int, types.CodeType] = {}
        self.loaded: set[str] = set()
        self.read: set[str] = set()
        self.traceback_files: set[str] = set()  # source files read only to format a traceback
        self.seen: dict[str, str] = {}
        self.ensured: set[str] = set()  # folders that were made if they were not there
        self.listed: dict[str, str] = {}
        self.variables: set[str] = set()
        self.missed_calls = False
        self.started_process = False
        self.connected = False
        self.volatile = False
        self.child_page_faults = _child_page_faults()


def is_ignored(path: str, scratch: str) -> bool:
    return path.startswith((scratch, FOLDER, *_SYSTEM_FOLDERS)) or "__pycache__" in path


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def summarize(
    usage: Usage, package: str, scratch: str, written: set[str], importing: bool
) -> Trace:
    roots = _roots(package)
    own = tuple(root + os.sep if os.path.isdir(root) else root for root in roots)

    def matters(path: str) -> bool:
        if not os.path.isabs(path) or is_ignored(path, scratch):
            return False
        # The cache key has the Python version, which covers the standard library.
        standard = (path + os.sep).startswith(_STANDARD_LIBRARY) and not is_installed(path)
        return not standard or path.startswith(own)

    by_file: dict[str, list[types.CodeType]] = {}
    for code in (*usage.codes, *usage.inspected.values()):
        by_file.setdefault(code.co_filename, []).append(code)
    # After a traceback, `inspect` can get source from `linecache` without opening the file.
    may_reread = importing or any(code.co_name == "findsource" for code in usage.codes)
    read = usage.read | usage.traceback_files if may_reread else usage.read
    started_process = usage.started_process or _child_page_faults() != usage.child_page_faults
    reads_docstrings = False
    lines = {}
    for path, codes in by_file.items():
        started_process |= path.startswith(_STARTS_PROCESSES)
        if matters(path) and (path in usage.loaded or path not in written):
            # A module's own code starts at line 1, where a function may start too.
            lines[path] = sorted({c.co_firstlineno for c in codes if c.co_name != "<module>"})
        if path.startswith(scratch):
            reads_docstrings |= any(map(_mentions_docstrings, codes))
        elif path in lines and (path.startswith(own) or not is_installed(path)):
            reads_docstrings |= any(map(_consumes_docstrings, codes))
        elif not importing:  # at import, other packages read their own docstrings
            reads_docstrings |= any(_mentions_docstrings(c) for c in codes if _is_reader(c))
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
        "listed": {path: value for path, value in usage.listed.items() if matters(path)},
        "variables": sorted(usage.variables - {EVERY_VARIABLE}),
        "variables_like": _prefixes(usage, package, importing),
        "docstrings": reads_docstrings,
        "whole": usage.missed_calls or (started_process and not importing),
        "volatile": usage.volatile or (usage.connected and not importing),
    }


def _prefixes(usage: Usage, package: str, importing: bool) -> list[str]:
    """Which variables a job may have looked for, if it went through all of them.

    Some differ in every CI run, so an import counts only the prefixes that its code names.
    """
    if EVERY_VARIABLE not in usage.variables:
        return []
    if not importing:
        return [""]
    readers = (code for code in usage.codes if "environ" in code.co_names)
    return sorted({package, *(prefix for code in readers for prefix in _prefixes_in(code))})


def _prefixes_in(code: types.CodeType) -> Iterator[str]:
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _prefixes_in(constant)
        elif isinstance(constant, str) and _PREFIX.fullmatch(constant):
            yield constant


def _roots(package: str) -> list[str]:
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
