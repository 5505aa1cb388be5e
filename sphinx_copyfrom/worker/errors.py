"""An exception as JSON."""

from __future__ import annotations

import re
import sys
import traceback
import types
from itertools import dropwhile

from . import FOLDER
from .protocol import Error, Frame

_MISSING_NAME = re.compile(r"name '(\w+)' is not defined")  # Python 3.9 has no attribute for it
_SKIPS = (
    ("_pytest.outcomes", "Skipped"),
    ("_pytest.outcomes", "XFailed"),
    ("unittest.case", "SkipTest"),
)
_KEPT_FRAMES = 6  # at each end of a deep stack
_KEPT_CHARACTERS = 100_000


def describe_error(error: BaseException) -> Error:
    frames = [
        _frame(frame.filename, frame.lineno or 0, frame.name, frame.line)
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((FOLDER, "<frozen importlib"))
        and frame.name != "import_module"
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        text = (error.text or "").strip()
        frames.append(_frame(error.filename, error.lineno, None, text))
    omitted = max(len(frames) - 2 * _KEPT_FRAMES, 0)
    del frames[_KEPT_FRAMES : _KEPT_FRAMES + omitted]
    if omitted:
        frames[_KEPT_FRAMES]["omitted"] = omitted
    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    notes = getattr(error, "__notes__", None)
    return {
        "type": module + kind.__qualname__,
        "message": _message(error)[:_KEPT_CHARACTERS],
        "shown": _last_lines(error)[:_KEPT_CHARACTERS],
        "notes": [str(note) for note in notes] if isinstance(notes, list) else [],
        "members": _members(error),
        "name": missing_name(error),
        "owner": _owner(error),
        "skips": _asks_to_skip(error),
        "frames": frames,
    }


def missing_name(error: BaseException | None) -> str | None:
    missing = _MISSING_NAME.match(_message(error)) if isinstance(error, NameError) else None
    return missing[1] if missing else None


def _owner(error: BaseException) -> str:
    if isinstance(error, ImportError):
        return error.name or ""
    if not isinstance(error, AttributeError) or getattr(error, "name", None) is None:
        return ""
    lacking = getattr(error, "obj", None)
    if isinstance(lacking, types.ModuleType):
        return str(vars(lacking).get("__name__", ""))
    return str(getattr(lacking if isinstance(lacking, type) else type(lacking), "__module__", ""))


def _asks_to_skip(error: BaseException) -> bool:
    kinds = (getattr(sys.modules.get(module), name, None) for module, name in _SKIPS)
    return any(isinstance(kind, type) and isinstance(error, kind) for kind in kinds)


def _last_lines(error: BaseException) -> str:
    lines = traceback.format_exception_only(type(error), error)
    # A syntax error starts with indented lines that show its place.
    return "".join(dropwhile(lambda line: line.startswith(" "), lines))


def _members(error: BaseException) -> list[str]:
    is_group = any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__)
    lines = []
    for member in getattr(error, "exceptions", ()) if is_group else ():
        lines += [f"{type(member).__name__}: {_message(member)}".rstrip(": "), *_members(member)]
    return lines


def _frame(path: str, line: int, name: str | None, text: str | None) -> Frame:
    return Frame(path=path, block=None, line=line, name=name, text=text, omitted=0)


def _message(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        return "<exception str() failed>"
