"""Comments that turn a rule off for the next line."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..model import Finding, Suppression
from ..rules import RULES
from ..wording import did_you_mean

_WORDS = r"\s*copyfrom\s*[:：]\s*ignore\b"
COMMENT = re.compile(rf"\s*(?:<!--)?{_WORDS}(.*?)(?:-->\s*)?", re.DOTALL | re.I)
_RULES_AND_REASON = re.compile(r"\s*\[([^\]]*)\][\s:-]*(.*)", re.DOTALL)
_FENCE = re.compile(r"\s*(```+|~~~+)")
_SPANS_LINES = re.compile(r"\s*(\||\+[-=]|([^\w\s])\2{2})|.*\|")  # a table, or an overlined title
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (code|code-block|sourcecode|doctest|\w+-table|table)::")


def read_suppression(
    text: str, path: str, line: int, lines: Sequence[str]
) -> Suppression | Finding:
    """`text` matches `COMMENT`, and starts at `line` of `lines`."""
    comment = COMMENT.fullmatch(text)
    match = _RULES_AND_REASON.fullmatch(comment[1]) if comment else None
    rules = tuple(match[1].replace(",", " ").split()) if match else ()
    if unknown := [rule for rule in rules if rule not in RULES]:
        problem = f"names the unknown rule {unknown[0]!r}; {did_you_mean(unknown[0], RULES)}"
    elif not match or not rules:
        problem = "names no rule"
    elif not match[2].strip():
        problem = "gives no reason"
    else:
        first = line + text.strip().count("\n") + 1
        while first <= len(lines) and _is_filler(lines[first - 1]):
            first += 1
        return Suppression(path, first, _last_line(lines, first), rules)
    return Finding(
        rule="bad-suppression",
        path=path,
        line=line,
        message=f"this comment {problem}",
        help="write copyfrom: ignore[rule-name] and then the reason",
    )


def _is_filler(line: str) -> bool:
    return not line.strip() or bool(re.match(rf"\s*(\.\.|%|<!--){_WORDS}", line, re.I))


def _last_line(lines: Sequence[str], first: int) -> int:
    """No comment can stand inside a fence or a table, so one above it covers all of it."""
    opening = lines[first - 1] if first <= len(lines) else ""
    rest = ((number + 1, lines[number]) for number in range(first, len(lines)))
    if fence := _FENCE.match(opening):
        return next((n for n, text in rest if text.strip().startswith(fence[1])), len(lines))
    if _CODE_DIRECTIVE.match(opening):
        margin = " " * (len(opening) - len(opening.lstrip()) + 1)
        return next(
            (n - 1 for n, text in rest if text.strip() and not text.startswith(margin)), len(lines)
        )
    if _SPANS_LINES.match(opening) or opening.lstrip().startswith(">>>"):
        return next((n - 1 for n, text in rest if not text.strip()), len(lines))
    return first
