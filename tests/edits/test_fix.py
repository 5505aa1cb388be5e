"""`copyfrom fix`, on tables of pages. Each table is one project, fixed in one run."""

import subprocess
import sys
from pathlib import Path

import pytest
from docutils.utils import column_width
from support import Site, with_example

LIBRARY = """
import enum, typing
class Mode(enum.Enum):
    FAST = 1
def scale(x, factor=2, *, mode="fast"): pass
def add(x, y, beta=1.0, alpha=1e-08, name=None, out=None): pass
def star(a, *rest, lambda_=1, **options): pass
def opaque(x, marker=object()): pass
def local(x, folder="/home/someone/cache"): pass
def tick(mark='`'): pass
def join(end=chr(92), limit=float('inf')): pass
def only(a, /, b=Mode.FAST): pass
@typing.overload
def many(x: int, y: int): ...
@typing.overload
def many(x: str, y: str): ...
def many(x, y): pass
class SGD:
    def step(self, epoch=None): pass
    def clear_grad(self, set_to_zero=True):
        '''>>> 1
        1'''
    def 步(self, 名="宽"): pass
    def wide(self, unit="厘米"): pass
""" + with_example("shown", ">>> 1\n1")
F, CLASS = ".. py:function:: lib.", ".. py:class:: lib.SGD\n\n"


def grid(*cells, width=44):
    border = "+" + "+".join("-" * width for _ in cells) + "+\n"
    padded = (f" {cell}" + " " * (width - 1 - column_width(cell)) for cell in cells)
    return f"{border}|{'|'.join(padded)}|\n{border}"


def simple(first, second, width=44):
    border = f"{'=' * width}  ===\n"
    return f"{border}{first}{' ' * (width - column_width(first))}  {second}\n{border}"


def fence(text, name="scale"):
    return f"# lib.{name}\n\n```python\nlib.{name}{text}\n```\n"


