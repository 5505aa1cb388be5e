"""Marking the words that differ between two pages."""

import re

from generators import soup
from hypothesis import given

from sphinx_copyfrom.preview.pulls.marking import mark

HTML = soup(
    "<p>",
    "</p>",
    "a",
    "b",
    " ",
    "\n",
    "中",
    "&amp;",
    "<img src='x'>",
    "<!-- c -->",
    "<svg>",
    "</svg>",
    "<pre>",
    "<code>",
    '<a href="x">',
    "</a>",
    noise=False,
)


@given(HTML, HTML)
def test_marking_only_adds_marks(before, after):
    marked = mark(before, after)
    assert [re.sub("</?(ins|del)[^>]*>", "", side) for side in marked[:2]] == [before, after]
    assert mark(before, before).places == 0


def test_changes_in_neighbouring_tabs_are_shown_one_by_one():
    tabs = "<div><p>One {0}.</p>\n<p>Two {0}.</p>\n</div><div><p>Three {0}.</p>\n</div>"
    marked = mark(tabs.format("old"), tabs.format("new"))
    assert re.findall(r'change="(\d)"', marked.after) == ["0", "0", "1"]
