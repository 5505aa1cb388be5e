"""Draw an exception that the worker reported."""

import os
import re
from collections.abc import Callable

from ..core.location import Location, display_path
from ..examples.exceptions import summary
from ..worker.protocol import Error

Place = Callable[[int, int], str]  # names the place of a line in a block of the example
_MESSAGE_LINES = 20
_MESSAGE_WIDTH = 400


def draw_traceback(error: Error, place: Place | None = None) -> str:
    lines = ["Traceback (most recent call last):"]
    for frame in error["frames"]:
        if frame["omitted"]:
            lines.append(f"  [{frame['omitted']:,} more frames]")
        if frame["block"] is not None and place:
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


def deepest_frame(error: Error) -> Location | None:
    frames = [frame for frame in error["frames"] if frame["line"] and os.path.isfile(frame["path"])]
    return Location(frames[-1]["path"], frames[-1]["line"]) if frames else None


def cause_of(error: Error | None) -> str | None:
    """The same for errors that one line of the library raised, or that say the same."""
    if error is None:
        return None
    last = error["frames"][-1:]
    if last and last[0]["block"] is None and (last[0]["text"] or "").startswith("raise "):
        return f"{error['type']} at {last[0]['path']}:{last[0]['line']}"
    message = re.sub(r"0x[0-9a-f]+", "", error["message"].strip().partition("\n")[0])
    return f"{error['type']}: {message}" if message else None
