"""Join what Sphinx read of a page with our own parse, which knows where each thing is written."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import groupby

from ..core.location import Location
from .document import CODE_RUNNERS, AutodocRun, Document, PageBlock


def merged(built: Document, own: Document) -> Document:
    """Sphinx decides what the page holds. Claims and prose come from our parse of the same text."""
    blocks, runs = own.code_blocks, built.autodoc_runs
    directives = _directives(blocks, runs)
    if own.path and not own.is_program:  # Sphinx sees one only as another extension renders it
        blocks = list(_merged_blocks(own, built, directives))
    loaded = (b.location.path for b in own.code_blocks if b.attribute("file") is not None)
    return replace(
        own,
        is_from_sphinx=True,
        references=built.references,
        stray_markers=built.stray_markers,
        suppressions=own.suppressions if own.is_program else built.suppressions,
        failures=built.failures or own.failures,
        included=list(dict.fromkeys([*built.included, *loaded])),
        code_blocks=blocks,
        docstrings=[one for one in built.docstrings if one.is_changed],
        autodoc_runs=[r for n, r in enumerate(runs) if not (r.is_imported or n in directives)],
        is_generated=built.is_generated,
    )


def _directives(own: Sequence[PageBlock], runs: Sequence[AutodocRun]) -> dict[int, int]:
    """For each autodoc directive that Sphinx ran, the own block that stands for it."""
    left = {at: block for at, block in enumerate(own) if block.is_autodoc}
    found = {}
    for number, run in ((n, run) for n, run in enumerate(runs) if not run.is_nested):
        written = "." + re.split(r"[\s(\[]", run.argument)[0].replace("::", ".")
        for at, block in left.items():
            names = block.subject.names
            is_named = not names or any(f".{name}".endswith(written) for name in names)
            if block.directive == run.directive and is_named:
                found[number] = at
                del left[at]
                break
    return found


def _merged_blocks(
    page: Document, by_sphinx: Document, directives: Mapping[int, int]
) -> Iterator[PageBlock]:
    own, built = list(page.code_blocks), by_sphinx.built_blocks
    for number, at in directives.items():
        if by_sphinx.autodoc_runs[number].is_imported:
            own[at] = replace(own[at], docstrings=())  # they get blocks of their own
    with_code = (one for one in by_sphinx.docstrings if one.text)
    groups = deque(
        (*key, tuple(group)) for key, group in groupby(with_code, lambda d: (d.blocks_above, d.run))
    )
    twins = _twins(own, built)
    shown = {at: built[number] for number, at in twins.items()}
    generated: dict[int, list[PageBlock]] = defaultdict(list)  # by the own block that they follow
    last = -1
    for number in range(len(built) + 1):
        while groups and groups[0][0] <= number:
            _, run, docstrings = groups.popleft()
            at = directives.get(run, -1)
            location = own[at].location if at >= 0 else Location(page.path, 1)
            last = max(last, at)
            generated[last].append(
                PageBlock(lines=(), directive="auto", location=location, docstrings=docstrings)
            )
        if number in twins:
            last = twins[number]
        else:
            generated[last] += built[number : number + 1]
    yield from generated[-1]
    for at, block in enumerate(own):
        is_shown_as_written = at in shown and block.directive not in CODE_RUNNERS
        if is_shown_as_written and shown[at].words != block.words:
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
