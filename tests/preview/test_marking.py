"""Marking the words that differ between two pages."""

import re

import pytest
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


def marks(html):
    return re.findall(r'change="(\d+)"[^>]*>(.*?)</(?:ins|del)>', html, re.DOTALL)


def test_changes_that_may_not_be_in_view_together_are_shown_one_by_one():
    page = "<ul><li><p>One {0} and {0}.</p></li>\n<li><p>Two {0}, {1} {0}.</p></li></ul>"
    marked = mark(*(page.format(word, "far " * 30) for word in ("old", "new")))
    assert marks(marked.after) == [("0", "new"), ("0", "new"), ("1", "new"), ("2", "new")]


def test_each_of_very_many_edits_is_a_difference():
    page = "".join(f"<p>Item {n} {'is long ' * 20}and {{0}}.</p>\n" for n in range(600))
    marked = mark(page.format("old"), page.format("new"))
    assert marks(marked.before) == [(str(number), "old") for number in range(600)]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("Это значение верно", "Это назначение верно", ["назначение"]),
        ("un élève âgé", "un élevé âgé", ["élevé"]),
        ("un e\u0301le\u0300ve", "un e\u0301leve\u0301", ["e\u0301leve\u0301"]),
        ("यह किताब है", "यह किताबें है", ["किताबें"]),
        ("默认值为一。", "默认值为二。", ["二"]),
        ("默认值为0", "默认值为 0", ["为 0"]),
        ("a b\nc", "a\nb  c", []),
        ("默认\n值为 <em>x</em>", "默认值\n为\n<em>x</em>", []),
    ],
)
def test_whole_words_are_marked_and_wrapping_is_not(old, new, marked):
    assert [text for _, text in marks(mark(f"<p>{old}</p>", f"<p>{new}</p>").after)] == marked


def test_the_other_side_shows_where_added_words_would_stand():
    marked = mark("<p>One.</p><p>two.</p>", "<p>One.</p><p>And two.</p>")
    assert marked.before == '<p>One.</p><p><del data-copyfrom-change="0"></del>two.</p>'


def test_a_change_of_emphasis_alone_is_marked():
    marked = mark("<p>Some words.</p>", "<p>Some <strong>words</strong>.</p>")
    assert re.findall(r"<ins[^>]*>(.*?)</ins>", marked.after) == ["words"]
