"""Promised dtypes, tried on libraries that are built on NumPy."""

import subprocess
import sys

import pytest
from support import command_findings, dedent, pytest_findings, sphinx_findings

from sphinx_copyfrom.core.errors import CheckError

PRELUDE = """
import os
import numpy as np

def need(x, *dtypes):
    if x.dtype.name not in dtypes:
        raise TypeError(f"no kernel for {x.dtype}")

def same(*arrays):
    if len({a.dtype for a in arrays}) > 1:
        raise TypeError("mixed dtypes")

"""
SETTINGS = """
packages = ["lib"]
dtypes = true
claims = false
usage = false
env.OPENBLAS_NUM_THREADS = "1"
"""
X = "np.array([1, 2, 3], 'float32')"
INDEX = "np.array([0, 2], 'int64')"


def define(head, body, *statements):
    example = "\n    >>> ".join(["import lib, numpy as np", *statements])
    return f'def {head}:\n    """Summary.\n\n    >>> {example}\n    """\n    {body}\n\n\n'


def entry(name, **descriptions):
    fields = "".join(f"   :param {key}: {text}\n" for key, text in descriptions.items())
    return f".. py:function:: lib.{name}\n\n{fields}\n"


def check(site, functions, page, settings=""):
    site.library(PRELUDE, *functions)
    site.write("docs/page.rst", page)
    site.settings(SETTINGS + settings)
    return site.check()


def states(checked, function):
    own = [p for p in checked.report.dtypes if p.target == f"lib.{function}"]
    return {f"{p.parameter}:{p.dtype}": p.status for p in own}


def reason(checked, function, dtype):
    return next(
        p.reason for p in checked.report.dtypes if (p.target, p.dtype) == (f"lib.{function}", dtype)
    )


def run_snippet(site, finding):
    command = [sys.executable, "-c", finding.detail]
    return subprocess.run(
        command, cwd=site.root / "src", capture_output=True, text=True, check=False
    )


FLOATS_ONLY = define("f(x)", "need(x, 'float32', 'float64')", f"x = {X}", "print(1)", "lib.f(x)")


def test_a_refused_dtype_has_the_librarys_message_and_a_snippet(site):
    page = entry("f", x="float32, float64\n      or int32, not int8.") + "COPY-FROM: lib.f\n"
    checked = check(site, [FLOATS_ONLY], page)
    assert states(checked, "f") == {
        "x:float32": "works",
        "x:float64": "works",
        "x:int32": "refused",
    }
    (finding,) = checked.findings
    assert (finding.rule, finding.line, finding.subject) == (
        "unsupported-dtype",
        3,
        "lib.f(x):int32",
    )
    assert finding.message == "lib.f refuses int32 for 'x': TypeError: no kernel for int32"
    assert "lib.f(x.astype('int32'))" in finding.detail
    assert run_snippet(site, finding).stderr.endswith("TypeError: no kernel for int32\n")
    assert site.check(dtypes=False).report.dtypes == ()


def test_every_fair_way_is_tried(site):
    floats = "'float32', 'float64'"
    checked = check(
        site,
        [
            define("shared(x, y)", "same(x, y)", f"lib.shared({X}, y={X})"),
            define("alone(x, i)", "need(i, 'int64')", f"lib.alone({INDEX}, {INDEX})"),
            define("some(x, y, i)", "same(x, y); need(i, 'int64')", f"lib.some(*[{INDEX}] * 3)"),
            define(
                "listed(x, y)",
                "need(y, 'int64') if x.dtype == 'float32' else same(x, y)",
                f"lib.listed({X}, {INDEX})",
            ),
            define("named(x, dtype)", "same(x, np.empty(0, dtype))", f"lib.named({X}, np.float32)"),
            define("many(xs)", f"same(*xs); need(xs[0], {floats})", f"lib.many([{X}, {X}])"),
            define("star(*xs)", f"same(*xs); need(xs[0], {floats})", f"lib.star({X}, {X})"),
        ],
        entry("shared", x="float64")
        + entry("alone", x="float64", i="int64 or int32")
        + entry("some", x="float64")
        + entry("listed", x="int16", y="int16")
        + entry("named", x="float64", dtype="float32 or int8")
        + entry("many", xs="float64 or int8")
        + entry("star", xs="float64 or int8"),
    )
    assert [f.subject for f in checked.findings] == [
        "lib.alone(i):int32",
        "lib.many(xs):int8",
        "lib.star(xs):int8",
    ]
    assert sum(p.status == "works" for p in checked.report.dtypes) == 9
    assert len(checked.report.dtypes) == 12
    assert "no kernel for int8" in run_snippet(site, checked.findings[1]).stderr


