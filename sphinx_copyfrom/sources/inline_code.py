"""The inline code and the Python roles of a paragraph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..core.location import Location
from .document import Paragraph
from .old_wording import calls_old

_SPAN = re.compile(
    r"(?:(?<![\w:]):(?P<rest>[\w:+.-]+):|\{(?P<myst>[\w:+.-]+)\})?"
    r"(?<![`\\])(?P<ticks>`++)(?P<text>.+?)(?<!`)(?P=ticks)(?!`)(?P<link>_(?=_?(?!\w)))?",
    re.DOTALL | re.ASCII,
)
_TITLED = re.compile(r"(?P<title>[^<>]*?)\s+<(?P<target>[~.]*[A-Za-z_][\w.]*)>", re.DOTALL)
_NAME = re.compile(r"[~.]*[A-Za-z_][\w.]*(\(\))?", re.ASCII)
_CALL_AS_TITLE = re.compile(r"([\w.]+\([^()]*\))\s+<", re.ASCII)
_OBJECT_ROLES = (
    "any",
    "attr",
    "class",
    "const",
    "data",
    "deco",
    "exc",
    "func",
    "meth",
    "mod",
    "obj",
)
_CODE_ROLES = ("", "code", "literal", "py", "python")


@dataclass(frozen=True)
class InlineCode:
    """Code that is wrapped gives one of these for each line."""

    location: Location
    text: str
    role: str  # such as "meth"; empty for plain code, and for the title of a role
    paragraph: Paragraph
    offset: int  # in the paragraph

    @property
    def is_old(self) -> bool:
        """Whether the text says that it is of an earlier version."""
        age = self.paragraph.age
        return age == "past" or calls_old(self.paragraph.text, self.offset, in_note=age == "change")


def inline_code(paragraph: Paragraph) -> Iterator[InlineCode]:
    for span in _SPAN.finditer(paragraph.text):
        role = (span["rest"] or span["myst"] or "").removeprefix("py:")
        if span["link"] or span["text"][0] == "!":
            continue
        if role not in (*_OBJECT_ROLES, *_CODE_ROLES):
            if call := _CALL_AS_TITLE.match(span["text"]):
                yield from _lines(paragraph, span.start("text"), call[1], "")
            continue
        role, start = role * (role in _OBJECT_ROLES), span.start("text")
        titled = _TITLED.fullmatch(span["text"]) if len(span["ticks"]) == 1 else None
        if titled and (role or "." in titled["target"]):
            yield from _lines(
                paragraph, start + titled.start("target"), titled["target"], role or "obj"
            )
            if _NAME.fullmatch(titled["title"]):
                yield from _lines(paragraph, start, titled["title"], "")
        else:
            is_default_role = len(span["ticks"]) == 1 and span["text"][0] == "~"
            yield from _lines(paragraph, start, span["text"], role or "obj" * is_default_role)


def _lines(paragraph: Paragraph, offset: int, text: str, role: str) -> Iterator[InlineCode]:
    for line in text.split("\n"):
        code = line.strip().lstrip("~." if role else "")
        start = offset + line.find(code)
        if code and (location := paragraph.locate(start, len(code))):
            yield InlineCode(location, code, role, paragraph, start)
        offset += len(line) + 1
