"""Output that a plain script shows in an ordinary comment, beside or below the line that gives it.

Most comments are prose. One counts as output only if it announces some, as `# Output: ready` does,
or if it can only be a value, as `# [1, 2]` can.
"""

import ast
import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, takewhile
from typing import NamedTuple

from ..worker.protocol import Error
from .matching import compare
from .numbers import rounded_as_written
from .rules import Difference, Rules
from .uses import parsed, syntax_tree

_ANNOUNCES = re.compile(r"(?i)(outputs?|prints):\s*|>(?!>)\s?")
_POINTS = re.compile(r"(?i)(=+>|-+>|→|returns:?|results?:|prints|outputs?)\s*")
_FOOTNOTE = re.compile(r"\(\d+\)!?|\d+\.|<\d+>")
_REPR = re.compile(r"<\w[^\n]*>|[A-Z]\w*\(.*\)", re.DOTALL)
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,16}")


class Remark(NamedTuple):
    """Lines count from 0 in the script."""

    first: int  # of the statement
    last: int
    line: int  # of the comment
    text: str
    is_value: bool  # whether it shows the value of an expression, and not what `print` writes


def find_remarks(lines: Sequence[str]) -> Iterator[Remark]:
    tree, comments = parsed("\n".join(lines)), _comments(lines)
    for node in ast.walk(tree) if tree and comments else ():
        if not isinstance(node, ast.Expr | ast.Assign):
            continue
        first, last = node.lineno - 1, (node.end_lineno or 0) - 1
        is_print = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "print"
        below = _below(lines, comments, last)
        if is_print and below and comments[below[0]].startswith(">"):
            continue  # `output_comments` reads these
        for numbers in ([last] if last in comments else [], below, below[:1]):
            text = _output([comments[number] for number in numbers], is_print)
            # Beside an assignment, a bare value is more often an alternative or a unit.
            if text is not None and (
                isinstance(node, ast.Expr) or _POINTS.match(comments[numbers[0]])
            ):
                yield Remark(first, last, numbers[0], text, not is_print)
                break


def _below(lines: Sequence[str], comments: dict[int, str], last: int) -> list[int]:
    """The lines under this one that hold only a comment."""
    return list(takewhile(lambda n: n in comments and lines[n].lstrip()[0] == "#", count(last + 1)))


def _comments(lines: Sequence[str]) -> dict[int, str]:
    found = {}
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(iter(f"{line}\n" for line in lines).__next__):
            if token.type == tokenize.COMMENT:
                found[token.start[0] - 1] = token.string[1:].removeprefix(" ")
    return found


def _output(comments: list[str], is_print: bool) -> str | None:
    if not comments or _FOOTNOTE.fullmatch(comments[0].strip()):
        return None
    if is_print and (mark := _ANNOUNCES.match(comments[0])):
        return "\n".join(comments)[mark.end() :].strip() or None
    mark = _ANNOUNCES.match(comments[0]) or _POINTS.match(comments[0])
    text = "\n".join(comments)[mark.end() if mark else 0 :].strip()
    if text.isdigit() and not (mark or is_print):  # steps are numbered in this way
        return None
    return text if _value_of(text) or _REPR.fullmatch(text) else None


def _value_of(text: str) -> list[object]:
    """In a list, which is empty if the text is no literal."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        tree = parsed(text)
        if tree and len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr) and text != "...":
            return [ast.literal_eval(tree.body[0].value)]
    return []


def is_announced(source: str, start: int, error: Error) -> bool:
    """Whether a comment at the line that raised names the error. The script starts at `start`."""
    lines, name = source.split("\n"), error["type"].rpartition(".")[2]
    raised_at = [frame["line"] - start + 1 for frame in error["frames"] if frame["block"] == 0]
    nodes = (n for n in syntax_tree(source).body if raised_at and n.lineno <= raised_at[0])
    if not (node := max(nodes, key=lambda n: n.lineno, default=None)):
        return False
    comments = _comments(lines)
    near = [
        *range(node.lineno - 2, node.end_lineno or 0),
        *_below(lines, comments, (node.end_lineno or 0) - 1),
    ]
    return any(re.search(rf"\b{re.escape(name)}\b", comments.get(number, "")) for number in near)


def compare_remark(written: str, printed: Sequence[str], rules: Rules) -> Difference | None:
    """A line in a loop prints several times, and its comment may show one time or all."""
    rules = rules.with_flag("NORMALIZE_WHITESPACE")
    written, whole = _ADDRESS.sub("0x...", written), "\n".join(printed)
    if any(
        _shows(written, real, rules)
        for real in dict.fromkeys([whole, ", ".join(printed), *printed])
    ):
        return None
    return compare(written, whole, rules)


def _shows(written: str, real: str, rules: Rules) -> bool:
    """People add quotes, round numbers, lay values out and go on to explain them."""
    value, real = _value_of(written), real.strip()
    if value and (value == _value_of(real) or str(value[0]) == real):
        return True
    if real and re.match(rf"{re.escape(real)}(\s+[(#-]|, [a-z]+ )", written):
        return True
    plain = (re.sub(r"""['"\s]|,(?=\s*[)\]}])""", "", text) for text in (written, real))
    want, got = plain
    pairs = (written, real), (want, got), (written, rounded_as_written(written, real))
    return any(compare(*pair, rules) is None for pair in pairs)