def test_a_doubt_makes_a_promise_unverifiable(site):
    floats = "need(x, 'float32')"
    checked = check(
        site,
        [
            define("large(x)", floats, f"lib.large({X} * 1000)"),
            define("signed(x)", floats, f"lib.signed(-{X})"),
            define("fraction(x)", "assert x.all()", f"lib.fraction({X} / 10)"),
            define("unknown(x)", floats, f"lib.unknown({X})"),
            define("layer(x, model)", "same(x, model(0))", f"lib.layer({X}, lambda _: {X})"),
            define("scalar(x)", "pass", "lib.scalar(1)"),
            define("uncalled(x)", "pass", "1"),
            define("failing(x)", floats, f"lib.failing({X})", "1 / 0"),
            define(
                "raising(x)",
                "1 / 0",
                f"lib.raising({X})\n    Traceback (most recent call last):\n    ZeroDivisionError: division by zero",
            ),
            define("mask(x)", floats, f"lib.mask({X})"),
            define("fill(x, value)", floats, f"lib.fill({X}, 300.0)"),
            define("put(x, value)", floats, f"lib.put({X}, 1)"),
            define("maybe(x)", floats, f"lib.maybe({X})"),
        ],
        "".join(entry(name, x="int8") for name in ("large", "fraction", "layer", "scalar"))
        + "".join(entry(name, x="int8") for name in ("uncalled", "failing", "raising", "absent"))
        + entry("signed", x="uint8")
        + entry("unknown", x="complex32")
        + entry("mask", x="Its dtype is bool.")
        + entry("fill", x="int8")
        + entry("put", x="int8", value="int8")
        + entry("maybe", x="int8 on a GPU"),
    )
    assert checked.findings == ()
    assert {p.status for p in checked.report.dtypes} == {"unverifiable"}
    assert {p.target[4:]: p.reason.partition(":")[0] for p in checked.report.dtypes[::-1]} == {
        "mask": "the example's values do not fit bool",
        "fill": "the example's values do not fit int8",
        "put": "value may need that dtype too, but is no array",
        "large": "the example's values do not fit int8",
        "signed": "the example's values do not fit uint8",
        "fraction": "the call also fails after a cast to int8 and back",
        "unknown": "the cast to complex32 failed",
        "layer": "model may hold arrays that have to be cast too",
        "scalar": "no passing example passes an array as x",
        "uncalled": "no passing example calls it",
        "raising": "no passing example calls it",
        "failing": "it has no example that passes",
        "absent": "it cannot be found in the library",
        "maybe": "it is refused, but promised only under a condition",
    }
    assert "0 dtypes tried, 15 unverifiable" in site.cli("check", "docs").stdout


def test_a_replay_that_crashes_or_hangs_harms_no_other(site):
    body = "{'int8': lambda: os._exit(3), 'int16': __import__('threading').Event().wait}.get(x.dtype.name, int)()"
    function = define("f(x)", body, f"lib.f({X})  # doctest: +TIMEOUT(3)")
    checked = check(site, [function], entry("f", x="int8, int16 or int32"))
    assert states(checked, "f") == {
        "x:int8": "refused",
        "x:int16": "unverifiable",
        "x:int32": "works",
    }
    assert checked.findings[0].message.endswith("its process exited with status 3")


