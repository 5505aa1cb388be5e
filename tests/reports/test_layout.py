"""Underlines, marked words, groups and counts, as text and in a browser."""

import pytest
from playwright.sync_api import expect
from support import Site, with_example

from sphinx_copyfrom import Finding, Report
from sphinx_copyfrom.reports import render
from sphinx_copyfrom.reports.layout import report_lines


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("layout"))
    refuses = "def need(thing):\n    raise OSError(f'no {thing} here')\n"
    needing = [
        with_example(n, f">>> import lib\n>>> lib.need({n!r})") for n in ("gpu", "tpu", "npu")
    ]
    site.library(refuses, "def scale(x, factor=2): pass\n", *needing)
    site.page("lib.gpu", "lib.tpu")
    site.page("lib.npu", *(f"lib.missing{number}" for number in range(6)), name="deep/other.rst")
    site.write("docs/api.rst", ".. py:function:: lib.scale(x, factor=3)\n")
    done = site.cli("check", "--claims", "--format=html=report.html")
    return done.stdout, site.root / "report.html"


def test_one_cause_is_explained_once_and_every_place_is_named(checked):
    text, _ = checked
    assert text.count("Traceback") == 1
    assert "= the same cause in 2 more places:" in text
    assert text.count("[example-failed]") == 3


def test_a_long_run_ends_with_counts(checked):
    lines = checked[0].splitlines()
    assert lines[(at := lines.index("  6  missing-target")) : at + 4] == [
        "  6  missing-target",
        "  3  example-failed",
        "  1  signature-mismatch",
        "'copyfrom fix' can mend up to 1",
    ]


@pytest.mark.parametrize(
    ("line", "shown", "gap"),
    [
        ("\t调用 lib.gone 函数", "调用 lib.gone 函数", 5),
        (f"{'a' * 300} lib.gone {'b' * 300}", f"...{'a' * 24} lib.gone {'b' * 66}...", 28),
    ],
    ids=["wide", "long"],
)
def test_the_underline_stands_under_the_span(tmp_path, line, shown, gap):
    (page := tmp_path / "page.rst").write_text(line)
    column = line.index("lib.gone") + 1
    span = {"line": 1, "column": column, "end_line": 1, "end_column": column + 8}
    report = Report(
        findings=(Finding(rule="unknown-name", path=str(page), message="m", subject="s", **span),)
    )
    assert render(report, "text").splitlines()[1:3] == [
        f"    1 | {shown}",
        f"      | {' ' * gap}^^^^^^^^",
    ]


def test_colour_marks_the_changed_words_and_needs_no_carets():
    detail = "- size is 10 cm\n+ size is 12 cm"
    report = Report(
        findings=(Finding(rule="r", path="p", line=0, message="m", subject="s", detail=detail),)
    )
    pieces = [piece for line in report_lines(report, in_colour=True) for piece in line]
    assert [p for p in pieces if p[1].endswith("-word")] == [("10", "old-word"), ("12", "new-word")]
    assert not any("^" in text for text, _ in pieces)


@pytest.mark.slow
def test_groups_filters_and_history_in_a_browser(checked, page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(checked[1].as_uri())
    shown = page.locator("main article:visible")
    expect(shown).to_have_count(8)
    page.get_by_text("Show 2 more with the same cause").click()
    expect(shown).to_have_count(10)
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.select_option("[name=page]", "docs/page.rst")
    expect(shown).to_have_count(2)
    # Only what this page has is offered, so no count leads to an empty list.
    assert page.locator("[name=rule] option").all_inner_texts() == [
        "Any rule",
        "example-failed (2)",
    ]
    page.locator("[name=text]").press_sequentially("oserror TPU")
    expect(shown).to_have_count(1)

    link = page.url
    page.go_back()
    expect(shown).to_have_count(2)
    page.go_back()
    expect(shown).to_have_count(10)
    page.goto("about:blank")
    page.goto(link)
    expect(shown).to_have_count(1)
    expect(page.locator("[name=text]")).to_have_value("oserror TPU")
