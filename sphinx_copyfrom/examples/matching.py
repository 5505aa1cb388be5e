"""Decide whether real output is the output that a page or a docstring shows."""

import re
from collections.abc import Collection

from .checkers import compare_as_tool
from .layout import is_one_repr, with_layout, without_line_ends
from .rules import Difference, Rules
from .token_matching import Matcher, span_of
from .tokens import STRING, Token, sort_sets, tokenize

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
_BLANKLINE = re.compile(r"^[ \t]*<BLANKLINE>[^\S\n]*$", re.MULTILINE)


def compare(expected: str, actual: str, rules: Rules) -> Difference | None:
    """None if the output matches."""
    if not {"+IGNORE_WANT", "+IGNORE_OUTPUT", "+IGNORE_OUTPUT_3"}.isdisjoint(rules.flags):
        return None
    for flag, prefix in _STRING_PREFIXES.items():
        if flag in rules.flags:
            expected, actual = prefix.sub("", expected), prefix.sub("", actual)
    if not rules.tool and "+DONT_ACCEPT_BLANKLINE" not in rules.flags:
        expected, actual = _BLANKLINE.sub("", expected), _BLANKLINE.sub("", actual)
    for pattern, replacement in rules.rewrite.items():
        expected, actual = (re.sub(pattern, replacement, text) for text in (expected, actual))
    if rules.tool:
        return compare_as_tool(expected, actual, rules)
    # A reader sees neither the ends of lines nor the blank lines around the output.
    expected, actual = (without_line_ends(text).strip("\n") for text in (expected, actual))
    if _matches_as_text(expected, actual, rules.flags):
        return None
    if "..." in actual and "shape=" not in expected:
        actual = _SHAPE.sub("", actual)
    difference = _compare_tokens(expected, actual, rules)
    if difference and "{" in expected:
        ordered = sort_sets(expected), sort_sets(actual)
        if ordered != (expected, actual) and _compare_tokens(*ordered, rules) is None:
            return None
    return None if difference and _matches_rewrapped(expected, actual, rules.flags) else difference


def _compare_tokens(expected: str, actual: str, rules: Rules) -> Difference | None:
    (written, wanted), (real, got) = _without_scalar_types(expected), _without_scalar_types(actual)
    parting = Matcher(wanted, with_layout(got), rules).first_difference()
    if parting is None:
        return None
    if all(
        n < len(side) and side[n].scalar for n, side in zip(parting, (wanted, got), strict=True)
    ):
        typed = list(tokenize(expected)), with_layout(list(tokenize(actual)))
        if shown := Matcher(*typed, rules).first_difference():  # the types may be what differs
            written, real, (wanted, got), parting = expected, actual, typed, shown
    return Difference(
        written, real, span_of(wanted, parting[0], written), span_of(got, parting[1], real)
    )


def _matches_rewrapped(expected: str, actual: str, flags: Collection[str]) -> bool:
    """For a `repr` that is wrapped in another way, and has a wildcard inside a word."""
    if "..." not in expected or "-NORMALIZE_WHITESPACE" in flags or STRING.search(actual):
        return False
    return is_one_repr(actual) and _matches_as_text(
        expected, actual, [*flags, "+NORMALIZE_WHITESPACE"]
    )


def _matches_as_text(expected: str, actual: str, flags: Collection[str]) -> bool:
    """Text alone, where a wildcard may stand for part of any word."""
    if "+DONT_ACCEPT_TRUE_FOR_1" not in flags and (expected, actual) in (
        ("1", "True"),
        ("0", "False"),
    ):
        return True
    if "+NORMALIZE_WHITESPACE" in flags:
        expected, actual = " ".join(expected.split()), " ".join(actual.split())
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
