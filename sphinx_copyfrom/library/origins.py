"""Find the true lines of a docstring in its source file.

Files are tokenized and not parsed, because the library's Python may be newer than ours.
"""

import ast
import inspect
import re
import tokenize
import warnings
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..core.location import Location
from .answers import Definition, DocstringInfo
from .cache.results import Cache
from .cache.store import digest

_LAYOUT = {tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT}
_ESCAPE_OR_NEWLINE = re.compile(r"\\(?:x0[aA]|012|u000[aA]|.)|\n", re.DOTALL)
_ESCAPED_NEWLINES = {"\\n", "\\x0a", "\\012", "\\u000a"}


@dataclass(frozen=True)
class Origin:
    """Where a docstring is written."""

    definition: Location
    lines: tuple[int, ...] = ()  # the file line of each docstring line; empty if built at run time

    def at(self, docstring_line: int | None) -> Location:
        if docstring_line is None or not self.lines:
            return self.definition
        return Location(self.definition.path, self.lines[min(docstring_line, len(self.lines) - 1)])


@dataclass
class _Outline:
    definitions: list[tuple[str, int]] = field(default_factory=list)  # dotted name and line
    docstrings: dict[str, list[tuple[int, ...]]] = field(default_factory=dict)


class Origins:
    """Reads each file once, and only when asked: most docstrings never need locating."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._outlines: dict[str, _Outline] = {}

    def of(self, docstring: DocstringInfo) -> Origin | None:
        return self._find(docstring.definitions, docstring.text)

    def _find(self, sources: Sequence[Definition], docstring: str | None = None) -> Origin | None:
        fallback = None
        for source in sources:
            outline = self._outline(source.path)
            line = _definition_line(outline, source)
            if docstring and (copies := outline.docstrings.get(_docstring_key(docstring))):
                lines = next((copy for copy in copies if copy[0] >= (line or 0)), copies[0])
                return Origin(Location(source.path, line or lines[0]), tuple(lines))
            if fallback is None and line is not None:
                fallback = Origin(Location(source.path, line))
        return fallback

    def definition(self, sources: Sequence[Definition]) -> Location | None:
        """Where an object is defined. Tries a text search first, since tokenizing is slow."""
        if sources and (line := _searched_line(sources[0])):
            return Location(sources[0].path, line)
        origin = self._find(sources)
        return origin.definition if origin else None

    def _outline(self, path: str) -> _Outline:
        if path not in self._outlines:
            question = "docstring lines", self._cache.anchors.shorten(path)
            kept = self._cache.from_files(question)
            self._outlines[path] = _Outline(**kept) if kept else _outline(path)
            if not kept:
                self._cache.keep_from_files(question, vars(self._outlines[path]), [path])
        return self._outlines[path]


def _definition_line(outline: _Outline, source: Definition) -> int | None:
    if source.line is None:
        name = source.name.replace(".<locals>", "")
        return next((line for dotted, line in outline.definitions if dotted == name), None)
    # A function's first line is that of its first decorator.
    at = bisect_left(outline.definitions, source.line, key=lambda definition: definition[1])
    dotted, line = outline.definitions[at] if at < len(outline.definitions) else ("", 0)
    return line if line and dotted.rpartition(".")[2] == source.name else source.line


def _searched_line(source: Definition) -> int | None:
    if not source.name:
        return source.line  # a module
    try:
        text = Path(source.path).read_text("utf-8", "replace")
    except OSError:
        return None
    if source.line is not None:
        line = "".join(text.split("\n", source.line)[source.line - 1 : source.line])
        return source.line if f"def {source.name}(" in line else None
    before, *after = re.split(rf"\nclass {re.escape(source.name)}\b", text)
    return before.count("\n") + 2 if len(after) == 1 else None


def _docstring_key(docstring: str) -> str:
    return digest([line.strip() for line in docstring.rstrip().split("\n")])


def _outline(path: str) -> _Outline:
    outline = _Outline()
    scopes: list[tuple[int, str]] = []
    statement: list[tokenize.TokenInfo] = []
    with (
        suppress(OSError, SyntaxError, ValueError, tokenize.TokenError),
        tokenize.open(path) as file,
    ):
        for token in tokenize.generate_tokens(file.readline):
            if token.type == tokenize.NEWLINE and statement:
                _read_statement(statement, scopes, outline)
                statement = []
            elif token.type not in _LAYOUT:
                statement.append(token)
    return outline


def _read_statement(
    tokens: list[tokenize.TokenInfo], scopes: list[tuple[int, str]], outline: _Outline
) -> None:
    line, column = tokens[0].start
    scopes[:] = [scope for scope in scopes if scope[0] < column]
    words = [token.string for token in tokens[:3] if token.string != "async"]
    if len(words) > 1 and words[0] in ("def", "class"):
        scopes.append((column, words[1]))
        outline.definitions.append((".".join(name for _, name in scopes), line))
    elif all(token.type == tokenize.STRING for token in tokens):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            text = ast.literal_eval(" ".join(token.string for token in tokens))
            if isinstance(text, str) and (cleaned := inspect.cleandoc(text)).strip():
                dropped = _leading_blank_lines(text) - _leading_blank_lines(cleaned)
                lines = tuple(_physical_lines(tokens)[dropped:])
                outline.docstrings.setdefault(_docstring_key(cleaned), []).append(lines)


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
