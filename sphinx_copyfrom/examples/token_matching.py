"""Find the first token at which written and real output differ."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from .numbers import Numbers
from .rules import Rules
from .tokens import Token

_LEAST_BUDGET = 100_000


def span_of(tokens: Sequence[Token], index: int, text: str) -> tuple[int, int]:
    return (tokens[index].start, tokens[index].end) if index < len(tokens) else (len(text),) * 2


def _joined(tokens: Sequence[Token]) -> str:
    return f" {' '.join(token.text for token in tokens)} "


class Matcher:
    """`got` must have been through `with_layout`."""

    def __init__(self, wanted: list[Token], got: list[Token], rules: Rules) -> None:
        self._wanted, self._got, self._rules = wanted, got, rules
        self._numbers = Numbers(wanted, got, rules)
        wild = rules.has_wildcards
        self._wildcards = {n for n, token in enumerate(wanted) if wild and token.kind == "dots"}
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
        if want.gap != got.gap and self._gap_matters(want, got, after_wildcard):
            return False
        if want.scalar and got.scalar and want.scalar != got.scalar:
            return False
        if want.text == got.text:
            # A number's token takes in the space after its sign, but "- 1" may be a list's item.
            return want.end - want.start == got.end - got.start or self._is_padding(got)
        # A wildcard that touches a token may stand for the rest of it.
        open_start = after_wildcard and not want.gap
        open_end = index + 1 in self._wildcards and not self._wanted[index + 1].gap
        if (open_end and got.text.startswith(want.text)) or (
            open_start and got.text.endswith(want.text)
        ):
            return True
        return self._numbers.are_close(want, got)

    def _gap_matters(self, want: Token, got: Token, after_wildcard: bool) -> bool:
        flags = self._rules.flags
        if "+IGNORE_WHITESPACE" in flags or (self._is_padding(got) and not got.quoted):
            return False
        if "+NORMALIZE_WHITESPACE" in flags:
            return (
                bool(want.gap) != bool(got.gap) and not after_wildcard and got.start > len(got.gap)
            )
        if after_wildcard:  # it may stand for white space, but not for the next line's indent
            return "\n" in want.gap and _indent(want.gap) != _indent(got.gap)
        return True

    def _is_padding(self, got: Token) -> bool:
        is_exact = self._rules.tool or "-NORMALIZE_WHITESPACE" in self._rules.flags
        return got.within != "text" and not is_exact


def _indent(gap: str) -> str:
    return gap.rpartition("\n")[2]
