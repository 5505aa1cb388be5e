"""`copyfrom migrate`, and the rule `inline-copy`."""

import textwrap
from pathlib import Path

import pytest
from support import Site, function, with_example

CODE = ">>> import lib\n>>> x = lib.f(1, 'a')  # call it\n>>> print(x)\nNone"
SCRIPT = 'import lib\n\nx = lib.f(1,\n          "a")\nprint(x)  # None'
SECOND = ">>> from lib import Model\n>>> Model().fit()"
LIBRARY = (
    with_example("f", CODE)
    + f'class Model:\n    def fit(self):\n        """Fit.\n\n        .. code-block:: python\n\n            1\n\n        .. code-block:: python\n\n{textwrap.indent(SECOND, " " * 12)}\n        """\n'
)


def rest(code, options="", margin=""):
    return textwrap.indent(
        f".. code-block:: python\n{options}\n{textwrap.indent(code, '   ')}\n", margin
    )


EQUAL = {
    "directive.rst": (f"Text.\n\n{rest(CODE)}\nMore.\n", "Text.\n\nCOPY-FROM: lib.f\n\nMore.\n"),
    "script.rst": (f"**Example**\n{rest(SCRIPT, margin='    ')}", "**Example**\n    COPY-FROM: lib.f\n"),
    "options.rst": (rest(CODE, "   :caption: Calling\n"), ".. copy-from:: lib.f\n   :caption: Calling\n"),
    "literal.rst": (f"Call it::\n\n{textwrap.indent(CODE, '    ')}\n", "Call it:\n\nCOPY-FROM: lib.f\n"),
    "doctest.rst": (f"- Item\n\n{textwrap.indent(CODE, '  ')}\n", "- Item\n\n  COPY-FROM: lib.f\n"),
    "fence.md": (f"Text.\n\n```pycon\n{CODE}\n```\n\nMore.\n", "Text.\n\nCOPY-FROM: lib.f\n\nMore.\n"),
    "rule.md": (f"```python\n{SCRIPT}\n```\n---\n", "COPY-FROM: lib.f\n\n---\n"),
    "myst.md": (f"```{{code-block}} python\n:name: call\n\n{CODE}\n```\n", "```{copy-from} lib.f\n:name: call\n```\n"),
    "method.rst": (rest(SECOND), "COPY-FROM: lib.Model.fit:2\n"),
}  # fmt: skip
LEFT = {
    "argument.rst": (rest(CODE.replace("1", "2")), "+>>> x = lib.f(1, 'a')"),
    "output.rst": (rest(CODE.replace("None", "0")), "-0"),
    "translated.md": (f"```python\n{SCRIPT}  # 没有结果\n```\n", "is near"),
    "quoted.md": (textwrap.indent(f"```python\n{CODE}\n```\n", "> "), "by hand"),
    "marked.rst": (rest(SCRIPT, "   :emphasize-lines: 3\n"), "other lines"),
    "attributes.md": (f"```python title=x\n{CODE}\n```\n", "lose its attributes"),
    "other.rst": (rest("import lib\nfor n in range(9):\n    assert not lib.f(n * n, key=n)"), None),
    "excused.rst": (f".. copyfrom: ignore[inline-copy] shown as history\n\n{rest(CODE)}", None),
}  # fmt: skip


def project(root, pages):
    site = Site(root)
    site.library(LIBRARY)
    site.conf()
    site.settings("packages = ['lib']")
    for name, text in pages.items():
        site.write(f"docs/{name}", text)
    return site


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    site = project(
        tmp_path_factory.mktemp("migrate"), {n: case[0] for n, case in (EQUAL | LEFT).items()}
    )
    site.notes = site.check(usage=False).findings
    site.result = site.cli("migrate")
    return site


@pytest.mark.parametrize("name", EQUAL)
def test_equal_blocks(migrated, name):
    assert migrated.read(f"docs/{name}") == EQUAL[name][1], migrated.result.stdout


@pytest.mark.parametrize("name", LEFT)
def test_other_blocks(migrated, name):
    text, reason = LEFT[name]
    said = migrated.result.stdout.partition(f"docs/{name}:")[2].partition("\ndocs/")[0]
    assert migrated.read(f"docs/{name}") == text
    assert reason in said if reason else not said


def test_the_rule_reports_the_same_blocks(migrated):
    noted = {(Path(f.path).name, f.rule, f.severity) for f in migrated.notes}
    assert noted == {
        (name, "inline-copy", "note")
        for name in [*EQUAL, "quoted.md", "marked.rst", "attributes.md"]
    }
    assert migrated.cli("migrate", "--diff").stdout == ""
    assert migrated.check().verdicts == ["passed"] * len(EQUAL)


def test_tagging(tmp_path):
    bare = ">>> import lib\n>>> lib.g()"
    site = project(tmp_path, {"a.rst": rest(SECOND), "b.md": f"```\n{SECOND}\n```", "c.rst": bare})
    site.library(LIBRARY, function("g", bare))
    source = site.read("src/lib/__init__.py")
    result = site.cli("migrate", "--tag")
    tagged = "python\n            :name: model-fit-2\n\n            >>> from"
    assert site.read("src/lib/__init__.py") == source.replace(
        "python\n\n            >>> from", tagged
    )
    assert [site.read(f"docs/{name}").strip() for name in ("a.rst", "b.md", "c.rst")] == [
        *["COPY-FROM: lib.Model.fit:model-fit-2"] * 2,
        "COPY-FROM: lib.g",
    ]
    assert (result.returncode, "only a code-block directive" in result.stdout) == (0, True)
    assert site.check().verdicts == ["passed"] * 3


def test_no_reference_is_written_whose_tag_could_not_be(tmp_path):
    site = project(tmp_path, {"a.rst": rest(SECOND)})
    (site.root / "src/lib/__init__.py").chmod(0o444)
    result = site.cli("migrate", "--tag")
    assert (result.returncode, "is read-only" in result.stdout, site.read("docs/a.rst")) == (
        1,
        True,
        rest(SECOND),
    )


def test_a_block_that_later_ones_build_on_stays(tmp_path):
    later = {
        "plain.rst": ">>> x is None\nTrue",
        "broken.rst": ">>> 1 +* 2\n>>> print(x)",
        "parameter.rst": ">>> def g(x): pass\n\nAnd:\n\n>>> x",
        "own.rst": ">>> x = 1\n\nAnd:\n\n>>> x",
    }
    site = project(tmp_path, {name: f"{CODE}\n\nThen:\n\n{text}\n" for name, text in later.items()})
    assert site.cli("migrate").stdout.count("uses its name x") == 3
    assert [name for name in later if "COPY-FROM" in site.read(f"docs/{name}")] == ["own.rst"]