def test_the_call_is_caught_however_it_is_written(site):
    refuses = "need(x, 'float32')"
    method = "class Array(np.ndarray):\n" + "".join(
        f"    {line}\n"
        for line in define("scale(self, x)", refuses, f"{X}.view(lib.Array).scale({X})").split("\n")
    )
    checked = check(
        site,
        [
            define("alias(x)", refuses, "from lib import alias as g", f"[g(v) for v in [{X}]]"),
            define("implicit(x)", refuses, f"implicit(x={X})"),
            define(
                "later(w=None, x=None)",
                f"x is None or {refuses}",
                "lib.later()",
                f"lib.later(1, {X})",
            ),
            define("wrapped(*args)", "need(args[1], 'float32')", f"lib.wrapped(1, {X})"),
            define(
                "bound(w, x)", refuses, "import functools", f"functools.partial(lib.bound, 1)({X})"
            ),
            method,
        ],
        entry("alias", x="int8")
        + entry("implicit", x="int8")
        + entry("later", x="int8")
        + entry("wrapped(w, x)", x="int8")
        + entry("bound", x="int8")
        + entry("Array.scale", x="int8"),
    )
    assert checked.rules == ["unsupported-dtype"] * 6
    for finding in checked.findings:
        assert "no kernel for int8" in run_snippet(site, finding).stderr, finding.detail


def test_which_examples_are_used(site):
    site.library(PRELUDE, FLOATS_ONLY, "def g(x): need(x, 'float32')")
    site.settings(SETTINGS)
    site.write("docs/a.rst", entry("f", x="int8") + ".. copy-from:: lib.f\n   :no-run:\n")
    site.write(
        "docs/b.rst", entry("g", x="int8") + f">>> import lib, numpy as np\n>>> lib.g({X})\n"
    )
    assert site.check().findings == ()
    assert [f.subject for f in site.check(run_inline=True).findings] == ["lib.g(x):int8"]
    site.write("docs/a.rst", entry("f", x="int8"))
    assert [f.subject for f in site.check().findings] == ["lib.f(x):int8"]
    assert site.check(skip={"lib.f": "It is slow."}).findings == ()


def test_low_precision_is_compared_with_float32(site):
    ones = "np.ones(4096, 'float32')"
    checked = check(
        site,
        [
            define("naive(x)", "return np.cumsum(x)[-1:]", f"y = lib.naive({ones})"),
            define("overflows(x)", "return np.sqrt(x * x)", f"y = lib.overflows({X} * 200)"),
            define(
                "careful(x)",
                "return x.sum(dtype='float32').astype(x.dtype)",
                f"y = lib.careful({ones} / 3)",
            ),
            define("rounded(x)", "return x - 1", "y = lib.rounded(np.array([1.0004], 'float32'))"),
            define("huge(x)", "return np.exp(x * 10)", f"y = lib.huge({X})"),
            define("in_place(x)", "x *= 2; return x", f"y = lib.in_place({X}.astype('float16'))"),
            define(
                "noisy(x)", "return x * np.random.rand(3).astype(x.dtype)", f"y = lib.noisy({X})"
            ),
        ],
        "".join(
            entry(name, x="float16")
            for name in ("naive", "overflows", "careful", "rounded", "huge", "in_place", "noisy")
        ),
    )
    naive, overflows = checked.findings
    assert (naive.rule, naive.severity) == ("imprecise-dtype", "warning")
    assert naive.message == (
        "with 'x' in float16, the result of lib.naive is off from float32 by 50.0% of its largest "
        "value; float16 allows an error of 0.8%"
    )
    assert "lib.overflows is infinite or NaN" in overflows.message
    assert [p.reason for p in checked.report.dtypes if p.status == "works"] == [
        *[None] * 4,
        "not compared with float32, since its results in float32 differ between runs",
    ]


