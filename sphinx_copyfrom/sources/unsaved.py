"""Let pages be read from an editor's unsaved text, in place of their files."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

_TEXTS: ContextVar[Mapping[str, str] | None] = ContextVar("unsaved texts", default=None)
_Path = Path if TYPE_CHECKING else type(Path())  # Path itself has no subclasses before Python 3.12


@contextmanager
def laid_over(texts: Mapping[str, str]) -> Iterator[None]:
    """Meanwhile, in this thread, each of these absolute paths holds its text."""
    if texts:
        _redirect_includes()
    token = _TEXTS.set({**(_TEXTS.get() or {}), **texts})
    try:
        yield
    finally:
        _TEXTS.reset(token)


def unsaved_text(path: str | os.PathLike[str]) -> str | None:
    texts = _TEXTS.get()
    return texts.get(os.path.abspath(path)) if texts else None


def exists(path: str) -> bool:
    """Whether it is a file, on the disk or only in the editor."""
    return unsaved_text(path) is not None or os.path.isfile(path)


def open_bytes(path: str | os.PathLike[str], encoding: str) -> IO[bytes]:
    """The file, or its unsaved text as it would be saved in this encoding."""
    text = unsaved_text(path)
    return open(path, "rb") if text is None else io.BytesIO(text.encode(encoding, "replace"))


@cache
def _redirect_includes() -> None:
    """docutils and MyST open an included file themselves, and neither has a hook for that."""
    from docutils import io as docutils_io
    from myst_parser import mocking

    vars(docutils_io)["open"] = _open_text
    vars(mocking)["Path"] = _PathWithUnsavedText


def _open_text(path: Any, mode: str = "r", *rest: Any, **options: Any) -> IO[Any]:
    text = unsaved_text(path) if mode == "r" else None
    return open(path, mode, *rest, **options) if text is None else io.StringIO(text, newline=None)


class _PathWithUnsavedText(_Path):  # type: ignore[misc,valid-type,unused-ignore]
    def open(self, *arguments: Any, **options: Any) -> Any:
        return _open_text(self, *arguments, **options)
