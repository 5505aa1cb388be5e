"""`fix` mends punctuation, and with `--unsafe` names and keywords."""

from support import dedent

LIBRARY = """
    def scale(x, factor=2): pass
    class Adam:
        def step(self, loss): pass
    class nn:
        class Linear: pass
"""
PAGE = """
    Use lib.scalle
    ==============

    +-----------------+
    | lib.nn.linear   |
    +-----------------+

    lib.rescale, lib.nn.Conv, lib.NN.gone

    .. code-block:: python

       from lib import adam
       y = lib.scale(1，2)  # a，b
       y = lib.Adam().step(Loss=1); lib.scale(1, fator=2)

    >>> lib.scale(1, factors=2)
"""
GUESSED = {
    "scalle\n=": "scale\n",
    "linear": "Linear",
    "import adam": "import Adam",
    "rescale": "scale",
    "factors": "factor",
    "Loss": "loss",
    "fator": "factor",
}
BOOK = '{"cells": [{"cell_type": "code", "source": "lib.adam()"}]}'


def test_certain_repairs_and_then_guesses(site):
    site.library(LIBRARY)
    site.settings("packages = ['lib']")
    text = dedent(PAGE)
    page = site.write("docs/a.rst", text.replace("\n", "\r\n").encode())
    site.write("docs/b.ipynb", BOOK)
    done = site.cli("fix", "--usage")
    text = text.replace("1，2", "1,2")
    assert page.read_bytes() == text.replace("\n", "\r\n").encode()
    assert (done.returncode, site.read("docs/b.ipynb")) == (1, BOOK)
    assert "lib.scale is only a guess" in done.stdout
    site.cli("fix", "--usage", "--unsafe")
    for old, new in GUESSED.items():
        text = text.replace(old, new)
    assert site.read("docs/a.rst") == text
    assert site.read("docs/b.ipynb") == BOOK.replace("adam", "Adam")


def test_each_finding_names_the_command_that_mends_it(site):
    site.library(LIBRARY)
    site.settings("packages = ['lib']")
    lines = [
        "``lib.Scale``",
        ".. code-block:: python\n\n   y = lib.scale(1，fator=2)",
        ".. py:function:: lib.scale(x, fator=2):",
        ".. py:method:: lib.Adam.step(loss=1)",
    ]
    site.write("docs/a.rst", "\n\n".join(lines))
    assert {(f.rule, f.line, f.repair) for f in site.check(usage=True, claims=True).findings} == {
        ("unknown-name", 1, "unsafe"),
        ("bad-code", 5, "fix"),
        ("bad-call", 5, "unsafe"),
        ("bad-signature", 7, "fix"),
        ("signature-mismatch", 7, "unsafe"),
        ("signature-mismatch", 9, "fix"),
    }


def test_an_old_name_that_is_meant_stays(site):
    site.library(LIBRARY)
    site.settings("packages = ['lib']")
    pages = {
        "wrapped.rst": "What was ``lib.Scale`` in the first release\nis ``scale`` today.\n",
        "row.md": "| Then | Now |\n|---|---|\n| `lib.adam` | `lib.Adam` |\n",
        "gone.md": "Do not call `lib.scales`. It was removed.\n",
        "comment.md": "```python\ny = lib.scale(1, factors=2)  # write factor now\n```\n",
        "both.md": "```python\n# in old code\ny = lib.Scale(1)\n# new\ny = lib.scale(1)\n```\n",
    }
    for name, text in pages.items():
        site.write(f"docs/{name}", text)
    site.write("docs/typo.md", "```python\ny = lib.scale(1)\ny = lib.scael(y)\n```\n")
    site.write("docs/title.md", "# Adamm is now Adam\n\nCOPY-FROM: lib.Adamm\n")
    site.library(LIBRARY, "Adam.__doc__ = '>>> 1'")
    done = site.cli("fix", "--usage", "--unsafe")
    assert {name: site.read(f"docs/{name}") for name in pages} == pages
    assert done.stdout.count("it may mean the old name") == len(pages)
    assert "scael" not in site.read("docs/typo.md")
    assert site.read("docs/title.md") == "# Adamm is now Adam\n\nCOPY-FROM: lib.Adam\n"
