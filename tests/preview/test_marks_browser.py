"""Plant a fault in each kind of block, in each kind of nesting, and see what the page underlines.

The faults are written with ⟦ and ⟧ around the words that must be marked. Each has a number of its
own, and stands among right text that looks the same.
"""

import itertools
import json
import re
import textwrap

import pytest
from playwright.sync_api import expect
from support import function

pytestmark = pytest.mark.slow

SESSION = ">>> lib.one()\n1"
WRONG_SESSION = "⟦>>> lib.one()⟧\n9@"
SCRIPT = "import lib  # gone@\nlib.one()\nlib.⟦gone@⟧()"
SHELL = "tool --fast  # --gone@\ntool ⟦--gone@⟧"


def indent(text, margin="   "):
    return textwrap.indent(text, margin)


def hang(start, text):
    return start + indent(text, " " * len(start))[len(start) :]


def thrice(block):
    return "\n\n".join(map(block, (SESSION, WRONG_SESSION, SESSION)))


def directive(start):
    return lambda text: f".. {start}\n\n{indent(text)}"


def fence(info, marks="```"):
    return lambda text: f"{marks}{info}\n{text}\n{marks}"


def grid(text):
    """The left cell has the same lines as the right one, wherever those are right."""
    lines = text.split("\n")
    row = [f"| lib.one() | {line}{' ' * (70 - len(unmarked(line)))} |" for line in lines]
    rule = f"+{'-' * 11}+{'-' * 72}+"
    return "\n".join([rule, *row, rule])


def unmarked(text):
    return re.sub("[⟦⟧]", "", text)


