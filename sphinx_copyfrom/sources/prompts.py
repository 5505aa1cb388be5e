"""Tell a `>>>` prompt from other text that starts with those marks."""

import codeop
import re
import warnings

_MARKS = re.compile(r"\s*>>>(?!>)")


def starts_with_prompt(line: str) -> bool:
    """A prompt that lacks its space counts if code follows, and not an arrow or a banner."""
    marks = _MARKS.match(line)
    if not marks:
        return False
    rest = line[marks.end() :]
    return not rest or rest[0].isspace() or _starts_a_statement(rest)


def _starts_a_statement(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            codeop.compile_command(text.removeprefix("await "))
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        return False
    return any(map(str.isalnum, text)) or text[-1] in "([{"
