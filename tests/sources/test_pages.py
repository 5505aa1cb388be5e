"""One site of hard pages, read by the command and by Sphinx.

Each `lib.gone…` must be reported at its own line, and each `lib.no…` must be left alone.
"""

import re

import pytest
from support import Site, command_findings, dedent, sphinx_findings, with_example

FOUND = {
    "plain.rst": """
        Text directly above.
        COPY-FROM: lib.gone1
        COPY-FROM: lib.gone2
        Text directly *below*.

        copy-from : lib.gone3 : name

        COPY-FROM：lib.gone4：name

        COPY_FROM: lib.gone5

        COPY-FROM: lib.gone6()

        COPY-FROM: ``lib.gone7``

        A line with ``a literal
        over two lines`` in it.
        COPY-FROM: lib.gone8

        COPY--FROM﹕ lib.gone9

        ＣＯＰＹ－ＦＲＯＭ：lib.gone10
    """,
    "nested.rst": """
        - COPY-FROM: lib.gone1
        - text

          COPY-FROM: lib.gone2

        .. note:: COPY-FROM: lib.gone3

        .. seealso::
           COPY-FROM: lib.gone4

        +----------------------+
        | text                 |
        +----------------------+
        | COPY-FROM: lib.gone5 |
        +----------------------+

        ==== ====================
        a    COPY-FROM: lib.gone6
        ==== ====================

        .. list-table::

           * - COPY-FROM: lib.gone7

        .. csv-table::

           "a", "b"
           "c", "COPY-FROM: lib.gone8"

        .. only:: latex

           COPY-FROM: lib.gone9

        .. py:class:: Thing(a, b)
           :no-index:

           .. py:method:: run()

              COPY-FROM: lib.gone10

        .. card:: Of another extension
           :colour: red

           .. copy-from:: lib.gone11
              :caption: Caption

        :field: COPY-FROM: lib.gone12

        term
           COPY-FROM: lib.gone13

        .. class:: special

           COPY-FROM: lib.gone14
    """,
    "sub/includes.rst": """
        .. include:: ../parts/part.txt

        .. include:: /parts/rooted.txt
           :start-line: 2

        COPY-FROM: lib.gone1
    """,
    "parts/part.txt": "Text.\n\nCOPY-FROM: lib.gone1\n",
    "parts/rooted.txt": "Cut.\n\nText.\n\nCOPY-FROM: lib.gone1\n",
    "parts/part.inc": "Text.\n\nCOPY-FROM: lib.gone1\n",
    "myst.md": """
        Text directly above.
        COPY-FROM: lib.gone1
        COPY-FROM: lib._gone2
        Text between.
        COPY-FROM: lib.gone3_

        - COPY-FROM: lib.gone4

        > COPY-FROM: lib.gone5

        | a |
        | - |
        | b |
        | COPY-FROM: lib.gone6 |

        ```{note}
        COPY-FROM: lib.gone7
        ```

        ::::{card} Title
        :colour: red

        :::{note}
        Text.

        COPY-FROM: lib.gone8
        :::
        ::::

        ```{copy-from} lib.gone9
        :caption: Caption
        ```

        ```{eval-rst}
        COPY-FROM: lib.gone10

        .. copy-from:: lib.gone11
        ```

        ```{include} /parts/part.inc
        ```

        COPY-FROM: lib.\\_\\_gone12\\_\\_
    """,
    "breaks.md": "Hard break  \nCOPY-FROM: lib.gone1  \n`code\nspan`\nCOPY-FROM: lib.gone2\n",
    "literal.rst": """
        ::

           COPY-FROM: lib.no1

        .. code-block:: rst

           COPY-FROM: lib.no2

           .. copy-from:: lib.no3

           .. copy-from: lib.no10

           .. py:function:: f()
              COPY-FROM: lib.no11

        .. COPY-FROM: lib.no4

        ..
           COPY-FROM: lib.no5

        Write ``COPY-FROM: lib.no6`` in a page, or ``wrap it
        COPY-FROM: lib.no7``.

        Copy from: lib.no8

        copy_from: the source array

        copy_from = lib.no12

        .. parsed-literal::

           COPY-FROM: lib.no9

        COPY-FROM
        ---------
    """,
    "literal-myst.md": """
        ```
        COPY-FROM: lib.no1
        ```

            COPY-FROM: lib.no2

        <!--
        COPY-FROM: lib.no3
        -->

        % COPY-FROM: lib.no4

        `COPY-FROM: lib.no5`

        ```{code-block} text
        COPY-FROM: lib.no6
        ```

        ````md
        ```{copy-from} lib.no7
        ```
        ````
    """,
}
STRAY = {
    "stray.rst": """
        COPY-FROM:

        COPY-FROM lib.gone1

        COPY-FROM: lib.gone2 and more words

        COPY-FROM: lib.gone3
           An indented line.

        See COPY-FROM: lib.gone4.

        **COPY-FROM: lib.gone5**

        | COPY-FROM: lib.gone6

        .. copy-from::

        .. copy-from:: lib.gone7

           Content.

        .. copy-from:: lib.gone8
           :captoin: Caption

        COPY-FORM: lib.gone10

        .. copy-from: lib.gone11

        .. copy-from::lib.gone12

        .. copy_from:: lib.gone13

        .. py:function:: f()
           COPY-FROM: lib.gone14

        .. container:: wide
           COPY-FROM: lib.gone15

        .. copy-from：： lib.gone16

        .. copy-from： lib.gone17

        COPY-FROM; lib.gone18

        copy-from = lib.gone19

        :COPY-FROM: lib.gone20

        .. copy\u2013from:: lib.gone21

        .. copy--from:: lib.gone22

        See COPY--FROM\u2236 lib.gone23.

        See ＣＯＰＹ－ＦＲＯＭ：lib.gone24.

        COPY-FROM: lib.gone9
        --------------------
    """,
    "stray-myst.md": """
        COPY-FROM: lib.gone1
        ---

        <details>
        COPY-FROM: lib.gone2
        </details>

        ## COPY-FROM: lib.gone3

        ```{copyfrom} lib.gone4
        ```

        ```copy-from lib.gone5
        ```

        ```｛copy-from｝ lib.gone6
        ```

        :COPY-FROM: lib.gone7

        COPY-FROM； lib.gone8
    """,
}
CARD = """
    from docutils import nodes
    from sphinx.util.docutils import SphinxDirective

    class Card(SphinxDirective):
        has_content, optional_arguments, final_argument_whitespace = True, 1, True
        option_spec = {"colour": str}

        def run(self):
            return [nodes.container("", *self.parse_content_to_nodes())]

    def setup(app):
        app.add_directive("card", Card)

    myst_enable_extensions = ["colon_fence"]
"""


