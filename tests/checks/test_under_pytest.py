"""An example that pytest collects gets what pytest gives it, and the verdict of its own tool."""

import re
from pathlib import Path

import pytest
from support import Site, function

CONFTEST = """
    import decimal, pytest
    decimal.getcontext().prec = 3
    collect_ignore = ["src/lib/legacy.py"]

    @pytest.fixture(autouse=True)
    def names(doctest_namespace, request):
        doctest_namespace.update(given=5)
        if "broken" in request.node.name:
            raise KeyError("no database")

    def pytest_runtest_setup(item):
        if "unwanted" in item.name:
            pytest.skip("not today")
"""
PLAIN = {
    "namespace": ">>> given\n5",
    "wrong": ">>> given\n6",
    "fixture": ">>> getfixture('tmp_path').is_dir()\nTrue",
    "conftest": ">>> import decimal\n>>> decimal.Decimal(1) / 3\nDecimal('0.333')",
    "flag": ">>> print(f'{10 / 3}ms')\n3.33ms",
    "message": ">>> int('x')\nTraceback (most recent call last):\nValueError: other",
    "warns": ">>> import warnings\n>>> warnings.warn('hm')",
    "filtered": ">>> import warnings\n>>> warnings.warn('known')",
    "expected": ">>> import pytest; pytest.xfail('later')",
    "unwanted": ">>> 1\n2",
    "broken": ">>> 1\n1",
}
PLUS = {
    "floats": ">>> 1 / 3  # doctest: +FLOAT_CMP\n0.333333",
    "too_far": ">>> 1 / 3  # doctest: +FLOAT_CMP\n0.34",
    "ignored": ">>> object()  # doctest: +IGNORE_OUTPUT\nanything",
    "quiet": ">>> import warnings\n>>> warnings.warn('hm')  # doctest: +IGNORE_WARNINGS",
    "loud": ">>> import warnings\n>>> warnings.warn('hm')  # doctest: +SHOW_WARNINGS\nUserWarning: hm",
    "remote": ">>> fetch()  # doctest: +REMOTE_DATA\n3",
    "sketch": ">>> 1\n2",
    "needs": ">>> import absent",
    "has": ">>> 1\n2",
}
PLUS_MODULE = "__doctest_skip__ = ['sk*']\n__doctest_requires__ = {'needs': ['absent'], 'has': ['pytest>=1']}\n"
PLUS_PAGE = """
    .. doctest-skip::

       >>> gone()

    .. doctest-requires:: absent

       >>> import absent

    .. doctest-requires:: pytest

       >>> 1
       1

    .. doctest-skip-all

    >>> 1
    2
"""
WORDS = {
    "PASSED": "passed",
    "FAILED": "failed",
    "ERROR": "failed",
    "SKIPPED": "skipped",
    "XFAIL": "skipped",
}


def project(site, docstrings, options, settings, top=""):
    site.library(top, *(function(name, text) for name, text in docstrings.items()))
    site.write("pytest.ini", f"[pytest]\npythonpath = src\n{options}")
    (site.docs / "copyfrom.toml").unlink()
    site.write(
        "copyfrom.toml", f"packages = ['lib']\npath = ['src']\nrun-docstrings = true\n{settings}"
    )
    site.page()
    return site


def verdicts_of_pytest(site, *arguments):
    said = site.run("pytest", "-v", "-p", "no:cacheprovider", *arguments).stdout
    return {name: WORDS[word] for name, word in re.findall(r"(?m)^\S+::(lib\.\w+) ([A-Z]+)", said)}


def verdicts(checked):
    return {r.target: r.verdict for r in checked.report.references if r.kind == "docstring"}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    options = "doctest_optionflags = NUMBER\nfilterwarnings =\n error\n ignore:known"
    settings = "like = 'sphinx-doctest'\npytest = ['--doctest-modules', 'src']"
    site = project(Site(tmp_path_factory.mktemp("pytest")), PLAIN, options, settings)
    site.write("conftest.py", CONFTEST)
    site.write("src/lib/legacy.py", function("old", ">>> 1\n2") + "raise SystemExit")
    site.write("docs/a.rst", ">>> int('x')\nTraceback (most recent call last):\nValueError: other")
    return site, site.check()


