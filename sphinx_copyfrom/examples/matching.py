"""Decide whether real output is the output that a docstring shows."""

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .tokens import STRING, Token, sort_sets, tokenize

_PRECISIONS = {"float32": 1e-5, "complex64": 1e-5, "float16": 1e-3, "bfloat16": 1.6e-2}
_PRECISION = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(_PRECISIONS)})(?![A-Za-z0-9])")
_SCALAR_OR_STRING = re.compile(
    r"\b(?:np|numpy)\.(?:(True|False)_|((?:u?int|float|complex)\d+|c?longdouble|str_|bytes_)"
    r"""\(('[^'\n]*'|"[^"\n]*"|[^()\n]*)\))"""
    f"|{STRING.pattern}"
)
_STRING_PREFIXES = {
    "+ALLOW_UNICODE": re.compile(r"\b[uU](?=[rR]?['\"])"),
    "+ALLOW_BYTES": re.compile(r"\b[bB](?=[rR]?['\"])"),
}
_SHAPE = re.compile(r"(?<=\]),\s+shape=\([\d, ]*\)")  # NumPy 2.2 adds it to an abridged array
_LEAST_BUDGET = 100_000
_BLANKLINE = re.compile(r"^[ \t]*<BLANKLINE>[^\S\n]*$", re.MULTILINE)


@dataclass(frozen=True)
class Rules:
    tolerance: float = 1e-9
    rewrite: Mapping[str, str] = field(default_factory=dict)
    flags: Collection[str] = ()


@dataclass(frozen=True)
class Difference:
    """Both texts as they were compared, and the span in each where they part."""

    expected: str
    actual: str
    expected_span: tuple[int, int]
    actual_span: tuple[int, int]


def compare(expected: str, actual: str, rules: Rules) -> Difference | None:
    """None if the output matches."""
    if "+IGNORE_WANT" in rules.flags:
        return None
    for flag, prefix in _STRING_PREFIXES.items():
        if flag in rules.flags:
            expected, actual = prefix.sub("", expected), prefix.sub("", actual)
    if "+DONT_ACCEPT_BLANKLINE" not in rules.flags:
        expected, actual = _BLANKLINE.sub("", expected), _BLANKLINE.sub("", actual)
    for pattern, replacement in rules.rewrite.items():
        expected, actual = (re.sub(pattern, replacement, text) for text in (expected, actual))
    expected, actual = (text.replace("\r\n", "\n").rstrip() for text in (expected, actual))
    if _matches_as_doctest_would(expected, actual, rules.flags):
        return None
    if "..." in actual and "shape=" not in expected:
        actual = _SHAPE.sub("", actual)
    difference = _compare_tokens(expected, actual, rules)
    if difference and "{" in expected:
        ordered = sort_sets(expected), sort_sets(actual)
        if ordered != (expected, actual) and _compare_tokens(*ordered, rules) is None:
            return None
    return difference


def _compare_tokens(expected: str, actual: str, rules: Rules) -> Difference | None:
    rtol = max(rules.tolerance, 1e-5) if "+FLOAT_CMP" in rules.flags else rules.tolerance
    if rtol:
        rtol = max([rtol, *(_PRECISIONS[p] for p in _PRECISION.findall(f"{expected} {actual}"))])
    (written, wanted), (real, got) = _without_scalar_types(expected), _without_scalar_types(actual)
    parting = _Matcher(wanted, got, rtol, rules.flags).first_difference()
    if parting is None:
        return None
    if all(
        n < len(side) and side[n].scalar for n, side in zip(parting, (wanted, got), strict=True)
    ):
        typed = list(tokenize(expected)), list(tokenize(actual))  # the types may be what differs
        if shown := _Matcher(*typed, rtol, rules.flags).first_difference():
            written, real, (wanted, got), parting = expected, actual, typed, shown
    return Difference(
        written, real, _span(wanted, parting[0], written), _span(got, parting[1], real)
    )


def _matches_as_doctest_would(expected: str, actual: str, flags: Collection[str]) -> bool:
    """Text alone, where a wildcard may stand for part of any word."""
    if "+DONT_ACCEPT_TRUE_FOR_1" not in flags and (expected, actual) in (
        ("1", "True"),
        ("0", "False"),
    ):
        return True
    has_strings = "'" in actual or '"' in actual  # in which spaces are data
    if "+NORMALIZE_WHITESPACE" in flags or not ("-NORMALIZE_WHITESPACE" in flags or has_strings):
        loose = " ".join(expected.split()), " ".join(actual.split())
        if loose != (expected, actual) and _matches_as_doctest_would(*loose, flags):
            return True
    if "-ELLIPSIS" in flags or "..." not in expected:
        return expected == actual
    first, *middle, last = expected.split("...")
    start, end = len(first), len(actual) - len(last)
    if start > end or not actual.startswith(first) or not actual.endswith(last):
        return False
    for piece in middle:
        found = actual.find(piece, start, end)
        if found < 0:
            return False
        start = found + len(piece)
    return True


def _without_scalar_types(text: str) -> tuple[str, list[Token]]:
    """`np.float64(1.5)` becomes `1.5`, whose first token remembers the type. Strings are data."""
    types: dict[int, str] = {}
    removed = 0

    def bare(match: re.Match[str]) -> str:
        nonlocal removed
        if not (match[1] or match[2]):
            return match[0]
        value = _bare_value(match)
        types[match.start() - removed] = match[2] or "bool"
        removed += len(match[0]) - len(value)
        return value

    text = _SCALAR_OR_STRING.sub(bare, text)
    tokens = tokenize(text)
    return text, [t._replace(scalar=types[t.start]) if t.start in types else t for t in tokens]


