"""Make folders read-only for this process and its children, with Linux's mount namespaces.

This is exact, and also covers `chmod`. Containers and some distributions do not allow it.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from .paths import is_within
from .system_calls import call, libc

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND, _RECURSIVE, _SLAVE = 0x1000, 0x4000, 0x80000
_MOUNT_SETATTR, _FROM_CWD, _WITH_SUBMOUNTS, _READ_ONLY = 442, -100, 0x8000, 1
_CAPABILITIES_VERSION = 0x20080522


@cache
def is_allowed() -> bool:
    """Tried in a child, since a process that gets only halfway cannot go back."""
    if not (pid := os.fork()):
        status = 1
        try:
            make_read_only([os.getcwd()], [])
            status = 0
        finally:
            os._exit(status)
    with suppress(ChildProcessError):
        return os.waitpid(pid, 0)[1] == 0
    return False


def make_read_only(folders: Sequence[str], writable: Sequence[str]) -> None:
    """The process must have only one thread."""
    user, group = os.geteuid(), os.getegid()
    call(libc.unshare, _NEW_MOUNTS | (_NEW_USER if user else 0))
    if user:  # only root may mount, so become root of a new namespace, but keep the same ids
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w", encoding="ascii") as file:
                file.write(text)
    try:
        call(libc.mount, None, b"/", None, _RECURSIVE | _SLAVE, None)  # or others would see it
        exceptions = [folder for folder in writable if is_within(folder, folders)]
        for folder in map(os.fsencode, (*folders, *exceptions)):
            call(libc.mount, folder, folder, None, _BIND | _RECURSIVE, None)
        for path in folders:
            _change_flags(path, add=_READ_ONLY)
        for path in exceptions:
            with suppress(OSError):  # it was read-only before
                _change_flags(path, remove=_READ_ONLY)
    finally:
        if user:  # or the process could read files whose mode forbids that
            header = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
            call(libc.capset, header, (ctypes.c_uint32 * 6)())


def _change_flags(path: str, add: int = 0, remove: int = 0) -> None:
    change = (ctypes.c_uint64 * 4)(add, remove, 0, 0)
    where = (_FROM_CWD, os.fsencode(path), _WITH_SUBMOUNTS)
    call(libc.syscall, _MOUNT_SETATTR, *where, change, ctypes.sizeof(change))
