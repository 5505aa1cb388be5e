"""An edit of a long page is tried on an excerpt, and proved on the whole page."""

import pytest
from click.testing import CliRunner
from support import function, with_example

from sphinx_copyfrom.cli import main
from sphinx_copyfrom.edits import pages, rewrites, updating

NUMBERS = range(60)
CODE = ">>> import lib\n>>> value = lib.f{n}(1000)\n>>> print(value)\nNone"
ENTRIES = {
    ("fix", "rst"): "Text {n}.\n\nCOPY-FROM: lib.f{n}.\n\n",
    ("migrate", "md"): "```{{py:function}} lib.f{n}()\n```\n\n```pycon\n" + CODE + "\n```\n\n",
}


@pytest.fixture
def parsed(site, monkeypatch):
    """The length of each text that the edits had parsed."""
    lengths, parse_text = [], pages.parse_text

    def counting(project, page, text, markup):
        lengths.append(len(text))
        return parse_text(project, page, text, markup)

    site.library(*(with_example(f"f{n}", CODE.format(n=n)) for n in NUMBERS))
    site.conf()
    site.settings("packages = ['lib']\nrun = false")
    monkeypatch.setattr(pages, "parse_text", counting)
    monkeypatch.setattr("sphinx_copyfrom.cli.collect_seldom", lambda: None)
    monkeypatch.chdir(site.root)
    return lengths


@pytest.mark.parametrize(("command", "suffix"), ENTRIES)
def test_the_whole_page_is_parsed_only_before_and_after(site, parsed, command, suffix):
    text = "".join(ENTRIES[command, suffix].format(n=n) for n in NUMBERS)
    site.write(f"docs/page.{suffix}", text)
    done = CliRunner().invoke(main, [command, "docs"])
    assert done.exit_code == 0, done.output
    assert all(f"\nCOPY-FROM: lib.f{n}\n" in site.read(f"docs/page.{suffix}") for n in NUMBERS)
    assert sum(length > len(text) / 4 for length in parsed) == 2


def test_so_is_a_long_included_file(site, parsed):
    text = "".join(ENTRIES["fix", "rst"].format(n=n) for n in NUMBERS)
    site.write("docs/part.inc", text)
    site.write("docs/page.rst", ".. include:: part.inc\n")
    assert CliRunner().invoke(main, ["fix", "docs"]).exit_code == 0
    assert all(f"\nCOPY-FROM: lib.f{n}\n" in site.read("docs/part.inc") for n in NUMBERS)
    assert sum(length > len(text) / 4 for length in parsed) == 2


def test_an_excerpt_that_misleads_writes_nothing(site, parsed, monkeypatch):
    filler = "Text.\n\n" * 60
    text = f"{filler}COPY-FROM: lib.f1.\n\n{filler}"
    site.write("docs/page.rst", text)
    monkeypatch.setattr(pages, "excerpt", lambda *_: ("COPY-FROM: lib.f1.", "COPY-FROM: lib.f1"))
    monkeypatch.setattr(
        "sphinx_copyfrom.checks.fixes.markers._spellings",
        lambda file, number, *_: [file.replace_lines(number, number, ["lib.f1"])],
    )
    done = CliRunner().invoke(main, ["fix", "docs"])
    assert "it would not be read as a reference there" in done.output
    assert site.read("docs/page.rst") == text


@pytest.mark.parametrize("place", ["page", "copied docstring", "whole docstring"])
def test_update_judges_and_parses_all_outputs_at_once(site, parsed, monkeypatch, place):
    calls = []

    def count(module, name):
        original = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: calls.append(name) or original(*given))

    count(rewrites, "judge")
    count(updating, "read_docstring")
    stale, right = ("".join(f">>> {n} + 1\n{n + more}\n" for n in NUMBERS) for more in (0, 1))
    whole = str(place == "whole docstring").lower()
    site.settings(f"packages = ['lib']\nrun-inline = true\nrun-docstrings = {whole}")
    site.library("" if place == "page" else function("f", stale))
    site.write(
        "docs/page.rst", {"page": stale, "copied docstring": "COPY-FROM: lib.f"}.get(place, "")
    )
    done = CliRunner().invoke(main, ["update", "docs"])
    assert done.exit_code == 0, done.output
    if place == "page":
        assert site.read("docs/page.rst") == right
    else:
        assert site.read("src/lib/__init__.py") == function("f", right)
    assert 0 < len(calls) + len(parsed) < 12
