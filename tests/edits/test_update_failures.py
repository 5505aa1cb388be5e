"""`update` leaves the output below a statement that failed, since that may be its only fault."""

import pytest
from support import Site, function

SHOWN = "\nTraceback (most recent call last):\nKeyError: 'a'"
FAILURES = {
    "raises": ">>> seen.ad(1)",
    "other_error": f">>> seen.ad(1){SHOWN}",
    "no_error": f">>> seen.clear(){SHOWN}",
    "hangs": ">>> import time; time.sleep(60); seen.add(1)  # doctest: +TIMEOUT(2)",
    "crashes": ">>> import os; os._exit(3)",
}


def example(failure, above="0"):
    return f">>> 6 * 7\n{above}\n>>> seen = set()\n{failure}\n>>> len(seen)\n1\n"


def said_of(site, name):
    return [part for part in site.said.split("\ndocs/") if part.startswith(name)]


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("failures"))
    site.settings("""
        run-inline = true
        run-blocks = ["doctest", "prompts", "scripts"]
        output-comments = true
    """)
    site.library(*(function(name, example(code)) for name, code in FAILURES.items()))
    site.page(*(f"lib.{name}" for name in FAILURES))
    for name, code in FAILURES.items():
        site.write(f"docs/{name}.rst", example(code).replace(">>> len", "\nText.\n\n>>> len"))
    site.write("docs/shown.rst", f">>> {{}}['a']{SHOWN}\n>>> 1\n2\n")
    site.write("docs/unread.rst", ">>> n = 0\n\n>>> n = 1  # doctest: +TIMEOUT(x)\n\n>>> n\n1\n")
    blocks = ["n = 0\ndef show():\n    print(n)\n    #> 1", "n = one", "show()"]
    site.write("docs/later.md", "".join(f"```python\n{block}\n```\n" for block in blocks))
    site.said = "\n" + site.cli("update", "docs").stdout
    return site


@pytest.mark.parametrize("name", FAILURES)
def test_in_a_page(updated, name):
    expected = example(FAILURES[name], above="42").replace(">>> len", "\nText.\n\n>>> len")
    assert updated.read(f"docs/{name}.rst") == expected
    assert f"the statement at docs/{name}.rst:4 failed" in said_of(updated, name)[-1]


def test_in_docstrings(updated):
    expected = [function(name, example(code, above="42")) for name, code in FAILURES.items()]
    assert updated.read("src/lib/__init__.py") == "".join(expected), updated.said
    said = "".join(said_of(updated, "page.rst"))
    assert said.count("no output below a failed statement is updated") == 4
    assert updated.said.count("the statement at src/lib/__init__.py") == 2


def test_an_exception_that_the_page_shows_is_no_failure(updated):
    assert updated.read("docs/shown.rst").endswith(">>> 1\n1\n")


def test_below_a_block_that_cannot_be_run(updated):
    assert updated.read("docs/unread.rst").endswith(">>> n\n1\n")
    assert "this output may be right" in said_of(updated, "unread")[-1]


def test_a_comment_above_the_failure_whose_call_comes_after_it(updated):
    assert "#> 1" in updated.read("docs/later.md")
    assert "this output may be right" in said_of(updated, "later")[0]


def test_in_a_docstring_that_runs_whole(site):
    site.settings("packages = ['lib']\nrun-docstrings = true")
    site.library(function("f", example(FAILURES["raises"])))
    site.page()
    assert "this output may be right" in site.cli("update", "docs").stdout
    assert site.read("src/lib/__init__.py") == function("f", example(FAILURES["raises"], "42"))
