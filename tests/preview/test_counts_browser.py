"""The live page shows each fault once, and only while the text that has it is there."""

import pytest
from playwright.sync_api import expect
from support import function

pytestmark = pytest.mark.slow

AUTODOC = "import os, sys; sys.path.insert(0, os.path.abspath('../src'))\nextensions += ['sphinx.ext.autodoc']"


@pytest.mark.parametrize("settings", ["", 'packages = ["lib"]'])
def test_a_library_that_breaks_under_autodoc(site, serve, page, settings):
    library = "".join(function(f"f{number:02}", f"Text {number}.") for number in range(40))
    site.library(library)
    site.settings(settings)
    site.write("docs/api.rst", "API\n===\n\n.. automodule:: lib\n   :members:\n")
    site.conf(AUTODOC)
    server = serve("docs")
    server.settle()
    page.goto(f"{server.url}api.html")
    read = page.get_by_text("Text 20.")
    read.evaluate("node => node.scrollIntoView()")

    site.library(library + "def (")
    expect(read).to_have_count(0)
    expect(page.locator(".pill a")).to_contain_text("1 error")
    expect(page.locator(".finding.error").first).to_contain_text("SyntaxError")
    assert "copyfrom: failed" in server.text("/_copyfrom/findings")

    site.library(library)
    expect(page.locator(".finding.error")).to_have_count(0)
    expect(read).to_be_in_viewport()
    assert read.bounding_box()["y"] == pytest.approx(0, abs=2)


def test_a_package_recovers_from_a_broken_submodule(site, serve):
    site.write("src/lib/parts/__init__.py", "")
    site.write("src/lib/parts/first.py", "X = 1")
    site.library("import lib.parts.first\nfrom lib.last import f\nlib.parts.first.X\n")
    site.write("src/lib/last.py", "def (")
    site.write("docs/api.rst", "API\n===\n\n.. autofunction:: lib.f\n")
    site.conf(AUTODOC)
    server = serve("docs")
    server.settle()
    site.write("src/lib/last.py", function("f", "Mended."))
    server.shows("Mended.", "/api.html")


def test_an_old_failure_is_not_drawn_on_new_text(site, serve, page, log):
    wait = f">>> import os, time\n>>> while os.path.exists({str(log)!r}): time.sleep(0.05)\n\n"
    site.write("docs/page.rst", f"T\n=\n\n>>> 1 + 1\n3\n\n{wait}")
    site.settings('run-inline = true\npackages = ["lib"]')
    site.conf()
    server = serve("docs")
    page.goto(f"{server.url}page.html")
    expect(page.locator("copyfrom-mark").first).to_be_visible()

    log.touch()
    site.write("docs/page.rst", f"T\n=\n\n>>> 1 + 1\n2\n\n>>> 2 + 2\n5\n\n{wait}")
    expect(page.locator("pre").nth(1)).to_contain_text("2 + 2")
    expect(page.locator(".pill a")).to_contain_text("Checking pages")
    assert page.locator("copyfrom-mark, copyfrom-finding").count() == 0
    log.unlink()
    expect(page.locator("pre:has(copyfrom-mark)")).to_contain_text("2 + 2")


def test_the_page_and_the_terminal_count_alike(site, serve, page):
    site.examples(f=">>> 1\n1")
    site.write(
        "docs/page.rst",
        "T\n=\n\n.. copy-from:: lib.f\n   :nonsense:\n\n.. nonsense::\n\n:doc:`lost`\n\n"
        ".. include:: lost.txt\n",
    )
    site.write("docs/other.md", "# T\n\n```{copy-from} lib.f\n:nonsense:\n```\n")
    site.conf()
    server = serve("docs")
    server.settle()
    page.goto(f"{server.url}page.html")
    expect(page.locator(".pill a")).to_have_text("4 errors, 1 warning")
    server.until(lambda: "Up to date" in server.output())
    assert server.output().endswith("; 4 errors, 1 warning\n")
