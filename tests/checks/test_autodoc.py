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


def test_without_sphinx_the_options_and_marks_are_followed(site):
    site.write("src/lib/other.py", "def taken():\n    \">>> 'taken'\"")
    site.library(
        """
        from lib.other import taken
        def hidden():
            ":meta private:\\n\\n>>> 'hidden'"
        def _shown():
            ":meta public:\\n\\n>>> 'shown'"
        class _Box:
            def __new__(cls):
                ">>> 'new'"
            def add(self):
                ">>> 'add'"
            def left_out(self):
                ">>> 'left_out'"
            def __call__(self):
                ">>> 'call'"
        """
    )
    site.write(
        "docs/a.rst",
        """
        .. automodule:: lib
           :members:
           :imported-members:

        .. autoclass:: lib._Box
           :class-doc-from: both
           :members: add
           :special-members: __call__
        """,
    )
    ran = [re.search(r"'(\w+)'", f.subject)[1] for f in site.check(like="sphinx-doctest").findings]
    assert ran == ["shown", "taken", "new", "call", "add"]


def test_an_object_that_cannot_be_imported_is_named(site):
    site.write("src/lib/gpu.py", "import driver")
    site.conf("extensions.append('sphinx.ext.autosummary')")
    site.write("docs/a.rst", ">>> 1\n1\n\n.. automodule:: lib.gpu\n")
    site.write("docs/b.rst", ".. autosummary::\n   :toctree:\n\n   lib.gpu\n")
    (warning,) = site.check(like="sphinx-doctest").report.warnings
    assert "a.rst:4: importing lib.gpu raised ModuleNotFoundError" in warning
    assert "(and 1 more)" in warning


def test_the_page_of_a_row_is_run_in_every_front_end_and_read_once(site, log):
    site.library(f"open({str(log)!r}, 'a').write('x')\ndef area():\n    '>>> 2 + 2\\n5'")
    site.settings("like = 'sphinx-doctest'")
    site.conf("extensions.append('sphinx.ext.autosummary')")
    site.write("docs/a.rst", ".. autosummary::\n   :toctree: made\n\n   lib.area\n")
    (finding,) = site.check().findings
    assert (finding.path, finding.origin.line) == (str(site.docs / "made/lib.area.rst"), 3)
    imports = log.read_text()
    assert (site.check().findings, log.read_text()) == ((finding,), imports)
    assert "1 failed" in site.run("pytest", "--copyfrom", "docs").stdout


def test_an_older_copy_beside_sphinx_hides_no_member(site):
    site.library("def new():\n    '>>> 1'")
    site.write("old/lib/__init__.py", "'A library.'")
    site.conf("import sys\nsys.path.insert(0, '../old')\nextensions.append('sphinx.ext.autodoc')")
    site.write("docs/a.rst", ".. automodule:: lib\n   :members:\n")
    assert site.check(like="sphinx-doctest").rules == ["example-mismatch"]