def titled(name, text):
    title = {"rst": "Title\n=====\n\n", "md": "# Title\n\n"}.get(name.rpartition(".")[2], "")
    return title + dedent(text)


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("pages"))
    site.conf(CARD)
    site.settings("usage = false")
    for name, text in (FOUND | STRAY).items():
        site.write(f"docs/{name}", titled(name, text))
    return site, command_findings(site), site.build()


@pytest.mark.parametrize("name", FOUND | STRAY)
def test_each_marker_is_reported_at_its_line(hard, name):
    site, findings, _ = hard
    path = site.docs / name
    pattern, rule = (
        (r"(?i)copy.?f(ro|or)m|gone", "stray-marker")
        if name in STRAY
        else ("gone", "missing-target")
    )
    lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
    expected = [(number, rule) for number, line in lines if re.search(pattern, line)]
    assert [finding[1:3] for finding in findings if finding[0] == str(path)] == expected


def test_sphinx_finds_the_same(hard):
    _, findings, build = hard
    assert sphinx_findings(build) == findings
    assert build.returncode == 1


def test_a_stray_marker_gets_the_right_spelling(hard):
    strays = [f for f in hard[0].check().findings if f.path.endswith("stray.rst")]
    assert [f.suggestion for f in strays[1:7]] == [f"COPY-FROM: lib.gone{n}" for n in range(1, 7)]


def test_the_text_around_a_reference_stays(hard):
    page = hard[0].output("html/plain.html")
    assert "<p>Text directly above.</p>" in page
    assert "<p>Text directly <em>below</em>.</p>" in page
    assert "Text between." in hard[0].output("html/myst.html")


UNDERSCORES = ["lib.add_", "lib.add__", "lib.A.__init__", "lib._a", "lib.A.__init__:1"]


def test_underscores_cause_no_markup_warning(site):
    site.library(
        *(with_example(name, ">>> 1") for name in ("add_", "add__", "_a")),
        "class A:\n    def __init__(self):\n        '>>> 1'",
    )
    site.conf()
    for name in ("a.rst", "b.md"):
        lines = "\n".join(f"COPY-FROM: {target}" for target in UNDERSCORES[::-1])
        site.write(f"docs/{name}", titled(name, f"Text\n{lines}\n"))
    build = site.build("html", "-W")
    assert (build.returncode, build.stderr) == (0, "")
    assert site.code_blocks("a") == site.code_blocks("b") == [">>> 1"] * 5
    assert site.check().verdicts == ["passed"] * 10


