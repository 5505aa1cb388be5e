"""The code blocks that a page holds itself."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate, takewhile

from docutils import nodes

from .document import PYTHON_LANGUAGES, PageBlock, Placement, Subject, line_ends_of
from .fences import fence_language, read_fence
from .locating import Locator
from .names import names_used
from .source import Source
from .standins import OBJECT
from .syntaxes import scan_blocks
from .syntaxes.fences import fence_attributes

_OPENS_BLOCK = re.compile(r"```|~~~|\.\. |:")
_REACH = 50  # lines above a block in which its fence and its lead-in are looked for


def read_code_blocks(
    tree: nodes.document,
    locator: Locator,
    topics: Mapping[nodes.Element, tuple[str, ...]],
    placements: Mapping[nodes.Element, Placement],
) -> Iterator[PageBlock]:
    """In the page's order, with a block of no lines where a build will put docstrings or a file."""
    for node in tree.findall(nodes.Element):
        if OBJECT in node.attributes and node[OBJECT][0].startswith("auto"):
            yield PageBlock(
                lines=(),
                origin="directive",
                directive=node[OBJECT][0],
                attributes=node["options"],
                location=locator.take(node, node[OBJECT][1]),
                subject=Subject(topics.get(node, ())),
            )
        elif _names_something(node):
            yield PageBlock(
                lines=(),
                origin="directive",
                directive=node["directive"],
                argument=node["argument"],
                attributes=node["options"],
                location=locator.take(node, node["argument"] or node["directive"]),
            )
        elif isinstance(node, nodes.doctest_block | nodes.literal_block):
            is_error = isinstance(node.parent, nodes.system_message)
            if node.astext().strip() and not is_error:
                block = _block(node, locator, topics.get(node))
                yield replace(block, placement=placements.get(node))


def _names_something(node: nodes.Element) -> bool:
    """Whether a directive names a file or a kernel. Any content is then no code."""
    name = node.get("directive")
    if name in ("plot", "jupyter-execute"):
        return bool(node["argument"])
    if name == "code-cell":
        return "load" in dict(node["options"])
    return name in ("literalinclude", "jupyter-kernel")


def _block(node: nodes.Element, locator: Locator, about: tuple[str, ...] | None) -> PageBlock:
    text, language = node.astext().strip("\n"), node.get("language", "")
    owner = about[0] if about else ""
    if about is not None and language.lower() in PYTHON_LANGUAGES:
        about = (*about, *names_used(text, about))
    location = locator.take_block(node, text)
    above = locator.source(location.path).lines[max(location.line - _REACH, 0) : location.line - 1]
    above = [line.strip() for line in reversed(above) if line.strip()]
    block = PageBlock(
        lines=tuple(text.split("\n")),
        language=language,
        line_ends=_line_ends(text.split("\n"), locator.source(location.path), location.line),
        location=location,
        markup_lines=_markup_lines(locator.source(location.path), location.line),
        lead_in=next((line[-80:] for line in above if not _OPENS_BLOCK.match(line)), ""),
        owner=owner,
        subject=Subject(tuple(dict.fromkeys(about or ()))),
    )
    if isinstance(node, nodes.doctest_block):
        return replace(block, origin="paragraph")
    if "directive" in node.attributes:
        name, argument, options = node["directive"], node["argument"], node["options"]
        return replace(
            block, origin="directive", directive=name, argument=argument, attributes=options
        )
    if above and (fence := read_fence(above[0])):
        language = fence_language(fence.info) if "{" in language else language
        return replace(
            block, language=language, origin="fence", attributes=fence_attributes(fence.info)
        )
    return block


def _markup_lines(source: Source, first: int) -> tuple[int, int]:
    """How many lines its fence or directive takes above its code, and below."""
    for distance in range(1, min(_REACH, first)):
        line = source.line(first - distance).strip()
        if (fence := read_fence(line)) or line.startswith(".. "):
            return (distance, int(bool(fence))) if fence or "::" in line else (0, 0)
        if line[:1] not in ("", ":"):
            break
    return 0, 0


def _line_ends(lines: list[str], source: Source, first: int) -> tuple[str, ...]:
    """From the file, since docutils strips them. In a table, a line's end is not the block's."""
    written = (source.line(first + number).expandtabs() for number in range(len(lines)))
    return line_ends_of(
        own if own.rstrip().endswith(line.strip()) else ""
        for line, own in zip(lines, written, strict=True)
    )


def scan_page(source: Source, markup: str | None) -> list[PageBlock]:
    blocks = scan_blocks(source.lines, "markdown" if markup == "markdown" else "rst")
    return [block.in_page(source.span(block.numbers[0] + 1, block.text)) for block in blocks]


def with_scanned(
    parsed: Iterable[PageBlock],
    source: Source,
    markup: str | None,
    encoding: str,
    done: Iterable[int],
) -> list[PageBlock]:
    """Add the blocks that only a reading of the plain lines finds. Those at `done` are known."""
    # To Markdown, a fence that is indented under a MkDocs admonition is part of a literal block.
    blocks = [
        block
        for block in parsed
        if not (
            markup == "markdown" and block.origin == "literal" and any(map(read_fence, block.lines))
        )
    ]
    path = str(source.path)
    own = (block for block in blocks if block.location.path == path)
    taken = {block.location.line + n for block in own for n in range(len(block.lines))}
    taken.update(done)
    extra = [
        _as_missed(block)
        for block in scan_page(source, markup)
        if taken.isdisjoint(block.location.line + n for n in range(max(len(block.lines), 1)))
    ]
    blocks = list(_with_included_comments(blocks, path, encoding))
    lines = [b.location.line if b.location.path == path else 0 for b in blocks]
    # A block of an included file stays behind the page's own block before it.
    keys = [*accumulate(lines, max), *(block.location.line for block in extra)]
    return [
        block for _, block in sorted(zip(keys, blocks + extra, strict=True), key=lambda p: p[0])
    ]


def _as_missed(block: PageBlock) -> PageBlock:
    """A paragraph of prompts that the parser missed is text, unless a lost space is the cause."""
    if block.origin == "paragraph" and not block.lines[0][3:4].strip():
        return replace(block, origin="text")
    return block


def _with_included_comments(
    blocks: Iterable[PageBlock], page: str, encoding: str
) -> Iterator[PageBlock]:
    """Only part of a file may be included, so a comment counts if the block beside it does."""

    @cache
    def scanned(path: str) -> list[PageBlock]:
        markup = "markdown" if path.endswith(".md") else "rst"
        return scan_page(Source.for_display(path, encoding), markup)

    def comments(run: Iterable[PageBlock]) -> list[PageBlock]:
        return list(takewhile(lambda block: block.origin == "comment", run))

    for block in blocks:
        path, line = block.location.path, block.location.line
        others = scanned(path) if path != page and block.lines else []
        yield from reversed(comments(b for b in reversed(others) if b.location.line < line))
        yield block
        below = comments(b for b in others if b.location.line >= line + len(block.lines))
        yield from (b for b in below if (b.directive, b.argument) == ("skip", "end"))
