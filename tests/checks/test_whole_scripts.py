"""Plain blocks run if they are whole, and their comments are compared if they show output."""

from pathlib import Path

import pytest
from support import Site, fences

LIBRARY = "def heat(n, step=2): return n + step\nasync def warm(): pass\n"
SERVER = "import socket\nsocket.create_server(('127.0.0.1', 8123)).accept()"
# The blocks of a page, their statuses, and the rules that they break.
PAGES = {
    "alone": (["from lib import heat\nheat(1)"], "passed", []),
    "with those above": (["x = 1", "y = 2", "assert x + y == 3"], "passed passed passed", []),
    "made by the library": (
        ["from lib import heat\nx = heat(1)", "print(x)  # 4", ">>> x\n3"],
        "passed failed passed",
        ["example-mismatch"],
    ),
    "lost standard import": (["import lib\nos.getcwd()"], "failed", ["example-failed"]),
    "apart": (["import lib\nlib.heat = None", "import lib\nlib.heat(1)"], "passed passed", []),
    "fragment": (["connect(host)", "x = f(1)", "print(x)"], "read read read", []),
    "needs itself": (["x = x + 1"], "read", []),
    "sketch": (["import lib\nlib.heat(...)", "return 1", "from . import a"], "read read read", []),
    "import of a fragment": (
        ["import lib\nlib.heat(n)", "lib.heat(None)"],
        "read failed",
        ["example-failed"],
    ),
    "lost import": (["print(heat(1))"], "failed", ["example-failed"]),
    "lends to prompts": (["n = 2", ">>> n\n2", "assert n == 2"], "passed passed passed", []),
    "not closed": (["import lib\nprint(lib.heat(1)"], "failed", ["example-failed"]),
    "python 2": (["print 'a'"], "failed", ["example-failed"]),
    "not meant to parse": (
        ["@app.route('/')", "heat(n: int) -> int", "def f():\n    # here", "x = <name>", "a: 1 b"],
        "read read read read read",
        [],
    ),
    "server": ([SERVER], "skipped", []),
    "announced error": (["int('x')  # raises ValueError"], "passed", []),
    "other error": (["int(None)  # raises ValueError"], "failed", ["example-failed"]),
    "never awaited": (["import lib\nlib.warm()"], "passed", ["example-warning"]),
    "shown warning": (["import warnings\nwarnings.warn('a')"], "passed", []),
    "not called": (["import lib\ndef f():\n    lib.heat(1, by=2)"], "passed", ["bad-call"]),
    "reported once": (["import lib\nlib.cool()"], "failed", ["example-failed"]),
    "behind a failure": (
        ["import lib\n1 / 0\nlib.cool()"],
        "failed",
        ["example-failed", "unknown-name"],
    ),
    "made as it runs": (["import lib\nvars(lib)['a' + 'b'] = 1\nprint(lib.ab)"], "passed", []),
}
RIGHT = [
    "print(1 + 1)  # 2",
    "print('a')  # 'a'",
    "print({'a': 1, 'b': 2})\n# {\"b\": 2,\n#  \"a\": 1}",
    "print(2 / 3)  # 0.67",
    "print(object())  # <object object at 0x7f0000001000>",
    "print('a b')\n# Output: a b",
    "print(1); print(2)\n#> 1\n#> 2",
    "for n in 1, 2:\n    print(n)  # 1, 2",
    "len('abc')  # => 3",
    "print(1)  # shows the first\nprint(2)  # (1)!\nlen('a')  # 2\nprint(3)\n# now go on",
    "[].append(1)  # [1]",
    "print('#')  # noqa",
    "size = len('a')  # 1024",
]
WRONG = [
    "print(1 + 1)  # 3",
    "print(1 + 1)\n# 3",
    "print('a')\n# Output: b",
    "print([1, 2])  # => [2, 1]",
    "print(True)  # False",
    "size = len('a')  # => 2",
    "print(1)\n#> 2",
    "'a'.upper()  # 'a'",
    "len('abc')  # -> 4",
]
PAGES |= {f"right {n}": ([code], "passed", []) for n, code in enumerate(RIGHT)}
PAGES |= {f"wrong {n}": ([code], "failed", ["example-mismatch"]) for n, code in enumerate(WRONG)}
SETTINGS = "packages = ['lib']\nrun-inline = true\nrun-blocks = ['prompts', 'whole-scripts']"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("scripts"))
    site.library(LIBRARY)
    site.settings(SETTINGS)
    for name, (blocks, *_) in PAGES.items():
        site.write(
            f"docs/{name}.md", "".join(f"```python\n{code}\n```\n\n" for code in blocks).encode()
        )
    return site.check().report


@pytest.mark.parametrize("name", PAGES)
def test_what_runs_and_what_fails(report, name):
    statuses = [block.status for block in report.blocks if Path(block.path).stem == name]
    rules = [finding.rule for finding in report.findings if Path(finding.path).stem == name]
    assert (" ".join(statuses), rules) == PAGES[name][1:]


def test_a_wrong_comment_is_reported_on_its_line_and_never_rewritten(site):
    site.settings(SETTINGS)
    site.write("docs/a.md", text := "```python\nprint(1)\n# 2\n```\n")
    assert [finding.line for finding in site.check().findings] == [3]
    assert "by hand" in site.cli("update", "docs").stdout
    assert site.read("docs/a.md") == text


def test_a_fragment_says_what_it_lacks(report):
    reasons = [block.reason for block in report.blocks if Path(block.path).stem == "fragment"]
    assert reasons[0] == "fragments: it needs connect, host, which no block above it defines"


def test_an_object_takes_no_names_from_the_description_of_another(site):
    site.settings(SETTINGS + "\nclaims = false")
    entry = ".. py:function:: lib.{}\n\n   .. code-block:: python\n\n      {}\n\n"
    site.write("docs/a.rst", entry.format("f", "x = 1") + entry.format("g", "x.run()"))
    assert [block.status for block in site.check().report.blocks] == ["passed", "read"]


def test_a_script_that_imports_a_module_leaves_later_prompts_their_function(site):
    prompts = fences(">>> from glob import glob\n---\n>>> glob('*')\n[]\n", "pycon").split("\n\n")
    site.write("docs/page.md", "\n\n".join([prompts[0], fences("import glob\n"), prompts[1]]))
    checked = site.check(run_inline=True, run_blocks=["prompts", "whole-scripts"])
    assert checked.verdicts == ["passed", "passed"]