CERTAIN = {
    "order.rst": (F + "add(x,y,alpha=1e-8,beta=1.,name=None,out=None)", F + "add(x,y,beta=1.,alpha=1e-8,name=None,out=None)"),
    "default.rst": (F + 'scale(x, factor = 3, mode="slow")', F + 'scale(x, factor = 2, mode="fast")'),
    "keyword.rst": (F + "scale(x, factor=2)", F + "scale(x, factor=2, *, mode='fast')"),
    "required.rst": (F + "scale(x=None, factor=2, *, mode='fast', gone=1)", F + "scale(x, factor=2, *, mode='fast')"),
    "bare.rst": (F + "add(x, y, beta)", F + "add(x, y, beta, alpha, name, out)"),
    "dots.rst": (F + "add(y, x, ...)", F + "add(x, y, ...)"),
    "nameless.rst": (F + "only(value, /)", F + "only(value, /, b=Mode.FAST)"),
    "extras.rst": (F + "star(*items, lambda_=2, own=1, **kw)", F + "star(a, *items, lambda_=1, own=1, **kw)"),
    "colon.rst": (F + "many(x, y):", F + "many(x, y)"),
    "wide.rst": (F + "scale（x，factor=2，mode=“fast”）", F + 'scale(x, factor=2, mode="fast")'),
    "doubled.rst": (F + "many((x,, y)", F + "many(x, y)"),
    "comma.rst": (F + "scale(x factor=2, mode='fast'", F + "scale(x, factor=2, mode='fast')"),
    "twice.rst": (F + "scale(x, mode='fast', factor=2, mode='fast')", F + "scale(x, factor=2, mode='fast')"),
    "twofold.rst": (F + "scale(x, factor=2, factor=3, mode='fast')", F + "scale(x, factor=2, mode='fast')"),
    "repeat.rst": (F + "many(x, y, x)", F + "many(x, y)"),
    "valued.rst": (F + "scale(x: int, factor=2, mode='fast', gone=1)", F + "scale(x: int, factor=2, mode='fast')"),
    "returns.rst": (F + "many(x, y) -> int:", F + "many(x, y) -> int"),
    "quote.rst": (F + "scale(x, factor=2, mode='fast)", F + "scale(x, factor=2, mode='fast')"),
    "continued.rst": (F + "add(x, y, \\\n   alpha=1e-8, beta=1.0, name=None, out=None)", F + "add(x, y, \\\n   beta=1.0, alpha=1e-8, name=None, out=None)"),
    "title.rst": (CLASS + "step()\n------\n", CLASS + "step(epoch=None)\n----------------\n"),
    "shrinks.rst": (CLASS + "step(self, epoch=None, x=1)\n" + "-" * 27, CLASS + "step(self, epoch=None)\n" + "-" * 22),
    "long.rst": (CLASS + "step()\n" + "-" * 40, CLASS + "step(epoch=None)\n" + "-" * 40),
    "over.rst": (CLASS + "========\n step()\n========\n", CLASS + "==================\n step(epoch=None)\n==================\n"),
    "cjk.rst": (CLASS + "wide()\n------\n", CLASS + "wide(unit='厘米')\n-----------------\n"),
    "markup.rst": ("lib.star(a, lambda\\_=2)\n" + "=" * 23, "lib.star(a, lambda\\_=1)\n" + "=" * 23),
    "escapes.rst": ("lib.star(a)\n===========\n", "lib.star(a, \\*rest, lambda\\_=1)\n" + "=" * 31 + "\n"),
    "literal.md": ("## `lib.star(a)`\n", "## `lib.star(a, *rest, lambda_=1)`\n"),
    "lines.md": (fence("(\n    x,\n    factor=3,\n)"), fence("(\n    x,\n    factor=3,\n)")),  # a call
    "column.md": (fence("(\n    x,\n    factor=2,\n)"), fence("(\n    x,\n    factor=2,\n    *,\n    mode='fast',\n)")),
    "comments.md": (fence("(x,  # x, the first\n  factor=3,  # (twice)\n  mode='fast')"), fence("(x,  # x, the first\n  factor=2,  # (twice)\n  mode='fast')")),
    "def.md": ("# lib.scale\n\n```python\ndef scale(x, factor=3):\n    ...\n```\n", "# lib.scale\n\n```python\ndef scale(x, factor=2, *, mode='fast'):\n    ...\n```\n"),
    "typed.md": (fence("(x: int, factor: int = 3)"), fence("(x: int, factor: int = 2, *, mode='fast')")),
    "backslash.md": ("## `lib.join(end='')`\n", "## `lib.join(end='\\\\', limit=float('inf'))`\n"),
    "grid.rst": (grid("名", F + "SGD.wide(unit=1)", "x"), grid("名", F + "SGD.wide(unit='厘米')", "x")),
    "row.rst": (grid(F + "SGD.step(x=1, y=2)", F + "SGD.wide(x=1, y=2)", F + "SGD.wide(x=1, y=2)"), grid(F + "SGD.step(epoch=None)", F + "SGD.wide(unit='厘米')", F + "SGD.wide(unit='厘米')")),
    "simple.rst": (simple(F + "SGD.step(epoch=1234567)", "x"), simple(F + "SGD.step(epoch=None)", "x")),
    "last.rst": (simple("x", F + "SGD.step(epoch=1)"), simple("x", F + "SGD.step(epoch=None)")),
    "list.rst": (f".. list-table::\n\n   * - {F}SGD.step(epoch=1)\n     - x", f".. list-table::\n\n   * - {F}SGD.step(epoch=None)\n     - x"),
    "quoted.rst": (f'.. csv-table::\n\n   "{F}add(x)", b', f'.. csv-table::\n\n   "{F}add(x, y, beta=1.0, alpha=1e-08, name=None, out=None)", b'),
    "nocolon.rst": ("COPY-FROM lib.shown\n", "COPY-FROM: lib.shown\n"),
    "misspelt.md": ("- COPY-FORM: lib.shown\n", "- COPY-FROM: lib.shown\n"),
    "stop.rst": ("COPY-FROM: lib.shown.\n", "COPY-FROM: lib.shown\n"),
    "directive.rst": (".. copy-from: lib.shown\n", ".. copy-from:: lib.shown\n"),
    "fence.md": ("```copy-from lib.shown\n```\n", "```{copy-from} lib.shown\n```\n"),
    "passing.rst": ("**Example** COPY-FROM: lib.shown\n", "**Example**\n\nCOPY-FROM: lib.shown\n"),
    "html.md": ("<div>\nCOPY-FROM: lib.shown\n</div>\n", "<div>\n\nCOPY-FROM: lib.shown\n</div>\n"),
}  # fmt: skip
GUESSED = {
    "name.rst": (F + "scale(x: float, facter: int = 2, mode='fast') -> float", F + "scale(x: float, factor: int = 2, mode='fast') -> float"),
    "optional.rst": (F + "scale(x[, facter[, mode]])", F + "scale(x[, factor[, mode]])"),
    "place.rst": (F + "scale(value: str, factor=2, mode='fast')", F + "scale(x: str, factor=2, mode='fast')"),
}  # fmt: skip
LEFT = {
    "opaque.rst": (F + "opaque(x)", "cannot be written as code"),
    "local.rst": (F + "local(x)", "a path of this machine"),
    "many.rst": (F + "many(x, z)", "has overloads"),
    "bracket.rst": (F + "scale(x[, factor[, mode[, gone]]])", "square brackets"),
    "ticked.rst": ("lib.tick(mark='')\n=================\n", "a title cannot hold"),
    "bold.md": ("# lib.scale(x, **factor**=3)\n", "markup runs through"),
    "several.rst": (F + "scale(x, wrong=1)\n   lib.scale(x, factor=2)", "one of several"),
    "call.md": (fence("(3, wrong=1)"), "it is a call"),
    "moved.md": (fence("(y,  # second\n x, beta=1.0, alpha=1e-8, name=None, out=None)", "add"), "its comments"),
    "words.rst": (F + "many(x, y) since 2", "may mean something"),
    "sentence.rst": ("See COPY-FROM: lib.shown for more.", "on a line of its own"),
    "nowhere.rst": ("COPY-FROM lib.absent", "as a reference it would fail"),
    "tick.md": ("```{py:function} lib.tick(mark='')\n```\n", "a backquote"),
    "linked.rst": ("lib.scale(factor)\n=================\n\n`lib.scale(factor)`_", "the link at docs/linked.rst:4"),
    "anchor.md": ("# lib.scale(x, mode)\n\n[Up](#libscalex-mode)", "the link at"),
    "narrow.rst": (grid(F + "SGD.step(epoch=1)", "x", width=40), "widen the column by 2 characters"),
    "tight.rst": (simple(F + "SGD.step(epoch=1)", "x", width=38), "widen the column by 3 characters"),
    "csv.rst": (f".. csv-table::\n\n   {F}add(x), b", "break the table"),
    "guess.rst": ("COPY-FROM: lib.shwon", "--unsafe writes it"),
    "excused.rst": (".. copyfrom: ignore[signature-mismatch] the old way\n\n" + F + "scale(y)", None),
}  # fmt: skip


