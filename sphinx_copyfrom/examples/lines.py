"""Say of each line of a block whether it is code or output, and where statements start.

Neither stdlib doctest nor xdoctest does this for us. The first rejects ragged output, reasons
after `SKIP` and `>>>` as a continuation. The second compiles every statement with our Python,
skipped ones too, and drops `...` lines that follow a blank line.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from ..sources.prompts import starts_with_prompt
from .lexing import State, scan

_PROMPT = re.compile(r"\s*(?:>>>(?!>)|\.\.\.(?=\s|$))\s?")
_CLAUSE = re.compile(r"(else|elif|except|finally)\b")
_DIRECTIVE = re.compile(r"\s*#\s*(?:x?doctest|xdoc)\s*:")


class Role(Enum):
    START = auto()  # the first line of a statement
    MORE = auto()  # a later line of one
    COMMENT = auto()  # a comment or an empty prompt between statements
    OUTPUT = auto()
    BLANK = auto()


@dataclass(frozen=True)
class Line:
    """`prompt + code + comment` is the line as written."""

    role: Role
    prompt: str = ""
    code: str = ""
    comment: str = ""


def has_prompts(lines: Sequence[str]) -> bool:
    if not any(">>>" in line for line in lines):
        return False
    state = State()
    for line in lines:
        if not state.quote and starts_with_prompt(line):
            return True
        state, _ = scan(line, state)
    # A quote that never closes was no Python, so it hid nothing.
    return bool(state.quote) and any(map(starts_with_prompt, lines))


@lru_cache(maxsize=4_000)  # a block is both shown and run
def classify(lines: tuple[str, ...]) -> list[Line]:
    reader = _Reader(lines)
    return [reader.read(at) for at in range(len(lines))]


def is_directive(comment: str) -> bool:
    return bool(_DIRECTIVE.match(comment))


def _prompt(line: str) -> str:
    match = _PROMPT.match(line)
    return match[0] if match and ("." in match[0] or starts_with_prompt(line)) else ""


class _Reader:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._script = not has_prompts(lines)
        self._prompted = False  # whether the first prompt has been passed
        self._state = State()
        self._closes_at = 0  # the line where what is open is known to close
        self._budget = 10 * len(lines) + 10_000  # of lines to look ahead; only slips use it up
        self._in_statement = False
        self._in_output = False
        self._in_prose = False  # comments after a blank line, which are not output
        self._compound = False
        self._decorator = False

    def read(self, at: int) -> Line:
        text = self._lines[at]
        prompt = "" if self._script else _prompt(text)
        self._prompted |= prompt.strip() == ">>>"
        if not text:
            self._in_prose = True
            return Line(Role.MORE if self._state.is_open and self._closes(at) else Role.BLANK)
        if self._state.is_open and (prompt.strip() == "..." or self._closes(at)):
            # Continuation lines without a prompt are indented as if they had one.
            margin = "    " if self._prompted and text.startswith("    ") else ""
            return self._code(Role.MORE, prompt or margin, text)
        self._state = State()
        if self._prompted and self._is_output(at, prompt):
            self._in_statement, self._in_output, self._in_prose = False, True, False
            return Line(Role.OUTPUT, code=text)
        code = text[len(prompt) :]
        self._in_prose &= not prompt
        self._in_output &= not prompt
        if not code.strip() or code.lstrip().startswith("#"):
            inside = prompt.strip() == "..." or (code[:1].isspace() and self._compound)
            role = Role.MORE if self._in_statement and inside else Role.COMMENT
            return Line(role, prompt, comment=code)
        continues = code[0].isspace() or self._decorator or _CLAUSE.match(code)
        if self._in_statement and continues and (self._compound or prompt.strip() != ">>>"):
            return self._code(Role.MORE, prompt, text)
        self._compound = False
        return self._code(Role.START, prompt, text)

    def _code(self, role: Role, prompt: str, text: str) -> Line:
        code, was_open = text[len(prompt) :], self._state.is_open
        self._state, column = scan(code, self._state)
        if not was_open and code[:column].strip():
            self._decorator = code.lstrip().startswith("@")
            self._compound |= bool(re.match(r"\s*(@|(if|for|while|try|async)\b)", code))
        if not self._state.is_open:
            self._compound |= code[:column].rstrip().endswith(":")
        self._in_statement, self._in_output, self._in_prose = True, False, False
        return Line(role, prompt, code[:column], code[column:])

    def _is_output(self, at: int, prompt: str) -> bool:
        text = self._lines[at]
        if not prompt:
            is_comment = text.lstrip().startswith("#")
            return not (is_directive(text) or (is_comment and self._in_prose))
        if prompt.strip() == ">>>":
            return False
        if text.strip() != "...":
            return self._in_output and not self._in_prose
        if self._in_output:
            return True
        # After a simple statement and before its output, a lone `...` can only be a wildcard.
        following = self._lines[at + 1] if at + 1 < len(self._lines) else ""
        is_text = following and not _prompt(following) and "Traceback" not in following
        return bool(is_text) and not self._compound and self._follows_first_prompt(at)

    def _follows_first_prompt(self, at: int) -> bool:
        return _prompt(self._lines[at - 1]).strip() == ">>>"

    def _closes(self, at: int) -> bool:
        """Whether the open string or bracket closes. If not, it must not swallow what follows."""
        if at < self._closes_at:
            return True
        state = self._state
        for end in range(at, len(self._lines)):
            self._budget -= 1
            if self._budget < 0:
                break
            text = self._lines[end]
            prompt = "" if self._script else _prompt(text)
            if self._prompted and text and not (prompt or state.quote or text[0].isspace()):
                return False
            state, _ = scan(text[len(prompt) :], state)
            if not state.is_open:
                self._closes_at = end + 1
                return True
        return False