ARRAY = '''
class Array:
    def __init__(self, dtype): self.dtype = dtype
    def __repr__(self): return ""
{}
int8, int16 = "int8", "int16"
def convert(x, dtype): return Array(dtype)
def f(x):
    """
    >>> import lib
    >>> lib.f(lib.Array("float32"))
    """
    assert x.dtype != "int8", "refused"
'''


@pytest.mark.parametrize(
    ("method", "setting", "status", "text"),
    [
        ("    def to(self, d): return Array(d)", "", "refused", ".to(lib.int8)"),
        (
            "",
            "dtype-cast = 'lib.convert(x, dtype)'",
            "refused",
            "lib.convert(lib.Array('float32'), 'int8')",
        ),
        ("", "", "unverifiable", "Array has no astype or to; set dtype-cast"),
        ("    def astype(self, d): return self", "", "unverifiable", "the cast gave float32"),
    ],
)
def test_arrays_of_other_libraries(site, method, setting, status, text):
    checked = check(site, [ARRAY.format(method)], entry("f", x="int8 or int16"), setting)
    assert states(checked, "f") == {"x:int8": status, "x:int16": status.replace("refused", "works")}
    assert text in (
        checked.findings[0].detail if checked.findings else reason(checked, "f", "int8")
    )


def test_exemptions_are_listed_and_must_match(site):
    settings = '[skip-dtypes]\n"lib.*:int*" = "Only on a GPU."\n"lib.g:int8" = "Gone."\n'
    checked = check(site, [FLOATS_ONLY], entry("f", x="float64, int8, int16"), settings)
    assert states(checked, "f") == {"x:float64": "works", "x:int8": "exempt", "x:int16": "exempt"}
    assert site.cli("check", "docs").stdout.splitlines() == [
        "warning: skip-dtypes names 'lib.g:int8', which matches no promise; correct or remove it",
        "exempt: lib.*:int* (2 promises): Only on a GPU.",
        "1 dtype tried, 0 unverifiable, 2 exempt",
        "1 block not checked:",
        "     1  in docstrings (usage is off); to run them, set run-docstrings = true",
        "0 errors, 1 warning",
    ]
    assert site.json("docs")["dtypes"][1]["exemption"] == "lib.*:int*"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"skip_dtypes": {"lib.f": "Why."}}, "lib.sort:float16"),
        ({"skip_dtypes": {"lib.f:int8": " "}}, "needs a reason"),
        ({"dtype_cast": "cast(array)"}, "uses x and dtype"),
        ({"dtype_cast": "x = dtype"}, "uses x and dtype"),
    ],
)
def test_bad_settings(site, settings, message):
    site.page()
    with pytest.raises(CheckError, match=message):
        site.check(**settings)


def test_replays_are_cached_until_the_code_that_they_ran_changes(site, log):
    count = f"os.close(os.open({str(log)!r} + os.urandom(4).hex(), os.O_CREAT | os.O_WRONLY))"
    function = define("f(x)", f"{count}; x.dtype == 'float32' or kernel(x)", f"lib.f({X})")
    helpers = "def kernel(x):\n    need(x, 'int8')\ndef other():\n    return 1\n"

    def run(helpers):
        rules = check(site, [function, helpers], entry("f", x="int8 or int16")).rules
        return len(rules), len(list(log.parent.glob("log*")))

    faults, calls = run(helpers)
    assert faults == 1
    assert run(helpers.replace("return 1", "return 2")) == (1, calls)
    assert run(helpers.replace("'int8'", "'int8', 'int16'"))[0] == 0  # only the replays ran this


DOCUMENTED = dedent(f'''
    def g(x):
        """Summary.

        Args:
            x (ndarray): Of float32, int8 or int16.

        Examples:
            >>> import lib, numpy as np
            >>> lib.g({X})
        """
        need(x, 'float32', 'int16')
''')


