"""A rename is told from a removal by what stayed the same."""

import ast
import inspect
import random
import re
import textwrap

import pytest

from sphinx_copyfrom.library.changes.definitions import read_definitions
from sphinx_copyfrom.library.changes.diffs import dropped_words
from sphinx_copyfrom.library.changes.pairing import losses

LONG = "total = 0\n    for item in items:\n        total += item.price * item.count\n    log(total, 'sum')\n    return round(total, 2)"
OTHER = "with open(items) as file:\n        rows = [line.split(',') for line in file if line]\n    rows.sort(key=len)\n    return rows[0]"
# The old file, the new one, and what became of `old`: its new name, "" if removed, or None.
CASES = {
    "a body": (f"def old(items):\n    {LONG}", f"def a(): pass\ndef new(items):\n    {LONG}", "new"),
    "an edited body": (f"def old(items):\n    {LONG}", f"def new(items):\n    {LONG.replace('2', '3')}", "new"),
    "another body under a like name": (f"def old(items):\n    {LONG}", f"def old2(items):\n    {OTHER}", ""),
    "short bodies that differ": ("def old(): return 1", "def new(): return 2", ""),
    "a short body": ("def old(x): return x + 1", "def new(y): return y + 1", "new"),
    "a body that calls itself": ("def old(n): return old(n - 1)", "def new(n): return new(n - 1)", "new"),
    "a body that calls a namesake": ("def old(n): return conn.old(n)", "def new(n): return conn.old(n)", "new"),
    "two renames at once": ("def old(): return a()\ndef a(): return 7", "def new(): return b()\ndef b(): return 7", "new"),
    "equal bodies, by place": ("class A(E): pass\nclass old(E): pass", "class B(E): pass\nclass new(E): pass", "new"),
    "an empty body elsewhere": ("class old(E): pass\ndef f(): 1", "def f(): 1\nclass new(E): pass", ""),
    "an empty body that says another thing": ("def old():\n    'Send.'", "def new():\n    'Close.'", ""),
    "two copies": (f"def old(items):\n    {LONG}\nx = 1", f"x = 1\ndef a(items):\n    {LONG}\ndef b(items):\n    {LONG}", ""),
    "an alias": ("def new(): 1\nold = new", "def new(): 1", "new"),
    "a wrapper that warns": ("def new(a): 1\ndef old(a):\n    warnings.warn('x')\n    return new(a)", "def new(a): 1", "new"),
    "a helper that only calls another": ("def new(a): 1\ndef old(a): return new(a)", "def new(a): 1", ""),
    "now imported": ("def old(): 1", "from .other import old", None),
    "a local": ("def f():\n    old = 1\n    def old(): 1", "def f(): 1", None),
    "a method of a renamed class": (f"class A:\n    'Doc.'\n    def old(items):\n     {LONG.replace('    ', '     ')}", f"class B:\n    'Doc.'\n    def new(items):\n     {LONG.replace('    ', '     ')}", "new"),
    "a method of a removed class": ("class A:\n    def old(self): 1", "", None),
    "an attribute": ("class A:\n    def __init__(self):\n        self.old = []", "class A:\n    def __init__(self):\n        self.new = []", "new"),
    "a parameter": ("def f(a, old=5): wait(old)", "def f(a, new=5): wait(new)", "new"),
    "a parameter with another default": ("def f(a, old=5): wait(old)", "def f(a, new=3): wait(new)", ""),
    "a parameter with another use": ("def f(a, old=None): wait(old)", "def f(a, new=None): return a if new else 0", ""),
    "a parameter that moved": ("def f(*, old=1, b=2): g(old, b)", "def f(*, b=2, new=1): g(new, b)", "new"),
    "Python 2": ("def old(x):\n    print 'a', `x`\n    return 0777", "def new(x):\n    print 'a', `x`\n    return 0777", "new"),
    "a half-typed file": ("def old(x): return x\ndef g(): 1", "def new(x): return x\ndef g(", "new"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_what_became_of_a_name(name):
    before, after, expected = CASES[name]
    found = [loss.new for loss in losses("old", read_definitions(before), read_definitions(after))]
    assert found == ([] if expected is None else [expected])


def defined_by_python(code):
    def walk(body, above):
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield above + node.name
                yield from walk(node.body, f"{above}{node.name}.")
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                given = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
                yield above + node.name
                yield from (
                    f"{above}{node.name}.{a.arg}" for a in given if a.arg not in ("self", "cls")
                )
            else:
                for part in ("body", "handlers", "orelse", "finalbody"):
                    yield from walk(getattr(node, part, ()), above)

    return set(walk(ast.parse(code).body, ""))


@pytest.mark.parametrize("module", [inspect, random, textwrap])
def test_the_definitions_are_those_that_python_parses(module):
    code = inspect.getsource(module)
    ours = read_definitions(code).walk()
    assert {n for n, own in ours if own.kind not in ("value", "import")} == defined_by_python(code)


def test_random_renames_in_real_code_are_all_recognised():
    code = inspect.getsource(textwrap)
    names = {own.name for _, own in read_definitions(code).walk() if own.kind != "import"}
    chosen = random.Random(0).sample(sorted(n for n in names if "_" in n.strip("_")), 8)
    for number, name in enumerate(chosen):
        after = read_definitions(re.sub(rf"\b{name}\b", f"q{number}", code))
        assert {loss.new for loss in losses(name, read_definitions(code), after)} == {f"q{number}"}


def test_a_diff_hints_at_each_kind_of_definition():
    removed = [
        "def send(self, timeout=5):",
        "    retries: int = 3,",
        "    self.pool = []",
        "    x = f(local)",
    ]
    diff = (
        "\n@@ -1 +1 @@ class Client:\n"
        + "".join(f"-    {line}\n" for line in removed)
        + "+    def send(self):\n"
    )
    assert dropped_words(diff) == [
        (word, "Client", False) for word in ("pool", "retries", "timeout")
    ]
