"""A key-value store in SQLite. Errors are treated as cache misses."""

import hashlib
import json
import os
import sqlite3
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
MAX_BYTES = 256_000_000
_WAIT_SECONDS = 5
_FLUSH_SECONDS = 2
_DAY_SECONDS = 86_400
_ROW_BYTES = 100  # what a row takes besides its value
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, used INTEGER, value BLOB);
"""


def digest(*parts: object) -> str:
    """Hash values by their `repr`."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Store:
    """Values are JSON. Writes are buffered, and flushed in short transactions.

    Threads may take turns with it.
    """

    def __init__(self, folder: str | None) -> None:
        """With no folder, nothing is kept."""
        self._file = Path(folder or "", f"store-{FORMAT_VERSION}.sqlite")
        self._pending: dict[str, bytes] = {}
        self._touched: list[str] = []
        self._flushed = time.monotonic()
        self._wrote = False
        self._now = int(time.time())
        self._connection: sqlite3.Connection | None = None
        if folder is not None:
            self._open(may_rebuild=True)

    def _open(self, may_rebuild: bool) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(parents=True)
            (self._file.parent / ".gitignore").write_text("*\n", encoding="utf-8")
        try:
            self._connection = sqlite3.connect(
                self._file, timeout=_WAIT_SECONDS, check_same_thread=False
            )
            self._connection.execute("PRAGMA synchronous = OFF")  # each value has a checksum
            if not self._connection.execute("PRAGMA table_info(entries)").fetchall():
                self._connection.executescript(_SCHEMA)
        except (sqlite3.Error, UnicodeError) as error:
            self._recover(error, may_rebuild)

    def _recover(self, error: Exception, may_rebuild: bool = True) -> None:
        """Recreate a corrupt file. After other errors, such as a lock timeout, go on without it."""
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if self._connection:
            self._connection.close()
        self._connection = None
        if may_rebuild and name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            with suppress(OSError):
                os.remove(self._file)
                self._open(may_rebuild=False)

    def _row(self, query: str, key: str) -> tuple[Any, ...] | None:
        if self._connection is None:
            return None
        try:
            row: tuple[Any, ...] | None = self._connection.execute(query, (key,)).fetchone()
        except (sqlite3.Error, UnicodeError) as error:
            self._recover(error)
            return None
        if row and not (isinstance(row[0], int) and self._now - row[0] < _DAY_SECONDS):
            self._touched.append(key)
        return row

    def has(self, key: str) -> bool:
        return key in self._pending or bool(
            self._row("SELECT used FROM entries WHERE key = ?", key)
        )

    def get(self, key: str) -> Any:
        """None if it is absent or damaged."""
        data = self._pending.get(key)
        query = "SELECT used, value FROM entries WHERE key = ?"
        if data is None and (row := self._row(query, key)):
            data = row[1]
        with suppress(zlib.error, TypeError, ValueError):
            own_key, value = json.loads(zlib.decompress(data or b""))
            return value if own_key == key else None
        return None

    def put(self, key: str, value: object) -> None:
        self._pending[key] = zlib.compress(
            json.dumps([key, value], separators=(",", ":")).encode(), 1
        )
        if time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        rows = [(key, self._now, data) for key, data in self._pending.items()]
        touched = [(self._now, key) for key in self._touched]
        self._pending, self._touched, self._flushed = {}, [], time.monotonic()
        if self._connection is None or not (rows or touched):
            return
        try:
            with self._connection as transaction:
                transaction.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
                transaction.executemany("UPDATE entries SET used = ? WHERE key = ?", touched)
            self._wrote = True
        except sqlite3.Error as error:
            # A read-only or full database can still be read.
            if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_FULL")):
                self._recover(error)

    def close(self) -> None:
        self.flush()
        if self._connection is None:
            return
        with suppress(sqlite3.Error, OSError), self._connection as transaction:
            if self._wrote and self._file.stat().st_size > MAX_BYTES:
                _keep_latest(transaction, MAX_BYTES // 2)
        self._connection.close()
        self._connection = None


def _keep_latest(connection: sqlite3.Connection, most_bytes: int) -> None:
    connection.execute(
        """
        DELETE FROM entries WHERE rowid IN (
            SELECT id FROM (
                SELECT rowid AS id,
                    sum(length(value) + ?) OVER (ORDER BY used DESC, rowid DESC) AS total
                FROM entries
            ) WHERE total > ?
        )
        """,
        (_ROW_BYTES, most_bytes),
    )
