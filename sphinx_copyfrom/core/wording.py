"""Small helpers for messages."""

import re
import signal
import unicodedata
from collections.abc import Iterable

from ..worker.inspection.spelling import closest

_CONTROL = re.compile(
    r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """One line, in which no character from a page or an example can steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def display_width(text: str) -> int:
    """In a terminal, where a Chinese character takes two columns."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown word: the nearest known one, or all of them."""
    names = list(known)
    guess = closest(word, names)
    return f"did you mean {guess!r}?" if guess else f"choose from {', '.join(names)}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_line(text: str, most: int = 200) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= most else line[:most] + "..."


def how_it_ended(status: int | None) -> str:
    """What an exit status means, as the predicate of a sentence."""
    if status is None:
        return "ended the process that watched it"
    if status >= 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"was killed by signal {-status}"
