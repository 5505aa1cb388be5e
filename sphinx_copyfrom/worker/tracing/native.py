"""What can be learnt of C code, whose work raises no audit event."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from typing import Any

_MAPPED_LIBRARY = re.compile(r" (/.*\.so(?:\.\d+)*)$", re.MULTILINE)


def loaded_libraries() -> set[str]:
    """The shared libraries of this process, with those that others link to. Linux only."""
    with suppress(OSError), open("/proc/self/maps", errors="surrogateescape") as maps:
        return set(_MAPPED_LIBRARY.findall(maps.read()))
    return set()


def child_page_faults() -> int:
    """Grows whenever a child is reaped, so it reveals even processes that C code started."""
    with suppress(ImportError):
        import resource

        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
    return 0


class ThreadCounter:
    """Counts the threads that have run Python code, whoever started them.

    Python numbers its thread states, so the number of a new one tells how many came before it.
    """

    def __init__(self) -> None:
        self._api: Any = None
        self._own_states = 0
        if sys.implementation.name == "cpython":
            with suppress(ImportError, AttributeError):
                from ctypes import PYFUNCTYPE, c_uint64, c_void_p, pythonapi

                self._api = (
                    PYFUNCTYPE(c_void_p)(("PyInterpreterState_Get", pythonapi)),
                    PYFUNCTYPE(c_void_p, c_void_p)(("PyThreadState_New", pythonapi)),
                    PYFUNCTYPE(c_uint64, c_void_p)(("PyThreadState_GetID", pythonapi)),
                    PYFUNCTYPE(None, c_void_p)(("PyThreadState_Clear", pythonapi)),
                    PYFUNCTYPE(None, c_void_p)(("PyThreadState_Delete", pythonapi)),
                )

    def count(self) -> int:
        if self._api is None:
            return 0
        interpreter, new, number_of, clear, delete = self._api
        number: int = number_of(state := new(interpreter()))
        clear(state)
        delete(state)
        self._own_states += 1
        return number - self._own_states
