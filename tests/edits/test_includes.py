"""Findings and edits stay in the part of a file that a page includes."""

import re

import pytest
from support import Site, command_findings, sphinx_findings, with_example

LIBRARY = "def f(x=1, unit='é'): pass\n" + with_example("shown", ">>> import lib\n>>> lib.shown()")
WRONG, RIGHT = (f".. py:function:: lib.f(x={x}, unit='é')" for x in (2, 1))
MYST = "```{{py:function}} lib.f(x={}, unit='é')\n```"


def thrice(text, middle=None):
    """Only lines 5 to 8 are included, and the text starts on line 6."""
    text, middle = (
        (own + "\n\n")[: None if "\n" not in own else -1] for own in (text, middle or text)
    )
    return f"{text}START\n\n\n{middle}END\n\n{text}"


def rest(options, name):
    return f".. include:: {name}.txt\n" + "".join(f"   :{option}\n" for option in options)


def myst(options, name):
    return f"```{{include}} {name}.txt\n" + "".join(f":{option}\n" for option in options) + "```\n"


TEXTS = ["start-after: START", "end-before: END"]
NUMBERS = ["start-line: 4", "end-line: 7"]
# The page, and whether the included file is Markdown.
PAGES = {
    "texts.rst": (rest(TEXTS, "texts"), False),
    "numbers.rst": (rest(NUMBERS, "numbers"), False),
    "negative.rst": (rest(["start-line: -7", "end-line: -4"], "negative"), False),
    "twice.rst": (rest(TEXTS, "twice") + "\n" + rest(TEXTS, "twice"), False),
    "nested.rst": (".. note::\n\n   " + rest(TEXTS, "nested").replace("\n", "\n   "), False),
    "parser.rst": (rest([*TEXTS, "parser: myst_parser.sphinx_"], "parser"), True),
    "evaluated.md": (f"```{{eval-rst}}\n{rest(TEXTS, 'evaluated')}```\n", False),
    "after.md": (myst(TEXTS, "after"), True),
    "lines.md": (myst(NUMBERS, "lines"), True),
}


def project(root, text_of):
    site = Site(root)
    site.library(LIBRARY)
    site.settings("packages = ['lib']")
    for name, (page, is_markdown) in PAGES.items():
        site.write(f"docs/{name}", page)
        site.write(f"docs/{name.partition('.')[0]}.txt", text_of(is_markdown))
    return site


def included(site):
    return {name: site.read(f"docs/{name.partition('.')[0]}.txt") for name in PAGES}


@pytest.mark.slow
def test_fix(tmp_path):
    site = project(tmp_path, lambda is_markdown: thrice(MYST.format(2) if is_markdown else WRONG))
    assert {finding.line for finding in site.check(claims=True).findings} == {6}
    assert site.cli("fix").returncode == 0
    assert included(site) == {
        name: thrice(MYST.format(2), MYST.format(1)) if is_markdown else thrice(WRONG, RIGHT)
        for name, (_, is_markdown) in PAGES.items()
    }


@pytest.mark.slow
def test_a_build_gives_the_same_lines(tmp_path):
    site = project(tmp_path, lambda _: thrice("COPY-FROM: lib.gone"))
    site.conf()
    found = command_findings(site)
    assert [line for _, line, _, _ in found] == [6] * len(PAGES)
    assert sphinx_findings(site.build("dummy")) == found


@pytest.mark.slow
def test_an_edit_may_not_move_the_lines_that_a_page_counts(tmp_path):
    marker = "COPY-FROM: lib.shown"
    site = project(tmp_path, lambda _: thrice(marker))
    said = site.cli("expand", "--in-place").stdout
    counted = {"numbers.rst", "negative.rst", "lines.md"}
    assert set(re.findall(r"(\w+\.\w+) would include another part", said)) == counted
    for name, text in included(site).items():
        assert re.fullmatch(f"{marker}\n\nSTART\n(.*)END\n\n{marker}\n\n", text, re.S)
        assert (marker in text.split("START")[1].split("END")[0]) == (name in counted)


@pytest.mark.slow
def test_other_ways_to_cut_a_file(site):
    site.library(LIBRARY)
    site.settings("packages = ['lib']\nrun-inline = true")
    site.write(
        "docs/a.rst", rest(["end-before: START"], "a") + "\n" + rest(["start-after: END"], "a")
    )
    site.write("docs/a.txt", thrice(WRONG))
    site.write("docs/b.rst", rest(["encoding: latin-1"], "b"))
    latin = site.write("docs/b.txt", ".. py:function:: lib.f(x=1, unit=0)")
    site.write("docs/c.rst", WRONG + "\n\nText.\n")
    site.write("docs/unasked.rst", ".. include:: c.rst\n   :start-after: x=2, unit='é')\n")
    site.write("docs/d.rst", rest(TEXTS, "d"))
    site.write("docs/d.txt", thrice(">>> 1\n2\n").replace("2\nEND", "2\n\nEND"))
    site.write("docs/e.rst", rest(["start-after: START"], "e"))
    site.write("docs/e.txt", "shwon\n=====\n\nSTART\n\nCOPY-FROM: lib.shwon\n")
    said = site.cli("fix", "--unsafe", *(f"docs/{name}.rst" for name in "abce")).stdout
    assert site.read("docs/a.txt") == thrice(RIGHT, WRONG)
    assert latin.read_bytes() == RIGHT.encode("latin-1")
    assert "unasked.rst would include another part" in said
    assert site.read("docs/c.rst").startswith(WRONG)
    assert site.read("docs/e.txt") == "shwon\n=====\n\nSTART\n\nCOPY-FROM: lib.shown\n"
    assert site.cli("update", "docs/d.rst").returncode == 0
    assert re.findall(r">>> 1\n(\d)", site.read("docs/d.txt")) == ["2", "1", "2"]
