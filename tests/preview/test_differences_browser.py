"""What a reviewer is shown of edits that are easy to miss, or to list wrongly."""

import json
import random
import textwrap

import pytest
from playwright.sync_api import expect
from previewing import changes, previewed

pytestmark = pytest.mark.slow

WORDS = "value tensor 默认值 значение élève of the and 参数 shape".split()  # noqa: SIM905
FILLER = "".join(f"Paragraph {number}.\n\n" for number in range(60))
PROSE = "Some words, with ``inline code`` and *more than one* kind of markup in them. " * 4
SEEDS = range(3)


def edited_page(seed):
    """A page before and after some edits, and how many. Each edit has words of its own."""
    generator, edits = random.Random(seed), 0

    def text(length):
        nonlocal edits
        sides = [[], []]
        for _ in range(generator.randint(3, length)):
            word = generator.choice(WORDS)
            pair = word, word
            if generator.random() < 0.015:
                old, new, edits = f"old{edits}x", f"new{edits}x", edits + 1
                pair = generator.choice([(old, new), (old, ""), ("", new)])
            for side, own in zip(sides, pair, strict=True):
                side += filter(None, [own])
        return [f"A {' '.join(side)}" for side in sides]

    def block(start, margin, length):
        parts = [text(length) for _ in range(generator.randint(2, 5))]
        return [start + "".join(f"{margin}{part[side]}\n" for part in parts) for side in (0, 1)]

    kinds = [
        ("", "", 60),
        ("", "- ", 150),
        ("::\n\n", "   ", 30),
        (".. note::\n\n", "   ", 60),
        (".. list-table::\n\n", "   * - ", 60),
    ]
    blocks = [block(*generator.choice(kinds)) for _ in range(12)]
    return ["\nThen:\n\n".join(own[side] for own in blocks) for side in (0, 1)], edits


def write(repo, is_new):
    def titled(name, text):
        repo.write(f"docs/{name}.rst", f"Title\n=====\n\n{text}\n")

    repo.conf("html_theme = 'furo'\ndel html_sidebars")
    for seed in SEEDS:
        titled(f"edited{seed}", edited_page(seed)[0][is_new])
    width, chinese = (40, "中文\n句子") if is_new else (70, "中\n文句子")
    titled("wrapped", f"{textwrap.fill(PROSE, width)}\n\n{chinese}")
    titled("grows", f"{FILLER}{'Added. ' * 900 * is_new}\n\n{FILLER.replace('Para', 'Late para')}")
    titled("top", f"{PROSE}\nwith :doc:`{'lost' if is_new else 'index'}`.\n\n{FILLER}")
    titled("twice", "See :doc:`lost`,\nand again" + " :doc:`lost`" * is_new + ".")
    lines = "9" if is_new else "1"
    titled("code", f"{FILLER}.. code-block:: text\n   :emphasize-lines: {lines}\n\n   a\n")
    folder = "manual" if is_new else "guide"
    if is_new:
        repo.git("rm", "-r", "docs/guide")
    faults = ".. image:: gone.png\n\n.. toctree::\n\n   gone\n\n:doc:`/guide/gone` :doc:`gone`"
    titled(
        f"{folder}/deep/page",
        f"{FILLER}In the {folder}.\n\n{faults}\n\n.. literalinclude:: gone.py",
    )


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return previewed(tmp_path_factory.mktemp("differences") / "project", write, "topic")


def open_page(page, repo, name, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((repo.sites / "pr-1" / name).as_uri())
    return [page.frame(side) for side in ("before", "after")]


# The texts of the current difference's marks, or null for one that is out of view or covered.
IN_VIEW = """place => {
  const marks = [...document.querySelectorAll(`[data-copyfrom-change="${place}"][data-current]`)];
  return marks.length && marks.map(mark => {
    const { top, bottom, left, right } = mark.getClientRects()[0];
    return top >= 0 && bottom <= innerHeight && left >= 0 && right <= innerWidth ? mark.textContent : null;
  });
}"""


@pytest.mark.parametrize("width", [1280, 390])
def test_stepping_brings_each_random_edit_into_view(repo, page, width):
    for seed in SEEDS:
        frames = open_page(page, repo, f"changes/edited{seed}.html", width)
        sides, edits = edited_page(seed)
        button, seen = page.get_by_role("button"), ["", ""]
        for place in range(int(button.inner_text().split()[-1].strip(")"))):
            for side, frame in enumerate(frames):
                texts = frame.wait_for_function(IN_VIEW, arg=place).json_value()
                assert None not in texts, (seed, place, side)
                seen[side] += " ".join(texts)
            button.click()
        assert edits > 10
        for side, word in enumerate(("old", "new")):
            names = (f"{word}{number}x" for number in range(edits))
            assert [name for name in names if name in sides[side] and name not in seen[side]] == []


@pytest.mark.parametrize("width", [1280, 390])
def test_the_sides_scroll_together(repo, page, width):
    before, after = open_page(page, repo, "changes/grows.html", width)
    top = "node => Math.round(node.getBoundingClientRect().top)"
    for leader, follower, by, text in (
        (after, before, -600, "Paragraph 25."),
        (before, after, 2400, "Late paragraph 25."),
    ):
        own, other = (frame.get_by_text(text, exact=True) for frame in (leader, follower))
        start = own.evaluate(top)
        leader.frame_element().hover()
        page.mouse.wheel(0, by)
        leader.wait_for_function(
            f"node => Math.abs(({top})(node) - {start - by}) < 2", arg=own.element_handle()
        )
        follower.wait_for_function(
            f"node => Math.abs(({top})(node) - {start - by}) < 40", arg=other.element_handle()
        )


def test_a_renamed_page_is_compared_with_what_it_was(repo, page):
    frames = open_page(page, repo, "changes/manual/deep/page.html", 1280)
    for frame, word in zip(frames, ("guide", "manual"), strict=True):
        expect(frame.locator("[data-current]")).to_have_text(word)


def test_only_what_the_change_brings_is_listed(repo):
    record = json.loads(repo.built("preview.json"))
    assert "docs/wrapped.rst" not in changes(record)
    assert [(f["path"], f["line"]) for f in record["new_findings"]] == [
        ("docs/code.rst", repo.line_of("code-block", "docs/code.rst")),
        ("docs/top.rst", 5),
        ("docs/twice.rst", 5),
    ]
    assert repo.built("index.html").count(".findings.html#") == 3


@pytest.mark.parametrize("width", [1280, 390])
def test_a_fault_near_the_top_stays_in_view(repo, page, width):
    open_page(page, repo, "index.html", width)
    page.click("text=docs/top.rst:5")
    page.wait_for_url("**/top.findings*")
    page.wait_for_timeout(1000)  # Furo scrolls smoothly, and no event says that nothing will
    expect(page.locator("copyfrom-mark")).to_have_text("lost")
    expect(page.locator("copyfrom-mark")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.querySelector('copyfrom-mark').getBoundingClientRect().top") > 50
