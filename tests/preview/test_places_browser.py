"""The live page leads its reader to each finding, and keeps their place."""

import pytest
from playwright.sync_api import expect
from support import function, with_example

pytestmark = pytest.mark.slow
FILLER = "".join(f"Paragraph {number}.\n\n" for number in range(60))
RST = f"""Title
=====

{FILLER}
.. py:function:: lib.scale(x, factor=3)

   :param x: The value.
   :param factor: How much. Defaults to 5.

{FILLER}
Both ``lib.scale`` and
``lib.scael`` are named here, with :doc:`nowhere`.

{FILLER}
.. raw:: html

   <details><summary>More</summary>

.. code-block:: python

   import lib
   lib.scale(1)  # lib.gone
   print({"1, " * 80}lib.gone)

.. raw:: html

   </details>

{FILLER}
COPY-FROM: lib.f

{FILLER}
.. nonsense::

.. autofunction:: lib.shift

{FILLER}
"""


@pytest.fixture
def faulty(site):
    shift = function("shift", ":param stpe: How far.").replace("*args", "step=1")
    site.library(with_example("f", ">>> 1 + 1\n3"), "def scale(x, factor=2): pass\n", shift)
    site.write("docs/page.rst", RST)
    site.write(
        "docs/other.md", f"# Other\n\n{FILLER}| a |\n| - |\n| `lib.lost` |\n\nCOPY-FROM: lib.f\n"
    )
    csv = ".. csv-table::\n\n   a, b\n   c, ``lib.missing``\n"
    site.write("docs/table.rst", f"Table\n=====\n\n{FILLER}{csv}\nAfter.\n")
    site.settings("claims = true\nusage = true\nsource-docstrings = true")
    source = str(site.root / "src")
    site.conf(f"import sys; sys.path.insert(0, {source!r}); extensions += ['sphinx.ext.autodoc']")
    return site


def top_of(locator):
    return locator.bounding_box()["y"]


def test_the_reader_is_led_to_each_finding(faulty, serve, page):
    server = serve("docs", "--editor", "edit://open?file={path}&line={line}")
    server.settle()
    follow_each_link_and_go_back(server, page)
    step_through_the_findings_and_mend_one(faulty, server, page)


def follow_each_link_and_go_back(server, page):
    page.set_viewport_size({"width": 1280, "height": 500})
    page.goto(f"{server.url}_copyfrom/findings")
    above_panel = {
        "signature of lib.scale": None,
        "not 5": "Defaults to 5",
        "'scael'": "are named here",
        "unknown document": "are named here",
        "'gone'": "print(1",
        "'lost'": "lib.lost",
        "'missing'": "lib.missing",
        "'stpe'": "How far",
        "Unknown directive": "Paragraph 59",
        "other output": "1 + 1",
    }
    for words, above in above_panel.items():
        row = page.locator("main article", has_text=words).first
        row.scroll_into_view_if_needed()
        before = top_of(row)
        row.locator(".head a").first.click()
        current = page.locator("[data-current]")
        expect(current).to_contain_text(words)
        expect(current).to_be_in_viewport()
        if above:
            block = current.locator("xpath=preceding-sibling::*[name() != 'copyfrom-finding'][1]")
            expect(block).to_contain_text(above)
        page.go_back()
        page.wait_for_load_state()
        assert top_of(row) == pytest.approx(before, abs=2), words


def step_through_the_findings_and_mend_one(faulty, server, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{server.url}page.html")
    expect(page.locator(".steps")).to_contain_text("8 on this page")
    marked = "".join(page.locator("copyfrom-mark").all_text_contents())
    assert marked == (
        "lib.scale(x, factor=3)factor – How much. Defaults to 5.scaelnowheregone>>> 1 + 1"
        "stpe – How far."
    )
    levels = page.locator(".finding", has_text="sphinx").locator("b")
    expect(levels).to_have_text(["warning", "error"])

    seen = []
    for number in range(1, 9):
        page.keyboard.press("n")
        expect(page.locator(".steps")).to_contain_text(f"{number} of 8")
        expect(page.locator("[data-current]")).to_be_in_viewport()
        seen.append(page.locator("[data-current] .finding > p > .dim").first.inner_text())
        if "'gone'" in page.locator("[data-current] .finding").inner_text():
            # The one in the call, far to the right, and not the one in the comment above it.
            expect(page.locator("details pre copyfrom-mark")).to_be_in_viewport()
            assert page.evaluate("document.querySelector('details pre').scrollLeft") > 500
    assert seen[:2] == ["signature-mismatch", "wrong-default"]
    assert seen[4:] == ["unknown-name", "example-mismatch", "sphinx", "parameter-list"]
    page.keyboard.press("p")
    page.get_by_label("Previous finding").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".steps")).to_contain_text("5 of 8")

    links = page.locator("copyfrom-badge .finding a")
    line = faulty.line_of("COPY-FROM", "docs/page.rst")
    assert [link.get_attribute("href") for link in links.all()] == [
        f"edit://open?file={faulty.docs}/page.rst&line={line}",
        f"edit://open?file={faulty.root}/src/lib/__init__.py&line={faulty.line_of('1 + 1')}",
    ]

    page.click(".steps [aria-expanded]")
    faulty.write("docs/page.rst", RST.replace("lib.scael", "lib.scale"))
    # The list of findings may change before the page reloads, so wait for the page's new text.
    expect(page.locator("p", has_text="are named here")).not_to_contain_text("scael")
    expect(page.locator(".sheet .entry")).to_have_count(7)
    expect(page.locator("details pre")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".sheet")).to_have_count(0)