REST_KINDS = [
    thrice(str),
    thrice(lambda text: f"Like this::\n\n{indent(text)}"),
    thrice(directive("code-block:: pycon")),
    thrice(directive("code:: python")),
    thrice(directive("doctest::")),
    ".. doctest::\n\n   >>> lib.one()  # doctest: +ELLIPSIS\n   1\n" + indent(WRONG_SESSION),
    directive("code-block:: python\n   :caption: gone@\n   :linenos:")(SCRIPT),
    directive("testcode::")(SCRIPT).replace("()", ""),
    directive("code-block:: sh")(SHELL),
    ".. lib.gone@ is only a comment\n\nNot gone@, nor *gone@*,\nbut ``lib.⟦gone@⟧``.",
    "Not lost@, nor ``:doc:`lost@```,\nbut :doc:`⟦lost@⟧` and\nagain :doc:`⟦lost@⟧`.",
    "``lib.⟦gone@⟧``\n   A term, gone@.",
    "Not one@, but :func:`⟦that one⟧ <lib.gone@>`.",
    directive("code-block:: python\n   :linenos:")("from lib import one\n⟦one⟧(1)  # @"),
    "| gone@\n| ``lib.⟦gone@⟧``",
    ".. rubric:: gone@ ``lib.⟦gone@⟧``",
]
REST_NESTINGS = {
    "top": str,
    "quote": lambda text: f"A sentence:\n\n{indent(text)}",
    "note": directive("note::"),
    "bullet": lambda text: f"- One.\n\n{hang('- ', text)}",
    "number": lambda text: hang("#. ", text),
    "definition": lambda text: f"Term\n{indent(text)}",
    "field": lambda text: f":Field: Words.\n\n{indent(text)}",
    "deep": lambda text: directive("warning::")(hang("- ", f"Words:\n\n{indent(text)}")),
    "object": directive("py:function:: f@()"),
    "only": directive("only:: html"),
    "list-table": lambda text: directive("list-table::")(hang("* - ", text)),
    "footnote": lambda text: f"See [#n@]_.\n\n.. [#n@] Words.\n\n{indent(text)}",
}
MARKDOWN_KINDS = [
    thrice(fence("pycon")),
    thrice(fence("python", "~~~")),
    thrice(fence("{code-block} pycon")),
    thrice(fence("{doctest}")),
    thrice(lambda text: fence("{eval-rst}")(text)),
    thrice(lambda text: f"Like this:\n\n{indent(text, '    ')}"),
    fence("{code-block} python\n:caption: gone@")(SCRIPT),
    fence("python")(SCRIPT),
    fence("sh")(SHELL),
    "<!-- lib.gone@ -->\n\nNot gone@, nor *gone@*,\nbut `lib.⟦gone@⟧`.",
    "Not lost@,\nbut [⟦this@⟧](lost@.md) and\nagain {doc}`⟦far@⟧`.",
    "See [why](index.rst) and\nalso [⟦why⟧](lost@.md).",
    "[A page](top-md.md),\nand [⟦its part⟧](top-md.md#lost@).",
    "| gone@ | b |\n| - | - |\n| gone@ | `lib.⟦gone@⟧` |",
    "`lib.⟦gone@⟧`\n: A term, gone@.",
]
MARKDOWN_NESTINGS = {
    "top": str,
    "quote": lambda text: textwrap.indent(text, "> ", lambda line: True),
    "note": fence("{note}", "`````"),
    "colons": fence("{tip}", ":::"),
    "bullet": lambda text: f"- One.\n\n{hang('- ', text)}",
    "deep": lambda text: fence("{warning}", "`````")(hang("1. ", f"Words:\n\n{text}")),
    "list-table": lambda text: fence("{list-table}", "`````")(hang("* - ", text)),
    "footnote": lambda text: f"See[^n@].\n\n[^n@]: Words.\n\n{indent(text, '    ')}",
}
CELLS = [
    "gone@ ``lib.⟦gone@⟧``\n---------------------------",
    grid(thrice(str).replace("@", "000")),
    ".. autofunction:: lib.one\n\n   .. doctest::\n\n      ⟦>>> lib.one()⟧  # doctest: +ELLIPSIS\n      2",
    ".. csv-table::\n\n   gone@, b\n   gone@, ``lib.⟦gone@⟧``",
    ".. py:function:: lib.scale(x, factor=2)\n\n   :param x: No stpe@.\n   :param ⟦stpe@⟧: How far.\n"
    "   :param factor: How much.\n   :type x: ``lib.⟦gone@⟧``",
]
# The page's text, with ⟦ and ⟧ around what is underlined, and a ▣ for each panel.
READ = """() => {
  const body = document.querySelector("[role=main]").cloneNode(true);
  for (const node of body.querySelectorAll(".linenos")) node.remove();
  for (const node of body.querySelectorAll("copyfrom-mark")) node.replaceWith("⟦", ...node.childNodes, "⟧");
  for (const node of body.querySelectorAll("copyfrom-finding")) node.replaceWith("▣");
  return body.textContent.replaceAll("⟧⟦", "");
}"""
NUMBERS = itertools.count(100)


def planted(parts):
    """Gives each part a number of its own."""
    return "\n\n".join(
        f"Part {(n := next(NUMBERS))}.\n\n{part.replace('@', str(n))}" for part in parts
    )


def marks_in(text):
    """Each mark, with the wrong output below it, which tells its session from the right ones."""
    marks = re.findall(r"⟦([^⟧]*)⟧(?:[\s>|]|lib.one\(\))*(9\d+)?", text)
    return sorted(
        " ".join(f"{words} {output}".replace(" –", ":").split()) for words, output in marks
    )


def assert_marked(page, server, name, text):
    page.goto(f"{server.url}{name}.html")
    shown = page.evaluate(READ)
    assert marks_in(shown) == marks_in(text), name
    # Each panel follows its mark, before the next session or part begins.
    for after in shown.split("⟧")[1:]:
        assert "▣" in after or not re.search(r"Part \d", after), (name, after)
    assert not re.search(r"⟦>>>[^▣]*\n>>> lib", shown), name
    assert page.locator("[style*=box-shadow]").count() == 0, name
    return shown


@pytest.fixture
def project(site):
    site.library(
        "import argparse\n\ndef one(): return 1\ndef scale(x, factor=2): pass\n"
        "def main():\n    parser = argparse.ArgumentParser()\n"
        "    parser.add_argument('--fast', action='store_true')\n    parser.parse_args()\n"
    )
    site.write("pyproject.toml", '[project]\nname = "lib"\nscripts = {tool = "lib:main"}\n')
    site.settings('packages = ["lib"]\nrun-inline = true\nsetup = "import lib"')
    site.conf(
        "import os, sys; sys.path.insert(0, os.path.abspath('../src'))\n"
        "extensions += ['sphinx.ext.autodoc', 'sphinx.ext.doctest', 'sphinx.ext.napoleon']\n"
        "myst_enable_extensions = ['colon_fence', 'deflist']"
    )
    return site