CLEAN = "Title\n=====\n\nCOPY-FROM: lib.f:1\n\nCOPY-FROM: lib.gone\n"
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(": ", ":\t"),
    "trailing": CLEAN.replace("\n", "  \n"),
    "non-breaking": CLEAN.replace(" ", "\u00a0").replace(":1", ":1\u00a0"),
    "zero-width": CLEAN.replace("lib", "\u200blib"),
    "unended": CLEAN.rstrip(),
    "a folder/中文 页": CLEAN,
}


def test_pages_as_people_save_them(site):
    site.library(with_example("f", ">>> 1\n1"))
    site.conf()
    for number, suffix in enumerate(("rst", "md")):
        for name, text in SAVED.items():
            site.write(f"docs/{name}{number}.{suffix}", text.encode())
    results = [(r.line, r.target, r.verdict) for r in site.check().report.references]
    assert results == [(4, "lib.f:1", "passed"), (6, "lib.gone", None)] * 2 * len(SAVED)
    assert sphinx_findings(site.build()) == command_findings(site)


def test_a_page_in_another_encoding(site):
    site.conf("exclude_patterns = ['part.rst']")
    site.page("lib.gone")
    site.write("docs/gbk.rst", "Title\n=====\n\n示例\n".encode("gbk"))
    site.write("docs/wide.md", CLEAN.encode("utf-16"))
    site.write("docs/wide-unmarked.rst", CLEAN.encode("utf-16-le"))
    findings = command_findings(site)
    assert [(line, rule) for _, line, rule, _ in findings] == [
        (4, "unreadable-page"),
        (4, "missing-target"),
        (1, "unreadable-page"),
        (1, "unreadable-page"),
    ]
    assert "utf-8" in findings[0][3]
    for _ in range(2):
        assert sphinx_findings(site.build()) == findings
    for name in ("gbk.rst", "wide.md", "wide-unmarked.rst"):
        (site.docs / name).unlink()
    assert [finding[2] for finding in sphinx_findings(site.build())] == ["missing-target"]


@pytest.mark.parametrize(
    ("name", "text"), [("a.rst", ".. include:: part.txt"), ("a.md", "```{include} part.txt\n```")]
)
def test_an_included_file_in_another_encoding(site, name, text):
    site.write("docs/part.txt", "示例\n\nCOPY-FROM: lib.f".encode("gbk"))
    site.write(f"docs/{name}", text)
    assert site.check().rules == ["unreadable-page"]


def test_a_declared_encoding(site):
    site.conf("source_encoding = 'gbk'")
    site.write("docs/page.rst", "示例\n====\n\nCOPY-FROM：lib.gone\n".encode("gbk"))
    assert site.check().rules == ["missing-target"]


def test_files_that_a_table_or_raw_block_reads(site):
    site.library(with_example("f", ">>> 1\n1"))
    site.conf()
    site.write("docs/cells.csv", "COPY-FROM: lib.f\nCOPY-FROM: lib.gone\n")
    site.write("docs/part.html", "<b>bold</b>")
    site.write(
        "docs/deep/page.rst",
        "T\n=\n\n.. csv-table::\n   :file: ../cells.csv\n\n.. raw:: html\n   :file: ../part.html\n",
    )
    checked = site.check()
    assert (checked.reference("f").verdict, checked.rules) == ("passed", ["missing-target"])
    assert sphinx_findings(site.build()) == command_findings(site)


@pytest.mark.parametrize(
    "block", ["::\n", ".. code-block:: text\n", ".. code-block:: text\n   :name: a\n   :force:\n"]
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_misspelt_marker_is_not_excused_by_its_copy_in_code(site, block, is_first):
    site.examples(f=">>> 1\n1")
    site.conf()
    marker = ".. copy-from: lib.f"
    parts = [marker, f"{block}\n   {marker}"]
    text = "T\n=\n\n" + "\n\n".join(parts if is_first else parts[::-1]) + "\n"
    site.write("docs/page.rst", text)
    line = text.split("\n").index(marker) + 1
    assert [(f.rule, f.location.line) for f in site.check().findings] == [("stray-marker", line)]
    assert re.findall(r"page\.rst:(\d+).*misspelt", site.build().stderr) == [str(line)]