@pytest.mark.slow
def test_every_front_end_finds_the_same_in_pages_and_docstrings(site):
    site.conf(
        "extensions += ['sphinx.ext.autodoc', 'sphinx.ext.napoleon']\nimport sys\nsys.path.insert(0, '../src')"
    )
    page = (
        "Title\n=====\n\n" + entry("f", x="int8") + "COPY-FROM: lib.f\n\n.. autofunction:: lib.g\n"
    )
    check(site, [FLOATS_ONLY, DOCUMENTED], page)
    found = command_findings(site)
    assert [(line, rule) for _, line, rule, _ in found] == [
        (6, "unsupported-dtype"),
        (site.line_of("x (ndarray)"), "unsupported-dtype"),
    ]
    build = site.build()
    assert (build.returncode, sphinx_findings(build)) == (1, found)
    assert pytest_findings(site, site.run("pytest", "--copyfrom", "docs")) == found


def test_comments_and_the_baseline(site):
    page = entry("f", x="int8").replace(
        "   :param", "   .. copyfrom: ignore[unsupported-dtype] It is coming.\n\n   :param"
    )
    checked = check(site, [FLOATS_ONLY, DOCUMENTED], page + ".. autofunction:: lib.g\n")
    assert (checked.report.suppressed, [f.subject for f in checked.findings]) == (1, ["g(x):int8"])
    site.cli("check", "docs", "--baseline", "known.json", "--write-baseline")
    report = site.check(baseline=site.root / "known.json").report
    assert (report.findings, report.baselined) == ((), 1)


@pytest.mark.slow
def test_the_grid(site, page):
    slow = define("g(x)", "return np.cumsum(x)", "y = lib.g(np.ones(4096, 'float32'))")
    text = entry("f", x="float32, int8, int16, complex32") + entry("g", x="float16")
    check(site, [FLOATS_ONLY, slow], text, 'skip-dtypes."lib.f:int16" = "<b>Soon</b>"')
    site.cli("check", "docs", "--format", "html=report.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site.root / "report.html").as_uri())
    rows = [
        [cell.strip() for cell in row.locator("th, td").all_inner_texts()]
        for row in page.locator(".grid tr").all()
    ]
    assert rows == [
        ["Function", "int8", "int16", "float16", "float32", "complex32"],
        ["lib.f", "refused", "exempt", "", "works", "not tried"],
        ["lib.g", "", "", "imprecise", "", ""],
    ]
    page.locator(".refused summary").click()
    assert "x: TypeError: no kernel for int8" in page.locator(".refused").inner_text()
    assert "lib.f:int16 (1 promise): <b>Soon</b>" in page.locator("#dtypes").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_position_is_named_by_a_signature_and_never_by_the_order_of_descriptions(site):
    def taking(name):
        return define(
            f"{name}(*args, **kwargs)", "need(args[1], 'int64')", f"lib.{name}({X}, {INDEX})"
        )

    written = taking("written").replace("Summary.", "written(x, index)") + (
        "class Compiled:\n"
        "    __doc__, run = written.__doc__, staticmethod(written)\n"
        "    def __call__(self, *args, **kwargs): return self.run(*args)\n"
        "written = Compiled()\n"
    )
    page = "".join(
        entry(head, index="int64 or float32") for head in ("shown(x, index)", "written", "unknown")
    )
    checked = check(site, [taking("shown"), written, taking("unknown")], page)
    for function in ("shown", "written"):
        assert states(checked, function) == {"index:int64": "works", "index:float32": "refused"}
    assert set(states(checked, "unknown").values()) == {"unverifiable"}
    assert "no signature says which argument is index" in reason(checked, "unknown", "float32")


def test_a_function_in_a_module_of_its_own_name(site):
    site.write("src/lib/f.py", dedent(PRELUDE) + FLOATS_ONLY)
    checked = check(site, ["from .f import f"], entry("f", x="int32"))
    assert states(checked, "f") == {"x:int32": "refused"}
