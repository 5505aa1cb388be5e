"""`copyfrom migrate --prefer-docstring`."""

import textwrap

import pytest
from support import Site, function, with_example

USE = "import lib\nresult = lib.f([1, 2], 3)\nprint(result)"
LONG = "import lib\na, b, c = 1, 2, 3\nd = [a, b, c]\nprint(lib.two({}))"
LIBRARY = (
    with_example("f", ">>> import lib\n>>> lib.f(1)")
    + with_example("fails", ">>> import lib\n>>> lib.fails()\n1")
    + with_example("skipped", ">>> import lib\n>>> lib.skipped()  # doctest: +SKIP")
    + function("bare", "Text.")
    + function("two", "".join(f"```python\n{LONG.format(x)}\n```\n\n" for x in ("d", "*d, 0")))
    + 'class Model:\n    """\n    >>> import lib\n    >>> lib.Model()  # doctest: +ELLIPSIS\n    <...>\n    """\n'
    + '    def fit(self):\n        """\n        >>> import lib\n        >>> lib.Model().fit()\n        """\n'
    + "class Child(Model): ...\n"
)
FIT = "from lib import Model\nmodel = Model()\nmodel.fit()"


def rest(code, margin=""):
    return textwrap.indent(f".. code-block:: python\n\n{textwrap.indent(code, '   ')}\n\n", margin)


def fence(code, language="python"):
    return f"```{language}\n{code}\n```\n\n"


def section(code, name="f", above=""):
    return f"# lib.{name}\n\n{above}{fence(code)}"


# Each page, and the references that it gets.
REPLACED = {
    "body.rst": (f".. py:function:: lib.f(x)\n\n   Does it.\n\n{rest(USE, '   ')}", ["lib.f"]),
    "heading.rst": (f"f\n=\n\n.. function:: lib.f(x)\n\nNotes\n-----\n\nText.\n\n代码示例\n--------\n\n{rest(USE)}", ["lib.f"]),
    "method.rst": (f".. class:: lib.Model\n\nfit()\n-----\n\n**Example**\n{rest(FIT, '   ')}", ["lib.Model.fit"]),
    "short_title.md": (f"# Model\n\n## fit()\n\n### Examples\n\n{fence(FIT)}", ["lib.Model.fit"]),
    "flat.md": (f"## lib.f\n\n## Usage\n\n{fence(USE)}", ["lib.f"]),
    "after_signature.md": (section("lib.f(x,\n      y=1)") + "For example:\n\n" + fence(USE), ["lib.f"]),
    "second_is_special.md": (section(USE) + "With no items:\n\n" + fence(USE.replace("1, 2", "")), ["lib.f"]),
    "pair.md": (section(LONG.format("*d, 1"), "two") + fence(LONG.format("a")), ["lib.two:2", "lib.two"]),
    "keyword.md": (section(LONG.format("a"), "two") + fence(LONG.format("*d, k=0")), ["lib.two"]),
}  # fmt: skip
# Each page, and what is said of it. Nothing is said of a block that is no example of the object.
LEFT = {
    "fails.md": (section(USE.replace(".f", ".fails"), "fails"), "does not pass"),
    "skipped.md": (section(USE.replace(".f", ".skipped"), "skipped"), "no statement that runs"),
    "bare.md": (section(USE.replace(".f", ".bare"), "bare"), "has no example"),
    "inherited.md": (section(USE.replace(".f", ".Child"), "Child"), "no statement that runs"),
    "introduced.md": (section(USE, above="Before 2.0 you wrote:\n\n"), "introduces"),
    "explained.md": (section(USE, above="**Example**\n\nThis sums two lists.\n\n"), "introduces"),
    "output.md": (section(USE) + "It prints\n\n" + fence("None", "text"), "its output"),
    "discussed.md": (section(USE) + "Here `result` is empty.\n", "its name result"),
    "translated.md": (section(f"{USE}  # 没有结果"), "translated"),
    "error.md": (section(">>> lib.f(None)\nTraceback (most recent call last):\nTypeError"), "an error"),
    "needed.md": (section(USE) + "# Next\n\n" + fence("result = result + 1"), "uses its name result"),
    "rivals.md": (section(USE) + fence(USE.replace("1, 2", "")), "several examples"),
    "copied.md": (section(USE) + "COPY-FROM: lib.f\n", "several examples"),
    "unrelated.md": (section("import numpy\nx = numpy.f(1)\nprint(x)"), None),
    "signature.md": (section("from lib import f\ny = f(x, axis=0)"), None),
    "source.md": (section("def f(n):\n    return n and f(n - 1)"), None),
    "other_heading.md": (f"# lib.f\n\n## Pitfalls\n\n{fence(USE)}", None),
    "other_label.md": (section(USE, above="**Returns**\n\n"), None),
    "prose_title.md": (f"# Moving away from lib.f\n\n{fence(USE)}", None),
    "note.rst": (f".. function:: lib.f\n\n.. warning::\n\n{rest(USE, '   ')}", None),
    "autodoc.rst": (f"lib.f\n=====\n\n.. autofunction:: lib.f\n\n{rest(USE)}", None),
    "excused.rst": (f".. function:: lib.f\n\n.. copyfrom: ignore[inline-copy] history\n\n{rest(USE)}", None),
}  # fmt: skip


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("differing"))
    site.library(LIBRARY)
    site.conf()
    site.settings("packages = ['lib']")
    for name, (text, _) in (REPLACED | LEFT).items():
        site.write(f"docs/{name}", text)
    site.result = site.cli("migrate", "--prefer-docstring")
    return site


def said_of(site, name):
    return site.result.stdout.partition(f"docs/{name}:")[2].partition("\ndocs/")[0]


@pytest.mark.parametrize("name", REPLACED)
def test_replaced_blocks(migrated, name):
    lines = [line.split() for line in migrated.read(f"docs/{name}").split("\n")]
    assert [words[1] for words in lines if "COPY-FROM:" in words] == REPLACED[name][1]
    assert "differed, and is dropped\n   --- page" in said_of(migrated, name)


@pytest.mark.parametrize("name", LEFT)
def test_blocks_that_stay(migrated, name):
    (text, reason), said = LEFT[name], said_of(migrated, name)
    assert migrated.read(f"docs/{name}") == text
    assert reason in said if reason else "left alone:" not in said


def test_the_dropped_text_is_shown_and_counted(migrated):
    assert "   -result = lib.f([1, 2], 3)\n" in said_of(migrated, "body.rst")
    assert "10 edits in 9 files, of which 10 with the page's own" in migrated.result.stdout
    assert migrated.result.returncode == 0


@pytest.mark.slow
def test_a_second_run_replaces_no_more(migrated):
    assert migrated.cli("migrate", "--prefer-docstring", "--diff").stdout == ""
    assert set(migrated.check().verdicts) == {"passed"}


@pytest.mark.slow
def test_with_other_flags_and_settings(site):
    site.library(LIBRARY)
    site.conf()
    site.settings("packages = ['lib']")
    site.write("docs/a.md", section(USE))
    assert site.cli("migrate", "--diff").stdout == ""
    done = site.cli("migrate", "--prefer-docstring", "--diff")
    assert ("+COPY-FROM: lib.f" in done.stdout, "differed" in done.stderr) == (True, True)
    site.cli("migrate", "--prefer-docstring", "--tag")
    assert "COPY-FROM: lib.f:lib-f-1" in site.read("docs/a.md")
    site.settings("packages = ['lib']\nrun = false")
    assert "set run = true" in site.cli("migrate", "--prefer-docstring").stderr
