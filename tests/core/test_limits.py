"""Past a limit comes a clear refusal, under a cap on memory and on processor time."""

import json
import os
import subprocess
import sys

import pytest
from support import sphinx_findings, with_example

from sphinx_copyfrom import Finding, Report
from sphinx_copyfrom.core import limits
from sphinx_copyfrom.reports import render

MARKER = "COPY-FROM: lib.f"
PAGES = {
    "markers.rst": (f"{MARKER}\n\n" * (limits.PAGE_MARKERS + 1), "more than 10,000 markers"),
    "lists.md": ("- " * 10 + MARKER, "nested too deeply"),
    "quotes.md": ("> " * 5000 + MARKER, "nested too deeply"),
    "lists.rst": ("- " * 5000 + MARKER, "cannot be parsed: RecursionError"),
    "words.rst": (f"{MARKER} {'word ' * 100_000}", "is not a dotted path"),
}


def capped(site, *arguments):
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [sys.executable, "-m", "sphinx_copyfrom", "check", "--format=json", "-j2", *arguments]
    result = subprocess.run(
        command, cwd=site.root, preexec_fn=cap, capture_output=True, check=False
    )
    assert (result.returncode, result.stderr) == (1, b"")
    assert len(result.stdout) < 200_000
    return {
        finding["path"][5:]: finding["message"] for finding in json.loads(result.stdout)["findings"]
    }


def test_pages(site):
    site.library(with_example("f", ">>> 1\n1"))
    for name, (text, _) in PAGES.items():
        site.write(f"docs/{name}", text)
    site.write("docs/within.md", "- " * 9 + MARKER)
    site.write("docs/within.rst", "- " * 50 + MARKER)
    with open(site.docs / "huge.rst", "wb") as sparse:
        sparse.truncate(4 << 30)
    including = {
        "a.rst": ".. include:: a.txt",
        "b.rst": ".. csv-table::\n   :file: b.txt",
        "c.md": "```{include} c.txt\n```",
    }
    for name, text in including.items():
        site.write(f"docs/{name}", text)
        os.truncate(site.write(f"docs/{name[0]}.txt", ""), 4 << 30)
    messages = capped(site)
    assert {messages.pop(f"{n}.txt") for n in "abc"} == {"the included file is larger than 10 MB"}
    assert messages.pop("huge.rst") == "the page is larger than 10 MB"
    assert {name: PAGES[name][1] in text for name, text in messages.items()} == dict.fromkeys(
        PAGES, True
    )


def test_sphinx_refuses_the_same(site):
    site.conf()
    for name in ("markers.rst", "lists.md"):
        site.write(f"docs/{name}", PAGES[name][0])
    assert [rule for _, _, rule, _ in sphinx_findings(site.build("dummy"))] == [
        "unreadable-page"
    ] * 2


@pytest.mark.slow
def test_a_large_notebook_is_built(site):
    site.conf(
        """
        import json
        from sphinx.parsers import RSTParser
        class Notebook(RSTParser):
            supported = ("notebook",)
            def parse(self, text, document):
                super().parse(json.loads(text)["text"], document)
        def setup(app):
            app.add_source_suffix(".ipynb", "notebook")
            app.add_source_parser(Notebook)
        """
    )
    site.settings("usage = false")  # which would read it as one of Jupyter's
    site.write("docs/plots.ipynb", json.dumps({"text": "Plots", "image": "A" * 11_000_000}))
    assert site.build("text").returncode == 0
    assert site.output("text/plots.txt") == "Plots\n"


@pytest.mark.slow
def test_docstrings_and_output(site):
    site.library(
        "def long(): pass\nlong.__doc__ = '>>> 1\\n' * 1_000_000\n",
        with_example("endless", ">>> while True: print('x' * 9999)"),
        with_example("large", ">>> print('x' * 2_000_000)\nx"),
        with_example("raises", ">>> raise ValueError('x' * 5_000_000)"),
        "def wild(): pass\nwild.__doc__ = '>>> print(\"1  \" * 200_000)\\n1 ... ' + '1 ' * 50_000 + '2 ...'\n",
        "def found(): pass\nfound.__doc__ = wild.__doc__.replace('200_000', '200_000 + \"2 3\"')\n",
    )
    for name in ("long", "endless", "large", "raises"):
        site.page(f"lib.{name}", name=f"{name}.rst")
    messages = capped(site)
    assert "being over 1,000,000 characters" in messages["long.rst"]
    assert "more than 64 MB" in messages["endless.rst"]
    assert "cut off at 1 MB" in messages["large.rst"]
    assert "raised ValueError" in messages["raises.rst"]
    site.page("lib.wild", "lib.found")
    checked = site.check(skip={"lib.[elr]*": "done"}, doctest_flags=["NORMALIZE_WHITESPACE"])
    assert checked.verdicts[-3:-1] == ["failed", "passed"]


def test_reports():
    findings = [
        Finding(rule="wrong-kind", severity="warning", path="a", line=n, message="m", subject="s")
        for n in range(6000)
    ]
    report = Report(
        findings=(
            *findings,
            Finding(rule="missing-name", path="a", line=1, message="the last", subject="s"),
        )
    )
    page = render(report, "html")
    shown = page[: page.index('" hidden>', page.index("<main"))]
    assert (page.count("<article"), shown.count("<article")) == (6001, 5000)
    assert "the last" in shown
    assert len(json.loads(render(report, "json"))["findings"]) == 6001
