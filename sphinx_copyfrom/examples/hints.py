"""Say what would mend a mismatch."""

from dataclasses import replace

from .layout import without_line_ends
from .matching import compare
from .rules import Difference, Rules

_ROUNDED = 1e-2  # a tolerance that covers a float which was cut to a few digits


def mismatch_hint(difference: Difference, rules: Rules, written_in: str) -> str:
    expected, actual = difference.expected, difference.actual
    if expected[difference.expected_span[0] :].startswith("#") and rules.tool != "pytest-examples":
        return "a line without a prompt is output; start a comment with >>>"
    if not expected:
        return "write the output below the statement, or assign its value to a name"
    if not actual:
        return "nothing was printed to standard output; standard error and logging are not compared"
    if actual.startswith(expected + "\n\n"):
        return "the real output goes on after a blank line; write <BLANKLINE> for that line"
    rules = replace(rules, rewrite={})  # both texts are rewritten already
    return f"correct the {written_in} or the code; {_allowance(expected, actual, rules)}"


def _allowance(expected: str, actual: str, rules: Rules) -> str:
    """The directive under which the two would match."""

    def matches(other: Rules) -> bool:
        return compare(expected, actual, other) is None

    if without_line_ends(expected) == without_line_ends(actual):
        return "only white space at the end of a line differs, which +NORMALIZE_WHITESPACE allows"
    if matches(rules.with_flag("NORMALIZE_WHITESPACE")):
        return "only white space differs, which +NORMALIZE_WHITESPACE allows"
    if matches(rules.with_flag("ELLIPSIS")):
        return "... stands for other text only with # doctest: +ELLIPSIS"
    if matches(rules.with_flag("NUMBER")):
        return "only the digits of a float differ, which +NUMBER allows"
    if expected.split() != actual.split() and matches(replace(rules, tolerance=_ROUNDED)):
        return "only the digits of a float differ, which +TOLERANCE(...) can allow"
    flag = "" if rules.has_wildcards else " and # doctest: +ELLIPSIS"
    return f"write ...{flag} for output that varies"


def comment_hint(difference: Difference, rules: Rules, written_in: str) -> str:
    """No directive reaches a `#>` comment, so this names only settings."""
    hint = f"correct the {written_in} or the code; "
    if rules.has_wildcards:
        return hint + "write ... for output that varies"
    if compare(difference.expected, difference.actual, rules.with_flag("NUMBER")) is None:
        return hint + "only the digits of a float differ, which NUMBER in doctest-flags allows"
    return hint + "... stands for output that varies only with ELLIPSIS in doctest-flags"
