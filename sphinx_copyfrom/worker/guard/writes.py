"""Refuse to change the files of the project and of the home folder.

An audit hook sees what Python is about to do. It names the path that it refuses, and works on every
system. On Linux the kernel is asked as well, since that also covers C code and child processes.
"""

from __future__ import annotations

import errno
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from os import getpid
from threading import get_ident
from typing import Any

from ..processes.folder import Folder, is_journal
from ..protocol import FileRules, WriteRefused
from ..tracing import taps
from ..tracing.observations import database_file
from ..tracing.recording import STARTS_A_PROCESS, recorder
from .home import Home
from .paths import is_within

if sys.platform == "linux":
    with suppress(ImportError):  # Python can be built without ctypes
        from . import landlock, mounts

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_REFUSAL = "examples may not change the project or the home folder, unless working-dir allows it"
_MOST_REPORTS = 100


class Guard:
    """One per process. It refuses nothing until `enforce`, so the package's import may write."""

    def __init__(self) -> None:
        self._protected: list[str] = []
        self._wanted: list[str] | None = None  # what `watch` will protect
        self._is_resting = False
        self._writable: list[str] = []
        self._busy: set[int] = set()  # threads that are doing our own work
        self._reports = 0
        self._has_started_a_program = False

    def install(self, scratch: str) -> None:
        self._scratch, self.home = scratch, Home(scratch)
        self._homes = [self.home.real, *_login_home()]
        self._has_kernel = "landlock" in globals()
        self._may_mount = self._has_kernel and mounts.is_allowed()
        self.home.move_in()
        change, change_entry = self._change, self._change_entry
        handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.mkdir": self._make_folder,
            "os.remove": self._remove,
            "os.rmdir": self._remove,
            "shutil.rmtree": self._remove_tree,
            "os.rename": self._rename,
            "os.link": self._link,
            "os.symlink": lambda _, new, at: change_entry(new, at),
            "os.truncate": lambda path, _: change(path),
            "os.chflags": lambda path, _: change(path),
            "os.setxattr": lambda path, *_: change(path),
            "os.removexattr": lambda path, _: change(path),
            "os.chmod": lambda path, *rest: change(path, rest[-1]),
            "os.chown": lambda path, *rest: change(path, rest[-1]),
            "os.utime": lambda path, *rest: change(path, rest[-1]),
            "_winapi.CopyFile2": lambda _, new, __: change(new),
            "sqlite3.connect": self._open_database,
            "os.chdir": self._look_at,
            "os.scandir": self._list,
            **dict.fromkeys(STARTS_A_PROCESS, self._start_program),
        }
        handle = self._handle

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not (event == "open" and is_journal(arguments[0])):
                handle(handlers[event], *arguments)

        sys.addaudithook(audit)
        # Or `Path.resolve` would follow a link out of the stand-in, to a file that is protected.
        taps.wrap_stat_calls(lambda path: handle(self._look_at, path), ["lstat", "readlink"])

    def enforce(self, rules: FileRules, package_folders: Iterable[str], folder: Folder) -> None:
        self.protect(rules, package_folders)
        self.watch(folder)

    def protect(self, rules: FileRules, package_folders: Iterable[str]) -> None:
        """Ask the kernel, unless a parent process has. All of a check's jobs have these rules."""
        if self._wanted is not None:
            return
        self._writable = [os.path.realpath(p) for p in (self._scratch, rules["writable"]) if p]
        wanted = map(os.path.realpath, (*rules["protected"], *package_folders, *self._homes))
        protected: list[str] = []
        for path in sorted(wanted, key=len):
            is_covered = is_within(path, protected + self._writable)
            if os.path.exists(path) and path != os.path.dirname(path) and not is_covered:
                protected.append(path)
        if not self._ask_the_kernel(protected):
            self._open_databases_read_only()
        self._wanted = protected

    def watch(self, folder: Folder) -> None:
        """From now on, report to this job's journal what is refused."""
        self._folder, self._pid, self._is_resting = folder, getpid(), False
        self._handle(self.home.changes.start)
        self._protected = self._wanted or []

    def rest(self) -> None:
        """For a supervisor, which runs only our own code. A job's `watch` ends it."""
        self._is_resting = True

    def protects(self, real_path: str) -> bool:
        return is_within(real_path, self._protected) and not is_within(real_path, self._writable)

    def _ask_the_kernel(self, protected: list[str]) -> bool:
        with suppress(OSError):
            if self._may_mount and len(os.listdir("/proc/self/task")) == 1:
                mounts.make_read_only(protected, self._writable)
                return True
        with suppress(OSError):
            if self._has_kernel and landlock.version():
                landlock.make_read_only(protected, self._writable)
                return True
        return False

    def _open_databases_read_only(self) -> None:
        """SQLite is C code, so no audit event shows when it writes."""
        with suppress(ImportError):
            import sqlite3

            connect = sqlite3.connect

            def guarded(database: Any, *arguments: Any, **options: Any) -> Any:
                connection = connect(database, *arguments, **options)
                if self.protects(os.path.realpath(database_file(database))):
                    connection.execute("PRAGMA query_only = ON")
                return connection

            sqlite3.connect = sqlite3.dbapi2.connect = guarded

    def _handle(self, handler: Callable[..., None], *arguments: Any) -> None:
        if self._is_resting or (thread := get_ident()) in self._busy:
            return
        self._busy.add(thread)
        try:
            recorder.unrecorded(handler, *arguments)
        finally:
            self._busy.discard(thread)

    def _open(self, path: Any, _: Any, flags: int) -> None:
        if isinstance(path, int):  # the descriptor was checked when it was opened
            return
        self._wait_for(path)
        if flags & _WRITES or (flags & os.O_CREAT and not os.path.lexists(path)):
            self._change(path)

    def _open_database(self, name: Any) -> None:
        if (path := database_file(name)) and (absolute := _absolute(path)):
            if not os.path.exists(path) or self._is_in_home(absolute):
                self._change(path)
            elif self.protects(real := os.path.realpath(path)):
                self._report(real, is_certain=False)  # it may only be read

    def _make_folder(self, path: Any, _: int, at: int) -> None:
        self._wait_for(absolute := _absolute(path, at))
        if absolute and os.path.lexists(absolute):
            self._look_at(absolute)  # the caller means to write in it, perhaps through C code
        else:
            self._change_entry(path, at, is_folder=True)

    def _remove(self, path: Any, at: int | None = None) -> None:
        if not (absolute := _absolute(path, at)):
            return
        if not os.path.lexists(absolute):
            if self.protects(os.path.realpath(absolute)):  # Linux would say "read-only" first
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
            return
        self._change_entry(absolute)
        for inner in self._protected if not os.path.islink(absolute) else ():
            if is_within(inner, [os.path.realpath(absolute)]):
                self._refuse_if_protected(inner)

    def _remove_tree(self, path: Any, at: int | None = None) -> None:
        if (absolute := _absolute(path, at)) and os.path.lexists(absolute):
            self._look_at(absolute)  # `rmtree` refuses a link
            self._remove(absolute)

    def _rename(self, old: Any, new: Any, old_at: int, new_at: int) -> None:
        self._look_at(_absolute(old, old_at))
        self._remove(old, old_at)
        self._change_entry(new, new_at)

    def _link(self, old: Any, new: Any, old_at: int, new_at: int) -> None:
        self._change(old, old_at)  # or it could be changed under its new name
        self._change_entry(new, new_at)

    def _change(self, path: Any, at: int | None = None) -> None:
        """An operation on a file, which follows links."""
        if absolute := _absolute(path, at):
            if self._is_in_home(normal := os.path.normpath(absolute)):
                self.home.make_own(normal)
                if not os.path.isdir(normal):
                    self._save(normal)
            self._refuse_if_protected(os.path.realpath(absolute))

    def _change_entry(self, path: Any, at: int | None = None, is_folder: bool = False) -> None:
        """An operation on a name in a folder. If the name is a link, it is not followed."""
        if absolute := _absolute(path, at):
            parent, name = os.path.split(absolute.rstrip(os.sep))
            self._look_at(parent)
            self._refuse_if_protected(os.path.join(os.path.realpath(parent), name))
            if self._is_in_home(normal := os.path.normpath(absolute)) and normal != self.home.path:
                self._save(normal, is_folder)

    def _save(self, path: str, is_folder: bool = False) -> None:
        """Only a library's caches, and the folders that may hold them, outlast the job."""
        may_stay = is_folder or self.home.is_cache(path)
        if self._protected and (not may_stay or _is_called_by(self._folder.script)):
            self.home.changes.save(path)

    def _wait_for(self, path: Any) -> None:
        if self._protected and (absolute := _absolute(path)) and self._is_in_home(absolute):
            self.home.changes.wait_for(os.path.normpath(absolute))

    def _look_at(self, path: Any) -> None:
        if (absolute := _absolute(path)) and self._is_in_home(normal := os.path.normpath(absolute)):
            self.home.make_own(normal, large_files=False)

    def _list(self, path: Any) -> None:
        absolute = _absolute("." if path is None else path)
        if absolute and self._is_in_home(normal := os.path.normpath(absolute)):
            self.home.make_subfolders_own(normal)

    def _start_program(self, *_: Any) -> None:
        if self._protected and not self._has_started_a_program:
            self._has_started_a_program = True
            self.home.prepare_for_programs()

    def _is_in_home(self, path: str) -> bool:
        return path.startswith(self.home.path) and is_within(path, [self.home.path])

    def _refuse_if_protected(self, real_path: str) -> None:
        if self.protects(real_path):
            self._report(real_path, is_certain=True)
            raise PermissionError(errno.EACCES, _REFUSAL, real_path)

    def _report(self, path: str, is_certain: bool) -> None:
        self._reports += 1
        if self._reports <= _MOST_REPORTS and getpid() == self._pid:
            self._folder.record(WriteRefused(event="refused", path=path, is_certain=is_certain))


def _absolute(path: Any, at: int | None = None) -> str | None:
    """`path` may be a descriptor, and `at` that of the folder in which it starts."""
    with suppress(OSError, TypeError, ValueError):
        if isinstance(path, int):
            return os.readlink(f"/proc/self/fd/{path}")
        if os.path.isabs(text := os.fsdecode(path)):
            return text
        start = os.getcwd() if at is None or at < 0 else os.readlink(f"/proc/self/fd/{at}")
        return os.path.join(start, text)
    return None


def _is_called_by(script: str) -> bool:
    """Whether only the standard library and the guard stand between that file and this call."""
    standard = (os.path.dirname(os.__file__), "<frozen ")
    for frame, _ in traceback.walk_stack(None):
        file = frame.f_code.co_filename
        is_standard = file.startswith(standard) and "-packages" not in file
        if not is_standard and not file.startswith(os.path.dirname(os.path.dirname(__file__))):
            return file == script or file.startswith("<doctest ")
    return False


def _login_home() -> list[str]:
    """Programs such as ssh ask the system for the home folder, and ignore `HOME`."""
    with suppress(ImportError, KeyError):
        import pwd

        return [pwd.getpwuid(os.getuid()).pw_dir]
    return []


guard = Guard()
