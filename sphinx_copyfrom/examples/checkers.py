"""Match output as the tool that `like` names does.

doctest, Sphinx and Sybil all end in doctest's own checker, so it decides here too.
"""

import re
from itertools import takewhile
from operator import eq

from .layout import with_layout, without_line_ends
from .numbers import rounded_as_written
from .rules import Difference, Rules
from .token_matching import Matcher, span_of
from .tokens import tokenize

_BLANKLINE = re.compile(r"^<BLANKLINE>[^\S\n]*$", re.MULTILINE)
_SPACED_WILDCARD = re.compile(r"(?<!\s)\s*\.\.\.\s*")
_LAST_WILDCARD = re.compile(r"(?<![ \t])[ \t]+\.\.\.$", re.MULTILINE)


def compare_as_tool(expected: str, actual: str, rules: Rules) -> Difference | None:
    want, got = _as_the_tool_reads(expected, actual, rules)
    if _doctest_accepts(want, got, rules):
        return None
    if "+NUMBER" in rules.flags and _doctest_accepts(want, rounded_as_written(want, got), rules):
        return None
    if "+DONT_ACCEPT_BLANKLINE" not in rules.flags:
        want = _BLANKLINE.sub("", want)
    want, got = want.removesuffix("\n"), got.removesuffix("\n")
    wanted, real = list(tokenize(want)), with_layout(list(tokenize(got)))
    if parting := Matcher(wanted, real, rules).first_difference():
        return Difference(
            want, got, span_of(wanted, parting[0], want), span_of(real, parting[1], got)
        )
    # All tokens agree. That is a match only if it took a tolerance, which no tool has.
    has_tolerance = rules.tolerance or "+FLOAT_CMP" in rules.flags
    is_same_end = "+NORMALIZE_WHITESPACE" in rules.flags or _end(want) == _end(got)
    if has_tolerance and is_same_end:
        return None
    at = sum(1 for _ in takewhile(bool, map(eq, want, got)))
    return Difference(want, got, (at, min(at + 1, len(want))), (at, min(at + 1, len(got))))


def _as_the_tool_reads(expected: str, actual: str, rules: Rules) -> tuple[str, str]:
    want, got = (
        text if text.endswith("\n") or not text else f"{text}\n" for text in (expected, actual)
    )
    if "+IGNORE_WHITESPACE" in rules.flags:
        return "".join(_BLANKLINE.sub("", want).split()), "".join(got.split())
    if rules.tool == "sybil" and "\t" in got:  # it keeps a page's tabs, which we have expanded
        want, got = (re.sub(r"[ \t]+", " ", text) for text in (want, got))
    if (rules.is_doctest and rules.tool != "sybil") or "+KEEP_TRAILING_WHITESPACE" in rules.flags:
        return want, got
    want, got = without_line_ends(want), without_line_ends(got)
    if rules.tool == "sybil" and "+ELLIPSIS" in rules.flags:
        want = _LAST_WILDCARD.sub("...", want)
    if rules.tool == "xdoctest":
        want, got = _BLANKLINE.sub("", want).rstrip(), got.rstrip()
        want = _SPACED_WILDCARD.sub("...", want) if "+ELLIPSIS" in rules.flags else want
    return want, got


def _doctest_accepts(want: str, got: str, rules: Rules) -> bool:
    if want == got:
        return True
    import doctest  # slow to import, and most output is equal

    bits = sum(doctest.OPTIONFLAGS_BY_NAME.get(f[1:], 0) for f in set(rules.flags) if f[0] == "+")
    return doctest.OutputChecker().check_output(want, got, bits)


def _end(text: str) -> str:
    return text[len(text.rstrip()) :]
