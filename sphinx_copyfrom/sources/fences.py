"""Recognise a Markdown fence in a line of text, where no parser is at hand."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# The indent, the marks of quotations, and the bullets or numbers of lists.
LINE_PREFIX = re.compile(r"[\s>]*+(?:(?:[-*+•:]|\(?(?:\d+|#|[a-zA-Z])[.)])\s++)*+")
_FENCE = re.compile(rf"({LINE_PREFIX.pattern})(`{{3,}}+(?!.*`)|~{{3,}}+|:{{3,}}+)(.*)")


class Fence(NamedTuple):
    """A line that opens or closes a block. In "- ```py", the parts are "- ", "```" and "py"."""

    prefix: str
    marks: str
    info: str

    def closes(self, opening: "Fence") -> bool:
        return self.marks.startswith(opening.marks) and not self.info


def read_fence(line: str) -> Fence | None:
    match = _FENCE.fullmatch(line)
    return Fence(match[1], match[2], match[3].strip()) if match else None


def fence_language(info: str) -> str:
    """From `python title="a"`, `python{hl_lines=1}`, `{.python}` or `{ #id .python .copy }`."""
    if not info.lstrip().startswith("{"):
        return (re.match(r"\s*\.?([\w#+.-]*)", info) or ["", ""])[1]
    bare = re.sub(r"""(["']).*?\1""", "", info)
    return (re.search(r"[{\s]\.([\w+-]+)", bare) or re.match(r"\s*\{([\w+-]*)", bare) or ["", ""])[
        1
    ]


def closing_index(lines: Sequence[str], at: int, opening: Fence) -> int | None:
    """The index of the line that closes the fence at index `at`."""
    fences = ((n, read_fence(lines[n])) for n in range(at + 1, len(lines)))
    depth = opening.prefix.count(">")  # so that the output ">>> ```" closes nothing
    return next(
        (
            n
            for n, f in fences
            if f and f.closes(opening) and "".join(f.prefix.split()) == ">" * depth
        ),
        None,
    )


def open_fences(lines: Iterable[str]) -> list[Fence]:
    """The fences that are still open after these lines, the outermost first."""
    return [[], *fence_stacks(lines)][-1]


def fence_stacks(lines: Iterable[str]) -> Iterator[list[Fence]]:
    """The fences that are open after each line."""
    stack: list[Fence] = []
    for fence in map(read_fence, lines):
        if not fence:
            pass
        elif closed := [n for n, opening in enumerate(stack) if fence.closes(opening)]:
            stack = stack[: closed[0]]
        elif not stack or stack[-1].marks[0] == ":" or re.match(r"\{(?!code)", stack[-1].info):
            stack = [*stack, fence]  # it stands in markup, and not in code
        yield stack
