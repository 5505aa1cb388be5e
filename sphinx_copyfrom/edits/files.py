"""Open files for editing, and save them safely."""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ..core.files import draft_of
from ..core.findings import Refusal as Refusal
from ..sources.source import Edit, Source

T = TypeVar("T")
COLLIDES = "another edit touches the same text; run the command again"
CHANGED = "the file changed after it was read; run the command again"


def refusals(
    items: Sequence[T], attempt: Callable[[list[T]], object], *, together: bool = True
) -> Iterator[tuple[T, str]]:
    """Each item that makes `attempt` refuse, and why. The other items pass together.

    All are tried at once, and halved only on a refusal, so the usual cost is one attempt.
    Without `together`, a half is tried without the items that passed before it.
    """
    accepted: list[T] = []
    waiting = [list(items)] if items else []
    while waiting:
        batch = waiting.pop()
        try:
            attempt(accepted + batch)
            accepted += batch if together else []
        except Refusal as refusal:
            if len(batch) == 1:
                yield batch[0], str(refusal)
            else:
                waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]


def open_for_editing(path: Path, data: bytes, encoding: str) -> Source:
    try:
        source = Source(path, data, encoding)
        round_trips = source.data_after([]) == data
    except UnicodeError:
        raise Refusal(f"the file is not valid {encoding.removesuffix('-sig')}") from None
    if not round_trips:
        raise Refusal(f"saving the file as {source.encoding} would change other bytes of it")
    return source


def require_encodable(source: Source, text: str) -> None:
    try:
        text.encode(source.encoding)
    except UnicodeEncodeError as error:
        raise Refusal(f"{source.encoding} has no {error.object[error.start]!r}") from None


def encoded(source: Source, edits: Iterable[Edit]) -> bytes:
    edits = list(edits)
    require_encodable(source, "".join(edit.text for edit in edits))
    return source.data_after(edits)


def require_unchanged(source: Source) -> None:
    try:
        if source.path.read_bytes() != source.data:
            raise Refusal(CHANGED)
        if not source.path.stat().st_mode & stat.S_IWUSR or not os.access(source.path, os.W_OK):
            raise Refusal("the file is read-only")
    except OSError as error:
        raise Refusal(f"the file cannot be read again: {error.strerror}") from None


def save(source: Source, data: bytes, target: Path | None = None) -> None:
    """Write atomically, over the source file or to `target`."""
    try:
        with draft_of(target or source.path, 0o600) as draft:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                if not target:
                    os.fsync(file.fileno())
            status = source.path.stat()
            if hasattr(os, "chown") and not target:
                with suppress(PermissionError):
                    os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(source.path, draft)
            os.utime(draft)
            if not target:
                require_unchanged(source)
    except OSError as error:
        raise Refusal(f"the file cannot be written: {error.strerror}") from None
