"""An edit of a docstring is tried on a copy of the library first."""

import re
import textwrap

import pytest
from support import dedent

pytestmark = pytest.mark.slow
STALE = '"""Doc.\n\n>>> 1\n{}\n"""'


def filled(source, updated):
    """LIVE stands for a docstring that must be updated, and DEAD for its twin that must not."""

    def docstring(match):
        return textwrap.indent(STALE.format(1 if updated and match[2] == "LIVE" else 2), match[1])

    return re.sub(r"( *)(LIVE|DEAD)", docstring, dedent(source))


def files(site):
    return {path: path.read_bytes() for path in (site.root / "src").rglob("*") if path.is_file()}


TWINS = """
    import typing
    if not typing:
        class Second:
            DEAD
    else:
        class Second:
            LIVE
    try:
        class First:
            LIVE
    except ImportError:
        class First:
            DEAD
    if typing:
        class Full:
            LIVE
            def method(self): "The live one."
    else:
        class Full:
            DEAD
            def method(self): pass
    def again():
        DEAD
    def again():
        LIVE
    @typing.overload
    def many(x: int):
        DEAD
    def many(x):
        LIVE
    class Base:
        def _run(self):
            LIVE
    class Child(Base):
        def _run(self): pass
    if not typing:
        def _run():
            DEAD
"""


@pytest.mark.parametrize("setting", ["", "run-docstrings = true\npackages = ['lib']"])
def test_only_the_live_twin_is_edited(site, setting):
    site.library(filled(TWINS, False))
    site.settings(setting)
    names = [] if setting else ["Second", "First", "Full", "again", "many", "Child._run"]
    site.page(*(f"lib.{name}" for name in names))
    if names:
        assert site.check().finding("Full").origin.line == site.line_of("The live one") - 3
    result = site.cli("update")
    assert (result.returncode, site.read("src/lib/__init__.py")) == (0, filled(TWINS, True))


TEMPLATES = '''
    import inspect
    def percent(f):
        f.__doc__ %= {}
        return f
    @percent
    def breaks():
        """
        >>> print(5, chr(37), sep="")
        0
        """
    @percent
    def halves():
        """
        >>> print(chr(37) * 2)
        0
        """
    def lent():
        """
        >>> dict(a=1)
        0
        """
    def measures():
        """
        >>> len(measures.__doc__)
        0
        """
    def plain():
        """
        >>> print("1", chr(37), {}, 2, sep=chr(10))
        old
        """
    def last(): pass
    assert inspect.getsource(last) == "def last(): pass\\n"
'''


def test_templates_and_examples_that_the_edit_would_break(site):
    site.library(TEMPLATES)
    site.write("src/lib/other.py", "import lib\n__doc__ = lib.lent.__doc__.format()\nx = 1")
    site.page(
        *(f"lib.{name}" for name in ("breaks", "halves", "lent", "measures", "plain", "other"))
    )
    before = files(site)
    shown = site.cli("update", "--diff", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert files(site) == before
    assert re.findall(r"^[-+] .*", shown.stdout, re.M) == [
        "-    old",
        *(f"+    {line}" for line in ("1", "%", "{}", "2")),
    ]
    for name, reason in {
        "breaks": "lib would no longer import (ValueError",
        "halves": "would not show the edited text",
        "lent": "lib.other would no longer import (KeyError",
        "measures": "on an edited copy, the example printed other output",
    }.items():
        assert reason in shown.stderr.partition(f"lib.{name} printed")[2].split("\n")[1]


def test_a_tag_that_breaks_the_import_is_not_written(site):
    code = ">>> import lib\n>>> lib.f()"
    block = ".. code-block:: python\n\n" + textwrap.indent(code, "    ")
    source = f'def f():\n    """Doc.\n\n{textwrap.indent(block, "    ")}\n    """\n'
    site.library(source, "assert ':name:' not in f.__doc__\n")
    site.settings("packages = ['lib']")
    site.conf()
    site.write("docs/page.rst", code)
    before = site.read("src/lib/__init__.py")
    assert "would no longer import" in site.cli("migrate", "--tag").stdout
    assert (site.read("src/lib/__init__.py"), site.read("docs/page.rst")) == (
        before,
        "COPY-FROM: lib.f",
    )


SESSIONS = '''
    def f():
        """Doc.

        >>> shared + 1
        [0|3]
        >>> print("a", "", "b", sep=chr(10))[|
        a
        <BLANKLINE>
        b]

        .. testcode::

           print(chr(92))

        .. testoutput::

           [x|\\\\]
        """
    class A:
        limit = 1
        """Doc.

        >>> 2
        [0|2]
        """
'''


def test_docstrings_that_autodoc_shows(site):
    old, new = (dedent(re.sub(r"\[([^|]*)\|([^\]]*)\]", side, SESSIONS)) for side in (r"\1", r"\2"))
    site.library(old)
    site.settings("""
        packages = ["lib"]
        run-inline = true
        run-autodoc = true
        strict-prompts = true
        run-blocks = ["doctest", "testcode"]
    """)
    page = ">>> shared = 2\n\n.. autofunction:: lib.f\n\n.. autoattribute:: lib.A.limit\n"
    site.write("docs/page.rst", page)
    result = site.cli("update", "docs")
    assert (result.returncode, site.read("src/lib/__init__.py")) == (0, new), result.stdout
    assert not site.check().findings


def test_a_target_with_docstrings_that_no_path_names(site):
    source = """
        from .hidden import hidden
        class A:
            @property
            def size(self): pass
            @size.setter
            def size(self, value):
                LIVE
        def in_module():
            '''
            >>> class B: pass
            >>> B
            <class 'lib.B'>
            >>> 1
            2
            '''
    """
    module = "LIVE\ndef hidden(): pass\n"
    site.library(filled(source, False))
    site.write("src/lib/hidden.py", filled(module, False))
    assert site.cli("update", "lib").returncode == 0
    assert site.read("src/lib/__init__.py") == filled(source, True).replace("2", "1")
    assert site.read("src/lib/hidden.py") == filled(module, True)