def test_each_kind_of_block_in_each_nesting(project, serve, page):
    pages = {"cells.rst": planted(CELLS)}
    for suffix, kinds, nestings in (
        ("rst", REST_KINDS, REST_NESTINGS),
        ("md", MARKDOWN_KINDS, MARKDOWN_NESTINGS),
    ):
        for name, nest in nestings.items():
            pages[f"{name}-{suffix}.{suffix}"] = planted(map(nest, kinds))
    for name, text in pages.items():
        written = f"Title\n=====\n\n{unmarked(text)}\n"
        if name.startswith("note"):  # as Windows saves it
            written = "\ufeff" + written.replace("\n", "\r\n")
        project.write(f"docs/{name}", written.encode())
    server = serve("docs")
    server.settle()
    for name, text in pages.items():
        assert_marked(page, server, name.partition(".")[0], text)


def documented(name, *parts, is_method=False):
    source = function(name, "\n\n".join(parts), "return 1")
    return indent(source, "    ") if is_method else source


def test_docstrings(project, serve, page):
    """Each object has the same sessions, so only its name tells which one is at fault."""
    right, wrong = "\n\n".join([SESSION] * 3), thrice(str)
    google = "Args:\n    args: All, but no stpe@.\n    ⟦stpe@ (int): How far.⟧\n\nExample:\n"
    parts = [
        f'"""The module.\n\n{wrong}\n"""\n',
        documented("one", right),
        documented("area", right),
        documented("two", "Words:", indent(wrong), "See ``lib.⟦gone@⟧``,\nand :doc:`⟦/lost@⟧`."),
        documented("three", google + indent(wrong, "    ")).replace("*args", "args=0"),
        "class Shape:\n    'A shape.'\n" + documented("area", wrong, is_method=True),
        "class Box:\n    'A box.'\n" + documented("__init__", wrong, is_method=True),
    ]
    text = "".join(part.replace("@", str(number)) for number, part in enumerate(parts, 100))
    project.library(unmarked(text))
    project.write("docs/api.rst", "API\n===\n\n.. automodule:: lib\n   :members:\n")
    project.write("docs/conf.py", project.read("docs/conf.py") + "\nautoclass_content = 'both'")
    for way in ("run-inline = true\nrun-autodoc = true", "run-docstrings = true"):
        project.settings(f'packages = ["lib"]\nsetup = "import lib"\n{way}')
        server = serve("docs")
        server.settle()
        assert_marked(page, server, "api", text)
        if "autodoc" in way:
            expect(
                page.locator(".finding", has_text="an example of lib.Shape.area")
            ).to_be_visible()
            assert "correct the page" not in server.text("/_copyfrom/findings")
        page.goto(f"{server.url}_copyfrom/findings")
        assert page.locator("main .head a[href^='/api.html']").count() == text.count("⟦")


def test_code_from_other_files(project, serve, page):
    library = project.read("src/lib/__init__.py")
    texts = {
        "src/lib/__init__.py": library + documented("f", f"{SESSION}\n{WRONG_SESSION}"),
        "docs/one/part.txt": f"{thrice(str)}\n\n``lib.⟦gone@⟧``\n",
        "docs/two/part.txt": f"{SESSION}\n\n.. start\n\n{thrice(str)}\n",
        "docs/script.py": "import lib\n# gone@\nlib.one()\n\nlib.one()\nlib.⟦gone@⟧()\n",
    }
    texts = {name: text.replace("@", str(next(NUMBERS))) for name, text in texts.items()}
    for name, text in texts.items():
        project.write(name, unmarked(text))
    project.write("docs/script.txt", project.read("docs/script.py"))
    project.write(
        "docs/page.rst",
        """
        Title
        =====

        .. include:: one/part.txt

        .. note::

           .. include:: two/part.txt
              :start-after: .. start

        .. literalinclude:: script.txt

        .. literalinclude:: script.py
           :lines: 1,5-6

        COPY-FROM: lib.f
        """,
    )
    server = serve("docs")
    server.settle()
    assert_marked(page, server, "page", "".join(texts.values()))


