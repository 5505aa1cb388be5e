"""Ways of writing an API page that are no faults. A line that ends in `#rule` must raise it."""

import re
from pathlib import Path

import pytest
from support import Site, dedent

LIBRARY = """
    import sys
    from textwrap import indent
    class Base: pass
    class Node(Base):
        def __init__(self, name, parent=None): pass
        def __getitem__(self, key): return Lookup()
        def call(__self, __target, *args): pass
        def load(self): return Result()
        on_change = None
    class Table(dict):
        def __init__(self, rows): pass
    class Lookup:
        def as_json(self): pass
    class Result:
        def close(self): pass
    class Bits:
        def set_bit(self, at): pass
    class BitsAccessor:
        def __get__(self, instance, kind): return self.make()
        def make(self): return Bits()
    class Field:
        accessor = BitsAccessor
        @property
        def result(self) -> "Result": pass
    class Engine:
        def __init__(self, a=1, b=2, c=3, **more): pass
        def extend(self, **members):
            for name, member in members.items():
                setattr(self, name, member)
    class total:
        def step(self, value): pass
    def one(items, error=None, strict=True): pass
    def weigh(*weights): pass
    def define(name): pass
    def close(x): pass
    if sys.platform == "nowhere":
        def native(): pass
"""
MODULES = {
    "lib/plugin.py": "def install(engine): engine.extend(translate=print)",
    "lib/extra.py": "import not_installed",
    "lib/broken.py": "import lib.nowhere",
    "other.py": "def close(y): pass\ndef spare(z): pass",
}
PAGES = {
    "bases": """
        .. class:: lib.Node(Base)
        .. class:: lib.Table(dict)
        .. autoclass:: lib.Lookup(typing.Protocol[T])
        .. class:: lib.Gone(lib.Base) #missing-object
        .. class:: lib.Result(base) #signature-mismatch
    """,
    "a capital is no base": ".. class:: lib.Table(Rows) #signature-mismatch",
    "accessors": """
        .. class:: lib.Node

           .. method:: as_json()
           .. method:: close() #missing-object

        .. class:: lib.Field

           .. method:: set_bit(at)
           .. method:: close()
           .. method:: as_json() #missing-object

        .. method:: lib.Engine.translate(text)
        .. method:: lib.Engine.gone(text) #missing-object
    """,
    "autodoc": """
        .. autoclass:: lib.Node()
        .. class:: lib.Table() #signature-mismatch
        .. autofunction:: lib.one(items, error=ValueError, strict=True)
        .. function:: lib.one(items, error=ValueError, strict=True) #signature-mismatch
    """,
    "autodoc default": ".. autofunction:: lib.one(items, error=None, strict=False) #signature-mismatch",
    "shorthand": """
        .. class:: lib.Engine(a=1, **more)
        .. function:: lib.one([options])
        .. function:: lib.close(options) #signature-mismatch
        .. function:: lib.weigh(first, second...last)
        .. method:: lib.Node.__getitem__(path)
        .. method:: lib.Node.call(function, *args)
        .. method:: lib.Node.on_change(event)
        .. function:: lib.total(value)

           :param value: One of many.
    """,
    "a class that takes nothing": ".. function:: lib.total(value=None) #signature-mismatch",
    "elsewhere": """
        .. function:: lib.native()
        .. function:: lib.extra.f()
        .. function:: lib.broken.f() #import-error
    """,
    "no module": """
        .. class:: Node(name, parent=1) #signature-mismatch

           :param nme: Wrong. #parameter-list

           .. method:: Node.load()
           .. method:: roast() #missing-object

        .. method:: Result.close(now) #signature-mismatch
        .. function:: spare(a) #signature-mismatch
    """,
}
FOREIGN = """
    .. class:: Widget(size)

       .. method:: one()

    .. function:: os.getcwd()
    .. function:: indent(width)
    .. function:: close(handle)
    .. method:: define()
"""
MARK = re.compile(r" #([a-z]+-[a-z]+)")


def prepare(site):
    site.library(LIBRARY)
    for name, text in MODULES.items():
        site.write(f"src/{name}", text)
    site.settings("packages = ['lib', 'other']\nclaims = true\nusage = true")


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("conventions"))
    prepare(site)
    for name, text in PAGES.items():
        site.write(f"docs/{name}.rst", MARK.sub("", text))
    site.write("docs/made.md", "```python\nlib.foot\nlib.define('inch')\nlib.inch, lib.yard\n```")
    return site.check().findings


@pytest.mark.parametrize("name", PAGES)
def test_findings_stand_where_they_are_marked(findings, name):
    lines = enumerate(dedent(PAGES[name]).split("\n"), 1)
    expected = [(number, rule) for number, line in lines for rule in MARK.findall(line)]
    found = [f for f in findings if Path(f.path).stem == name]
    assert [(f.line, f.rule) for f in found] == expected, [(f.line, f.message) for f in found]


def test_a_name_that_the_page_registers(findings):
    assert [f.subject for f in findings if f.path.endswith("made.md")] == ["lib.foot", "lib.yard"]


def test_a_signature_of_no_one_package_is_counted(site):
    prepare(site)
    site.write("docs/a.rst", FOREIGN)
    checked = site.check()
    report = checked.report
    assert (checked.rules, report.claims_checked, report.claims_unverifiable) == ([], 0, 6)
