"""Work that a check leaves out to be quick, and the verdicts that must not change by it."""

import pytest
from support import with_example

from sphinx_copyfrom.library import pool


def test_an_unchanged_check_of_claims_starts_no_import(site, monkeypatch):
    site.examples("def g(a): pass\n", f=">>> 1\n1")
    site.settings("packages = ['lib']\nclaims = true")
    site.write("docs/api.rst", ".. py:function:: lib.g(wrong)\n")
    first = site.check()
    assert [finding.rule for finding in first.findings] == ["signature-mismatch"]
    monkeypatch.setattr(pool, "ForkServer", lambda *_: pytest.fail("the library was imported"))
    assert site.check().findings == first.findings


@pytest.mark.parametrize(
    ("file", "kept"), [("lib/__init__.py", [False, True]), ("dependency.py", [False, False])]
)
def test_an_edit_of_installed_code_is_seen(site, file, kept):
    """Only the documented package is compared function by function."""
    site.write("docs/copyfrom.toml", "path = ['../site-packages']")
    site.write("site-packages/dependency.py", "def one():\n    return 1\n")
    library = "import dependency\ndef two():\n    return 1 + dependency.one()\n"
    examples = with_example("f", ">>> import lib\n>>> lib.two()\n2") + with_example("g", ">>> 3\n3")
    site.write("site-packages/lib/__init__.py", library + examples)
    site.page("lib.f", "lib.g")
    assert site.check().verdicts == ["passed", "passed"]
    edited = f"site-packages/{file}"
    site.write(edited, site.read(edited).replace("return 1", "return 10"))
    checked = site.check()
    assert checked.verdicts == ["failed", "passed"]
    assert [reference.cached for reference in checked.report.references] == kept


def test_a_description_follows_the_code_that_made_it(site):
    maker = "def make():\n    return lambda {}: None\n"
    site.write("src/lib/maker.py", maker.format("a"))
    site.library("""
        def __getattr__(name):
            if name != "f":
                raise AttributeError(name)
            from .maker import make
            return make()
    """)
    site.settings("packages = ['lib']\nclaims = true")
    site.write("docs/api.rst", ".. py:function:: lib.f(a)\n")
    assert site.check().findings == ()
    site.write("src/lib/maker.py", maker.format("b"))
    assert [finding.rule for finding in site.check().findings] == ["signature-mismatch"]


def test_a_page_is_timed_from_its_first_statement(site):
    """The slowest pages start first in the next check."""
    site.write("docs/page.rst", ">>> import time\n>>> time.sleep(0.8)\n>>> time.sleep(0.1)\n")
    (page,) = site.check(run_inline=True).report.references
    assert page.seconds > 0.4
