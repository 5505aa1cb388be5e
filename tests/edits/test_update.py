"""`copyfrom update`."""

import textwrap

import pytest
from support import Site, with_example


def source(name, text, opening='"""', closing='\n    """'):
    return f"def {name}():\n    {opening}Summary.\n\n{textwrap.indent(text, '    ')}{closing}\n\n\n"


UPDATED = {
    "number": (">>> 1 + 1\n3\n>>> 0.1 + 0.2\n0.3\n>>> 2 + 2\n5", ">>> 1 + 1\n2\n>>> 0.1 + 0.2\n0.3\n>>> 2 + 2\n4"),
    "wildcard": (">>> list(range(9))\n[0, ...]\n>>> 1\n0", ">>> list(range(9))\n[0, ...]\n>>> 1\n1"),
    "blank": (">>> print('a', '', '  b', sep=chr(10))\nx", ">>> print('a', '', '  b', sep=chr(10))\na\n<BLANKLINE>\n  b"),
    "gathered": (">>> print('one')\n>>> print('two')\none\n2", ">>> print('one')\n>>> print('two')\none\ntwo"),
    "nested": (".. code-block:: python\n\n    >>> 7\n    8\n    9\n\nText.", ".. code-block:: python\n\n    >>> 7\n    7\n\nText."),
    "backslash": (">>> chr(10)\n''", ">>> chr(10)\n'\\\\n'"),
    "raw": (">>> chr(10)\n''", ">>> chr(10)\n'\\n'", 'r"""'),
    "quotes": (">>> print(chr(34) * 3)\nx", '>>> print(chr(34) * 3)\n\\"\\"\\"'),
    "single": (">>> 'a'\n0", ">>> 'a'\n'a'\n", "'''", "'''"),
    "closing": (">>> 5\n6", ">>> 5\n5", '"""', '"""  # noqa'),
    "escape": (">>> print(chr(27))\nx", ">>> print(chr(27))\n\\x1b"),
}  # fmt: skip
LEFT = {
    "raises": (">>> 1 / 0\n1", "raised ZeroDivisionError"),
    "other_error": (">>> 1 / 0\nTraceback (most recent call last):\nValueError: x", "an exception"),
    "no_error": (">>> 1\nTraceback (most recent call last):\nValueError: x", "an exception"),
    "clock": (">>> import time; time.time_ns()\n1", "differs from run to run"),
    "hashed": (">>> hash('a')\n1", "differs from run to run"),
    "address": (">>> object()\n1", "an address"),
    "silent": (">>> None\n1", "prints nothing"),
    "prompt": (">>> print('>' * 3, 1)\n1", "as something else"),
    "prose": (".. code-block:: python\n\n    >>> 1\n    1\n\n    Some words.", "would be lost"),
    "sentence": (">>> 1\n1\nThis explains the result.", "would be lost"),
    "comment": (">>> 1\n2  # the sum", "would be lost"),
    "today": (">>> import datetime; datetime.date.today()\n1", "today's date"),
    "shortened": (">>> list(range(99))\n[1, ...]", "spelt out"),
    "braces": (">>> dict(a=1)\n1", "a placeholder"),
    "joined": (">>> 1\\n    2", "an escape joins or splits"),
    "raw_quotes": (">>> print(chr(34) * 3)\nx", "quotes cannot hold", 'r"""'),
}  # fmt: skip
GENERATED = "def generated(): pass\ngenerated.__doc__ = '>>> 1\\n%d' % 2\nbraces.__doc__ = braces.__doc__.format()\n"


def library(side):
    updated = [source(name, case[side], *case[2:]) for name, case in UPDATED.items()]
    left = [source(name, case[0], *case[2:]) for name, case in LEFT.items()]
    return "".join([*updated, *left, GENERATED]).replace("'a'\n'''", "'a'\n    '''")


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("update"))
    site.library(library(0))
    site.page(*(f"lib.{name}" for name in [*UPDATED, *LEFT, "generated", "number"]))
    site.result = site.cli("update", env={"PYTHONHASHSEED": "0"})
    return site


def test_only_stale_output_changes(updated):
    assert updated.read("src/lib/__init__.py") == library(1), updated.result.stdout
    assert (updated.result.returncode, updated.result.stderr) == (1, "")
    assert updated.check().verdicts[: len(UPDATED)] == ["passed"] * len(UPDATED)


@pytest.mark.parametrize("name", [*LEFT, "generated"])
def test_a_refusal_says_why(updated, name):
    said = updated.result.stdout.partition(f" lib.{name} ")[2].split("\n")[:2]
    assert (LEFT[name][1] if name in LEFT else "made at run time") in "".join(said)


def test_a_target_in_a_file_with_its_own_encoding(site):
    old = ("# coding: latin-1\n# é\n" + source("f", ">>> print('é', chr(0x4e2d))\n0")).replace(
        "\n", "\r\n"
    )
    file = site.write("src/lib/__init__.py", old.encode("latin-1"))
    assert site.cli("update", "lib").returncode == 0
    assert file.read_bytes() == old.replace("    0\r", "    é \\u4e2d\r").encode("latin-1")
    assert site.cli("update", "lib.f", "--diff").stdout == ""


def test_an_installed_copy_is_refused(site):
    file = site.write("site-packages/lib/__init__.py", with_example("f", ">>> 1\n2"))
    site.write("docs/copyfrom.toml", "path = ['../site-packages']")
    site.page("lib.f")
    result = site.cli("update")
    assert (result.returncode, "is an installed copy" in result.stdout) == (1, True)
    assert file.read_text() == with_example("f", ">>> 1\n2")


def test_output_that_is_not_written_yet_is_added_under_like(site):
    site.examples(f=">>> 1 + 1\n>>> 2 + 2\n5")
    site.settings("like = 'doctest'\nrun-docstrings = false")
    site.cli("update", "docs")
    assert site.check().verdicts == ["passed"]


def test_a_copied_scripts_comment_is_updated(site):
    site.examples(f="print(2)\n#> 3")
    site.settings("like = 'pytest-examples'")
    assert site.cli("update", "docs").returncode == 0
    assert "#> 2\n" in site.read("src/lib/__init__.py")


def test_an_earlier_statements_value_is_not_written_as_output(site):
    site.examples(f=">>> 5\n>>> print(6)\n5\n6")
    site.cli("update", "docs")
    assert site.check().verdicts == ["passed"]
