"""Which docstrings autodoc shows, judged by what Sphinx's doctest builder runs."""

import re

import pytest

LIBRARY = """
    class Root:
        def __init__(self):
            ">>> 'init'"
        def method(self):
            ">>> 'method'"
        @property
        def size(self):
            ">>> 'property'"
        @classmethod
        def make(cls):
            ">>> 'classmethod'"
        def kept(self):
            ">>> 'kept'"

    class Box(Root):
        "A box."
        def method(self): pass
        @property
        def size(self): pass
        @classmethod
        def make(cls): pass
        def undocumented(self): pass
"""
OVERRIDES = {"method", "property", "classmethod"}


@pytest.mark.parametrize(
    ("conf", "option", "expected"),
    [
        ("", "", OVERRIDES),
        ("", ":inherited-members:", {*OVERRIDES, "kept"}),
        ("autoclass_content = 'both'", "", {*OVERRIDES, "init"}),
        ("autodoc_inherit_docstrings = False", "", set()),
    ],
)
def test_an_override_shows_the_docstring_that_it_inherits(site, conf, option, expected):
    site.library(LIBRARY)
    site.conf(
        f"import sys; sys.path.insert(0, {str(site.root / 'src')!r})\n"
        f"extensions = ['sphinx.ext.autodoc', 'sphinx.ext.doctest']\n{conf}"
    )
    site.write("docs/a.rst", f"A\n=\n\n.. autoclass:: lib.Box\n   :members:\n   {option}\n")
    theirs = site.run("sphinx", "-b", "doctest", "docs", "out").stdout
    assert set(re.findall(r"Failed example:\s+'(\w+)'", theirs)) == expected
    ours = site.check(like="sphinx-doctest").findings
    assert sorted(f.origin.line for f in ours) == sorted(site.line_of(f"'{n}'") for n in expected)
