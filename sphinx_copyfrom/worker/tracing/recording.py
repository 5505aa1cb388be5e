"""Record what a job uses, so that its result can be reused while those things stay the same."""

from __future__ import annotations

import os
import socket
import sys
import types
from collections.abc import Callable
from threading import get_ident
from typing import Any

from ..processes.folder import is_journal
from ..protocol import Job, Trace
from . import taps
from .calls import call_collector
from .native import loaded_libraries
from .observations import database_file, listing, presence
from .traces import Usage, is_ignored, is_standard, summarize

STARTS_A_PROCESS = (
    "_winapi.CreateProcess",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "os.system",
    "subprocess.Popen",
)
# These read only a function's parameters and kind, which count as module-level code.
_READS_SIGNATURES = {"_signature_from_function", "_signature_is_functionlike", "_has_code_flag"}
_CREATES = os.O_TRUNC | os.O_EXCL
_PATH_TYPES = (str, bytes, os.PathLike)


class Recorder:
    """One per process. It records only between `start` and `take`."""

    def __init__(self) -> None:
        self._usage: Usage | None = None
        self._installed = False
        self._paused: set[int] = set()  # threads that are doing our own work
        self._written: set[str] = set()
        self._libraries: set[str] = set()  # those that an earlier trace has
        self.stand_ins: dict[str, str] = {}  # for each copy of a folder, the real one
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "exec": self._executed,
            "import": self._imported,
            "object.__getattr__": self._read_code,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "os.mkdir": self._made_folder,
            "os.rename": self._renamed,
            "ctypes.dlopen": self._loaded_library,
            "ctypes.dlsym": lambda usage, *_: self._loaded_library(usage, None),
            "sqlite3.connect": self._opened_database,
            "os.chdir": self._changed_folder,
            "os.link": self._linked,
            "os.symlink": self._linked,
            "socket.connect": self._connected,
            "socket.sendto": self._connected,
            "sys.setprofile": self._set_profiler,
            **dict.fromkeys(STARTS_A_PROCESS, self._started_process),
        }

    def install(self, scratch: str, job: Job) -> None:
        self._installed, self._scratch, self._package = True, scratch, job["modules"][0]
        self._project = job["files"]["protected"]
        self._calls = call_collector() if job["record"] == "calls" else None
        handlers, handle = self._handlers, self._handle

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not (event == "open" and is_journal(arguments[0])):
                handle(handlers[event], *arguments)

        sys.addaudithook(audit)
        taps.wrap_stat_calls(lambda path: handle(self._record_presence, path))
        taps.wrap_environ(lambda name: handle(self._read_variable, name))

    def start(self) -> None:
        if self._installed:
            if self._calls:
                self._calls.start()
            self._usage = Usage()

    def take(self, *, importing: bool = False) -> Trace | None:
        """Stop recording and return the trace."""
        usage, self._usage = self._usage, None
        if usage is None:
            return None
        self._collect_calls(usage)
        if usage.native_code:
            usage.libraries = loaded_libraries() - self._libraries
            self._libraries |= usage.libraries
        return summarize(usage, self._package, self._scratch, self._written, importing)

    def unrecorded(self, function: Callable[..., None], *arguments: Any) -> None:
        """Call a function that does our own work."""
        if (thread := get_ident()) in self._paused:
            return function(*arguments)
        self._paused.add(thread)
        try:
            return function(*arguments)
        finally:
            self._paused.discard(thread)

    def listed(self) -> set[str]:
        """The folders that have been listed so far."""
        return set(self._usage.listed if self._usage else ())

    def forget_listings(self, kept: set[str]) -> None:
        if usage := self._usage:
            usage.listed = {folder: usage.listed[folder] for folder in kept}

    def forget_reading(self, file: str) -> None:
        if usage := self._usage:
            usage.read.discard(file)

    def stop_following_calls(self) -> None:
        """For work whose result depends on whole files. Following calls can double its time."""
        if usage := self._usage:
            self._usage = None  # or stopping the profiler would itself be recorded
            self._collect_calls(usage)
            self._usage, self._calls = usage, None

    def _collect_calls(self, usage: Usage) -> None:
        ran = self._calls.stop() if self._calls else []
        usage.codes += ran or []
        usage.missed_calls |= ran is None

    def _handle(self, handler: Callable[..., None], *arguments: Any) -> None:
        usage, thread = self._usage, get_ident()
        if usage is None or thread in self._paused:
            return
        self._paused.add(thread)
        try:
            handler(usage, *arguments)
        except Exception:  # recording must never change what an example does
            usage.volatile = True
        finally:
            self._paused.discard(thread)

    def _external_path(self, path: Any) -> str | None:
        """The absolute path; None if the job wrote it or it is ignored."""
        if not isinstance(path, _PATH_TYPES):
            return None
        written = os.fsdecode(path)
        absolute = os.path.abspath(written)
        if ".." in written and os.path.realpath(written) != os.path.realpath(absolute):
            # After a link, `..` leads to the parent of the link's target.
            is_own = is_ignored(written := os.path.join(os.getcwd(), written), self._scratch)
            absolute = os.path.realpath(written) if is_own else written
        if absolute.startswith(self._scratch):
            for copy, real in self.stand_ins.items():
                if (absolute + os.sep).startswith(copy + os.sep):
                    absolute = real + absolute[len(copy) :]
        return (
            None if absolute in self._written or is_ignored(absolute, self._scratch) else absolute
        )

    def _is_own(self, path: Any) -> bool:
        return os.path.abspath(os.fsdecode(path)).startswith(self._scratch)

    def _note_written(self, usage: Usage, path: Any) -> None:
        if not self._is_own(path):
            usage.written.add(os.path.abspath(os.fsdecode(path)))

    def _record_presence(self, usage: Usage, path: Any) -> None:
        if type(path) is str and path in usage.seen:  # `realpath` asks about each parent again
            return
        if (absolute := self._external_path(path)) and absolute not in usage.seen:
            usage.seen[absolute] = presence(absolute)

    def _read(self, usage: Usage, path: Any, *_: Any) -> None:
        if absolute := self._external_path(path):
            self._record_presence(usage, absolute)
            usage.read.add(absolute)

    def _opened(self, usage: Usage, path: Any, _: Any, flags: int) -> None:
        absolute = self._external_path(path)
        if absolute is None:
            return
        if flags & (os.O_WRONLY | _CREATES):
            self._note_written(usage, path)
        if flags & os.O_CREAT:
            self._record_presence(usage, os.path.dirname(absolute))
        if flags & _CREATES:
            if flags & os.O_EXCL:
                self._record_presence(usage, absolute)
            self._written.add(absolute)
        elif absolute.endswith(".py") and _caller() == "get_code" and not self._is_own(path):
            usage.loaded.add(absolute)  # by the import system, even if it will not compile
        elif absolute.endswith(".py") and _is_for_a_traceback():
            usage.traceback_files.add(absolute)
        elif not flags & os.O_WRONLY:
            self._read(usage, absolute)

    def _opened_database(self, usage: Usage, name: Any) -> None:
        if path := database_file(name):
            for file in (path, path + "-wal"):
                self._read(usage, file)

    def _loaded_library(self, usage: Usage, path: Any) -> None:
        usage.native_code = True
        self._read(usage, path)

    def _changed_folder(self, usage: Usage, path: Any) -> None:
        usage.left_its_folder |= isinstance(path, int) or not self._is_own(path)
        self._record_presence(usage, path)

    def _linked(self, usage: Usage, source: Any, *_: Any) -> None:
        """Do not cache: reads through a link in the job's folder would not be recorded."""
        usage.volatile |= self._external_path(source) is not None

    def _made_folder(self, usage: Usage, path: Any, *_: Any) -> None:
        if absolute := self._external_path(path):
            if absolute in usage.seen or _caller() in ("makedirs", "mkdir"):
                usage.ensured.add(absolute)
            self._record_presence(usage, absolute)
            self._record_presence(usage, os.path.dirname(absolute))
            self._written.add(absolute)
            if not os.path.exists(path):
                self._note_written(usage, path)

    def _renamed(self, usage: Usage, source: Any, target: Any, *_: Any) -> None:
        self._read(usage, source)
        if absolute := self._external_path(target):
            self._written.add(absolute)
            self._note_written(usage, target)

    def _listed(self, usage: Usage, path: Any) -> None:
        absolute = self._external_path("." if path is None else path)
        if absolute and absolute not in usage.listed and not _looks_for_packages():
            usage.listed[absolute] = listing(absolute)

    def _executed(self, usage: Usage, code: Any) -> None:
        path = code.co_filename if isinstance(code, types.CodeType) else ""
        if path and self._is_own(path):  # calls are not followed in a copy of a file
            self._read(usage, path if os.path.isfile(path) else None)
        elif os.path.isabs(path) and path not in self._written:
            usage.loaded.add(path)
            self._record_presence(usage, path)  # in case it is deleted before it is hashed

    def _imported(self, usage: Usage, _: str, native_file: Any, *__: Any) -> None:
        if native_file and not is_standard(native_file):
            self._loaded_library(usage, native_file)

    def _read_code(self, usage: Usage, holder: Any, name: str) -> None:
        """Count reading a function's code as using it: a JIT compiler never calls the original."""
        if self._calls is None:
            return
        if name == "f_code" or (name == "__code__" and _caller() not in _READS_SIGNATURES):
            code = getattr(holder, name)
            usage.inspected[id(code)] = code

    def _read_variable(self, usage: Usage, name: str) -> None:
        usage.variables.add(name.upper() if os.name == "nt" else name)

    def _connected(self, usage: Usage, sender: Any, address: Any) -> None:
        own_socket_file = isinstance(address, str) and address.startswith(self._scratch)
        usage.connected |= not own_socket_file
        usage.asked_a_server |= isinstance(address, tuple) and sender.type == socket.SOCK_STREAM

    def _started_process(self, usage: Usage, *arguments: Any) -> None:
        """A program finds the project only if it is told the way, or is the project's own code."""
        lists = (a if isinstance(a, (list, tuple)) else [a] for a in arguments)
        given = [os.fsdecode(a) for own in lists for a in own if isinstance(a, _PATH_TYPES)]
        ways = (*self._project, "python")
        usage.commands.append(not given or any(way in word for word in given for way in ways))
        for word in filter(os.path.isfile, given):
            self._read(usage, word)

    def _set_profiler(self, usage: Usage) -> None:
        ours = {"_profile_this_thread", "_bootstrap_inner"}
        usage.missed_calls |= not hasattr(sys, "monitoring") and _caller() not in ours


def _caller() -> str:
    """The name of the function that raised the current audit event."""
    frame = sys._getframe(4)  # past the handler, `_handle` and the hook
    while frame.f_code.co_name == "get_data" and frame.f_back:  # the loader's, and our wrapper
        frame = frame.f_back
    return frame.f_code.co_name


def _looks_for_packages() -> bool:
    """Whether a folder is listed to find modules or distributions, which have their own rules."""
    frame = sys._getframe(4)
    is_metadata = str(frame.f_globals.get("__name__")).replace("_", ".") == "importlib.metadata"
    return frame.f_code.co_name == ("children" if is_metadata else "_fill_cache")


def _is_for_a_traceback() -> bool:
    """Whether `linecache` is fetching a line for a stack or a warning."""
    frame: types.FrameType | None = sys._getframe(4)
    modules: list[str | None] = []
    while frame is not None and len(modules) < 6:
        modules.append(frame.f_globals.get("__name__"))
        frame = frame.f_back
    return "linecache" in modules and ("traceback" in modules or "warnings" in modules)


recorder = Recorder()