def _bare_value(match: re.Match[str]) -> str:
    if match[2] and "complex" in match[2] and re.search(r"[^e][+-]", match[3]):
        return f"({match[3]})"  # as Python writes a complex number with a real part
    return match[1] or match[3]


def _span(tokens: Sequence[Token], index: int, text: str) -> tuple[int, int]:
    return (tokens[index].start, tokens[index].end) if index < len(tokens) else (len(text),) * 2


def _joined(tokens: Sequence[Token]) -> str:
    return f" {' '.join(token.text for token in tokens)} "


class _Matcher:
    def __init__(
        self, wanted: list[Token], got: list[Token], rtol: float, flags: Collection[str]
    ) -> None:
        self._wanted, self._got, self._rtol, self._flags = wanted, got, rtol, flags
        wild = "-ELLIPSIS" not in flags
        self._wildcards = {n for n, token in enumerate(wanted) if wild and token.kind == "dots"}
        largest = max((abs(float(t.text)) for t in wanted if t.kind == "float"), default=0)
        self._scale = min(largest, 1) or 1
        self._budget = _LEAST_BUDGET + 10 * (len(wanted) + len(got))  # of comparisons
        self._text = ""
        self._offsets: list[int] = []

    def first_difference(self) -> tuple[int, int] | None:
        """The index of the first token that differs, in what is wanted and in what was got."""
        stops = [*sorted(self._wildcards), len(self._wanted)]
        runs = [range(start + 1, stop) for start, stop in zip([-1, *stops], stops, strict=False)]
        position = 0
        for number, run in enumerate(runs):
            latest = max(len(self._got) - len(run), position)
            if number == 0:
                starts = range(1)
            elif number == len(runs) - 1:
                starts = range(latest, latest + 1)
            else:
                starts = range(position, latest + 1)
            best = (-1, position)
            for start in self._affordable(starts, run):
                length = self._agreement(run, start)
                self._budget -= length + 1
                if length == len(run):
                    position = start + length
                    break
                best = max(best, (length, start), key=lambda pair: pair[0])
            else:
                return run.start + best[0], best[1] + best[0]
        return None if position == len(self._got) else (len(self._wanted), position)

    def _affordable(self, starts: range, run: range) -> Iterator[int]:
        """Trying every start can be quadratic. Past a budget, only the exact words are sought."""
        for start in starts:
            if self._budget < 0 and len(starts) > 1:
                words = _joined(self._wanted[run.start : run.stop])
                self._text = self._text or _joined(self._got)
                self._offsets = self._offsets or [m.start() for m in re.finditer(" ", self._text)]
                found = self._text.find(words, self._offsets[start])
                yield bisect_left(self._offsets, found) if found >= 0 else start
                return
            yield start

    def _agreement(self, run: range, start: int) -> int:
        for length, index in enumerate(run):
            if start + length >= len(self._got) or not self._same(index, start + length):
                return length
        return len(run)

    def _same(self, index: int, position: int) -> bool:
        want, got = self._wanted[index], self._got[position]
        after_wildcard = index - 1 in self._wildcards
        if want.gap != got.gap and not after_wildcard and self._gap_matters(want, got):
            return False
        if want.scalar and got.scalar and want.scalar != got.scalar:
            return False
        if want.text == got.text:
            return True
        # A wildcard that touches a token may stand for the rest of it.
        open_start = after_wildcard and not want.gap
        open_end = index + 1 in self._wildcards and not self._wanted[index + 1].gap
        if (open_end and got.text.startswith(want.text)) or (
            open_start and got.text.endswith(want.text)
        ):
            return True
        return self._close(want, got)

    def _gap_matters(self, want: Token, got: Token) -> bool:
        """White space inside a string is data, not layout."""
        if "-NORMALIZE_WHITESPACE" in self._flags:
            return True
        if "+NORMALIZE_WHITESPACE" in self._flags:
            return want.quoted and got.quoted and bool(want.gap) != bool(got.gap)
        return want.quoted and got.quoted

    def _close(self, want: Token, got: Token) -> bool:
        kinds = {want.kind, got.kind}
        if "float" not in kinds or not kinds <= {"float", "integer"}:
            return False
        a, b = float(want.text), float(got.text)
        if (
            "+NUMBER" in self._flags
            and want.kind == "float"
            and abs(a - b) <= _last_digit(want.text)
        ):
            return True
        if "+FLOAT_CMP" in self._flags and abs(a - b) <= 1e-8:
            return True
        if not self._rtol or (want.quoted and got.quoted):  # in a string, digits are text
            return False
        relative = self._rtol * max(abs(a), abs(b))
        noise = 0 if a and b and _is_a_typo(want.text, got.text) else self._rtol / 10 * self._scale
        return math.isfinite(relative) and abs(a - b) <= relative + noise


def _is_a_typo(written: str, real: str) -> bool:
    """`1.77e-33` is not `-1.77e-33`: rounding noise would have changed the digits too."""
    (digits, has_exponent, _), (theirs, too, _) = (
        t.lower().partition("e") for t in (written, real)
    )
    following = [re.sub(r"\D", "", text).strip("0")[1:3] for text in (digits, theirs)]
    is_near = math.isclose(float(written), float(real), rel_tol=0.05)
    return bool(has_exponent and too) and following[0] == following[1] and not is_near


def _last_digit(number: str) -> float:
    """One unit in the last place that is written: 0.01 for `3.14`."""
    digits, _, exponent = number.lower().partition("e")
    return float(f"1e{int(exponent[:9] or 0) - len(digits.partition('.')[2])}") * (1 + 1e-9)
