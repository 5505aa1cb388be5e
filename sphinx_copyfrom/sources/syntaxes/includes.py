"""Lines by which other tools bring a file into a page. They are noted, and the file is not read."""

import re

from .text import Text

FOREIGN_INCLUDE = "foreign-include"
_INCLUDE = re.compile(
    r"\s*(-+8<-+|\{\*.*\*\}$|\{!.*!\}$|\{%-?\s*include"
    r"|(\.\. +|`{3,}\{)(?!(literal)?include\b(?!-))[\w-]*include[\w-]*(::|\}))"
)


def is_foreign_include(line: str) -> bool:
    return bool(_INCLUDE.match(line))


def parse(text: Text, at: int) -> int | None:
    if not text.is_docstring and is_foreign_include(text.lines[at]):
        text.add_marker(at, FOREIGN_INCLUDE)
    return None  # it may open a fence or a directive too
