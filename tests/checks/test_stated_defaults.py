"""Defaults that descriptions state, in each wording and each kind of list."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.core.location import NOWHERE
from sphinx_copyfrom.projects.discovery import find_projects
from sphinx_copyfrom.sources.docstring_parameters import read_descriptions
from sphinx_copyfrom.sources.document import ParameterDescription, Subject
from sphinx_copyfrom.sources.parsing import read_page
from sphinx_copyfrom.sources.stated_defaults import stated_defaults

PRELUDE = """
import enum, math
class Mode(enum.Enum):
    FAST, SLOW = 1, 2
class Marker(enum.Enum):
    UNSET = 0
LIMIT, OTHER = 10, 11
"""
# The real default, and what follows the parameter's name in its bullet.
WRONG = [
    ("5", ": Defaults to 1."),
    ("5", ": The size (default: 1)."),
    ("5", " (int, default=1): The size."),
    ("5", " (int, default 1)"),
    ("5", ": The size. The default value is ``1``, which is small."),
    ("5", ": The size Default: 1"),
    ("5", ": The size, by default 1"),
    ("5", ": The size. **Default:** 1"),
    ("5", ": The size. If not given, it defaults to 1."),
    ("5", ": The size.\n  It defaults\n  to 1."),
    ("5", " (int，可选) - 大小。默认值为 :math:`1`。"),
    ("5", " - 大小，默认：x = 1。"),
    ("5", " - サイズ。デフォルトは 1 です。"),
    ("5", ": Default: None."),
    ("LIMIT", ": Defaults to ``OTHER``."),
    ("False", ": If True (default), it is loud."),
    ("False", ": Whether it is loud. True by default."),
    ("False", ": Default: true"),
    ("False", ": Default: Flase."),
    ("False", ": Default: 1."),
    ("0.0001", ": Default: 0."),
    ("0.99", ": Default: 0.9."),
    ("1e-8", ": Default: 1e-7."),
    ("1024", ": Default: 1000."),
    ("'mean'", ": 默认值：“sum”。"),
    ("'mean'", ": Default: ``sum``."),
    ("'mean'", ": Default: ``none``."),
    ("'NHWC'", ": Default: NCHW."),
    ("'relu6'", ": Default: 'relu'."),
    ("(1, 2)", ": Default: (1, 3)."),
    ("Mode.FAST", ": Default: Mode.SLOW."),
    ("list", ": Default: ``dict``."),
    ("", " (float): Default: 0.1."),
    ("", " (Dataset): Default: None."),
]
RIGHT = [
    ("5", ": Defaults to 5.0."),
    ("8388608", ": 默认为 2**23，很大。"),
    ("1e-5", ": Default: :math:`10^{-5}`."),
    ("1 / 3", ": Default: 0.333."),
    ("(0.75, 4 / 3)", ": 默认值：（0.75，1.33）。"),
    ("1", ": Default: [1, 1]."),
    ("True", ": Default: 1."),
    ("None", ": Default: 'None'."),
    ("'a_b'", ": Default: '`a_b`'."),
    ("'utf-8'", ": Default: utf-8."),
    ("','", ": Default: ``,``."),
    ("LIMIT", ": Defaults to :data:`LIMIT`."),
    ("Mode.FAST", ": Default: 'fast'."),
    ("2", ": Defaults to 1 for text. Defaults to 2."),
]
UNVERIFIABLE = [
    ("None", ": Defaults to 8."),
    ("''", ": Defaults to 'main'."),
    ("object()", ": Defaults to None."),
    ("Marker.UNSET", ": Defaults to None."),
    ("math.pi", ": Defaults to 3.14."),
    ("float", ": Defaults to ``float64``."),
    ("'lowpass'", ": Defaults to 'low'."),
    ("'\\t'", ": Defaults to ' '."),
    ("' '", ": The default is whitespace."),
    ("0", ": The default is none."),
    ("-1", ": 默认为最后一维。"),
    ("-100", ": 默认值：kIgnoreIndex（-100）。"),
    ("5000", ": Defaults to 5 seconds."),
    ("1000", ": Defaults to 1,000."),
    ("0.5", ": Defaults to 50%."),
    ("5", ": Defaults to 1, or more on a server."),
    ("5", ": Default: 1. With a mask, the default is 2."),
    ("5", ": If the mask is set, defaults to 1."),
    ("5", ": 若输入是 3-D，默认为 1。"),
    ("5", ": A missing weight defaults to 1."),
    ("5", ": Default: other=1."),
    ("5", ": The options:\n\n  - depth: Defaults to 1."),
    ("'weight'", ": The key of the weight. Defaults to 1."),
    ("", " (Tensor): 格式可以为 'NCHW'，默认值为 'NCHW'。"),
]


def test_wordings_and_values(site):
    rows = [*WRONG, *RIGHT, *UNVERIFIABLE, ("5", ": It replaces the default handler.")]
    site.library(
        PRELUDE, *(f"def f{n}(x{real and '='}{real}): pass\n" for n, (real, _) in enumerate(rows))
    )
    sections = (
        f"lib.f{n}\n=========\n\n**Parameters**\n\n- **x**{text}\n\n"
        for n, (_, text) in enumerate(rows)
    )
    site.write("docs/page.rst", "".join(sections))
    checked = site.check(claims=True, packages=["lib"])
    assert [rows[int(f.subject[5:-3])] for f in checked.findings] == WRONG
    assert {(f.rule, f.severity) for f in checked.findings} == {("wrong-default", "warning")}
    assert checked.findings[0].message == "'x' of lib.f0 defaults to 5, not 1"
    assert checked.report.claims_unverifiable == len(UNVERIFIABLE)
    assert checked.report.claims_checked == len(rows) + len(WRONG) + len(RIGHT)


HEAD = ".. py:function:: lib.f\n\n"
LISTS = {
    "bullets.rst": f"{HEAD}Args:\n    - **a** (int) - First.\n    - **b** (int) - Second. HERE\n      Default: 1.",
    "numbers.rst": f"{HEAD}**Parameters**\n\n1. ``a`` (int): First.\n2. ``b`` (int): Second. HERE\n\n   Default: 1.",
    "terms.rst": f"{HEAD}**Parameters**\n\na : int\n   First.\nb : int, default 1\n   Second.",
    "fields.rst": f"{HEAD}   :param int a: First.\n   :param b: Second. HERE\n      Default: 1.\n   :type b: int",
    "my_bullets.md": "# lib.f\n\n## Parameters\n\n- `a` (int): First.\n- `b` (int): Second. HERE\n  Default: `1`.",
    "my_numbers.md": "# lib.f\n\n## Parameters\n\n1. **a** (int): First.\n2. **b** (int): Second. HERE. Default: 1.",
    "my_terms.md": "# lib.f\n\n## Parameters\n\n`a` (int)\n: First.\n\n`b` (int)\n: Second. Default: 1.",
    "my_fields.md": "```{py:function} lib.f\n\n:param int a: First.\n:param int b: Second. HERE. Default: 1.\n```",
}


def test_each_kind_of_list(site):
    site.library("def f(a, b=2): pass\n")
    site.conf("myst_enable_extensions = ['deflist', 'fieldlist']")
    for name, text in LISTS.items():
        site.write(f"docs/{name}", text)
    starts = {"terms.rst": "b : int", "my_terms.md": "`b`"}
    expected = [
        (str(site.docs / name), site.line_of(starts.get(name, "HERE"), f"docs/{name}"))
        for name in sorted(LISTS)
    ]
    assert [
        (f.path, f.line) for f in site.check(claims=True, packages=["lib"]).findings
    ] == expected
    (project,), _ = find_projects([site.docs])
    for name, text in LISTS.items():
        a, b = read_page(project, site.docs / name, whole=True).parameter_descriptions
        assert (a.names, a.type, a.text, b.names) == (("a",), "int", "First.", ("b",)), name
        assert (b.type[:3], b.text[:7]) == ("int", "Second."), name
        assert b.location.end_line == text.removesuffix("\n```").count("\n") + 1, name


def test_a_secret_is_never_shown(site):
    site.library("import os\ndef f(token=os.environ['LIB_TOKEN']): pass\n")
    site.write("docs/page.rst", f"{HEAD}   :param token: Defaults to 'abc'.")
    site.settings("claims = true\npackages = ['lib']\nenv.LIB_TOKEN = 'hunter2'")
    report = site.json("docs")
    assert (report["findings"], report["claims_unverifiable"]) == ([], 1)
    assert "hunter2" not in json.dumps(report)


WORDS = [*"`'\"()[]:=*,. \n-1x（。", "default", " to ", "默认", "Args:", ":param x:", "---", "    "]


@given(st.lists(st.sampled_from(WORDS), max_size=30).map("".join))
def test_any_text_can_be_read(text):
    for stated in stated_defaults(ParameterDescription(NOWHERE, Subject(), ("x",), text, text)):
        assert stated.before in text
    for found in read_descriptions(text, Subject()):
        assert found.names[-1] in text.split("\n")[found.location.line]


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("page.rst", ".. py:function:: lib.{}\n\n   :param x: Defaults to 2.\n\n"),
        ("page.rst", ".. py:function:: lib.{}\n\n   Parameters:\n\n   x\n      Defaults to 2.\n\n"),
        ("page.md", "```{{py:function}} lib.{}\nText.\n\n:param x: Defaults to 2.\n```\n\n"),
    ],
)
def test_equal_descriptions_that_stand_close_keep_their_own_lines(site, name, entry):
    site.library("def f(x=1): ...\ndef g(x=1): ...\ndef h(x=1): ...")
    site.conf("myst_enable_extensions = ['fieldlist']")
    text = site.write(f"docs/{name}", "".join(map(entry.format, "fgh"))).read_text()
    starts = [
        n for n, line in enumerate(text.split("\n"), 1) if line.endswith(" x") or " x:" in line
    ]
    found = site.check(claims=True, packages=["lib"]).findings
    assert [(f.line, f.subject) for f in found] == list(
        zip(starts, ["lib.f(x)", "lib.g(x)", "lib.h(x)"], strict=True)
    )
