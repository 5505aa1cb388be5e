"""Make folders read-only for this process and its children, with Linux's Landlock.

Landlock can only list what is allowed. So this allows every neighbour of the folders and of their
parents. Nothing new can be made directly in such a parent.
"""

from __future__ import annotations

import os
import stat
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .paths import is_within
from .system_calls import call, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES, _ALL_THREADS = 1, 1, 38, 8
_WRITE, _TRUNCATE = 1 << 1, 1 << 14
_CHANGE_ENTRIES = 0b11_1111_1111 << 4  # to remove, make or move each kind of entry in a folder


def version() -> int:
    """0 if it cannot be used. The first version forbids every move between two folders."""
    with suppress(OSError):
        found = call(libc.syscall, _CREATE_RULESET, None, 0, _ASK_VERSION)
        return found if found >= 2 else 0
    return 0


def make_read_only(folders: Sequence[str], writable: Sequence[str]) -> None:
    known = version()
    on_files = _WRITE | (_TRUNCATE if known >= 3 else 0)
    on_folders = on_files | _CHANGE_ENTRIES
    ruleset = call(libc.syscall, _CREATE_RULESET, struct.pack("Q", on_folders), 8, 0)
    try:
        for path in (*_all_but(folders, "/"), *writable):
            with suppress(OSError):  # it has just been removed
                entry = os.open(path, os.O_PATH | os.O_NOFOLLOW)
                try:
                    rights = on_folders if stat.S_ISDIR(os.fstat(entry).st_mode) else on_files
                    rule = struct.pack("=Qi", rights, entry)
                    call(libc.syscall, _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
                finally:
                    os.close(entry)
        call(libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        call(libc.syscall, _RESTRICT_SELF, ruleset, _ALL_THREADS if known >= 8 else 0)
    finally:
        os.close(ruleset)


def _all_but(folders: Sequence[str], path: str) -> Iterator[str]:
    """The fewest paths that cover everything at or below `path`, except for the folders."""
    if not any(is_within(folder, [path]) for folder in folders):
        yield path
    elif path not in folders:
        with suppress(OSError):
            for name in os.listdir(path):
                yield from _all_but(folders, os.path.join(path, name))
