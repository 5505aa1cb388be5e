"""The definitions and docstrings of a source file, with their lines.

Files are tokenized and not parsed, because the library's Python may be newer than ours.
"""

import ast
import inspect
import io
import re
import tokenize
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

from .cache.store import digest

MAY_HOLD_EXAMPLES = re.compile(r">>>|```\s*\{?\.?py|\.\. +(code|sourcecode|doctest|testcode)")
_ASSIGNMENT = re.compile(r"(?:self \. |type )?(\w+) [:=] ")
_LAYOUT = {tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT}
_ESCAPE_OR_NEWLINE = re.compile(r"\\(?:x0[aA]|012|u000[aA]|.)|\n", re.DOTALL)
_ESCAPED_NEWLINES = {"\\n", "\\x0a", "\\012", "\\u000a"}


@dataclass
class Outline:
    definitions: list[tuple[str, int]] = field(default_factory=list)  # dotted name and line
    docstrings: dict[str, list[tuple[int, ...]]] = field(default_factory=dict)  # by key, its lines
    examples: list[tuple[str, int, str]] = field(default_factory=list)  # name, line and docstring


def docstring_key(docstring: str) -> str:
    return digest([line.strip() for line in docstring.rstrip().split("\n")])


def read_outline(path: str) -> Outline:
    return _read(lambda: tokenize.open(path)).outline


@lru_cache(maxsize=4)
def outline_of(code: str) -> Outline:
    return _read(lambda: io.StringIO(code)).outline


def docstring_literals(code: str) -> dict[tuple[int, ...], tokenize.TokenInfo]:
    """Each docstring that is written as one string, by the lines that an `Outline` gives it."""
    return _read(lambda: io.StringIO(code)).literals


def written_docstrings(code: str) -> list[tuple[str, tuple[int, ...], str]]:
    """Each docstring and doc comment: its dotted name in the file, its lines and its text."""
    return _read(lambda: io.StringIO(code)).written


def _read(open_text: Callable[[], IO[str]]) -> "_Reader":
    reader = _Reader()
    statement: list[tokenize.TokenInfo] = []
    comments: list[tokenize.TokenInfo] = []
    with suppress(OSError, SyntaxError, ValueError, tokenize.TokenError), open_text() as file:
        for token in tokenize.generate_tokens(file.readline):
            if token.type == tokenize.NEWLINE and statement:
                reader.read(statement, comments)
                statement, comments = [], []
            elif token.type not in _LAYOUT:
                statement.append(token)
            elif token.string.startswith("#:") and not statement:  # Sphinx's doc comment
                comments.append(token)
    return reader


class _Reader:
    def __init__(self) -> None:
        self.outline = Outline()
        self.literals: dict[tuple[int, ...], tokenize.TokenInfo] = {}
        self.written: list[tuple[str, tuple[int, ...], str]] = []
        self._scopes: list[tuple[int, str]] = []  # the column and name of each open definition
        self._assigned: list[str] = []  # the dotted name that the last statement set, in parts

    def read(self, tokens: list[tokenize.TokenInfo], comments: list[tokenize.TokenInfo]) -> None:
        line, column = tokens[0].start
        self._scopes = [scope for scope in self._scopes if scope[0] < column]
        names, assigned, self._assigned = [name for _, name in self._scopes], self._assigned, []
        words = [token.string for token in tokens[:5] if token.string != "async"]
        if len(words) > 1 and words[0] in ("def", "class"):
            self._scopes.append((column, words[1]))
            self.outline.definitions.append((".".join([*names, words[1]]), line))
        elif text := _text_of(tokens):
            self._add(assigned or names, text, tokens)
        elif target := _ASSIGNMENT.match(" ".join(words)):
            self._assigned = [*(names[:-1] if words[0] == "self" else names), target[1]]
            text = "\n".join(comment.string[2:].removeprefix(" ") for comment in comments)
            self._add(self._assigned, text, comments)
            if not names and "\n" in (text := _text_of(tokens[2:])):  # it may become a `__doc__`
                self._add(None, text, tokens[2:])

    def _add(
        self, names: Sequence[str] | None, text: str, tokens: list[tokenize.TokenInfo]
    ) -> None:
        """`tokens` are either strings or comments."""
        if (cleaned := inspect.cleandoc(text)).strip():
            is_string = tokens[0].type == tokenize.STRING
            lines = _physical_lines(tokens) if is_string else [token.start[0] for token in tokens]
            own = tuple(lines[_leading_blank_lines(text) - _leading_blank_lines(cleaned) :])
            self.outline.docstrings.setdefault(docstring_key(cleaned), []).append(own)
            if is_string and len(tokens) == 1:
                self.literals[own] = tokens[0]
            if names is not None:
                self.written.append((".".join(names), own, cleaned))
            if names is not None and MAY_HOLD_EXAMPLES.search(cleaned):
                self.outline.examples.append((".".join(names), own[0], cleaned))


def _text_of(tokens: Sequence[tokenize.TokenInfo]) -> str:
    """Empty unless the tokens are one string."""
    if all(token.type == tokenize.STRING for token in tokens):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            text = ast.literal_eval(" ".join(token.string for token in tokens))
            return text if isinstance(text, str) else ""
    return ""


def _leading_blank_lines(text: str) -> int:
    return text.count("\n", 0, len(text) - len(text.lstrip()))


def _physical_lines(literals: list[tokenize.TokenInfo]) -> list[int]:
    """The file's line for each line of the literals' value. Escapes make the two differ."""
    lines = [literals[0].start[0]]
    for literal in literals:
        line, raw = literal.start[0], literal.string[0] in "rR"
        for match in _ESCAPE_OR_NEWLINE.finditer(literal.string):
            line += match[0].endswith("\n")
            if raw or match[0] == "\n":
                if match[0].endswith("\n"):
                    lines.append(line)
            elif match[0].lower() in _ESCAPED_NEWLINES:
                lines.append(line)
    return lines
