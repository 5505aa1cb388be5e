"""Names and defaults in the docstrings that pages show. A line that ends in `BAD` is reported."""

import json

import pytest
from support import command_findings, pytest_findings, sphinx_findings

LIBRARY = '''
import functools

def google(a, size=2, *, loud=False):
    """Summary.

    Args:
        a (int): Fine.
        size (int,  BAD
            optional): The size.
            Defaults to 1.
        lowd: Misspelt.  BAD

    Returns:
        total (int): Defaults to 7.
    """

def numpy(a, b, low_and_high, size=2, depth=3):
    """Summary.

    Parameters
    ----------
    a, b : int
        Fine.
    (low, high) : tuple
    size : int (default=1), BAD
        The size.

    Other Parameters
    ----------------
    depth : int, optional BAD
        Default is 4.
    gone : int BAD

    Returns
    -------
    total : int
    """

def rest(a, size=2, depth=3):
    """Summary.

    :param a: A callback, such as::

        :param event: Its own.
    :param int size: BAD
        Defaults to ``1``.
    :param depth: BAD
    :type depth: int, default 4
    :raises ValueError: Never.

    .. code-block:: text

        :param example: Only shown.
    """

def first_line(size=2):
    """Args:
        size: BAD. Defaults to 1.
    """

def omits(left, right):
    """Summary.

    :param left: BAD
    """

def only_options(a, size=2):
    """Summary.

    :param size: Defaults to 2.
    """

def keywords(source, **options):
    """Summary.

    Args:
        sorce: BAD
        **options: Defaults to 1.

    Keyword Args:
        depth: Defaults to 1.
    """

def retrying(function):
    @functools.wraps(function)
    def wrapper(*args, retries=0, **kwargs):
        return function("session", *args, **kwargs)
    wrapper.__doc__ = "Added text.\\n\\n" + function.__doc__ + "\\n    :param added: Added."
    return wrapper

@retrying
def decorated(session, url, size=2):
    """Summary.

    :param url: Fine.
    :param retries: The wrapper's own.
    :param size: BAD. Defaults to 1.
    """

def borrower(size=9): pass
borrower.__doc__ = only_options.__doc__
preset = functools.partial(only_options, size=9)
preset.__doc__ = only_options.__doc__

class Base:
    """Summary.

    Args:
        size: BAD. Defaults to 1.

    Attributes:
        area: Defaults to 1.
    """

    def __init__(self, size=2, hidden=3):
        """:param hidden: Defaults to 1, but no page shows this."""

    def run(self, speed=1, laps=2):
        """Summary.

        :param speed: Defaults to 1.
        :param laps: BAD. Defaults to 1.
        """

class Child(Base):
    def __init__(self, other=0): pass
    def run(self, speed=9): pass

class Summarized:
    def __init__(self, size=2):
        """:param size: BAD. Defaults to 1."""

def unshown(size=2):
    """:param size: BAD. Defaults to 1."""

def in_table_only(size=2):
    """:param size: BAD. Defaults to 1."""
'''
PAGES = {
    "a.rst": """
        .. automodule:: lib
           :members: google, numpy, first_line, omits, only_options, keywords, decorated, borrower

        .. autoclass:: Base
           :members:

        .. autoclass:: Child
           :inherited-members:

        .. automethod:: Child.run

        .. autofunction:: preset

        .. autosummary::

           in_table_only

        .. autosummary::
           :toctree: generated

           ~rest
           Summarized
    """,
    "b.md": "```{eval-rst}\n.. autofunction:: lib.google\n.. autofunction:: lib.alias\n```",
}
SETTINGS = "claims = true\npackages = ['lib']\n"
SMALL = 'def {}(size=2):\n    """Summary.\n\n    :param size: Defaults to 1.\n{}    """\n'


def test_each_style_is_reported_once_at_its_own_line(site):
    path = site.library(LIBRARY, "alias = numpy\n")
    for name, text in PAGES.items():
        site.write(f"docs/{name}", text)
    checked = site.check(claims=True, packages=["lib"])
    lines = [n for n, line in enumerate(path.read_text().split("\n"), 1) if "BAD" in line]
    assert [(f.path, f.line, f.severity) for f in checked.findings] == [
        (str(path), line, "warning") for line in lines
    ]
    assert [f.message for f in checked.findings[:2]] == [
        "'size' of lib.google defaults to 2, not 1",
        "lib.google has no parameter 'lowd'",
    ]
    assert checked.findings[1].suggestion == "loud"
    assert checked.report.claims_unverifiable >= 4  # the borrowed and the inherited ones


