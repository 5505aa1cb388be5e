"""The examples that a project already has, under each value of `like`.

A line of a page that says FAILS is where an error must be reported, and no other line may have one.
"""

import os
import re
from pathlib import Path

import pytest
from support import Site, dedent, function

LIBRARY = '''
    """>>> shared = 5"""
    def double(n):
        """
        >>> double(shared)
        10
        """
        return 2 * n
    def triple(n):
        """
        >>> 3
        4
        """
'''
SPHINX_PAGES = {
    "groups.rst": """
        .. testsetup:: *

           everywhere = 1

        .. doctest:: a, b

           >>> seen = [everywhere]

        .. doctest:: a

           >>> seen.append(late)
           >>> seen
           [1, 2]

        .. doctest:: b

           >>> seen
           [1]

        >>> seen  # FAILS

        .. testsetup:: a

           late = 2

        .. testcleanup:: b

           assert not seen  # FAILS
    """,
    "testcode.rst": """
        .. testcode::

           1 + 1
           print("a\\n\\nb")

        .. testoutput::
           :hide:

           a

           b

        .. testcode::

           print("c")  # FAILS

        .. testcode::

           print("d")  # FAILS

        .. testoutput::

           e

        .. testcode::

           raise KeyError(1)

        .. testoutput::

           Traceback (most recent call last):
           KeyError: 1
    """,
    "options.rst": """
        .. doctest::
           :skipif: from_conf == 7

           >>> 1 / 0

        .. doctest::
           :skipif: from_conf != 7

           >>> 2 / 0  # FAILS

        .. doctest::
           :pyversion: < 3.5

           >>> 3 / 0

        .. doctest::
           :pyversion: >= 3.5, != 3.6

           >>> 4 / 0  # FAILS

        .. doctest::
           :options: +SKIP

           >>> 5 / 0

        .. doctest::
           :options: -ELLIPSIS

           >>> "abc"  # FAILS
           'a...'

        .. testcode::

           print("new")

        .. testoutput::
           :skipif: False

           new

        .. testoutput::
           :skipif: True

           old
    """,
    "conditions.rst": """
        >>> import os
        >>> from_conf, os.environ["LATE"] = 8, "1"

        .. doctest::
           :skipif: from_conf == 8 or "LATE" in __import__("os").environ

           >>> 1 / 0  # FAILS
    """,
    "left_alone.rst": """
        .. code-block:: pycon

           >>> 1 / 0

        A literal block::

           >>> 2 / 0

        >>> 3  # FAILS

        Prose.
    """,
    "names.rst": """
        >>> class A: pass
        >>> A, globals().get("__name__")
        (<class 'A'>, None)
        >>> import sys
        >>> if True:
        ...     print(sys._getframe().f_code.co_filename, sys._getframe().f_lineno)
        <doctest default[3]> 2
    """,
    "forgiven.rst": """
        >>> int("x")
        Traceback (most recent call last):
        ValueError: another message
    """,
    "autodoc.rst": """
        .. currentmodule:: lib

        >>> from lib import double
        >>> shared = 5

        .. autofunction:: double

        .. automodule:: lib
           :members: triple
           :no-index:
    """,
    "myst.md": """
        ```{testcode}
        x = 2
        ```

        ```{doctest}
        >>> x  # FAILS
        3
        ```
    """,
}
SPHINX_CONF = """
    import pathlib, sys
    sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "src"))
    extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.doctest"]
    doctest_global_setup = "from_conf = 7"
"""
SYBIL_PAGES = {
    "shared.rst": """
        .. invisible-code-block: python

           hidden = 1

        .. code-block:: python

           class A: pass
           shown = hidden + 1

        .. code-block:: python3

           1 / 0

        >>> class B: pass
        >>> shown, A, B
        (2, <class 'A'>, <class '__test__.B'>)

        .. a comment

           >>> shown  # FAILS
           3

        .. code-block:: python

           x = 1
           assert x == 2  # FAILS
    """,
    "markers.rst": """
        .. skip: next

        >>> 1 / 0
        >>> 2 / 0  # FAILS

        .. skip: start if(__import__("sys").version_info > (3,), reason="old")

        >>> 3 / 0

        .. skip: end

        >>> kept = 1

        .. skip: next if(kept == 2)

        >>> 4 / 0  # FAILS

        .. skip: next "a reason" * (kept == 2)

        >>> 5 / 0  # FAILS

        >>> import pytest
        >>> absent = pytest.importorskip("absent")
        >>> absent.f()
        >>> 6 / 0  # FAILS

        Some text::

            a
              b

        .. -> text

        >>> text
        'a\\n  b\\n'

        .. clear-namespace

        >>> kept  # FAILS
    """,
    "readme.md": """
        <!-- invisible-code-block: python
        x = 1
        -->

        <!--
        ; skip: next
        -->
        ```python
        1 / 0
        ```

        ```python
        assert x == 2  # FAILS
        ```
    """,
}
EXAMPLES_PAGES = {
    "output.md": '''
        ```py
        for n in (1, 2):
            print(n)
            #> 1
            #> 2
        print({"key": [1, 2]})
        """
        {
            'key': [1, 2],
        }
        """
        print(3)
        # > FAILS
        ```

        !!! note
            ```python {title="a tab"}
            n  # FAILS
            ```
    ''',
    "exact.md": '''
        ```py
        print("unshown")  # FAILS
        print(1.0, "")
        #> 1.0
        print({"b", "a"})
        #> {'a', 'b'}
        print(8 / 2, "fails".upper())
        #> 4 FAILS
        print("long fails".upper())
        #> ... FAILS
        print("a:\\n  b: [1]\\nc: 2")
        """
        a:
          b: [1]
        c: 2
        """
        ```

        ```py {test="no-print-intercept"}
        print("unshown")
        ```
    ''',
    "attributes.md": """
        ```python {test="skip"}
        1 / 0
        ```

        ```python {requires="3.99"}
        2 / 0
        ```

        ```python {group="g"}
        x = 1
        ```

        ```python {group="g" requires="3.5"}
        print(x)
        #> 1
        x / 0  # FAILS
        ```
    """,
    "asserts.md": """
        ```python
        try:
            assert 1 == 2
        except AssertionError as error:
            print(error)
            #> assert 1 == 2
        ```
    """,
}
DOCTEST_PAGES = {
    "flags.rst": """
        >>> 3.14159
        3.14
        >>> 3.2  # FAILS
        3.14
        >>> {2, 1}  # FAILS
        {2, 1}

        ::

            >>> 1 / 3  # doctest: +FLOAT_CMP -NUMBER
            0.333333333
    """,
    "optional.rst": """
        >>> import pytest
        >>> absent = pytest.importorskip("absent")
        >>> 1 / 0
    """,
    "goes_on.rst": "".join(f">>> {n}  # FAILS\n-1\n\n" for n in range(23)),
    "folded.rst": """
        >>> import absent  # FAILS
        >>> value = absent.f()
        >>> value
        1
        >>> other  # FAILS
    """,
    "no_space.rst": """
        >>>>>>> a heading

        >>>---> an arrow

        >>> 1
        1

        >>>print(2)  # FAILS
        2
    """,
    "crash.rst": """
        >>> import os
        >>> os._exit(3)  # FAILS
        >>> 1  # FAILS
        2
    """,
}
PROJECTS = {
    "sphinx-doctest": (SPHINX_PAGES, ""),
    "sybil": (SYBIL_PAGES, ""),
    "pytest-examples": (EXAMPLES_PAGES, ""),
    "doctest": (DOCTEST_PAGES, "doctest-flags = ['NUMBER']"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = {}

    def checked(like):
        if like not in made:
            site, (pages, settings) = Site(tmp_path_factory.mktemp(like)), PROJECTS[like]
            site.library(LIBRARY)
            site.settings(f"like = '{like}'\npackages = ['lib']\n{settings}")
            if like == "sphinx-doctest":
                site.conf(SPHINX_CONF)
            for name, text in pages.items():
                site.write(f"docs/{name}", text)
            made[like] = site, site.check()
        return made[like]

    return checked


def on(page, items):
    return [item for item in items if Path(item.path).name == page]


@pytest.mark.parametrize(
    ("like", "page"), [(like, page) for like, (pages, _) in PROJECTS.items() for page in pages]
)
def test_errors_stand_where_the_page_is_wrong(project, like, page):
    _, checked = project(like)
    lines = dedent(PROJECTS[like][0][page]).split("\n")
    wrong = [n for n, line in enumerate(lines, 1) if re.search("FAILS|automodule", line)]
    errors = [f for f in on(page, checked.findings) if f.severity == "error"]
    assert sorted(f.line for f in errors) == wrong, errors
    assert sum(entry.statements_run for entry in on(page, checked.report.references))


@pytest.mark.slow
def test_sphinx_runs_and_fails_as_many(project):
    site, checked = project("sphinx-doctest")
    printed = site.build("doctest").stdout
    counts = re.findall(r"(\d+) (?:tests?|failures? in .*)$", printed, re.M)
    ran, *failed = map(int, counts[-4:])
    ran -= sum(map(int, re.findall(r"(\d+) skipped test", printed)))  # Python 3.13 counts them
    assert sum(entry.statements_run for entry in checked.report.references) == ran
    assert sum(finding.severity == "error" for finding in checked.findings) == sum(failed)


def test_what_the_old_tool_forgave_is_a_note(project):
    (note,) = on("forgiven.rst", project("sphinx-doctest")[1].findings)
    assert (note.rule, note.severity) == ("forgiven-difference", "note")


def test_a_shown_docstring_fails_at_its_own_line_too(project):
    site, checked = project("sphinx-doctest")
    (finding,) = on("autodoc.rst", checked.findings)
    assert finding.origin.line == site.line_of(">>> 3")


def test_later_failures_are_folded_into_their_cause(project):
    first, second = on("folded.rst", project("doctest")[1].findings)
    assert first.message.endswith("; 2 later statements failed for want of its names")
    assert "later" not in second.message


def test_one_check_covers_the_docstrings(project):
    site, checked = project("doctest")
    lines = [f.line for f in on("__init__.py", checked.findings)]
    assert lines == [site.line_of("double(shared)"), site.line_of(">>> 3")]
    assert checked.reference("lib.triple").kind == "docstring"


def test_shards_and_a_baseline_cover_the_docstrings(site):
    site.library(*(function(name, ">>> 1\n2") for name in "abcd"))
    site.settings("like = 'doctest'\npackages = ['lib']")
    shares = [site.json("docs", f"--shard={n}/2")["references"] for n in (1, 2)]
    assert all(shares)
    assert sorted(r["target"] for share in shares for r in share) == [f"lib.{n}" for n in "abcd"]
    site.cli("check", "docs", "--write-baseline", "known.json")
    site.library(*(function(name, ">>> 1\n2") for name in "eabcd"))
    (new,) = site.check(baseline=site.root / "known.json").findings
    assert "lib.e" in new.subject


def test_blocks_that_do_not_run_are_counted_with_their_setting(site):
    site.write("docs/a.md", "```python\nx = 1\n```\n\n```pycon\n>>> 1\n2\n```\n\n```sh\nls\n```")
    report = site.json("docs")
    assert {(item["count"], item["setting"]) for item in report["not_run"]} == {
        (1, "run-inline = true"),
        (1, 'run-inline = true and "whole-scripts" in run-blocks'),
    }
    assert "nothing was checked" in report["warnings"][0]
    done = site.cli("check", "docs", "--strict")
    assert (done.returncode, "3 blocks not checked" in done.stdout) == (1, True)
    site.conf("suppress_warnings = ['copyfrom.nothing-checked']")
    assert site.check().report.warnings == ()


def test_a_condition_is_evaluated_only_where_running_is_asked_for(site, log):
    proof = log
    condition = f"open({str(proof)!r}, 'w').write(str(__import__('os').getpid()))"
    site.write("docs/a.rst", f".. doctest::\n   :skipif: {condition}\n\n   >>> 1 / 0\n")
    site.check(claims=True)
    site.check(run_inline=True, run=False)
    assert not proof.exists()
    assert site.check(run_inline=True).verdicts == ["skipped"]
    assert proof.read_text() != str(os.getpid())


def test_settings_that_choose_pages_and_stand_in_for_fixtures(site):
    site.write("data/file.txt", "text")
    site.write("README.md", "```pycon\n>>> open('file.txt').read() + mark\n'text!'\n```")
    for name in ("old/a.rst", "sketch.rst"):
        site.write(f"docs/{name}", ">>> 1 / 0")
    site.settings("""
        like = "doctest"
        run-docstrings = false
        exclude = ["old"]
        extra-pages = ["../README.md"]
        skip."sketch.rst" = "a sketch"
        working-dir = "../data"
        setup = "mark = '!'"
        cleanup = "open('cleaned', 'w').close()"
    """)
    checked = site.check()
    assert (checked.findings, sorted(checked.verdicts)) == ((), ["passed", "skipped"])
    assert (site.root / "data/cleaned").exists()


ATTRIBUTES = '''
    LIMIT = 1
    """
    >>> "limit"
    """
    class Box:
        "A box."
        #: >>> "size"
        size: int = 2
        def __init__(self):
            self.lid = None
            """>>> 'lid' """
'''


def test_docstrings_that_only_the_source_has(site):
    site.library(ATTRIBUTES)
    site.settings("like = 'doctest'\npackages = ['lib']")
    lines = [site.line_of(text) for text in ('"limit"', '"size"', "'lid'")]
    (idle,) = site.check().report.not_run
    assert (idle.count, idle.setting) == (3, "source-docstrings = true")
    checked = site.check(source_docstrings=True)
    assert ([f.line for f in checked.findings], checked.report.not_run) == (lines, ())
    assert checked.reference("lib.Box.lid").verdict == "failed"

    site.write("docs/a.rst", ".. autodata:: lib.LIMIT\n.. autoclass:: lib.Box\n   :members:")
    shown = site.check(like="sphinx-doctest").findings
    assert sorted(finding.origin.line for finding in shown) == lines


def test_junit_fails_the_case_of_a_page(site):
    site.write("docs/a.rst", ">>> 1\n1\n>>> 1\n2")
    said = site.cli("check", "docs", "--run-inline", "--format=junit").stdout
    assert (said.count("<testcase"), said.count("<failure")) == (1, 1)


def test_a_broken_cleanup_is_blamed(site):
    site.write("docs/a.rst", ">>> 1\n1")
    (finding,) = site.check(run_inline=True, cleanup="boom").findings
    assert finding.help == "correct the cleanup setting"


def test_sybil_shares_names_between_the_docstrings_of_a_file(site):
    site.library(function("z", ">>> first = 1"), function("a", ">>> first\n1"))
    site.settings("like = 'sybil'\npackages = ['lib']\nrun-docstrings = true")
    assert site.check().verdicts == ["passed"]
    assert site.cli("run", "lib.a").returncode == 0
    assert site.check(share_names="page").rules == ["example-failed"]


def test_comments_in_an_included_file_apply_to_the_included_part(site):
    part = """
        .. skip: start

        >>> "left out"

        START

        .. invisible-code-block: python

           x = 1

        >>> x
        1

        .. skip: start

        >>> 1 / 0

        .. skip: end
    """
    site.write("part.txt", part)
    site.write("docs/a.rst", ".. include:: ../part.txt\n   :start-after: START\n\n>>> x\n2")
    (finding,) = site.check(like="sybil").findings
    assert (finding.path.endswith("a.rst"), finding.rule) == (True, "example-mismatch")


def test_an_instances_docstring_runs_once_under_its_name(site):
    site.library("import argparse\nX = argparse.Namespace()\nX.__doc__ = '>>> 1'")
    site.write("src/lib/other.py", "from . import X")
    (finding,) = site.check(like="doctest", packages=["lib"]).findings
    assert finding.path == "lib.X"


@pytest.mark.parametrize("like", ["doctest", "sphinx-doctest", "sybil", None])
def test_a_prompt_without_its_space_is_not_dropped(site, like):
    text = "Text.\n\n>>>abs(-1)\n2\n\n>>>HOT NEWS<<<\n\n>>>>>>> theirs\n"
    site.library(function("f", text))
    site.write("docs/a.rst", text)
    site.settings(f"like = '{like}'" if like else "")
    findings = site.check(run_inline=True, run_docstrings=True, packages=["lib"]).findings
    assert sorted(f.line for f in findings) == [3, site.line_of(">>>abs")]


def test_a_space_may_end_a_tracebacks_header_but_not_its_message(site):
    raises = ">>> raise KeyError\nTraceback (most recent call last): \nKeyError"
    site.write("docs/a.rst", f"{raises}\n{raises} \n".encode())
    assert [finding.line for finding in site.check(like="doctest").findings] == [4]


def test_xdoctests_projects_keep_its_leniency(site):
    site.library(
        function("loose", ">>> 5\n>>> print('a  b\\nc', [1, 2])\na b c [ ... ]"),
        function("wrong", ">>> 8 / 2\n4"),
    )
    checked = site.check(like="doctest", strict_prompts=False, packages=["lib"])
    assert [checked.reference(name).verdict for name in ("loose", "wrong")] == ["passed", "failed"]


def test_sphinxs_flags_reach_a_copied_example(site):
    site.examples(dots=">>> 'abc'\n'a...'", spaces=">>> 1, 2\n(1,  2)", digits=">>> 1 / 3\n0.33")
    site.settings("like = 'sphinx-doctest'\ndoctest-flags = ['NUMBER']")
    assert site.check().verdicts == ["passed", "failed", "passed"]
    site.conf("import doctest\ndoctest_default_flags = doctest.NORMALIZE_WHITESPACE")
    assert site.check().verdicts == ["failed", "passed", "passed"]


def test_a_copied_scripts_comments_are_compared(site):
    site.examples(right="x = 2\nprint(x)\n#> 2", wrong="print(2.0)\n#> 2", unshown="print(2)")
    assert site.check(like="pytest-examples").verdicts == ["passed", "failed", "failed"]


def test_a_request_to_skip_ends_only_its_block(site):
    asks = ">>> 1\n2\n>>> import unittest; raise unittest.SkipTest('no')\n>>> x = 1 / 0"
    site.write("docs/a.rst", f"{asks}\n\n>>> x\n1\n>>> import absent\n>>> 3\n4")
    checked = site.check(run_inline=True)
    assert [finding.line for finding in checked.findings] == [1, 9]
    assert checked.report.references[0].statements_skipped == 4


@pytest.mark.parametrize("value", ["'x:\\n  y: [1]'", "Exception('x:\\n  y z: [1]')"])
def test_the_indents_of_printed_text_in_a_string_are_compared(site, value):
    text = str(eval(value))
    for name, shown in {"flat": text.replace("  ", ""), "right": text}.items():
        site.write(f"docs/{name}.md", f'```py\nprint({value})\n"""\n{shown}\n"""\n```')
    assert site.check(like="pytest-examples").verdicts == ["failed", "passed"]


def test_an_included_session_in_a_note_is_reported_in_its_own_file(site):
    site.write("docs/part.txt", ">>> 1\n1\n\n.. start\n\n>>> 1\n2\n")
    site.write(
        "docs/page.rst", ".. note::\n\n   .. include:: part.txt\n      :start-after: start\n"
    )
    (finding,) = site.check(run_inline=True).findings
    assert (finding.path, finding.line) == (str(site.docs / "part.txt"), 6)