def project(root, pages):
    site = Site(root)
    site.library(LIBRARY)
    site.settings("packages = ['lib']\nignore-parameters = ['name']")
    for name, text in pages.items():
        site.write(f"docs/{name}", text)
    return site


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    site = project(
        tmp_path_factory.mktemp("fix"), {n: case[0] for n, case in (CERTAIN | LEFT).items()}
    )
    site.result = site.cli("fix")
    return site


@pytest.mark.parametrize("name", CERTAIN)
def test_what_is_certain(fixed, name):
    assert fixed.read(f"docs/{name}") == CERTAIN[name][1], fixed.result.stdout


@pytest.mark.parametrize("name", LEFT)
def test_what_is_left(fixed, name):
    text, reason = LEFT[name]
    said = fixed.result.stdout.partition(f"docs/{name}:")[2].partition("\ndocs/")[0]
    assert fixed.read(f"docs/{name}") == text
    assert reason in said if reason else not said


def test_afterwards(fixed):
    assert (fixed.result.returncode, fixed.result.stderr) == (1, "")
    assert fixed.cli("fix", "--diff").stdout == ""
    assert {Path(finding.path).name for finding in fixed.check(claims=True).findings} <= LEFT.keys()


def test_only_unsafe_takes_one_parameter_for_another(tmp_path):
    site = project(tmp_path, {name: case[0] for name, case in GUESSED.items()})
    assert site.cli("fix").stdout.count("is only a guess; --unsafe writes it") == len(GUESSED)
    assert all(site.read(f"docs/{name}") == case[0] for name, case in GUESSED.items())
    site.cli("fix", "--unsafe")
    assert all(site.read(f"docs/{name}") == case[1] for name, case in GUESSED.items())


