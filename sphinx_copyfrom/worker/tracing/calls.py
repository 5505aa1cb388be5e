"""Collect the code objects that run."""

from __future__ import annotations

import sys
import threading
import types
from contextlib import suppress
from typing import Any

from .native import ThreadCounter


def call_collector() -> _Monitored | _Profiled:
    """Its `stop` returns what ran since its `start`, or None if something may have been missed."""
    return _Monitored() if hasattr(sys, "monitoring") else _Profiled()


class _Monitored:
    """Python 3.12 and newer: each function reports once, and then runs at full speed."""

    _TOOL = 4  # not one of those set aside for debuggers, coverage, profilers or optimizers

    def __init__(self) -> None:
        self._api: Any = vars(sys)["monitoring"]
        self._codes: list[types.CodeType] = []  # not a set: code in two files can be equal
        with suppress(ValueError):
            self._api.use_tool_id(self._TOOL, "copyfrom")
            self._api.register_callback(self._TOOL, self._api.events.PY_START, self._started)

    def _started(self, code: types.CodeType, _: int) -> Any:
        self._codes.append(code)
        return self._api.DISABLE

    def _is_ours(self) -> bool:
        return bool(self._api.get_tool(self._TOOL) == "copyfrom")

    def start(self) -> None:
        if self._is_ours():
            self._api.set_events(self._TOOL, self._api.events.PY_START)
            self._api.restart_events()

    def stop(self) -> list[types.CodeType] | None:
        if not self._is_ours() or not self._api.get_events(self._TOOL):
            return None
        self._api.set_events(self._TOOL, 0)
        codes, self._codes = self._codes, []
        return codes


class _Profiled:
    """Before 3.12: the C profiler is the cheapest call hook, and it keys code by identity."""

    def __init__(self) -> None:
        self._profilers: list[Any] = []
        self._finished: list[Any] = []
        self._first_calls: list[types.CodeType] = []
        self._threads = ThreadCounter()

    def _profile_this_thread(self, frame: types.FrameType | None = None, *_: Any) -> None:
        from _lsprof import Profiler

        profiler = Profiler()
        self._profilers.append(profiler)
        if frame is not None:  # a new thread's first call, which the profiler is too late for
            self._first_calls.append(frame.f_code)
        profiler.enable(subcalls=False, builtins=False)

    def start(self) -> None:
        self._has_other_threads = len(sys._current_frames()) > 1  # too late to profile those
        self._threads_before = self._threads.count()
        with suppress(ImportError):
            self._profile_this_thread()
            threading.setprofile(self._profile_this_thread)

    def stop(self) -> list[types.CodeType] | None:
        profilers, first_calls = self._profilers, self._first_calls
        self._profilers, self._first_calls = [], []
        # Never freed: freeing writes to every code object, which copies memory shared with forks.
        self._finished += profilers
        for profiler in profilers:
            profiler.disable()  # this also counts the calls that have not returned
        hook = vars(threading)["_profile_hook"]
        threading.setprofile(None)
        # Only the threads that `threading` starts get a profiler, and each has one first call.
        has_unseen_threads = self._threads.count() - self._threads_before > len(first_calls)
        if self._has_other_threads or has_unseen_threads or hook != self._profile_this_thread:
            return None
        ran = [entry.code for profiler in profilers for entry in profiler.getstats()]
        return [code for code in ran + first_calls if isinstance(code, types.CodeType)]
