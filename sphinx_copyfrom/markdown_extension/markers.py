"""Find the references in a page's lines, with the parser that `copyfrom check` uses."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt

from ..sources.markers import MENTION, Target, parse_line
from ..sources.mkdocs.syntax import add_rules


def replace_markers(lines: list[str], rendered: Callable[[Target], str]) -> list[str]:
    if not MENTION.search(text := "\n".join(lines)):
        return lines
    replaced = [[line] for line in lines]
    for number, paragraph, target in _markers(text):
        marker = MENTION.search(lines[number])
        assert marker
        head = lines[number][: marker.start()]
        margin = re.sub(r"[^\s>]", " ", head)
        above, below = [margin] * (number - 1 in paragraph), [margin] * (number + 1 in paragraph)
        replaced[number] = [*above, head + rendered(target), *below]
    return [line for own in replaced for line in own]


def _markers(text: str) -> Iterator[tuple[int, range, Target]]:
    """Each with the index of its line, and those of its paragraph."""
    tokens = _parser().parse(text)
    for opening, token in pairwise(tokens):
        if opening.type == "paragraph_open" and token.map and MENTION.search(token.content):
            paragraph = range(*token.map)
            for number, line in zip(paragraph, token.content.split("\n"), strict=False):
                if isinstance(target := parse_line(line), Target):
                    yield number, paragraph, target


@cache
def _parser() -> MarkdownIt:
    return add_rules(MarkdownIt("commonmark"), None).disable("inline")
