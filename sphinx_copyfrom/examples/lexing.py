"""Follow strings, brackets and comments through lines of Python.

`tokenize` will not do: a skipped statement need not be valid, and the library's Python may be
newer than ours.
"""

import re
from typing import NamedTuple

_MARK = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")


class State(NamedTuple):
    """What is still open at the end of a line."""

    quote: str = ""
    depth: int = 0
    backslash: bool = False

    @property
    def is_open(self) -> bool:
        return bool(self.quote or self.depth or self.backslash)


def scan(line: str, state: State) -> tuple[State, int]:
    """The state after this line, and the column of its comment, or its length."""
    quote, depth, backslash = state.quote, state.depth, False
    position, comment = 0, len(line)
    while match := _MARK.search(line, position):
        mark, position = match[0], match.end()
        if mark[0] == "\\":
            backslash = mark == "\\"
        elif quote:
            if mark.startswith(quote):
                position, quote = match.start() + len(quote), ""
        elif mark == "#":
            comment = match.start()
            break
        elif mark[0] in "'\"":
            quote = mark
        else:
            depth = depth + 1 if mark in "([{" else max(depth - 1, 0)
    if len(quote) == 1 and not backslash:
        quote = ""  # unterminated: the compiler will say so
    return State(quote, depth, backslash), comment
