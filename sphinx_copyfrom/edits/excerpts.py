"""The part of a long page around an edit, which is far quicker to parse than all of it."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import pairwise

from ..sources.fences import Fence, fence_stacks
from ..sources.source import Edit, Source

# Blocks on each side. One block can change how the next is read, as a final `::` does.
_NEIGHBOURS = 3


def excerpt(file: Source, edit: Edit, markup: str) -> tuple[str, str]:
    """The text before and after the edit."""
    starts = _block_starts(file, markup)
    start = starts[max(bisect_right(starts, edit.start) - 1 - _NEIGHBOURS, 0)]
    end = starts[min(bisect_left(starts, edit.end) + _NEIGHBOURS, len(starts) - 1)]
    text = file.text
    return text[start:end], text[start : edit.start] + edit.text + text[edit.end : end]


@lru_cache(maxsize=8)
def fences_above(file: Source, first: int = 1) -> list[list[Fence]]:
    """For each line from `first` on, the fences that are open above it."""
    return [[], *fence_stacks(file.lines[first - 1 :])]


@lru_cache(maxsize=8)
def _block_starts(file: Source, markup: str) -> list[int]:
    numbers = [
        number
        for number, (above, line) in enumerate(pairwise(file.lines), 2)
        if not above.strip() and line[:1].strip()
        if markup != "markdown" or not fences_above(file)[number - 1]
    ]
    return [0, *map(file.offset, numbers), len(file.text)]