def test_a_page_shows_no_fault_of_a_part_that_it_leaves_out(project, serve):
    project.write("docs/part.txt", "``lib.gone``\n\n.. cut\n\nFine.\n")
    for name, option in (("first", "start-after"), ("second", "end-before")):
        project.write(f"docs/{name}.rst", f"T\n=\n\n.. include:: part.txt\n   :{option}: .. cut\n")
    server = serve("docs")
    server.settle()
    assert [len(server.view(f"/{n}.html")["findings"]) for n in ("first", "second")] == [0, 1]
    assert 'href="/second.html#' in server.get("/_copyfrom/findings")[1]


def test_a_page_that_a_gallery_made_from_a_script(project, serve, page):
    script = '''"""\nTitle\n=====\n\nUses ``lib.⟦lost⟧``.\n"""\nimport lib\n# %%\n# Not gone:\nlib.⟦gone⟧()\n'''
    project.write("examples/plot.py", unmarked(script))
    project.write("examples/GALLERY_HEADER.rst", "Gallery\n=======\n")
    project.conf(
        "extensions += ['sphinx_gallery.gen_gallery']\nsphinx_gallery_conf = "
        "{'examples_dirs': '../examples', 'gallery_dirs': 'made', 'plot_gallery': 'False'}"
    )
    server = serve("docs")
    server.settle()
    assert_marked(page, server, "made/plot", script)


def test_a_name_that_the_library_has_renamed(project, serve, page):
    text = "Title\n=====\n\nNo glim_mer,\nunless you call ``shape.⟦glim_mer⟧()``.\n"
    project.write("docs/page.rst", unmarked(text))
    for name in ("glim_mer", "spar_kle"):
        project.library(f"class Shape:\n    def {name}(self, x):\n        return x + 1\n")
        project.commit()
    server = serve("docs")
    server.settle()
    assert_marked(page, server, "page", text)
    expect(page.locator(".finding")).to_contain_text("removed-name")


def test_notebook_cells(project, serve, page):
    cells = ["import lib\nlib.one()", 'print("a\\n")  # gone\nlib.one()\nlib.⟦gone⟧()']
    words = "# Title\n\nNot lost,\nbut `lib.⟦lost⟧`."
    notebook = {
        "cells": [
            {"cell_type": kind, "metadata": {}, "source": unmarked(text).splitlines(True), **more}
            for kind, text, more in [
                ("markdown", words, {}),
                *(("code", text, {"outputs": [], "execution_count": None}) for text in cells),
            ]
        ],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    project.write("docs/book.ipynb", json.dumps(notebook, indent=1))
    head = "---\nfile_format: mystnb\nkernelspec: {name: python3}\n---\n\n"
    text = "\n\n".join([words, *map(fence("{code-cell} ipython3"), cells)])
    project.write("docs/text.md", head + unmarked(text))
    project.settings('packages = ["lib"]')
    project.write(
        "docs/conf.py",
        "extensions = ['sphinx_copyfrom', 'myst_nb']\nnb_execution_mode = 'off'\nsuppress_warnings = ['myst-nb']",
    )
    server = serve("docs")
    server.settle()
    for name in ("book", "text"):
        assert_marked(page, server, name, text)


def test_a_fault_that_the_page_hides_marks_nothing(project, serve, page):
    project.write(
        "docs/page.rst",
        """
        Title
        =====

        - A list that names gone.

        .. testsetup::

           lib.gone

        .. code-block:: text

           lib.gone

        A paragraph with a star
        in its *second line.
        """,
    )
    server = serve("docs")
    server.settle()
    page.goto(f"{server.url}page.html")
    expect(page.locator("ul + copyfrom-finding")).to_contain_text("gone")
    assert page.locator("copyfrom-mark").count() == 0
    expect(page.locator("[style*=box-shadow]")).to_contain_text("second line")