def test_guesses_rename_the_reference_and_its_title(tmp_path):
    body = "\n\nclear_gradients is prose.\n\nCOPY-FROM: lib.SGD.{}\n"
    site = project(
        tmp_path,
        {
            "a.rst": CLASS
            + "clear_gradients()\n-----------------"
            + body.format("clear_gradients"),
            "b.md": "## clear_gradients" + body.format("clear_gradients"),
            "c.rst": "COPY-FROM lib.shwon\n",
            "e.rst": grid("宽", "COPY-FROM: lib.shownn", "x"),
            "h.rst": grid("scael", F + "SGD.stepp", "stepp"),
            "f.md": "| a | b |\n|---|---|\n| COPY-FROM: lib.shownn | shownn |\n",
            "g.md": "```python\n# shownn\n```\n\nCOPY-FROM: lib.shownn\n",
            "d.rst": F + "shown(*args)\n\n" + F + "showns(*args)\n\nCOPY-FROM: lib.showns\n",
        },
    )
    kept = site.read("docs/d.rst")
    assert "is documented already" in site.cli("fix", "--unsafe").stdout
    assert site.read(
        "docs/a.rst"
    ) == CLASS + "clear_grad(set_to_zero=True)\n" + "-" * 28 + body.format("clear_grad")
    assert site.read("docs/b.md") == "## clear_grad" + body.format("clear_grad")
    assert (site.read("docs/c.rst"), site.read("docs/d.rst")) == ("COPY-FROM: lib.shown\n", kept)
    assert site.read("docs/e.rst") == grid("宽", "COPY-FROM: lib.shown", "x")
    assert site.read("docs/h.rst") == grid("scael", F + "SGD.step", "stepp")
    assert site.read("docs/f.md").endswith("| COPY-FROM: lib.shown | shownn |\n")
    assert site.read("docs/g.md") == "```python\n# shownn\n```\n\nCOPY-FROM: lib.shown\n"
    assert site.cli("fix", "--unsafe", "--diff").stdout == ""


def test_what_is_turned_off_is_not_mended_along_with_something_else(tmp_path):
    comment = ".. copyfrom: ignore[signature-mismatch] the old way\n\n" + F
    site = project(tmp_path, {"a.rst": comment + "scale(y,, z)", "b.rst": comment + "addd(z)"})
    site.cli("fix", "--unsafe")
    assert site.read("docs/a.rst") == comment + "scale(y, z)"
    assert site.read("docs/b.rst") == comment + "add(z)"


def test_the_diff_is_a_patch_that_does_the_same(tmp_path):
    old, new = (f"\ufeff标题\r\n\r\n{text}".encode() for text in CERTAIN["default.rst"])
    site = project(tmp_path, {"a b.rst": old})
    command = [sys.executable, "-m", "sphinx_copyfrom", "fix", "--diff"]
    shown = subprocess.run(command, cwd=site.root, capture_output=True, check=False)
    assert (shown.returncode, (site.docs / "a b.rst").read_bytes()) == (1, old)
    subprocess.run(["git", "apply"], input=shown.stdout, cwd=site.root, check=True)
    assert (site.docs / "a b.rst").read_bytes() == new


def test_a_page_saved_meanwhile_is_left_alone(tmp_path):
    site = project(tmp_path, dict.fromkeys(["a.rst", "b.rst"], CERTAIN["default.rst"][0]))
    site.library(LIBRARY, f"open({str(site.docs / 'a.rst')!r}, 'w').write('Saved.')")
    result = site.cli("fix")
    assert (result.returncode, "a.rst: the file changed after it was read" in result.stdout) == (
        1,
        True,
    )
    assert (site.read("docs/a.rst"), site.read("docs/b.rst")) == (
        "Saved.",
        CERTAIN["default.rst"][1],
    )
