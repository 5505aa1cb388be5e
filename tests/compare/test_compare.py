"""`copyfrom compare`, between two interpreters that each have a version of one library."""

import json
import re
import sys

import pytest
from playwright.sync_api import expect
from support import Site, with_example

SGD = '''
class Parameter:
    def __init__(self, value, grad):
        self.value, self.grad = value, grad

class SGD:
    def __init__(self, parameters):
        self._parameters = parameters

    def step(self):
        """
        >>> import lib
        >>> weights = [lib.Parameter(1.0, 20.0)]
        >>> lib.SGD(weights).step()
        """
        for parameter in self._parameters:
            parameter.value SIGN= 0.1 * parameter.grad
'''
STEADY = {
    "seeded": ">>> import random, numpy\n>>> x = random.random(), numpy.random.rand()",
    "hashed": ">>> x = {'a', 'b', 'c', 'd'}, hash('a')",
    "placed": ">>> import os, lib\n>>> print(object(), os.getcwd(), lib.__file__)",
    "clock": ">>> import time\n>>> now = time.time_ns()",
}


def library(new):
    def calling(name, old_value, new_value, shown=""):
        return with_example(
            name,
            f">>> import lib\n>>> lib.{name}(){shown}",
            f"return {new_value if new else old_value}",
        )

    return "".join(
        [
            SGD.replace("SIGN", "+" if new else "-"),
            calling("slight", 1.0, 1.001),
            with_example(
                "large",
                ">>> import lib, numpy\n>>> x = numpy.ones(5000)\n>>> x[2500] = lib.large()",
                f"return {1 + new}",
            ),
            with_example("echoed", ">>> import lib\n>>> lib.Box()"),
            f"class Box:\n    size = property(lambda self: {1 + new})\n",
            f"{'async ' * new}def fetch(): pass\ndef load(folder=__file__): pass\n",
            calling("noise", 1.0, 1 + 1e-12),
            calling("dtype", "'int32'", "'<b>int64'"),
            calling("breaks", 1, "1 / 0", "\n1"),
            with_example("rewritten", ">>> 1\n2" if new else ">>> 1\n1"),
            with_example("reworded", ">>> y = 2" if new else ">>> y = 1"),
            with_example("arrives" if new else "leaves", ">>> 1"),
            "def add(x, beta=1, alpha=1): pass\n" if new else "def add(x, alpha=1, beta=1): pass\n",
            "def pad(x, *, mode='b', size=1.0): pass\n"
            if new
            else "def pad(x, mode='a', size=1): pass\n",
            *(with_example(name, code) for name, code in STEADY.items()),
        ]
    )


def install(site, **sources):
    for side, source in sources.items():
        site.write(f"{side}/lib/__init__.py", source)
        script = f'#!/bin/sh\nPYTHONPATH={site.root / side} exec {sys.executable} "$@"\n'
        site.write(f"{side}/python", script).chmod(0o755)
        batch = f'@set PYTHONPATH={site.root / side}\r\n@"{sys.executable}" %*\r\n'
        site.write(f"{side}/python.bat", batch.encode())


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("compare"))
    install(site, old=library(False), new=library(True))
    names = (
        "SGD.step large echoed slight load:9 noise dtype breaks rewritten reworded arrives leaves"
    )
    site.page(*(f"lib.{name}" for name in [*names.split(), *STEADY]))
    site.write(
        "docs/api.rst",
        ".. py:function:: lib.add(x)\n\n.. py:function:: lib.pad(x)\n\n.. autofunction:: lib.fetch\n",
    )
    return site


@pytest.mark.slow
def test_an_upgrade(project):
    formats = [f"--format={form}=report.{form}" for form in ("json", "html", "markdown")]
    result = project.cli("compare", "docs", "--old", "old/python", "--new", "new/python", *formats)
    assert (result.returncode, result.stderr) == (1, "")
    report = json.loads(project.read("report.json"))
    assert [(change["kind"], change["target"][4:]) for change in report["changes"]] == [
        ("gone", "leaves"),
        ("moved", "add"),
        ("signature", "fetch"),
        ("signature", "pad"),
        ("verdict", "breaks"),
        ("verdict", "rewritten"),
        ("result", "SGD.step"),
        ("result", "echoed"),
        ("result", "slight"),
        ("result", "large"),
        ("result", "breaks"),
        ("result", "dtype"),
        ("new", "arrives"),
    ]
    step = report["changes"][6]
    assert step["values"] == [
        {"name": "the variable weights[0].value", "old": "-1.0", "new": "3.0", "error": 4 / 3}
    ]
    assert (step["places"], report["unstable"]) == (
        [{"path": "docs/page.rst", "line": 4}],
        ["lib.clock"],
    )
    assert "docs/api.rst:1: lib.add: 'alpha' moved from position 2 to 3" in result.stdout
    assert (
        "'mode' is now passed by name only; 'mode' defaulted to 'a', now 'b'; 'size' is now passed by name only ["
        in result.stdout
    )
    assert "&lt;b&gt;int64" in project.read("report.html")
    assert "| ` 'int32' ` | ` '<b>int64' ` |" in project.read("report.markdown")


