"""Markdown's fences, and MyST's directives, which are fences too."""

import re

from ..fences import closing_index, fence_language, read_fence
from .directives import CODE_DIRECTIVES, add_directive
from .text import Text

_INFO = re.compile(r"\{([\w:-]+)\}\s*(.*)|.*")
_ATTRIBUTE = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)')""")
_WORDS = re.compile(r"\b(notest|continuation)\b")  # those of pytest-markdown-docs


def parse(text: Text, at: int) -> int | None:
    fence = read_fence(text.lines[at]) if text.markup != "rst" else None
    if not fence or not (info := _INFO.fullmatch(fence.info)):
        return None
    if ">" in fence.prefix or (text.is_docstring and _underlines_a_title(text, at)):
        return at + 1
    is_unclosed = fence.marks in text.unclosed_fences
    end = None if is_unclosed else closing_index(text.lines, at, fence)
    if end is None:
        text.unclosed_fences.add(fence.marks)
        if not (text.is_docstring and fence.info and fence.marks[0] != ":"):
            return at + 1
        end = len(text.lines)
    if info[1] in CODE_DIRECTIVES:
        add_directive(text, info[1], info[2], at, end)
    elif info[1] or fence.marks[0] == ":":  # it holds markup
        text.closing_fences.add(end)
        text.rest_until = max(text.rest_until, end if info[1] == "eval-rst" else 0)
        return at + 1
    else:
        first = text.after_options(at + 1, end) if text.is_docstring else at + 1
        text.add(
            range(first, end),
            options=range(at + 1, first),
            start=at,
            origin="fence",
            language=fence_language(fence.info),
            attributes=fence_attributes(fence.info),
        )
    return end + 1


def fence_attributes(info: str) -> tuple[tuple[str, str], ...]:
    pairs = tuple((name, one or other) for name, one, other in _ATTRIBUTE.findall(info))
    return pairs + tuple((word, "") for word in _WORDS.findall(_ATTRIBUTE.sub("", info)))


def _underlines_a_title(text: Text, at: int) -> bool:
    marks, above = text.lines[at].strip(), text.lines[at - 1].strip() if at else ""
    return len(set(marks)) == 1 and 0 < len(above) <= len(marks) and above[-1] not in ":.`~"
