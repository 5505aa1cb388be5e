"""Draw an exception that the worker reported."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ..examples.exceptions import summary
from ..model import Location, display_path

Place = Callable[[int, int], str]  # names the place of a line in a block of the example
_MESSAGE_LINES = 20
_MESSAGE_WIDTH = 400


def draw_traceback(error: dict[str, Any], place: Place | None = None) -> str:
    lines = ["Traceback (most recent call last):"]
    for frame in error["frames"]:
        if "omitted" in frame:
            lines.append(f"  [{frame['omitted']:,} more frames]")
        if frame["path"] is None and place:
            where = place(frame["block"], frame["line"])
        else:
            where = f"{display_path(frame['path'])}:{frame['line']}"
        function = f", in {frame['name']}" if frame["name"] not in (None, "<module>") else ""
        lines.append(f"  {where}{function}")
        if frame["text"]:
            lines.append(f"    {frame['text'][:_MESSAGE_WIDTH]}")
    message = "\n".join([summary(error), *error["notes"]]).rstrip().split("\n")
    lines += [line[:_MESSAGE_WIDTH] for line in message[:_MESSAGE_LINES]]
    if len(message) > _MESSAGE_LINES:
        lines.append(f"[{len(message) - _MESSAGE_LINES:,} more lines]")
    return "\n".join(lines)


def deepest_frame(error: dict[str, Any]) -> Location | None:
    frames = [frame for frame in error["frames"] if frame["line"] and os.path.isfile(frame["path"])]
    return Location(frames[-1]["path"], frames[-1]["line"]) if frames else None
