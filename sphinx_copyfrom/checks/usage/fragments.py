"""Parse as much as possible of code that may be a fragment, or not Python at all."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...examples.lexing import State, scan
from ...examples.uses import parsed

_STRING_OR_COMMENT = (
    r"""(?:"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*)"""
)
_WIDE = "，：；（）［］｛｝＝＋－＊／＜＞．\u3000\xa0"
_MARK = re.compile(
    rf"""{_STRING_OR_COMMENT}|([“”][^“”"\n]*[“”"]|[‘’][^‘’'\n]*[‘’']|[{_WIDE}【】])""", re.DOTALL
)
_PLAIN = {mark: unicodedata.normalize("NFKC", mark) for mark in _WIDE}
_PLAIN |= dict(zip("“”‘’【】", "\"\"''[]", strict=True))
# `f(a=1, ...)` is no Python, but `f(a=1, *_ )` is, and has the same columns.
_ELIDED = re.compile(rf"{_STRING_OR_COMMENT}|(?<=[,(])(\s*)(\.\.\.|…)(?=\s*[,)]|\s*\n)", re.DOTALL)
_NAMED_CALL = re.compile(r"\s*(?:def |class |\w+ ?= ?)?([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+)\(")
_PLAIN_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*+(?![.(])")
# IPython's commands, and statements in the syntax of a newer Python.
_LOOKS_LIKE_CODE = re.compile(
    r"\s*([%!@]|[\w.]+ = |(async|def|class|lazy|type|except|return) |(if|for|while|with) .*:)"
)
_CLAUSE = re.compile(r"\s*(else|elif|except|finally)\b")
_MAX_DEPTH = 50


class Mark(NamedTuple):
    """A character that Python does not take, and the one that was meant. Both count from 0."""

    line: int
    column: int
    written: str
    meant: str


@dataclass
class Fragment:
    """The lines of its nodes count from 1."""

    lines: list[str]  # with each of `marks` replaced
    statements: list[ast.stmt] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    foreign: int = 0  # how many of its lines do not even look like Python
    unread: set[int] = field(default_factory=set)  # the lines that could not be parsed, from 0


def parse_fragment(lines: Sequence[str]) -> Fragment:
    text = "\n".join(lines)
    if (statements := _parse(text, 0)) is not None:
        return Fragment(list(lines), statements)
    marks, plain = list(_marks(text)), list(map(list, lines))
    for mark in marks:
        plain[mark.line][mark.column] = mark.meant
    reader = _Reader(Fragment(list(map("".join, plain))))
    fragment = reader.fragment
    fragment.statements = reader.read(list(_logical_lines(fragment.lines)), 0)
    code = _lines_of_code(fragment.statements) if marks else set()
    fragment.marks = [mark for mark in marks if mark.line in code - fragment.unread]
    return fragment


def _parse(text: str, first: int) -> list[ast.stmt] | None:
    """`first` is the index of the text's first line in its block."""
    start = next((line for line in text.split("\n") if line.strip()[:1] not in ("", "#")), "")
    is_indented = start[:1].isspace()
    if not (tree := parsed("if 1:\n" * is_indented + text)):
        return None
    if first - is_indented:
        ast.increment_lineno(tree, first - is_indented)
    if is_indented and isinstance(opening := tree.body[0], ast.If):
        return [*opening.body, *opening.orelse, *tree.body[1:]]
    return tree.body


def _marks(text: str) -> Iterator[Mark]:
    line = start = done = 0
    for match in _MARK.finditer(text):
        for at in sorted({match.start(), match.end() - 1}) if match[1] else ():
            if breaks := text.count("\n", done, at):
                line, start = line + breaks, text.rfind("\n", 0, at) + 1
            done = at
            if text[at] in _PLAIN:
                yield Mark(line, at - start, text[at], _PLAIN[text[at]])


def _lines_of_code(statements: list[ast.stmt]) -> set[int]:
    """Those that are plainly code. `注意，结果` and `loss：0.5` would parse too."""
    lines: set[int] = set()
    for node in (node for top in statements for node in ast.walk(top)):
        if isinstance(node, ast.Expr):
            is_code = isinstance(node.value, ast.Call | ast.Await | ast.Yield)
        else:
            is_label = isinstance(node, ast.AnnAssign) and not node.value
            is_code = isinstance(node, ast.stmt | ast.ExceptHandler) and not is_label
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
            own = range(first - 1, node.end_lineno or 0)
            lines = lines.union(own) if is_code else lines.difference(own)
        elif isinstance(node, ast.Name) and not node.id.isascii():
            lines.discard(node.lineno - 1)
    return lines


class _Line(NamedTuple):
    """A line, with those that continue it."""

    start: int
    end: int
    indent: int


def _logical_lines(lines: Sequence[str]) -> Iterator[_Line]:
    at, never_closed = 0, 0
    while at < len(lines):
        state, end = scan(lines[at], State())[0], at + 1
        while state.is_open and end < len(lines) and never_closed < _MAX_DEPTH:
            state, end = scan(lines[end], state)[0], end + 1
        if state.is_open:  # then it must not swallow the rest
            end, never_closed = at + 1, never_closed + 1
        if lines[at].strip()[:1] not in ("", "#"):
            yield _Line(at, end, len(lines[at]) - len(lines[at].lstrip()))
        at = end


class _Reader:
    """Reads statement by statement, and where one fails, reads what is indented under it."""

    def __init__(self, fragment: Fragment) -> None:
        self.fragment = fragment

    def read(self, lines: list[_Line], depth: int) -> list[ast.stmt]:
        statements = []
        for group in self._groups(lines):
            head, text = group[0], self._text(group[0].start, group[-1].end)
            found = _parse(text, head.start)
            if found is None:
                found = _parse(_with_stars(text), head.start)
            if found is None:
                found = self._header(head)
                found += self.read(group[1:], depth + 1) if depth < _MAX_DEPTH else []
            statements += found
        return statements

    def _text(self, start: int, end: int) -> str:
        return "\n".join(self.fragment.lines[start:end])

    def _groups(self, lines: list[_Line]) -> list[list[_Line]]:
        groups: list[list[_Line]] = []
        for line in lines:
            if groups and (line.indent > groups[-1][0].indent or self._goes_on(groups[-1], line)):
                groups[-1].append(line)
            else:
                groups.append([line])
        return groups

    def _goes_on(self, group: list[_Line], line: _Line) -> bool:
        above, own = (self.fragment.lines[one.start] for one in (group[-1], line))
        is_decorated = above.lstrip().startswith("@") and group[-1].indent == line.indent
        return line.indent == group[0].indent and (is_decorated or bool(_CLAUSE.match(own)))

    def _header(self, line: _Line) -> list[ast.stmt]:
        """A statement's first line, without its body. Or else what can be told of that line."""
        text = _with_stars(self._text(line.start, line.end))
        margin = text[: line.indent]
        for ending in ("", f"\n{margin} pass", f"\n{margin}def _(): pass"):
            if found := _parse(text + ending, line.start):
                # Its body comes after it, so must not mistake a parameter for an outer name.
                is_scope = isinstance(found[0], ast.FunctionDef | ast.AsyncFunctionDef)
                return found + _unbinding(text, line.start) * is_scope
        self.fragment.unread.update(range(line.start, line.end))
        named = _NAMED_CALL.match(text)  # such as a signature with annotations
        name = named and _parse(f"{' ' * named.start(1)}{named[1]}", line.start)
        self.fragment.foreign += not (name or _LOOKS_LIKE_CODE.match(text))
        return [*(name or []), *_unbinding(text, line.start)]


def _with_stars(text: str) -> str:
    def star(match: re.Match[str]) -> str:
        is_followed = re.match(r"\s*[,)]", text[match.end() : match.end() + 200])
        return match[1] + ("*_ " if is_followed else "*_,") if match[2] else match[0]

    return _ELIDED.sub(star, text)


def _unbinding(text: str, first: int) -> list[ast.stmt]:
    """Stands for a line that was not read, and so may have bound any plain name in it."""
    may_bind = re.search(r"=|\b(def|class|for|as|import|lambda)\b", text)
    names = [name for name in _PLAIN_NAME.findall(text) if not keyword.iskeyword(name)]
    if not (may_bind and names) or re.match(r"\s*[$!%]", text):
        return []
    return _parse(f"del {', '.join(names)}", first) or []
