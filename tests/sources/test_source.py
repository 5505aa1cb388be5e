"""The text of one file, the places in it, and its fences."""

from dataclasses import astuple
from pathlib import Path

import pytest

from sphinx_copyfrom.sources.fences import closing_index, open_fences, read_fence
from sphinx_copyfrom.sources.source import Source


@pytest.mark.parametrize(
    ("arguments", "span"),
    [
        ((1, "a"), (1, 10, 1, 11)),
        ((1, "a", 10), (1, 13, 1, 14)),
        ((1, "absent"), (1, 3, 1, 14)),
        ((2, "f(x,\ny)"), (2, 3, 3, 7)),
    ],
)
def test_spans(arguments, span):
    source = Source(Path("page"), "\ufeff  :param a: a\r\n中 f(x,\r\n    y)".encode(), "utf-8")
    assert astuple(source.span(*arguments))[1:] == span


@pytest.mark.parametrize(
    ("line", "fence"),
    [
        ("```python", ("", "```", "python")),
        ("> 1. ~~~~ {note} a", ("> 1. ", "~~~~", "{note} a")),
        ("  :::{tip}", ("  ", ":::", "{tip}")),
        ("```not a fence```", None),
        ("text ```", None),
        ("``", None),
    ],
)
def test_a_fence(line, fence):
    assert read_fence(line) == fence


def test_only_an_equal_or_longer_bare_fence_closes():
    lines = ["````{note}", "```py", ">>> ```", "```py", "```", "`````"]
    assert closing_index(lines, 1, read_fence(lines[1])) == 4
    assert closing_index(lines, 0, read_fence(lines[0])) == 5
    assert [fence.info for fence in open_fences(lines[:2])] == ["{note}", "py"]
    assert open_fences(lines) == []