def test_docstrings_get_the_verdicts_of_pytest_and_pages_those_of_sphinx(plain):
    site, checked = plain
    assert verdicts(checked) == verdicts_of_pytest(site, "--doctest-modules", "src")
    assert set(verdicts(checked).values()) == {"passed", "failed", "skipped"}
    assert checked.reference("<inline>").verdict == "passed"
    assert any("no database" in finding.message for finding in checked.findings)
    (legacy,) = [block for block in checked.report.blocks if block.path.endswith("legacy.py")]
    assert (legacy.status, legacy.reason) == ("skipped", "pytest ignores its module")


def test_results_are_kept_until_conftest_changes(plain):
    site, _ = plain
    site.write("docs/new.rst", "Text.")
    assert site.check().reference("namespace").cached
    site.write("conftest.py", CONFTEST.replace("given=5", "given=6"))
    after = verdicts(site.check())
    assert (after["lib.namespace"], after["lib.wrong"]) == ("failed", "passed")


@pytest.mark.parametrize("command", ["pytest = ['--doctest-plus', 'src']", ""])
def test_doctestplus(site, command):
    project(site, PLUS, "", f"like = 'doctestplus'\n{command}", PLUS_MODULE)
    site.write("docs/a.rst", PLUS_PAGE)
    checked = site.check()
    assert verdicts(checked) == verdicts_of_pytest(site, "--doctest-plus", "src")
    statuses = [block.status for block in checked.report.blocks if block.path.endswith("a.rst")]
    assert statuses == ["skipped", "skipped", "passed", "skipped"]


def test_scipy_doctest(site):
    docstrings = {
        "rounded": ">>> [1 / 3]\n[0.3333]",
        "varies": ">>> import os; os.getpid()\n17  # may vary",
        "address": ">>> object()\n<object object at 0x7f0000001000>",
        "plots": ">>> import math as plt\n>>> plt.sqrt(4)",
        "block": ">>> gone()  # doctest: +SKIPBLOCK\n>>> gone()\n\nText.\n\n>>> 1\n1",
        "wrong": ">>> 1 / 3\n0.35",
    }
    found = verdicts(project(site, docstrings, "", "like = 'scipy-doctest'").check())
    assert found == {
        f"lib.{name}": "failed" if name == "wrong" else "passed" for name in docstrings
    }


def test_sybil_gives_its_fixtures_and_the_readme_is_not_its_own(site):
    project(site, {}, "", "like = 'sybil'\npytest = ['docs']\nextra-pages = ['README.rst']")
    conftest = """
        import pytest
        from sybil import Sybil
        from sybil.parsers.rest import PythonCodeBlockParser

        @pytest.fixture
        def database():
            return {"a": 1}

        pytest_collect_file = Sybil(
            [PythonCodeBlockParser()], pattern="*.rst", fixtures=["database"],
            setup=lambda names: names.update(given=5),
        ).pytest()
    """
    site.write("conftest.py", conftest)
    for name in ("docs/a.rst", "README.rst"):
        site.write(name, ".. code-block:: python\n\n   assert database['a'] + given == 6")
    statuses = {Path(block.path).name: block.status for block in site.check().report.blocks}
    assert statuses == {"README.rst": "read", "a.rst": "passed"}


def test_the_markdown_plugins(site):
    project(site, {}, "", "like = 'markdown'")
    blocks = {
        "```python\nx = 5\n```": "passed",
        "```python continuation\nassert x == 5\n```": "passed",
        "<!--pytest-codeblocks:cont-->\n```python\nprint(x)\n```": "failed",
        "<!--pytest-codeblocks:expected-output-->\n```\n6\n```": "failed",
        "```python\nx\n```": "failed",
        "```python notest\nx\n```": "skipped",
        "<!--pytest.mark.skip-->\n```python\nx\n```": "skipped",
    }
    site.write("docs/a.md", "\n\n".join(blocks))
    assert [block.status for block in site.check().report.blocks] == list(blocks.values())


def test_a_pytest_that_does_not_start_is_named(site):
    project(site, {"f": ">>> 1\n1"}, "", "like = 'doctest'\npytest = ['--no-such-option']")
    checked = site.check()
    assert checked.verdicts == ["passed"]
    assert "unrecognized arguments: --no-such-option" in checked.report.warnings[0]