def test_comments_in_the_page_and_in_the_docstring(site):
    ignore = ".. copyfrom: ignore[wrong-default]"
    site.library(
        SMALL.format("above", ""),
        SMALL.format("row", ""),
        SMALL.format("inside", f"\n    {ignore} known\n"),
        SMALL.format("reasonless", f"\n    {ignore}\n"),
        SMALL.format("mended", "").replace("to 1", "to 2"),
    )
    shows = ".. autofunction:: lib."
    site.write(
        "docs/page.rst",
        f"{ignore} unused\n\n{shows}mended\n\n{ignore} known\n\n{shows}above\n\n{shows}inside\n\n"
        f"{shows}reasonless\n\n{ignore} known\n\n.. autosummary::\n   :toctree:\n\n   lib.row\n",
    )
    checked = site.check(claims=True, packages=["lib"])
    assert checked.rules == ["wrong-default", "bad-suppression", "unused-suppression"]
    assert (checked.findings[2].line, checked.findings[0].subject) == (1, "reasonless(size)")
    assert checked.report.suppressed == 3


def test_a_baseline_is_settled_only_by_all_pages(site):
    site.library(SMALL.format("f", ""), SMALL.format("g", ""))
    site.write("docs/f.rst", ".. autofunction:: lib.f")
    site.write("docs/g.rst", ".. autofunction:: lib.g")
    site.settings(f"{SETTINGS}baseline = 'known.json'")
    site.cli("check", "docs", "--write-baseline")
    site.cli("check", "docs/f.rst", "--write-baseline")
    entries = json.loads(site.read("docs/known.json"))["findings"]
    assert [entry["subject"] for entry in entries] == ["f(size)", "g(size)"]
    site.library(SMALL.format("f", ""), SMALL.format("g", "").replace("to 1", "to 2"))
    report = site.json("docs")
    assert ([f["rule"] for f in report["findings"]], report["baselined"]) == (["stale-baseline"], 1)


def test_two_projects_report_a_docstring_once(site):
    site.library(SMALL.format("f", ""))
    for folder in ("en", "zh"):
        site.write(f"{folder}/conf.py", "")
        site.write(f"{folder}/copyfrom.toml", f"{SETTINGS}path = ['../src']")
        site.write(f"{folder}/index.rst", ".. autofunction:: lib.f")
    assert [f["rule"] for f in site.json("en", "zh")["findings"]] == ["wrong-default"]


def two_pages(site):
    site.library(*(SMALL.format(name, "") for name in ("f", "known", "excused")))
    site.conf(
        "import sys, os\nsys.path.insert(0, os.path.abspath('../src'))\nextensions += ['sphinx.ext.autodoc']"
    )
    shows = "T\n=\n\n.. autofunction:: lib.f\n   :no-index:\n\n"
    site.write("docs/page.rst", f"{shows}.. autofunction:: lib.known")
    site.write(
        "docs/other.rst",
        f"{shows}.. copyfrom: ignore[wrong-default] why\n\n.. autofunction:: lib.excused",
    )
    entries = [
        {"path": "../src/lib/__init__.py", "rule": "wrong-default", "subject": f"{name}(size)"}
        for name in ("known", "gone")
    ]
    site.write(
        "docs/known.json",
        json.dumps({"format": "copyfrom-baseline", "version": 1, "findings": entries}),
    )
    site.settings(f"{SETTINGS}baseline = 'known.json'")


@pytest.mark.slow
def test_the_command_sphinx_and_pytest_agree(site):
    two_pages(site)
    site.write("pytest.ini", "[pytest]\n")
    findings = command_findings(site)
    assert [rule for _, _, rule, _ in findings] == ["stale-baseline", "wrong-default"]
    build, tests = site.build(), site.run("pytest", "--copyfrom", "docs", "-rP")
    assert sphinx_findings(build) == pytest_findings(site, tests) == findings
    assert "2 warnings" in tests.stdout
    assert (build.returncode, tests.returncode) == (0, 0)


@pytest.mark.slow
def test_the_live_preview_follows_the_docstring(site, serve):
    two_pages(site)
    server = serve("docs")
    server.settle()
    assert [finding["rule"] for finding in server.view()["findings"]] == ["wrong-default"]
    site.library(site.read("src/lib/__init__.py").replace("to 1", "to 2", 1))
    server.shows("Defaults to 2")
    server.until(lambda: not server.view()["findings"])


def test_the_real_parameters_of_a_function_with_overloads_may_be_described(site):
    site.settings('packages = ["lib"]')
    site.library(
        "from typing import overload\n@overload\ndef f(a): ...\n@overload\ndef f(*, b): ...\n"
        'def f(*given, **named):\n    """Do.\n\n    :param given: Some.\n    :param nmaed: More.\n    """\n'
    )
    site.write("docs/api.rst", ".. autofunction:: lib.f\n")
    assert [finding.subject for finding in site.check().findings] == ["f(nmaed)"]
