"""When a file last changed. Unlike its mtime, no copy or `os.utime` can set that back."""

from __future__ import annotations

import os
import sys

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FOLDERS_TOO = 0x80, 7, 3, 0x2000000
    _TICKS_BEFORE_1970 = 116_444_736_000_000_000  # Windows counts ticks of 100 ns since 1601
    _kernel = ctypes.WinDLL("kernel32")
    _open, _query = _kernel.CreateFileW, _kernel.GetFileInformationByHandleEx
    _close = _kernel.CloseHandle
    _open.restype = wintypes.HANDLE

    def change_time_ns(path: str, status: os.stat_result) -> int:
        """Here `st_ctime` is the time of creation, so ask the file system, if it knows."""
        how = (_READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, _FOLDERS_TOO, None)
        handle = wintypes.HANDLE(_open(path, *how))
        info = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO, whose fourth field is ChangeTime
        _query(handle, 0, info, ctypes.sizeof(info))
        _close(handle)
        return (info[3] - _TICKS_BEFORE_1970) * 100 if info[3] else status.st_mtime_ns

else:

    def change_time_ns(path: str, status: os.stat_result) -> int:
        return status.st_ctime_ns
