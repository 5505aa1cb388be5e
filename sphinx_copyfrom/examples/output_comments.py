"""Output that a script shows below each `print`, in `#>` comments or in a string of its own."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ..worker.protocol import Printed
from .lexing import State, scan
from .matching import compare
from .rules import Difference, Rules
from .tokens import STRING, sort_sets

_COMMENT = re.compile(r"\s*# ?>(?: (.*))?")  # formatters add the space
_QUOTES = re.compile(r"\s*(\"\"\"|\'\'\')\s*")
_ONE_LINE = 60  # a tool writes output that is shorter than this just as it is
_ADDRESS = re.compile(r"0x[0-9a-f]{8,16}>")
_LAYOUT = re.compile(rf"({STRING.pattern})|,\s*(?=[)\]}}])|[\s()]")


class OutputComment(NamedTuple):
    """What the calls in the lines from `first` to before `line` print. Lines count from 0."""

    first: int
    line: int
    text: str


def find_output_comments(lines: Sequence[str]) -> Iterator[OutputComment]:
    state, first, at = State(), None, 0
    while at < len(lines):
        start = at
        if not state.is_open and first is not None and _COMMENT.fullmatch(lines[at]):
            matches = list(takewhile(bool, map(_COMMENT.fullmatch, lines[at:])))
            yield OutputComment(first, start, "\n".join(m[1] or "" for m in matches if m))
            at, first = at + len(matches), None
        elif not state.is_open and first is not None and _is_output_string(lines, first, at):
            at = next(
                (n for n in range(at + 1, len(lines)) if lines[n] == lines[start]), len(lines)
            )
            margin = lines[start].removesuffix(lines[start].lstrip())
            text = "\n".join(line.removeprefix(margin) for line in lines[start + 1 : at])
            yield OutputComment(first, start, text)
            at, first = at + 1, None
        else:
            if not state.is_open and lines[at].strip() and not lines[at].lstrip().startswith("#"):
                first = at
            state, _ = scan(lines[at], state)
            at += 1


def _is_output_string(lines: Sequence[str], first: int, at: int) -> bool:
    return bool(_QUOTES.fullmatch(lines[at]) and lines[at - 1].strip()) and lines[
        first
    ].lstrip().startswith("print(")


def compare_comment(
    comment: OutputComment, printed: Sequence[Printed], rules: Rules
) -> Difference | None:
    """Tools lay a long value out with a code formatter, which also changes quotes and brackets."""
    texts = comment.text, "\n".join(call["text"] for call in printed)
    written, real = (_ADDRESS.sub("0x…>", text).strip("\n") for text in texts)
    if rules.tool and (written, real) == ("{}", "set()"):  # as pytest-examples writes it
        return None
    difference = compare(written, real, rules)
    if difference is None or all(call["is_verbatim"] for call in printed):
        return difference
    is_same = _unformatted(difference.expected) == _unformatted(difference.actual)
    return None if is_same and ("\n" in written or len(written) > _ONE_LINE) else difference


def _unformatted(text: str) -> str:
    bare = _LAYOUT.sub(lambda match: match[1] or "", sort_sets(text))
    return re.sub(r"""\\?['"]""", "'", bare)
