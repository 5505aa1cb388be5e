"""One preview, read as a reviewer would: from its files, in Chromium."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from previewing import changes, previewed
from support import function, with_example

from sphinx_copyfrom.preview.pulls import repository

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>"
FILLER = "".join(f"Paragraph {number}.\n\n" for number in range(80))
VARYING = "raise OSError(object(), tempfile.mkdtemp(), time.time(), time.ctime())"
# Tabs and a dropdown, as sphinx-design writes them.
HIDDEN = """
.. raw:: html

   <style>.tab {{ display: none }} input:checked + label + .tab {{ display: block }}</style>
   <input type="radio" name="t" id="t1" checked><label for="t1">One</label>
   <div class="tab"><p>First.</p></div>
   <input type="radio" name="t" id="t2"><label for="t2">Two</label>
   <div class="tab"><p>Tab {0}.</p></div>
   <details><summary>More {0}</summary>
   <p>Dropdown {0}.</p></details>
"""


def write(repo, is_new):
    """The base, or the change."""
    word, gap = ("new", "  ") if is_new else ("old", " ")

    def titled(name, text):
        repo.write(f"docs/{name}.rst", f"{name}\n{'=' * len(name)}\n\n{text}")

    def calling(name, body, shown=""):
        return with_example(name, f">>> import lib\n>>> lib.{name}(){shown}", body)

    repo.conf(
        "import os, sys; sys.path.insert(0, os.path.abspath('../src'))\n"
        "extensions.append('sphinx.ext.autodoc')\nhtml_theme = 'furo'\ndel html_sidebars\n"
        "html_static_path = ['never']" + " + ['absent']" * is_new
    )
    repo.library(
        "import tempfile, time\n" + "VERSION = 2\n" * is_new,
        calling("raises", f"raise ValueError({MARKUP!r})" if is_new else "raise KeyError(1)"),
        calling("prints", f"return {2 + is_new}", "\n1"),
        calling("varies", VARYING),
        with_example("wrong", ">>> 1\n2"),
        function("described", "See :doc:`nowhere`." if is_new else "Words."),
        function("steady", "Words."),
    )
    examples = "".join(f"COPY-FROM: lib.{name}\n\n" for name in ("raises", "prints", "varies"))
    link = "See :doc:`/missing` too.\n\n" * is_new
    titled("long", f"Or :doc:`/broken`.\n\n{FILLER}{examples}{FILLER}{link}{FILLER}")
    twice = "COPY-FROM: lib.wrong\n\n"
    titled("twice", f"{twice * is_new}Some words.\n\n{twice}")
    (repo.docs / "before.rst").unlink(missing_ok=True)
    titled("after" if is_new else "before", f"{FILLER}{twice}:doc:`/broken`\n")
    titled("api", f"{FILLER}.. autofunction:: lib.described\n")
    titled("api.findings", "A page of the site's own.\n")
    repo.write("docs/script.py", f"print({word!r})\n")
    titled("quotes", ".. literalinclude:: script.py\n\n.. autofunction:: lib.steady\n")
    titled("offers", ":download:`script.py`\n")
    titled(
        "views",
        f"A `link <https://example.org/{word}>`_.\n\n{FILLER}"
        f"::\n\n   {word} = [{'0, ' * 150}{word}]\n\n{FILLER}{HIDDEN.format(word)}\n{FILLER}"
        f"::\n\n   f(a,{gap}b)\n",
    )


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return previewed(tmp_path_factory.mktemp("reviewing") / "project", write, "fix/topic")


@pytest.fixture
def record(repo):
    return json.loads(repo.built("preview.json"))


def test_only_the_faults_of_the_change_are_new(repo, record):
    def long(text):
        return "docs/long.rst", repo.line_of(text, "docs/long.rst")

    assert [(f["path"], f["line"], f["rule"]) for f in record["new_findings"]] == [
        ("docs", 0, "sphinx"),
        (*long("lib.raises"), "example-failed"),
        (*long("lib.prints"), "example-mismatch"),
        (*long("/missing"), "sphinx"),
        ("docs/twice.rst", 4, "example-mismatch"),
        ("src/lib/__init__.py", repo.line_of("nowhere"), "sphinx"),
    ]
    assert record["new_findings"][0]["message"].startswith("html_static_path entry 'absent'")


def test_only_a_docstring_is_called_one(record):
    causes = [changes(record)[f"docs/{name}.rst"][1] for name in ("api", "quotes", "offers")]
    assert causes == ["docstring", "indirect", "indirect"]


def test_the_published_sites_are_left_as_sphinx_builds_them(repo):
    files = (repo.sites / "pr-1").rglob("*.*")
    assert {file.name for file in files if b"data-copyfrom-at" in file.read_bytes()} == {
        "api.findings1.html",
        "long.findings.html",
        "twice.findings.html",
    }
    assert "A page of the site" in repo.built("after/api.findings.html")


@pytest.mark.parametrize("width", [1280, 390])
def test_a_finding_leads_to_its_fault_and_back(repo, page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((repo.sites / "pr-1/index.html").as_uri())
    for words, fault in (
        (MARKUP, "copyfrom-mark:text-is('>>>')"),
        ("'/missing'", "article p:has-text('See /missing too')"),
        ("'nowhere'", "dd p:has-text('nowhere')"),
    ):
        link = page.locator("#findings article", has_text=words).locator("a")
        link.scroll_into_view_if_needed()
        position = page.evaluate("scrollY")
        link.click()
        page.wait_for_url("**/*.findings*")
        panel = page.locator("copyfrom-finding:focus")
        expect(panel).to_contain_text(words)
        expect(panel).to_be_in_viewport(ratio=0.9)
        expect(page.locator(fault).first).to_be_in_viewport()
        assert page.locator("img[src=x]").count() == 0
        page.go_back()
        assert position > 0
        page.wait_for_function(f"Math.abs(scrollY - {position}) < 2")


@pytest.mark.parametrize("width", [1280, 390])
def test_each_difference_comes_into_view(repo, page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((repo.sites / "pr-1/changes/views.html").as_uri())
    button = page.get_by_role("button")
    expect(button).to_have_text("Next difference (1 of 7)")
    button.focus()
    for number in range(7):
        for side, word, gap in (("before", "old", " "), ("after", "new", "  ")):
            frame = page.frame_locator(f"[name={side}]")
            mark = frame.locator(f"[data-copyfrom-change='{number}'][data-current]")
            expect(mark.last).to_be_in_viewport(ratio=0.9)
            assert mark.last.text_content() == {0: "link", 6: gap}.get(number, word)
            address = None if number else f"https://example.org/{word}"
            assert mark.last.get_attribute("data-address") == address
        expect(button).to_be_focused()
        page.keyboard.press("Enter")


def test_the_branch_is_named(repo, record, page, monkeypatch):
    page.goto((repo.sites / "pr-1/index.html").as_uri())
    expect(page.locator("#change")).to_have_text(f"fix/topic {record['head']['commit'][:10]}")
    assert "Built from ` fix/topic `" in repo.built("comment.md")

    monkeypatch.setenv("GITHUB_HEAD_REF", "")
    branch = repository.Repository(repo.root).branch
    repo.git("switch", "--detach")
    assert (branch("HEAD"), branch("HEAD~1")) == ("fix/topic", None)
    repo.commit()
    assert branch("HEAD") is None
    monkeypatch.setenv("GITHUB_HEAD_REF", "from-a-fork")
    assert (branch("HEAD"), branch("main")) == ("from-a-fork", "main")


def test_the_index_is_linked_where_there_is_one(repo, serve, page):
    server = serve("--sites", repo.sites)
    page.goto(f"{server.url}pr-1/", wait_until="networkidle")
    page.click("text=All previews")
    expect(page.locator("h1")).to_have_text("Previews")

    class StaticHost(SimpleHTTPRequestHandler):
        def list_directory(self, path):
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(StaticHost, directory=repo.sites)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{host.server_port}/pr-1/")
        expect(page.locator("h1")).to_have_text("Preview pr-1")
        expect(page.get_by_text("All previews")).to_be_hidden()
        host.shutdown()