def test_the_reader_stays_put_when_panels_open_and_when_the_server_restarts(site, serve, page):
    def library(shown):
        code = ">>> import lib\n>>> print(lib.text)\nfine"
        site.library(f"text = {shown!r}\n", *(with_example(name, code) for name in "fgh"))

    library("fine")
    copies = "".join(f"COPY-FROM: lib.{name}\n\n" for name in "fgh")
    # One panel comes and goes at the top of the window, just above the paragraph that is read.
    rest = FILLER.replace("Paragraph 20.", "COPY-FROM: lib.f\n\nParagraph 20.")
    site.write("docs/page.rst", f"T\n=\n\n{copies}{rest}")
    site.conf("html_theme = 'alabaster'")
    server = serve("docs")
    page.goto(f"{server.url}page.html")
    expect(page.locator(".badge")).to_have_text(["passed"] * 4)
    page.add_style_tag(content="* { overflow-anchor: none }")  # as in Safari
    read = page.get_by_text("Paragraph 20.")
    read.evaluate("node => node.scrollIntoView()")

    library("wrong\n" * 30)
    expect(page.locator(".badge")).to_have_text(["failed"] * 4)
    assert top_of(read) == pytest.approx(0, abs=2)

    page.evaluate("scrollBy(0, -200)")
    server.stop()
    expect(page.locator(".badge").first).to_have_text("not connected")
    site.write("docs/page.rst", f"T\n=\n\n{'New words. ' * 300}\n\n{copies}{rest}")
    serve("docs", "--port", server.port)
    expect(page.locator("body")).to_contain_text("New words.")
    expect(page.locator(".badge")).to_have_text(["failed"] * 4)
    assert top_of(read) == pytest.approx(200, abs=2)


def test_on_a_phone(site, serve, browser):
    site.write(
        "docs/page.rst", f"T\n=\n\n.. raw:: html\n\n   <p style='width: 900px'>Wide\n\n{FILLER}"
    )
    site.conf("html_theme = 'alabaster'")
    server = serve("docs")
    server.settle()
    phone = browser.new_context(viewport={"width": 390, "height": 700}, is_mobile=True)
    page = phone.new_page()
    page.goto(f"{server.url}page.html")
    site.conf(f"raise ValueError({'a long message ' * 30!r})")
    expect(page.locator(".sheet")).to_contain_text("ValueError")
    is_on_screen = """node => {
      const box = node.getBoundingClientRect(), screen = visualViewport;
      return box.right <= screen.offsetLeft + screen.width && box.bottom <= screen.offsetTop + screen.height;
    }"""
    assert page.evaluate("visualViewport.width < innerWidth")
    assert page.locator(".pill").evaluate(is_on_screen)
    assert page.locator(".sheet pre").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_bad_byte_and_filters_that_outlast_a_save(site, serve, page):
    site.page("lib.one", "lib.two")
    site.write("docs/bad.rst", b"Bad\n===\n\ncaf\xe9\n")
    site.conf()
    server = serve("docs")
    page.goto(f"{server.url}bad.html")
    expect(page.locator("h1")).to_have_text("This page cannot be read")
    expect(page.locator(".finding", has_text="unreadable-page")).to_contain_text("bad.rst:4")
    site.write("docs/bad.rst", "Mended\n======\n")
    expect(page.locator("h1").first).to_contain_text("Mended")

    server.settle()
    page.click(".pill a")
    page.fill("[name=text]", "two lib")
    site.page("lib.one", "lib.two", "lib.twofold")
    expect(page.locator("main article:visible")).to_have_count(2)
    expect(page.locator("[name=text]")).to_have_value("two lib")
