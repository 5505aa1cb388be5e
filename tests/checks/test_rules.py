"""Each rule's bad snippet breaks it, and its good one does not."""

import pytest
from support import function

from sphinx_copyfrom.checks.registry import CHECKS, RULES, SNIPPET_LIBRARY


def findings(site, rule, snippet):
    site.write("pyproject.toml", "[project]\nname = 'lib'\noptional-dependencies.plots = []")
    if rule.name == "removed-name":
        site.library(SNIPPET_LIBRARY.replace("def scale(", "def scale_by("))
        site.commit()
    site.library(SNIPPET_LIBRARY)
    site.write("docs/page.rst", "COPY-FROM: lib.scale")
    settings = "packages = ['lib']\nparameter-columns.Ours = 'lib'\n"
    settings += "doctest-flags = ['IGNORE_EXCEPTION_DETAIL']\n"
    if rule.file == "page":
        site.write("docs/page.rst", snippet)
    elif rule.file == "docstring":
        site.library(SNIPPET_LIBRARY, function("f", snippet))
        site.page("lib.f:1")
    elif rule.file == "module":
        site.library(SNIPPET_LIBRARY, snippet)
    elif rule.file == "conf.py":
        site.conf(snippet)
    else:
        site.write("docs/known.json", f'{{"format": "copyfrom-baseline", "version": 1, {snippet}}}')
        settings += "baseline = 'known.json'"
    is_random = rule.name == "flaky-example"  # its failure is reported too
    site.settings(settings + "repeat = 30\nseverity.example-mismatch = 'off'" * is_random)
    owners = [check for check in CHECKS if rule in check.rules][:1]
    return set(site.check(**{name: True for check in owners for name in check.switches}).rules)


@pytest.mark.parametrize("name", RULES)
def test_snippets(site, name):
    assert findings(site, RULES[name], RULES[name].bad) == {name}
    assert findings(site, RULES[name], RULES[name].good) == set()


def test_explain(site):
    assert "COPY-FROM: lib.rescale" in site.cli("explain", "missing-target").stdout
    assert len(site.cli("explain").stdout.splitlines()) == len(RULES)
    result = site.cli("explain", "wrong-knid")
    assert (result.returncode, "did you mean 'wrong-kind'" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("[unknown-name]", "What is left alone"),
        ("run_blocks", "A Python code block or a literal block"),
        ("update", "three fresh interpreters"),
        ("bad-call", "(see copyfrom explain unknown-name)"),
    ],
)
def test_explain_shows_the_fine_print(site, name, words):
    shown = site.cli("explain", name).stdout
    assert words in " ".join(shown.split())
    assert ".md#" not in shown
