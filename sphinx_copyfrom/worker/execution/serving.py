"""Stop an example as it starts a server, which would otherwise run until the time limit."""

from __future__ import annotations

import sys
from typing import Any

REASON = "it starts a server"


class ServerStarted(KeyboardInterrupt):
    """Servers let this kind through, as they do a reader's Ctrl-C."""


class ServerWatch:
    """A port that the system picks is let through: the example then has its own client."""

    def __init__(self) -> None:
        self.is_on = False
        self._has_stopped_one = False
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_on and event == "socket.bind":
            address = arguments[1]
            if isinstance(address, tuple) and address[1:] and address[1]:
                self._has_stopped_one = True
                raise ServerStarted

    def take(self) -> bool:
        """Whether a server was stopped since the last call."""
        stopped, self._has_stopped_one = self._has_stopped_one, False
        return stopped
