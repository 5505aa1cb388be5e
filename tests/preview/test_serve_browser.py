"""The live server, in Chromium."""

import pytest
from playwright.sync_api import expect
from support import with_example

LONG = "Title\n=====\n\n" + "A paragraph.\n\n" * 200 + "COPY-FROM: lib.f\n\n"


@pytest.fixture
def project(site):
    site.examples(f=">>> 1 + 1\n2")
    site.conf("html_theme = 'furo'")
    return site


@pytest.mark.slow
def test_editing_a_page_and_a_docstring(project, serve, page):
    project.write("docs/page.rst", LONG)
    server, requests = serve("docs"), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{server.url}page.html#title")
    expect(page.locator(".badge")).to_have_text("passed")
    expect(page.locator(".pill")).to_have_text("No problems")
    expect(page.locator("copyfrom-badge code")).to_have_text(
        f"src/lib/__init__.py:{project.line_of('code-block')}"
    )
    page.evaluate("scrollTo({top: 3000, behavior: 'instant'})")

    project.write("docs/page.rst", LONG + "New words.\n")
    expect(page.locator("article")).to_contain_text("New words.")
    page.wait_for_load_state()
    page.wait_for_function("scrollY === 3000")

    project.library(with_example("f", ">>> 2 + 3\n5"))
    expect(page.locator("article pre")).to_contain_text("2 + 3")
    expect(page.locator(".badge")).to_have_text("passed")
    assert page.evaluate("scrollY") == 3000
    assert all(url.startswith(server.url) for url in requests)

    server.stop()
    expect(page.locator(".badge")).to_have_text("not connected")


@pytest.mark.slow
def test_breaking_and_mending_an_example(project, serve, page):
    def library(body):
        skipped = with_example("g", ">>> 1  # doctest: +SKIP('needs a GPU')")
        project.library(
            with_example("f", ">>> import lib\n>>> print(lib.f())\nfine", body), skipped
        )

    library("return 'fine'")
    project.page("lib.f", "lib.g", "lib.ff")
    page.goto(f"{serve('docs').url}page.html")
    badges = page.locator("copyfrom-badge")
    expect(page.locator(".badge")).to_have_text(["passed", "skipped", "missing"])
    expect(badges.nth(1)).to_contain_text("needs a GPU")
    expect(badges.nth(2)).to_contain_text("did you mean lib.f?")

    markup = "<img src=x onerror=alert(1)></script>"
    library(f"return {markup!r}")
    expect(page.locator(".badge").first).to_have_text("failed")
    expect(badges.first.locator(".new").last).to_contain_text(markup)
    page.reload()
    expect(badges.first.locator(".old").last).to_contain_text("fine")
    assert page.locator("img").count() == 0

    expect(page.locator(".pill a")).to_have_text("2 errors")
    page.click(".pill a")
    expect(page.locator("main article")).to_have_count(2)
    library("return 'fine'")
    expect(page.locator("main article")).to_have_count(1)
    page.click("main article a")
    expect(page.locator(".badge").first).to_have_text("passed")

    library("return (")
    expect(badges.first).to_contain_text("SyntaxError")
    library("return 'fine'")
    expect(page.locator(".badge").first).to_have_text("passed")


@pytest.mark.slow
def test_progress_then_a_broken_conf(project, serve, page):
    gate = project.root / "gate"
    project.conf(f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)")
    page.goto(serve("docs").url)
    expect(page.locator("progress")).to_be_visible()
    expect(page.locator(".pill")).to_have_text("Starting Sphinx")
    gate.touch()
    expect(page.locator("h1").first).to_contain_text("Home")

    project.conf("project = '<b>' + 1")
    expect(page.locator(".sheet")).to_contain_text("project = '<b>' + 1")
    expect(page.locator(".sheet")).to_contain_text("TypeError")
    expect(page.locator("h1").first).to_contain_text("Home")
    project.conf("project = 'Mended'")
    expect(page.locator("body")).to_contain_text("Home")
    page.wait_for_function("document.title.includes('Mended')")
    expect(page.locator(".sheet")).to_have_count(0)
