"""Follow what a session lacks after a statement needed the network or asked to be skipped."""

from __future__ import annotations

import inspect
from typing import Any

from ..errors import missing_name
from .names import Usage
from .script import Statement

_IMMUTABLE = (str, bytes, int, float, complex, tuple, frozenset, type(None))
_MAY_BE_EMPTY = (str, bytes, bool, tuple, list, dict, set, type(None))


class Excuses:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._names: dict[str, str] = {}  # those that lack their true value, and why
        self._errors: dict[type[BaseException], str] = {}  # those that are now to be expected

    def lose(
        self, statement: Statement, reason: str, sequel: type[BaseException] | None = None
    ) -> None:
        """The statement did not do its work, which later ones may show by raising `sequel`."""
        usage = Usage([statement])
        changed = {name for name in usage.free if self._holds_state(name)}
        changed |= {n for n in usage.bound if not inspect.ismodule(self._namespace.get(n))}
        self._names.update(dict.fromkeys(changed, reason))
        if sequel:
            self.expect(sequel, reason)

    def expect(self, error: type[BaseException], reason: str) -> None:
        self._errors[error] = reason

    def doubt(self, statement: Statement, reason: str) -> None:
        """The library caught a refusal and went on. An empty result may stand for the real one."""
        for name in Usage([statement]).bound:
            value = self._namespace.get(name)
            if (type(value) in _MAY_BE_EMPTY or isinstance(value, list)) and not value:
                self._names[name] = reason

    def inherited(self, statement: Statement, error: BaseException | None) -> str:
        """Why a statement that has just run may fail through no fault of its own, if it may."""
        if not self._names and not self._errors:
            return ""
        usage = Usage([statement])
        needed = [*sorted(usage.free), missing_name(error)]
        reasons = [self._names[name] for name in needed if name in self._names]
        reasons += [reason for kind, reason in self._errors.items() if isinstance(error, kind)]
        if reasons:
            self.lose(statement, reasons[0])
        elif error is None:
            for name in usage.bound:
                self._names.pop(name, None)
        return reasons[0] if reasons else ""

    def _holds_state(self, name: str) -> bool:
        value = self._namespace.get(name)
        is_code = inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)
        return not is_code and type(value) not in _IMMUTABLE
