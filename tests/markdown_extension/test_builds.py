"""Real sites, built and served by MkDocs and by Zensical."""

import html
import os
import re
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress

import markdown
import pytest
from support import files_of, function, wait_until

CONFIG = """
site_name: Lib
use_directory_urls: false
theme: {name: material, font: false}
plugins:
  - mkdocstrings: {handlers: {python: {paths: [src]}}}
markdown_extensions: [admonition, pymdownx.details, pymdownx.snippets, pymdownx.superfences,
  {pymdownx.tabbed: {alternate_style: true}}, pymdownx.blocks.admonition, copyfrom]
"""
EXAMPLE = ">>> '<b>' + '```'\n'<b>```'"
PAGE = """
    # Guide

    Text above
    COPY-FROM: lib.f
    and below.

    ```pycon
    >>> '<b>' + '```'
    '<b>```'
    ```

    !!! note

        === "Tab"

            COPY-FROM: lib.f

    /// tip
    COPY-FROM: lib.f
    ///

    - COPY-FROM: lib.f
    - Item

        COPY-FROM: lib.f

    > COPY-FROM: lib.f

    --8<-- "part.md"

    ::: lib.g

    ```text
    COPY-FROM: lib.gone
    ```

    <!--
    COPY-FROM: lib.gone
    -->

    Code:

        COPY-FROM: lib.gone
    """
builders = pytest.mark.parametrize("builder", ["mkdocs", "zensical"])


@pytest.fixture
def site(site):
    site.write("mkdocs.yml", CONFIG)
    site.write("part.md", "COPY-FROM: lib.f")
    site.library(function("f", EXAMPLE), function("g", "COPY-FROM: lib.f"))
    return site


def build(site, builder, *flags):
    command = [sys.executable, "-m", builder, "build", *flags]
    return subprocess.run(command, cwd=site.root, capture_output=True, text=True, timeout=240)


def code_blocks(page):
    blocks = re.findall(r"<pre[^>]*>(.*?)</pre>", page, re.S)
    return [html.unescape(re.sub(r"<[^>]+>", "", block)).strip() for block in blocks]


@builders
def test_a_reference_is_shown_wherever_it_stands_and_looks_like_its_neighbours(site, builder, page):
    site.write("docs/index.md", PAGE)
    done = build(site, builder, "--strict")
    assert done.returncode == 0, done.stdout + done.stderr
    shown = [b for b in code_blocks(site.read("site/index.html")) if not b.startswith("def g")]
    assert shown[:9] == [EXAMPLE] * 9
    assert shown[-2:] == ["COPY-FROM: lib.gone"] * 2
    assert len(site.json()["references"]) == 8

    page.route(re.compile("^http"), lambda route: route.abort())
    page.goto((site.root / "site/index.html").as_uri())
    styles = page.evaluate("""() => [...document.querySelectorAll("article > .highlight")].map(
        block => [block.getBoundingClientRect().width, ...[...block.querySelectorAll("code, span")]
            .map(getComputedStyle).map(s => [s.color, s.backgroundColor, s.font])])""")
    assert styles[0] == styles[1]
    assert len({style[0] for style in styles[0][1:]}) > 2  # it is highlighted
    assert page.locator(".admonition .tabbed-block code").is_visible()


@builders
@pytest.mark.parametrize(
    ("target", "words"), [("lib.gone", "has no attribute"), ("lib.bad", "ZeroDivisionError")]
)
def test_a_fault_fails_each_build_with_its_page_and_line(site, builder, target, words):
    site.library(function("bad", ">>> 1 / 0"))
    site.write("docs/index.md", "# Home")
    site.write("docs/z.md", f"---\ntitle: Z\n---\n\n!!! note\n\n    COPY-FROM: {target}\n")
    for _ in range(2):
        done = build(site, builder)
        assert done.returncode == 1
        assert re.search(rf"docs.z\.md:7: error: .*{words}", done.stdout + done.stderr)


@builders
def test_a_rebuild_shows_the_new_example_and_imports_the_library_once(
    site, builder, tmp_path_factory
):
    tally = tmp_path_factory.mktemp("outside") / "tally"
    counting = f"with open({str(tally)!r}, 'a') as file: file.write('.')\n"
    for name in "abc":
        site.write(f"docs/{name}.md", "# Page\n\nCOPY-FROM: lib.f")
    for number in (1, 2):
        library = site.library(counting, function("f", f">>> {number}\n{number}"))
        os.utime(library, (number, number))  # Zensical compares whole seconds
        assert build(site, builder).returncode == 0
        assert code_blocks(site.read("site/c.html")) == [f">>> {number}\n{number}"]
        assert tally.read_text() == "." * number
    assert build(site, builder, "--clean").returncode == 0
    assert tally.read_text() == ".."


def test_a_reference_that_a_plugin_writes_is_checked_too(site):
    site.write("mkdocs.yml", CONFIG + "hooks: [hook.py]")
    site.write(
        "hook.py", "def on_page_markdown(text, **_):\n    return text.replace('@', 'COPY-FROM: ')"
    )
    site.write("docs/index.md", "# Home\n\n@lib.f")
    assert build(site, "mkdocs").returncode == 0
    assert code_blocks(site.read("site/index.html")) == [EXAMPLE]
    site.write("docs/index.md", "# Home\n\n@lib.gone")
    done = build(site, "mkdocs")
    assert (done.returncode, "index.md:3: error" in done.stderr) == (1, True)


@contextmanager
def served(site, builder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def text():
        with suppress(OSError), urllib.request.urlopen(f"http://{address}/index.html") as page:
            return html.unescape(re.sub(r"<[^>]+>", "", page.read().decode()))
        return ""

    command = [sys.executable, "-m", builder, "serve", "-a", address]
    with subprocess.Popen(command, cwd=site.root) as server:
        try:
            yield text
        finally:
            server.terminate()


def test_mkdocs_serve_follows_the_library_with_no_setting_for_that(site):
    site.write("mkdocs.yml", "site_name: Lib\nmarkdown_extensions: [copyfrom]")
    site.write("docs/index.md", "# Home\n\nCOPY-FROM: lib.f")
    with served(site, "mkdocs") as text:
        wait_until(lambda: EXAMPLE in text())
        before = files_of(site.root)
        site.library(function("f", ">>> 'second'\n'wrong'"))
        wait_until(lambda: "'second'" in text())
        assert "[example-mismatch]" in text()
    # Any other change in a watched folder would start the next build, without end.
    assert not [*site.docs.rglob(".copyfrom_cache"), *site.root.glob("src/**/*.pyc")]
    assert files_of(site.root).keys() == before.keys()


@builders
def test_a_server_shows_a_fault_in_place(site, builder):
    site.write("docs/index.md", "# Home\n\nCOPY-FROM: lib.f")
    with served(site, builder) as text:
        wait_until(lambda: EXAMPLE in text())
        site.write("docs/index.md", "# Home\n\nCOPY-FROM: lib.gone")
        wait_until(lambda: "has no attribute 'gone'" in text())


def test_plain_python_markdown_needs_no_other_extension(site, monkeypatch):
    monkeypatch.chdir(site.root)
    site.write("docs/index.md", "# Home")
    assert code_blocks(markdown.markdown("COPY-FROM: lib.f", extensions=["copyfrom"])) == [EXAMPLE]
