"""`copyfrom coverage`."""

import json

import pytest
from support import Site, function


def example(name, code=None):
    return function(name, code or f">>> import lib.ex\n>>> lib.ex.{name}()")


def plain(*names):
    return "".join(function(name, "Text.") for name in names)


def measure(site, *flags):
    done = site.cli("coverage", "--format", "json", *flags)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    return report | {"by_name": {o["name"]: o for o in report["objects"]}, "done": done}


def states(report):
    return {name.rpartition(".")[2]: own["example"] for name, own in report["by_name"].items()}


MODULES = {
    "__init__": """
        import functools, re, typing
        from json import dumps
        from types import ModuleType
        from . import _ops as ops
        from ._impl import Cart, add, add as plus, made_a, made_b
        from .open import own
        LIMIT, Alias, match = 3, typing.List[int], re.compile("").match
        bound = functools.partial(dumps, indent=1)
    """,
    "_impl": plain("add", "hidden")
    + "class Cart:\n    def step(self): ...\n"
    + "def _make():\n    def made(): ...\n    return made\nmade_a, made_b = _make(), _make()\n",
    "_ops": plain("op"),
    "open": "from ._impl import hidden\n" + plain("own", "step", "_private"),
    "listed": "from json import loads\n__all__ = ['_yes', 'loads']\n" + plain("_yes", "no"),
    "facade": "from ._late import gathered\n",
    "lazy": "__all__ = ['late']\ndef __getattr__(name):\n    from . import _late\n    return getattr(_late, name)\n",
    "_late": plain("late", "gathered"),
    "tests/__init__": "raise SystemExit",
    "auto": plain("shown", "excluded") + "def bare(): ...\n",
    "chosen": plain("picked", "unpicked"),
    "memberless": plain("alone"),
    "summed": '"""\n.. autosummary::\n\n   in_docstring\n"""\n' + plain("in_docstring", "row", "no_row"),
    "titled": plain("dotted", "short", "spoken_of"),
    "mk": plain("inserted", "fenced"),
    "mkall": plain("member", "unchosen"),
    "ex": "".join(map(example, ["copied", "no_run", "idle", "by_setting"]))
    + example("fails", ">>> 1\n2")
    + example("skipped", ">>> import lib.ex\n>>> lib.ex.skipped()  # doctest: +SKIP")
    + example("unmet", ">>> x = 1\n>>> # doctest: +REQUIRES(env:NO_SUCH)\n>>> unmet(x)")
    + example("partly", ">>> partly()\n>>> 1 / 0  # doctest: +SKIP")
    + 'class Model:\n    def fit(self):\n        """\n        >>> Model().fit()\n        """\n',
}  # fmt: skip
COPIED = ["copied", "by_setting", "fails", "skipped", "unmet", "partly", "Model.fit"]
PAGES = {
    "cart.rst": ".. currentmodule:: lib.open\n\n.. class:: Missing\n\n.. py:class:: lib.Cart\n\nstep()\n------\n",
    "alias.rst": ".. py:function:: lib.plus(x)\n\n.. autofunction:: lib._impl.made_a\n\n.. function:: lib.ops.op\n",
    "auto.rst": ".. automodule:: lib.auto\n   :members:\n   :exclude-members: excluded\n\n"
    ".. automodule:: lib.chosen\n   :members: picked\n\n.. automodule:: lib.memberless\n",
    "summary.rst": ".. automodule:: lib.summed\n\n.. autosummary::\n   :toctree: generated\n\n   ~row\n",
    "titles.md": "# `lib.titled.dotted`\n\n## short(x)\n\nCall `lib.titled.short`.\n\n## Why not lib.titled.spoken_of\n",
    "mk.md": "```md\n::: lib.mk.fenced\n```\n\n::: lib.mk.inserted\n\n::: lib.mkall\n    options:\n      members:\n        - member\n",
    "ex.rst": "".join(f"COPY-FROM: lib.ex.{name}\n\n" for name in COPIED) + ".. copy-from:: lib.ex.no_run\n   :no-run:\n",
}  # fmt: skip


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("coverage"))
    site.settings("[skip]\n'lib.ex.by_setting' = 'slow'")
    for name, text in MODULES.items():
        site.write(f"src/lib/{name}.py", text)
    for name, text in PAGES.items():
        site.write(f"docs/{name}", text)
    return measure(site, "--format", "html=out.html", "--format", "text=out.txt") | {"site": site}


def test_what_is_public(report):
    found = {m: {o["name"].rpartition(".")[2] for o in report["objects"] if o["module"] == m} for m in report["modules"]}  # fmt: skip
    assert found["lib"] == {"Cart", "add", "made_a", "made_b", "own", "bound"}
    assert [found[f"lib.{m}"] for m in ("ops", "open", "listed", "facade", "lazy")] == [
        {name} for name in ("op", "step", "_yes", "gathered", "late")
    ]
    assert report["by_name"]["lib.add"]["aliases"] == ["lib.plus"]
    assert report["by_name"]["lib.own"]["aliases"] == ["lib.open.own"]
    assert "lib.listed.loads" in report["warnings"][0]
    assert (report["version"], report["errors"], report["done"].returncode) == (1, [], 0)


