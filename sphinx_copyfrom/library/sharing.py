"""Let examples that begin with the same imports share a fork server that has made them.

The servers form a tree below the one that holds the package. A branch is made when a second
example asks for it, so nothing is planned ahead, and an example that is alone pays nothing.
"""

import threading
from collections.abc import Iterator, Sequence

from .workers import Branch, Server

_MOST_BRANCHES = 24
_Path = tuple[str, ...]


class ImportTree:
    def __init__(self, trunk: Server) -> None:
        self._trunk, self._lock = trunk, threading.Lock()
        # Both by the server that they start from, and by whether the example's prints are watched.
        self._branches: dict[tuple[Server, bool, _Path], Branch] = {}
        self._asked: set[tuple[Server, bool, _Path]] = set()

    def __iter__(self) -> Iterator[Branch]:
        return iter(list(self._branches.values()))

    def server_for(self, imports: Sequence[str], watch_prints: bool) -> Server:
        """The one that has made the most of these imports, in their order, and no others."""
        server = self._trunk
        while branch := self._next_branch(server, imports, watch_prints):
            if branch.await_imports():
                server = branch
        return server

    def _next_branch(self, server: Server, imports: Sequence[str], watches: bool) -> Branch | None:
        """It may turn out to be unusable, and is then passed over the next time."""
        lacking = tuple(step for step in imports if not server.has_imported(step))
        keys = [(server, watches, lacking[:n]) for n in range(len(lacking), 0, -1)]
        with self._lock:
            made = (self._branches[key] for key in keys if key in self._branches)
            if branch := next((own for own in made if not own.is_unusable), None):
                return branch
            wanted = next((k for k in keys if k in self._asked and k not in self._branches), None)
            if wanted and len(self._branches) < _MOST_BRANCHES:
                return self._branches.setdefault(wanted, Branch(server, wanted[2], watches))
            self._asked.update(keys)
        return None
