"""Draw a mismatch as a diff that marks the first token to differ."""

from ..core.wording import display_width
from .rules import Difference

_CONTEXT_LINES = 4
_WIDTH = 120


def draw(difference: Difference, written_in: str) -> str:
    expected = _side("-", difference.expected, difference.expected_span)
    actual = _side("+", difference.actual, difference.actual_span)
    return "\n".join([f"--- {written_in}", "+++ real output", *expected, *actual])


def _side(sign: str, text: str, span: tuple[int, int]) -> list[str]:
    if not text:
        return [f"{sign} (nothing)"]
    lines = text.replace("\t", " ").split("\n")
    marked = text.count("\n", 0, span[0])
    column = span[0] - text.rfind("\n", 0, span[0]) - 1
    first, last = max(marked - _CONTEXT_LINES, 0), marked + _CONTEXT_LINES + 1
    drawn = [f"  [{first:,} more lines]"] if first else []
    for number, line in enumerate(lines[first:last], first):
        start = max(column - _WIDTH // 2, 0) if number == marked and column > _WIDTH - 20 else 0
        lead, more = "[...]" * bool(start), "[...]" * (len(line) > start + _WIDTH)
        drawn.append(f"{sign} {lead}{line[start : start + _WIDTH]}{more}".rstrip())
        if number == marked:
            token = line[column : min(column + span[1] - span[0], start + _WIDTH)]
            mark = "^" * display_width(token) or "^ it ends here"
            drawn.append(f"? {' ' * display_width(lead + line[start:column])}{mark}")
    return drawn + ([f"  [{len(lines) - last:,} more lines]"] if len(lines) > last else [])
