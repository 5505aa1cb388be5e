"""End a process with all that it started, on Windows, which groups processes in a "job object"."""

from __future__ import annotations

import ctypes
import subprocess
import sys
import time
from ctypes import wintypes

assert sys.platform == "win32"  # also tells mypy to skip this file elsewhere

CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_TERMINATE_AND_RESUME = 0x100 | 0x1 | 0x800
_BASIC_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_EXIT_SECONDS = 5

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("started", wintypes.DWORD),
        ("active", wintypes.DWORD),
        ("terminated", wintypes.DWORD),
    )


class ProcessTree:
    """A process and its descendants. Windows also ends them if we are killed."""

    def __init__(self, suspended: subprocess.Popen[bytes]) -> None:
        """Resumes the process, which was created suspended so that no child of it can escape."""
        self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        process = wintypes.HANDLE(
            _kernel.OpenProcess(_SET_QUOTA_TERMINATE_AND_RESUME, False, suspended.pid)
        )
        try:
            if not (
                _kernel.SetInformationJobObject(
                    self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
                )
                and _kernel.AssignProcessToJobObject(self._job, process)
            ):
                suspended.kill()
                raise ctypes.WinError(ctypes.get_last_error())
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def end(self) -> None:
        """Waits too, since a file cannot be removed while a process has it open."""
        _kernel.TerminateJobObject(self._job, 1)
        deadline = time.monotonic() + _EXIT_SECONDS
        while self._count() and time.monotonic() < deadline:
            time.sleep(0.005)
        _kernel.CloseHandle(self._job)

    def _count(self) -> int:
        counts = _Accounting()
        _kernel.QueryInformationJobObject(
            self._job, _BASIC_ACCOUNTING, ctypes.byref(counts), ctypes.sizeof(counts), None
        )
        return int(counts.active)
