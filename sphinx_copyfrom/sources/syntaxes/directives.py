"""reST's directives for code, such as `code-block`, and those of `sphinx.ext.doctest`."""

import re

from ..document import CODE_RUNNERS, PYTHON_LANGUAGES, TEST_DIRECTIVES
from ..prompts import starts_with_prompt
from .prompts import end_of_prompts
from .text import Text

CODE_DIRECTIVES = ("code", "code-block", "sourcecode", *TEST_DIRECTIVES)
_DIRECTIVE = re.compile(r"\s*(?:[-*] +)*\.\.\s+([\w:.-]+?)\s?::\s*(.*)")


def parse(text: Text, at: int) -> int | None:
    match = _DIRECTIVE.fullmatch(text.lines[at]) if text.is_rest(at) else None
    if not match:
        return None
    name, margin = match[1].lower(), text.lines[at].index("..")
    if name not in CODE_DIRECTIVES and not _holds_a_cell(text, at, name, match[2]):
        return at + 1  # its content may hold blocks
    if text.is_docstring:
        end = _end_in_docstring(text, at, margin, _language(name, match[2]))
    else:
        end = text.end_of_indent(at, margin)
    add_directive(text, name, match[2], at, end)
    return end


def _holds_a_cell(text: Text, at: int, name: str, argument: str) -> bool:
    """In a docstring, the prompts of a `plot` are ordinary ones, which doctest runs too."""
    if not text.is_docstring or name not in CODE_RUNNERS or (argument and name != "ipython"):
        return False
    end = text.end_of_indent(at, text.lines[at].index(".."))
    return any(text.lines[at + 1 : end]) and not any(map(starts_with_prompt, text.lines[at:end]))


def add_directive(text: Text, name: str, argument: str, at: int, end: int) -> None:
    first = text.after_options(at + 1, end)
    text.add(
        range(first, end),
        options=range(at + 1, first),
        start=at,
        origin="directive",
        directive=name,
        language=_language(name, argument),
        argument=argument,
    )


def _language(name: str, argument: str) -> str:
    """The argument of a test directive is its groups."""
    if name in (*TEST_DIRECTIVES, *CODE_RUNNERS):
        return "" if name == "doctest" else "none"
    return argument.partition(" ")[0]


def _end_in_docstring(text: Text, at: int, margin: int, language: str) -> int:
    """Code that lost its indent is still code. Dropping it would let the rest pass."""
    lines = text.lines
    end = first = text.next_filled(text.after_options(at + 1, len(lines)))
    if first < len(lines) and text.indent(first) <= margin:
        while end < len(lines) and starts_with_prompt(lines[end]):
            end = text.next_filled(end_of_prompts(text, end))
        if at == 0 and end == first:  # Python removes the indent below a docstring's first line
            while end < len(lines) and not text.starts_markup(end):
                end += 1
        return end
    is_python = language.lower() in PYTHON_LANGUAGES
    while end < len(lines):
        is_ragged = is_python and lines[end - 1] and not text.starts_markup(end)
        if lines[end] and text.indent(end) <= margin and not is_ragged:
            break
        end = end_of_prompts(text, end) if starts_with_prompt(lines[end]) else end + 1
    return end