def test_what_is_a_page(report):
    with_page = {name.rpartition(".")[2] for name, o in report["by_name"].items() if o["pages"]}
    assert with_page == {
        *("Cart", "add", "made_a", "op", "shown", "picked", "in_docstring", "row"),
        *("dotted", "short", "inserted", "member", "no_run", *COPIED[:-1]),
    }
    assert report["by_name"]["lib.add"]["pages"] == ["docs/alias.rst"]
    assert report["totals"] == {"objects": 36, "with_page": 19, "with_example": 3}


def test_what_is_an_example_that_runs(report):
    assert {name: state for name, state in states(report).items() if state != "none"} == {
        **dict.fromkeys(["copied", "partly", "Model"], "passed"),
        **dict.fromkeys(["skipped", "unmet", "by_setting"], "skipped"),
        **dict.fromkeys(["no_run", "idle"], "not-run"),
        "fails": "failed",
    }


def test_the_text(report):
    text = report["site"].read("out.txt")
    assert "lib.ex.idle: no page; nothing runs its example\n" in text
    assert "lib.ex.copied" not in text
    assert ["lib.ex", "9", "7", "77.7%", "3", "33.3%"] in [x.split() for x in text.split("\n")]


@pytest.mark.slow
def test_the_html(report, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((report["site"].root / "out.html").as_uri())
    page.fill("input", "lib.ex.")
    page.select_option("select", "page")
    assert page.locator("li:visible code").all_inner_texts() == ["Model", "idle"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("select") == "page"
    assert page.locator("li:visible code").all_inner_texts() == ["Model", "idle"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        "run-docstrings = true",
        "run-docstrings = true\nshare-names = 'file'",
        "run-inline = true\nrun-autodoc = true",
    ],
)
def test_docstrings_that_the_settings_run(site, settings):
    site.settings(f"packages = ['lib']\n{settings}")
    site.library(
        function("good", ">>> import lib\n>>> lib.good(lib.helper)"),
        function("skipped", ">>> import lib\n>>> lib.skipped()  # doctest: +SKIP"),
        plain("helper"),
    )
    site.write("docs/api.rst", ".. automodule:: lib\n   :members:\n")
    assert states(measure(site)) == {"good": "passed", "skipped": "skipped", "helper": "none"}


@pytest.mark.slow
def test_a_pages_own_code_counts_for_what_it_uses(site):
    site.settings("packages = ['lib']\nrun-inline = true")
    site.library(plain("used", "imported", "skipped", "conditional", "fails"))
    site.write(
        "docs/a.rst",
        ">>> from lib import used as u, imported\n\n>>> u()\n>>> import lib\n>>> lib.skipped()  # doctest: +SKIP\n\n"
        ".. doctest::\n   :skipif: True\n\n   >>> lib.conditional()\n",
    )
    site.write("docs/b.rst", ">>> import lib\n>>> lib.fails()\n1\n")
    assert states(measure(site)) == {
        "used": "passed",
        "imported": "none",
        "skipped": "skipped",
        "conditional": "skipped",
        "fails": "failed",
    }


@pytest.mark.slow
def test_fail_under(site):
    site.library(*(function(name, ">>> 1\n1") for name in "abc"))
    site.page("lib.a")
    site.write("docs/b.rst", ".. py:function:: lib.b\n")
    for flags, status in {
        ("33.3",): 0,
        ("34",): 1,
        ("pages=66.6",): 0,
        ("pages=66.7",): 1,
        ("examples=33", "--fail-under", "60"): 0,
        ("pages=100", "--omit", "lib.c", "--no-run"): 0,
        ("10", "--no-run"): 2,
        ("101",): 2,
        ("nan",): 2,
    }.items():
        done = site.cli("coverage", "--fail-under", *flags)
        assert (done.returncode, "which is under" in done.stderr) == (status, status == 1), flags


@pytest.mark.slow
def test_what_cannot_be_read_is_an_error(site):
    site.library("__all__ = ['f', 'gone']\n", function("f", ">>> 1\n1"))
    site.write("src/lib/broken.py", "raise ValueError('<b>')")
    site.write("src/lib/exits.py", "import os; os._exit(3)")
    site.write("src/lib/internal.py", plain("g"))
    site.page("lib.f")
    site.write("docs/bytes.rst", b"\xff\x00")
    found = measure(site, "--only-all", "--format", "html=out.html")
    assert (found["done"].returncode, list(found["by_name"])) == (1, ["lib.f"])
    assert [error["rule"] for error in found["errors"]] == [
        *("missing-target", "import-error", "import-error", "unreadable-page")
    ]
    assert "ValueError: &lt;b&gt;" in site.read("out.html")
    site.settings("exclude = ['bytes.rst', '../src/lib/exits.py']\n[skip]\n'lib.internal' = 'gpu'")
    found = measure(site, "--omit", "lib.broken.*", "--omit", "lib.gone", "--omit", "lib.typo")
    assert (found["done"].returncode, list(found["by_name"])) == (0, ["lib.f"])
    assert ["lib.internal" in found["warnings"][0], "lib.typo" in found["warnings"][1]] == [
        True
    ] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "library", "said"),
    [
        ("", "", "set packages"),
        ("packages = ['lib']", "X = 1", "found no public function or class"),
        ("packages = ['lib']", "1 / 0", "importing lib raised ZeroDivisionError"),
        ("packages = ['lbi']", "", "there is no package 'lbi'"),
    ],
)
def test_nothing_found_is_no_full_coverage(site, settings, library, said):
    site.settings(settings)
    site.library(library)
    site.page()
    done = site.cli("coverage", "--fail-under", "0")
    assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True), done.stderr
