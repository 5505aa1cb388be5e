"""Small falsehoods, put into output that doctest compared."""

import doctest
import re

from .reference import LENIENT

_FLOAT = r"(?<![\w.])(?=\d*\.\d|\d+\.(?!\w|\.)|\d+e)[0.]*"
KINDS = {
    "integer": (r"(?<![\w.])(?<![\d.]e[+-])\d+(?![\w.])", lambda text: str(int(text) + 1)),
    "digit": (_FLOAT + "[1-9]", lambda text: text[:-1] + str(int(text[-1]) % 9 + 1)),
    "sign": (r"(?<![\w.+-])-?[0.]*[1-9]", lambda text: text[1:] if text[0] == "-" else f"-{text}"),
    "word": (r"(?<![\w<])[A-Za-z]{2,}(?![\w>])", lambda text: f"{text}q"),
}


def corrupted(case, chance):
    """One docstring for each kind that has a place in it, with the line that was changed."""
    for kind, (pattern, falsify) in KINDS.items():
        places = [(e, got, m) for e, got in case.compared for m in re.finditer(pattern, e.want)]
        chance.shuffle(places)
        for example, got, match in places:
            want = example.want[: match.start()] + falsify(match[0]) + example.want[match.end() :]
            if _is_false(example, got, want, match.start()):
                lines = case.text.split("\n")
                start, offset = (
                    example.lineno + example.source.count("\n"),
                    want.count("\n", 0, match.start()),
                )
                lines[start + offset] = " " * example.indent + want.split("\n")[offset]
                yield (
                    kind,
                    "\n".join(lines),
                    f"{example.want.splitlines()[offset]!r} as {want.splitlines()[offset]!r}",
                )
                break


def _is_false(example, got, want, position):
    """A traceback's frames are no claim, and a wildcard may cover the change."""
    if example.exc_msg:
        is_compared = not example.options.get(doctest.IGNORE_EXCEPTION_DETAIL)
        return is_compared and position >= len(example.want) - len(example.exc_msg)
    return not doctest.OutputChecker().check_output(want, got, LENIENT)
