"""Join what Sphinx read of a page with our own parse, which knows where each thing is written."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from ..core.location import Location
from .document import Document, PageBlock


def merged(built: Document, own: Document) -> Document:
    """Sphinx decides what the page holds. Claims and prose come from our parse of the same text."""
    blocks = own.code_blocks
    if own.path and not own.cells:  # Sphinx sees a notebook only as another extension renders it
        blocks = list(_merged_blocks(blocks, built.built_blocks))
        if built.docstrings and not any(block.is_autodoc for block in blocks):
            blocks.append(PageBlock(lines=(), directive="auto", location=Location(own.path, 1)))
    return replace(
        own,
        is_from_sphinx=True,
        references=built.references,
        stray_markers=built.stray_markers,
        suppressions=own.suppressions if own.cells else built.suppressions,
        failures=built.failures or own.failures,
        included=built.included,
        code_blocks=blocks,
        docstrings=built.docstrings,
    )


def _merged_blocks(own: Sequence[PageBlock], built: Sequence[PageBlock]) -> Iterator[PageBlock]:
    twins = _twins(own, built)
    shown = {at: built[number] for number, at in twins.items()}
    generated: dict[int, list[PageBlock]] = defaultdict(list)  # by the own block that they follow
    last = -1
    for number, block in enumerate(built):
        if number in twins:
            last = twins[number]
        else:
            generated[last].append(block)
    yield from generated[-1]
    for at, block in enumerate(own):
        if at in shown and shown[at].words != block.words:
            is_moved = block.is_generated or len(shown[at].lines) != len(block.lines)
            yield replace(block, lines=shown[at].lines, line_ends=(), is_generated=is_moved)
        else:  # a tree lacks markers, comments, and the code of directives that draw pictures
            yield block
        yield from generated[at]


def _would_be_in_the_tree(block: PageBlock) -> bool:
    return bool(block.lines) and block.origin not in ("comment", "text")


def _twins(own: Sequence[PageBlock], built: Sequence[PageBlock]) -> dict[int, int]:
    """For each built block, the own one that has the same words, or else nearly the same."""
    left: dict[str, deque[int]] = defaultdict(deque)
    for at, block in enumerate(own):
        if _would_be_in_the_tree(block):
            left[block.words].append(at)
    twins = {n: left[block.words].popleft() for n, block in enumerate(built) if left[block.words]}
    unmatched = {words: places for words, places in left.items() if places}
    for number, block in enumerate(built):
        for words in get_close_matches(block.words, unmatched, 1) if number not in twins else ():
            twins[number] = unmatched[words].popleft()
            if not unmatched[words]:
                del unmatched[words]
    return twins