@pytest.mark.slow
def test_every_report_names_every_page_and_counts_the_values(site, page):
    code = ">>> import lib\n" + "\n".join(f">>> v{n} = lib.f()" for n in range(12))
    install(site, **{
        side: with_example("f", code, f"return {value}") + f"def g(x={value}): pass\n"
        for side, value in (("old", 1), ("new", 2))
    })  # fmt: skip
    for name in "abc":
        site.write(f"docs/{name}.rst", "COPY-FROM: lib.f\n\n.. py:function:: lib.g(x)\n")
    formats = [f"--format={form}=report.{form}" for form in ("html", "markdown")]
    text = site.cli("compare", "docs", "--old=old/python", "--new=new/python", *formats).stdout
    places = [f"docs/{name}.rst:{line}" for line in (3, 1) for name in "abc"]
    for report in (text, site.read("report.markdown")):
        assert re.findall(r"docs/\w.rst:\d", report) == places
    assert "the variable v0, and 11 more values" in text
    assert (text.count("| the variable"), "[2 other values," in text) == (10, True)

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site.root / "report.html").as_uri())
    for button in page.get_by_text("2 more with the same cause").all():
        button.click()
    expect(page.locator("main .head code:visible")).to_have_text(places)
    assert "By kind" in page.inner_text("body")
    assert "rule" not in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


# The old source, the new one, and what is said of it.
DEFINITIONS = {
    "kind": ("def kind(): pass", "kind = 3", "it was a function, and is a "),
    "LIMIT": ("LIMIT = 3", "LIMIT = 4", "it was 3, and is 4"),
    "SAME": ("SAME = 1", "SAME = 1.0", None),
    "Box.make": ("class Box:\n    @staticmethod\n    def make(x): pass", "class Box:\n    def make(self, x): pass", "it now needs an instance"),
    "Bag.size": ("class Bag:\n    size = 1", "class Bag:\n    def __init__(self): self.size = 1", None),
    "grows": ("def grows(x): pass", "def grows(x, y, z=1): pass", "'y' is new and required; 'z' is new"),
    "needs": ("def needs(x=1): pass", "def needs(x): pass", "'x' is now required"),
    "keyed": ("def keyed(key=len): pass", "def keyed(key=abs): pass", "'key' defaulted to len, now abs"),
    "flag": ("def flag(x=0): pass", "def flag(x=False): pass", "'x' defaulted to 0, now False"),
    "TABLE": ("TABLE = {'a': 1}", "TABLE = {'a': 2}", "it was {'a': 1}, and is {'a': 2}"),
    "KEY": ("_K = 'a'\nKEY = _K.upper()", "_K = 'b'\nKEY = _K.upper()", "it has another value"),
    "login": ("def login(key=KEY): pass", "def login(key=KEY): pass", "'key' defaults to KEY, which has another value"),
    "moves": ("def moves(key='ymmud'[::-1]): pass", "def moves(key=None): pass", "'key' defaulted to 'ymmud'[::-1], now None"),
    "renamed": ("def renamed(key='A'): pass", "def renamed(key='a'.upper()): pass", None),
    "HOME": ("import pathlib\nHOME = str(pathlib.Path(__file__).parent)", "import pathlib\nHOME = str(pathlib.Path(__file__).parent)", None),
    "waits": ("_T = range(5)\ndef waits(t=_T): pass", "_T = range(6)\ndef waits(t=_T): pass", "'t' defaults to _T, which has another value"),
    "nameless": ("def nameless(a, /): pass", "def nameless(b, /): pass", None),
    "part.f": ("", "", "it can no longer be imported"),
}  # fmt: skip
EXAMPLES = {
    "lost": (with_example("lost", ">>> 1"), "def lost(*args): pass", "its example is gone"),
    "gained": ("def gained(*args): pass", with_example("gained", ">>> 1"), "its example is new"),
    **{
        name: (*(with_example(name, f">>> import lib\n>>> {code}", f"return {value}") for value in values), said)
        for name, code, values, said in [
            ("loose", "lib.loose()  # doctest: +TOLERANCE(0.1)", (1.0, 1.01), None),
            ("masked", "lib.masked()", ("'on cpu'", "'on gpu'"), None),
            ("skipped", "lib.skipped()", (1, 2), None),
            ("held", "x = {'k': lib.held()}", ("Box()", "Bag()"), "the variable x"),
            ("tail", "x = 'a ' * 200_000 + lib.tail()", ("'b'", "'c'"), "the variable x, at its end"),
        ]
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("kinds"))
    old, new, _ = zip(*(DEFINITIONS | EXAMPLES).values(), strict=True)
    install(site, old="\n".join(old), new="\n".join(new))
    site.write("old/lib/part.py", "def f(): pass")
    site.write("new/lib/part.py", "1 / 0")
    site.settings("rewrite.'on .pu' = 'anywhere'\nskip.'lib.skipped' = 'slow'")
    site.page(*(f"lib.{name}" for name in EXAMPLES))
    site.write("docs/api.rst", "".join(f".. py:data:: lib.{name}\n" for name in DEFINITIONS))
    result = site.cli("compare", "--old=old/python", "--new=new/python", "--format=json")
    assert result.returncode == 1, result.stderr
    return [(c["target"], c["message"]) for c in json.loads(result.stdout)["changes"]]


@pytest.mark.parametrize("name", DEFINITIONS | EXAMPLES)
def test_each_kind_of_change(messages, name):
    words = (DEFINITIONS | EXAMPLES)[name][2]
    said = [message for target, message in messages if target == f"lib.{name}"]
    assert [words and words in message for message in said] == [True] * bool(words), said


def test_a_library_against_itself(project):
    result = project.cli("compare", "--old", "new/python", "--new", "new/python")
    assert (result.returncode, result.stdout.endswith(": no change\n")) == (0, True)
    assert "the very same copy" in result.stdout


def test_what_cannot_be_compared_is_no_pass(site):
    site.examples("raise ImportError('no wheel')\n", f=">>> 1")
    assert "--old names no interpreter" in site.cli("compare", "--old=none", "--new=python3").stderr
    for target, message in (
        ("lib.f", "no wheel"),
        ("absent.f", "has no package"),
        ("json.nothing", "nothing was compared"),
    ):
        site.page(target)
        result = site.cli("compare", "--old", sys.executable, "--new", sys.executable)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
