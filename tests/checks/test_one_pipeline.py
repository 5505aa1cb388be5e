"""An example has one verdict, whether it is copied, shown by autodoc, or run by itself."""

import pytest
from support import Site, function

DOCSTRINGS = {
    "has_setup": (".. testsetup::\n\n   n = 2\n\n>>> n\n2", "passed"),
    "setup_with_prompts": (".. testsetup::\n\n   >>> n = 2\n\n>>> n\n2", "passed"),
    "setup_fails": (".. testsetup::\n\n   1 / 0\n\n>>> 1\n1", "failed"),
    "literal": ("Like this::\n\n    >>> 1 + 1\n    3", "failed"),
    "skipped": (".. doctest::\n   :skipif: True\n\n   >>> 1\n   2", "skipped"),
    "flags": (".. doctest::\n   :options: +NORMALIZE_WHITESPACE\n\n   >>> [1, 2]\n   [1,  2]", "passed"),
}  # fmt: skip
WAYS = {
    "copied": ("", "COPY-FROM: lib.{}"),
    "shown": ("run-inline = true\nrun-autodoc = true", ".. autofunction:: lib.{}"),
    "alone": ("run-docstrings = true", ""),
}


@pytest.fixture(scope="module", params=WAYS)
def verdicts(request, tmp_path_factory):
    site, (settings, line) = Site(tmp_path_factory.mktemp("ways")), WAYS[request.param]
    site.settings(f"packages = ['lib']\n{settings}")
    site.library(*(function(name, text) for name, (text, _) in DOCSTRINGS.items()))
    for name in DOCSTRINGS:
        site.write(f"docs/{name}.rst", f"Text.\n\n{line.format(name)}\n")
    return [(f"{r.path} {r.target}", r.verdict) for r in site.check().report.references]


@pytest.mark.parametrize("name", DOCSTRINGS)
def test_the_verdict(verdicts, name):
    own = [v for place, v in verdicts if f"{name}.rst" in place or place.endswith(f"lib.{name}")]
    assert own == [DOCSTRINGS[name][1]]


def test_a_fault_is_reported_once(site):
    site.settings("packages = ['lib']\nlike = 'sphinx-doctest'\nrun-docstrings = true")
    site.library(function("shown", ">>> 1\n2"), function("unshown", ">>> 3\n4"))
    site.write("docs/page.rst", ".. autofunction:: lib.shown\n")
    assert [f.path[-3:] for f in site.check().findings] == ["rst", ".py"]


def test_a_docstring_from_a_variable_is_reported_where_it_is_written(site):
    site.settings("packages = ['lib']\nrun-docstrings = true")
    site.write("src/lib/texts.py", 'ONE = """\nOne.\n\n>>> 1 + 1\n3\n"""\n')
    site.library("from . import texts\ndef one(): pass\none.__doc__ = texts.ONE\n")
    (finding,) = site.check().findings
    assert (finding.path[-8:], finding.line) == ("texts.py", 4)


def test_the_docstring_of_a_values_type_is_not_the_packages(site):
    site.settings("packages = ['lib']\nrun-docstrings = true")
    site.library("import numpy\nWEIGHTS = numpy.array([1, 2])\n", function("f", ">>> 1\n1"))
    assert [r.target for r in site.check().report.references] == ["lib.f"]


def test_a_reference_in_a_shown_docstring_is_checked(site):
    site.settings("packages = ['lib']\nlike = 'sphinx-doctest'")
    site.library(function("f", "COPY-FROM: lib.gone"))
    site.write("docs/page.rst", ".. autofunction:: lib.f\n")
    assert [f.rule for f in site.check().findings] == ["missing-target"]


def test_a_misspelt_skip_marker_is_an_error(site):
    site.settings("like = 'sybil'")
    site.write("docs/page.rst", ".. skip: nxet\n\n>>> 1\n1\n")
    (finding,) = site.check().findings
    assert (finding.line, "nxet" in finding.message) == (1, True)


@pytest.mark.parametrize("path", ["docs", "README.md"])
def test_a_page_outside_the_docs_is_skipped_however_it_is_reached(site, path):
    (site.docs / "copyfrom.toml").unlink()
    site.write("pyproject.toml", "")
    site.write("docs/page.rst", ">>> 1\n1\n")
    site.write("README.md", "```pycon\n>>> 1\n2\n```\n")
    site.write(
        "copyfrom.toml",
        "like = 'doctest'\nextra-pages = ['README.md']\n[skip]\n'README.md' = 'a sketch'\n",
    )
    assert "skipped" in [r["verdict"] for r in site.json(path)["references"]]


def test_a_copied_statement_of_several_lines_is_reported_once(site):
    site.library(function("f", ">>> print(\n...     1 / 0,\n... )"))
    site.page("lib.f")
    assert site.check(packages=["lib"], run_docstrings=True).rules == ["example-failed"]


def test_a_comment_in_a_docstring_covers_its_examples(site):
    comment = ".. copyfrom: ignore[example-mismatch] it varies\n\n"
    site.library(function("f", comment + ">>> 1\n2"), function("g", ">>> 2\n3"))
    site.page()
    checked = site.check(packages=["lib"], run_docstrings=True)
    assert [f.subject for f in checked.findings] == ["<docstring> lib.g: 2"]
    assert checked.report.suppressed == 1
