"""Decide whether two numbers that are spelt differently tell a reader the same."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

from .rules import Rules
from .tokens import Token

_DEFAULT_TOLERANCE = 1e-9
# A billionth of a timestamp or of a large sum of money is plain to see. So by default a number
# without an exponent may differ by more than the first of these only in the last digits of a float.
_VISIBLE = 1e-6
_LAST_DIGITS = 1e-13
_PRECISIONS = {"float32": 1e-5, "complex64": 1e-5, "float16": 1e-3, "bfloat16": 1.6e-2}
_PRECISION = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(_PRECISIONS)})(?![A-Za-z0-9])")
_FLOAT_TYPE = re.compile(r"(float|complex)\d+$")
_FLOAT = re.compile(r"[+-]?(?:(?:(?<!\d)\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|(?<!\d)\d+[eE][+-]?\d+)")


class Numbers:
    """Compares the numbers of one written output with those of the real one."""

    def __init__(self, wanted: Sequence[Token], got: Sequence[Token], rules: Rules) -> None:
        self._wanted, self._got, self._rules = wanted, got, rules

    def are_close(self, want: Token, got: Token) -> bool:
        kinds, flags = {want.kind, got.kind}, self._rules.flags
        if "float" not in kinds or not kinds <= {"float", "integer"}:
            return False
        a, b = float(want.text), float(got.text)
        if "+FLOAT_CMP" in flags and math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-8):
            return True
        if "integer" in kinds and not (got.within == "array" and self._states_its_type):
            return False
        if "+NUMBER" in flags and not self._rules.tool and _rounds_to(want.text, got.text):
            return True
        if self._tolerance == 0 or got.quoted or not math.isfinite(a - b):
            return False
        if a == b:
            return self._may_be_respelt(want, got)
        return abs(a - b) <= self._allowance(want, got) or self._is_noise(want, got)

    @cached_property
    def _tolerance(self) -> float | None:
        """The one that is set, or that a type of low precision calls for."""
        given = self._rules.tolerance
        if self._rules.tool or given == 0:
            return given or 0
        words = " ".join(t.scalar or t.text for t in (*self._wanted, *self._got))
        return max([given or 0, *(_PRECISIONS[p] for p in _PRECISION.findall(words))]) or None

    @cached_property
    def _states_its_type(self) -> bool:
        """Beside `dtype=float32`, nobody takes `1` for an integer."""
        is_stated = any(not t.quoted and _FLOAT_TYPE.search(t.text) for t in self._wanted)
        return is_stated and not self._rules.tool

    def _may_be_respelt(self, want: Token, got: Token) -> bool:
        """In text, such as a version or a price, the spelling of a number is part of its sense."""
        if got.within != "text" or want.text.lstrip("-") == got.text.lstrip("-"):
            return True
        return self._tolerance is not None and self._has_only_numbers

    @cached_property
    def _has_only_numbers(self) -> bool:
        return all(token.kind != "text" for token in self._got)

    def _allowance(self, want: Token, got: Token) -> float:
        size = max(abs(float(want.text)), abs(float(got.text)))
        if self._tolerance is not None:
            return self._tolerance * size
        if "e" in want.text.lower():
            return _DEFAULT_TOLERANCE * size
        return max(min(_DEFAULT_TOLERANCE * size, _VISIBLE), _LAST_DIGITS * size)

    def _is_noise(self, want: Token, got: Token) -> bool:
        """Rounding leaves errors in an array that go by its largest items, not by each one.

        Anywhere else a tiny number may be a constant or a probability, and stands for itself.
        """
        a, b, tolerance = float(want.text), float(got.text), self._tolerance
        if a and b and _is_a_typo(want.text, got.text):
            return False
        if tolerance is None:
            return got.within == "array" and abs(a - b) <= _LAST_DIGITS / 10 * self._scale
        allowed = self._allowance(want, got) + tolerance / 10 * (self._scale or 1)
        return got.within in ("array", "list") and abs(a - b) <= allowed

    @cached_property
    def _scale(self) -> float:
        sizes = (abs(float(token.text)) for token in self._wanted if token.kind == "float")
        return min(max(sizes, default=0), 1)


def rounded_as_written(expected: str, actual: str) -> str:
    """The real output, with the written spelling of each float that the NUMBER flag accepts.

    As in pytest and Sybil, floats are paired in order, and only if both sides have as many.
    """
    written = _FLOAT.findall(expected)
    if len(written) != len(_FLOAT.findall(actual)):
        return actual
    spellings = iter(written)
    return _FLOAT.sub(
        lambda real: own if _rounds_to(own := next(spellings), real[0]) else real[0], actual
    )


def _rounds_to(written: str, real: str) -> bool:
    """Whether they differ by at most one unit in the last written place: 0.01 for `3.14`."""
    digits, _, exponent = written.lower().partition("e")
    unit = float(f"1e{int(exponent[:9] or 0) - len(digits.partition('.')[2])}")
    return abs(float(written) - float(real)) <= unit


def _is_a_typo(written: str, real: str) -> bool:
    """`1.77e-33` is not `-1.77e-33`: rounding noise would have changed the digits too."""
    (digits, has_exponent, _), (theirs, too, _) = (
        t.lower().partition("e") for t in (written, real)
    )
    following = [re.sub(r"\D", "", text).strip("0")[1:3] for text in (digits, theirs)]
    is_near = math.isclose(float(written), float(real), rel_tol=0.05)
    return bool(has_exponent and too) and following[0] == following[1] and not is_near
