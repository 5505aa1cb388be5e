"""Each line of the pages that ends in `#rule` must raise that rule, and no other line anything."""

import re
from pathlib import Path

import pytest
from support import Site, command_findings, dedent, sphinx_findings

LIBRARY = """
    import contextlib, dataclasses, enum, functools, typing

    class ReduceOp:
        SUM, MAX = 0, 1

    class Mode(enum.Enum):
        FAST = 1
        SLOW = 2

    def logged(function):
        return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))

    def addmm(input, x, y, beta=1.0, alpha=1.0, name=None): pass
    def tune(eps=1e-08, size=8388608, rate=11025.0, shape=[], third=1 / 3, top=float("inf")): pass
    def reduce(op=ReduceOp.SUM, mode=Mode.FAST, key=len, marker=object()): pass
    def tensor(data, dtype=None, place=None, frozen=True): pass
    def flexible(first, *values, **options): pass
    def length(obj, /, *, strict=False): pass
    def opaque(*args, **kwargs): pass

    @logged
    def pad(x, width=1): pass

    @typing.overload
    def span(stop): ...
    @typing.overload
    def span(start, stop): ...
    def span(*args, **kwargs): pass

    def move(device=None, dtype=None): pass
    def cast(dtype="float32", table={}): pass

    class Compiled:
        def __init__(self, doc): self.__doc__ = doc
        def __call__(self, *args, **kwargs): pass

    bound = Compiled("bound(x: int, scale: float = 2.0, kind: Kind = <Kind.A: 1>) -> int")
    either = Compiled(
        "either(*args, **kwargs)\\nOverloaded function.\\n\\n1. either(x: int) -> int\\n\\n2. either(text: str) -> str"
    )

    class no_grad(contextlib.nullcontext):
        def __init__(self, mode): pass

    @dataclasses.dataclass
    class Point:
        x: int
        y: int = 0

    class Base:
        def __init__(self):
            self.weight = 1

    class SGD(Base):
        def __init__(self, rate, momentum=0.0): pass
        def step(self, epoch=None): pass
        def clear_grad(self, set_to_zero=True): pass
        def state_dict(self): pass
        gcd = (lambda x, y, name=None: 0)
        @staticmethod
        def forward(ctx, value): pass
        @classmethod
        def load(cls, path): pass
        @property
        def size(self): pass
"""
PAGES = {
    "directives.rst": r"""
        .. py:function:: lib.addmm(input, x, y, beta=1.0, alpha=1.0, name=None)
        .. py:function:: lib.tune(eps=1e-8, size=2**23, rate=11025, shape=(), third=1./3, top=inf)
        .. py:function:: lib.reduce(op=ReduceOp.SUM, mode=lib.Mode.FAST, key=len, marker=None)
        .. py:function:: lib.flexible(first, \*things, colour="red", **rest)
        .. py:function:: lib.length(s: list[int], *, strict: bool = False) -> int
        .. py:function:: lib.pad(x[, width])
        .. py:function:: lib.span(start, stop)
        .. py:function:: lib.move(device)
                         lib.move(dtype, device=None)
        .. py:function:: lib.no_grad(mode)
        .. py:function:: lib.opaque(anything)
        .. py:function:: lib.tensor
        .. py:class:: lib.Mode(value)
        .. py:function:: elsewhere.gone(x)
        .. function:: lib.gone(x) #missing-object

        .. currentmodule:: lib

        .. py:class:: Point(x, y=0)

           .. py:attribute:: x
           .. py:attribute:: z #missing-object

        .. class:: SGD(rate, momentum=0)

           :param float rate: Right.
           :param momentun: Wrong. #parameter-list

           .. method:: step(self, epoch=None)
           .. method:: SGD.state_dict()
           .. classmethod:: load(path)
           .. staticmethod:: forward(value) #signature-mismatch
           .. attribute:: weight
           .. method:: size() #wrong-kind
           .. method:: clear_grad() #signature-incomplete

        .. py:currentmodule:: None

        .. py:function:: gone()

        .. py:function:: gone()
           :module: lib.nowhere

        .. py:module:: lib.nowhere #missing-object

        .. default-domain:: c

        .. function:: int lib.gone(void)
    """.replace("gone()\n           :module", "gone() #missing-object\n           :module"),
    "wrong.rst": """
        .. py:function:: lib.addmm(input, x, y, alpha=1.0, beta=1.0, name=None) #signature-mismatch
        .. py:function:: lib.tune(eps=1e-7, ...) #signature-mismatch
        .. py:function:: lib.reduce(op=ReduceOp.MAX, ...) #signature-mismatch
        .. py:function:: lib.pad(y, width=1) #signature-mismatch
        .. py:function:: lib.span(begin, stop) #signature-mismatch
        .. py:function:: lib.flexible(**options) #signature-mismatch
        .. py:function:: lib.tensor(data, dtype=None, place=None, frozen=Ture) #signature-mismatch
        .. py:function:: lib.SGD(rate, momentum=0.0) #wrong-kind
        .. py:class:: lib.Point(x=0, y=0) #signature-mismatch
    """,
    "spellings.rst": """
        .. py:function:: lib.reduce(op=0, mode="fast", ...)
        .. py:function:: lib.cast(dtype=numpy.float32, table={})
        .. py:function:: lib.tune(eps=tiny(), size=2**23, rate=11025, shape=(), third=1/3, top=numpy.inf)
        .. py:function:: lib.bound(x, scale=2, kind=Kind.A)
        .. py:function:: lib.either(text)
    """,
    "misspellings.rst": """
        .. py:function:: lib.reduce(op=0, mode="slow", ...) #signature-mismatch
        .. py:function:: lib.tune(eps=inf, ...) #signature-mismatch
        .. py:function:: lib.cast(dtype={}, table={}) #signature-mismatch
        .. py:function:: lib.pad(x, width=) #bad-signature
        .. py:function:: lib.bound(x, scale=3.0, kind=Kind.A) #signature-mismatch
        .. py:function:: lib.either(text, extra) #signature-mismatch
    """,
    "enum.rst": ".. py:function:: lib.reduce(op=0, mode=Mode.SLOW, ...) #signature-mismatch",
    "slips.rst": """
        .. py:function:: lib.pad(x, width=2): #bad-signature #signature-mismatch
        .. py:function:: lib.SGD.step((epoch=None) #bad-signature
        .. py:function:: lib.move(device=None，dtype=None) #bad-signature
        .. py:class:: lib.SGD(rate, momentum=0.0, rate) #bad-signature
        .. py:class:: lib.Point(x y=0) #bad-signature
        .. py:function:: lib.no_grad(mode)) #bad-signature
        .. py:function:: lib.tune(eps=9**9**9**9, size=__import__('os').abort(), ...)
    """,
    "titles.rst": """
        SGD
        ===

        .. py:class:: lib.SGD(rate, momentum=0.0)

        参数
        ----

            - **momentum** (float) - Order does not matter.
            - **r$_{}$ate** (float) - Nor does this. #parameter-list

        Methods
        -------

        step(epoch=None)
        ~~~~~~~~~~~~~~~~

        **Parameters**

        - ``epoch``: right.

          - ``nested``: a value, not a parameter.

        **Returns**

        - **loss**: no parameter.

        clear_gradients() #missing-object
        ~~~~~~~~~~~~~~~~~

        clear_grad() #signature-incomplete
        ~~~~~~~~~~~~

        state_dict(state_dict) #signature-mismatch
        ~~~~~~~~~~~~~~~~~~~~~~

        gcd(x, y, name=None)
        ~~~~~~~~~~~~~~~~~~~~

        参数： #parameter-list
            - **x** - the receiver.
            - **name** - a name.

        load()
        ~~~~~~

        .. py:method:: lib.SGD.load(path)

        .. math:: load(x) = 1

        size() #wrong-kind
        ~~~~~~

        weight
        ~~~~~~

        pad(x, width=1)
        ~~~~~~~~~~~~~~~

        Notes(advanced)
        ---------------

        Args:

        - **speed**: of something else.
    """,
    "mapping.md": r"""
        # Mapping

        ## [other.round](x)

        ```python
        other.round(a, b)
        ```

        ## [lib.addmm](https://example.org/addmm)

        ```python
        lib.addmm(input, #signature-incomplete
                  x, y, beta=1.0)
        ```

        | Other | Ours | Note |
        | ----- | ---- | ---- |
        | input | <font color='red'> input </font> | |
        | a, b | `x`, **y** | |
        | out | out | | #parameter-table
        | out | - | |
        | alpha | - | | #parameter-table
        | x | - | another row has it |
        | name | - | may be omitted |
        | 返回值 | 返回值 | |

        ```python
        lib.addmm(a, b, c)
        ```

        ## lib.tensor

        ```python
        lib.tensor(data, dtype='bool', place='cpu')
        ```

        ## lib.pad

        ```python
        lib.pad([1], widht=2) #signature-mismatch
        ```

        ## `lib.ReduceOp`

        ```
        lib.ReduceOp
        ```

        | Other | Ours |
        | - | - |
        | SUM | SUM |
        | BAND | - |

        ## lib.SGD.size.bit_length

        ```python
        lib.SGD.size.bit_length()
        ```

        ## lib.gone

        ```python
        lib.gone(x) #missing-object
        ```

        ## lib.SGD

        ### `step(epoch=0)` #signature-mismatch

        #### Parameters

        - `epochs` (int): wrong. #parameter-list

        ### \_\_init\_\_(rate, momentum=0.0)

        ```{py:function} lib.move(device=None, dtype='int') #signature-mismatch
        ```
    """,
    "styles.md": """
        # *class* lib.SGD(rate, momentum=0.0)

        ## SGD.step(epochs=None) #signature-mismatch

        ## .gone(x) #missing-object

        ## len(optimizer)

        ## load

        ```python
        @classmethod
        def load(cls, pth): #signature-mismatch
        ```

        # lib.pad()

        ```python
        lib.pad(my_image)
        ```
    """,
    "emphasis.md": r"""
        # lib.addmm(*input*, *x*, *y*, *beta=1.0*, **alpha**=1.0, <em>name=None</em>)
        # lib.pad(*x*, *widht=1*) #signature-mismatch
        # **lib.no_grad**(mood) #signature-mismatch
        # lib.**Point**(_x_, _y=0_)
        # lib.move(_device=None_, _dtype=(1, 2)_) #signature-mismatch
        # lib.tensor(*data, dtype=None, place=None, frozen=False*) #signature-mismatch
        # lib.flexible(*first*, *\*values*, *\*\*options*)
        # *lib.gone(x)* #missing-object
        # <a id="span"></a>lib.span(<var>start</var>,&nbsp;<var>end</var>) #signature-mismatch
        # lib.SGD(__rate__, __momentum__=0.0)

        Args:

        - *rate*: right.
        - _momentum_: right.
        - __momentum__: right.
        - *speed*: wrong. #parameter-list
        - <b>`decay`</b>: wrong. #parameter-list

        | Other | Ours |
        | ----- | ---- |
        | lr | _rate_ |
        | beta | _beta_ | #parameter-table
    """,
    "italics.rst": """
        lib.pad(*x*, *width=2*) #signature-mismatch
        =======================

        **lib.flexible(first, *values, **options)**
        ===========================================
    """,
    "stars.md": "# lib.flexible(first,*values,glob='(.*)',n=2*3,_a=1,b_=2,**options)",
    "stdlib.rst": """
        .. module:: textwrap

        .. function:: wrap(text, width=70, *, initial_indent="", tabsize=8)
        .. function:: indent(text, prefix, predicate=None)
        .. function:: shorten(text, width=70, **kwargs) #signature-mismatch

        .. module:: math

        .. function:: isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0)
        .. function:: log(x[, base])
        .. function:: gcd(*integers)
        .. function:: comb(n, k)
        .. function:: prod(iterable, *, start=0) #signature-mismatch
        .. data:: tau

        .. module:: collections

        .. class:: deque([iterable, [maxlen]])

           .. method:: append(x)
           .. method:: rotate(n=1)
           .. attribute:: maxlen
           .. method:: push(x) #missing-object

        .. function:: namedtuple(typename, ...)

           .. method:: namedtuple._asdict()

        collections.namedtuple()
        ------------------------

        .. class:: Counter([iterable-or-mapping])

           .. method:: most_common([n])

        .. function:: namedtuple(typename, field_names, *, rename=False, defaults=None, module=None)

        .. module:: datetime

        .. class:: datetime(year, month, day, hour=0, minute=0, second=0, microsecond=0, tzinfo=None, *, fold=0)

        date() and time()
        -----------------

        .. method:: datetime.date()
        .. function:: datetime.gone() #missing-object

        .. module:: fractions

        .. class:: Fraction(numerator=0, denominator=1)
                   Fraction(string)
    """,
}
MARK = re.compile(r" #([a-z]+-[a-z]+)")
SETTINGS = """
    usage = false
    packages = ["lib", "textwrap", "math", "collections", "datetime", "fractions"]
    ignore-parameters = ["name"]
    parameter-columns.Ours = "lib"
"""


@pytest.fixture(scope="module")
def claimed(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("claims"))
    site.library(LIBRARY)
    site.settings(SETTINGS)
    site.conf()
    for name, text in PAGES.items():
        site.write(f"docs/{name}", MARK.sub("", text))
    return site, site.check()


@pytest.mark.parametrize("name", PAGES)
def test_findings_stand_where_they_are_marked(claimed, name):
    lines = enumerate(dedent(PAGES[name]).split("\n"), 1)
    expected = [(number, rule) for number, line in lines for rule in MARK.findall(line)]
    found = [f for f in claimed[1].findings if Path(f.path).name == name]
    assert [(f.line, f.rule) for f in found] == expected, [(f.line, f.message) for f in found]


def test_a_finding_shows_the_live_signature_and_marks_the_difference(claimed):
    site, checked = claimed
    finding = next(f for f in checked.findings if f.path.endswith("wrong.rst"))
    assert finding.message == "the signature of lib.addmm is wrong: the order is beta, alpha"
    assert finding.detail.split("\n")[2:] == [
        "- addmm(input, x, y, alpha=1.0, beta=1.0, name=None)",
        "?                    ^^^^^^^^^  ^^^^^^^^",
        "+ addmm(input, x, y, beta=1.0, alpha=1.0, name=None)",
        "?                    ^^^^^^^^  ^^^^^^^^^",
    ]
    assert finding.origin.line == site.line_of("def addmm")
    assert checked.report.claims_unverifiable > 0


def test_sphinx_finds_the_same(claimed):
    site, _ = claimed
    build = site.build()
    assert (build.returncode, sphinx_findings(build)) == (1, command_findings(site))


def test_claims_are_on_by_default_and_need_a_package(site):
    site.write("docs/page.rst", ".. py:function:: lib.gone()")
    assert site.check(packages=["lib"]).rules == ["missing-object"]
    assert site.check(packages=["lib"], claims=False).rules == []
    assert "set packages" in site.check(claims=True).report.warnings[0]
    site.page("lib", name="other.rst")
    assert "missing-object" in site.check(claims=True).rules


def test_a_cached_claim_follows_the_library(site):
    site.write("docs/page.rst", ".. py:function:: lib.f(a=1)")
    for default, rules in ((1, []), (2, ["signature-mismatch"])):
        site.library(f"N = {default}\ndef f(a=N): pass")
        assert site.check(claims=True, packages=["lib"]).rules == rules


def test_what_autodoc_generates_is_no_claim(site):
    site.library('def f(a):\n    """f(b)\n\n    :param a: Right.\n    """')
    site.settings(SETTINGS)
    site.conf(
        "import sys; sys.path.append(__file__[:-12] + 'src'); extensions += ['sphinx.ext.autodoc']"
    )
    site.write("docs/page.rst", ".. autofunction:: lib.f\n\n.. py:module:: lib\n\nTitle\n=====\n")
    build = site.build("html", "-W")
    assert (build.returncode, "lib.f" in site.output("html/page.html")) == (0, True)


def test_both_sides_of_a_mapping_page(site):
    site.library("def f(x): pass")
    site.write("src/other.py", "def g(a, x=0): pass")
    site.write(
        "docs/page.md", "# other.g\n\n# lib.f\n\n| A | B |\n| - | - |\n| b | y |\n| - | x |\n"
    )
    checked = site.check(claims=True, parameter_columns={"A": "other", "B": "lib"})
    assert [finding.message for finding in checked.findings] == [
        "other.g has no parameter 'b'",
        "lib.f has no parameter 'y'",
        "the table says that other.g has no 'x', but it has",
    ]


def test_tables_in_rest(site):
    site.library("def f(x, y): pass")
    grid = "===== ====\nOther Ours\n===== ====\na     z\ny     -\n===== ====\n"
    listed = ".. list-table::\n\n   * - Other\n     - Ours\n   * - b\n     - w\n"
    site.write("docs/page.rst", f".. py:function:: lib.f(x, y)\n\n{grid}\n{listed}")
    checked = site.check(claims=True, parameter_columns={"ours": "lib"})
    assert [(f.line, f.rule) for f in checked.findings] == [
        (n, "parameter-table") for n in (6, 7, 14)
    ]


def test_a_list_that_broken_markup_cut_is_not_said_to_omit(site):
    site.library("def f(x, y, z): pass")
    bullets = " - **x** - a.\n - **y** - b.\n - **z** - c.\n"
    site.write("docs/page.rst", f".. py:function:: lib.f\n\nArgs\n::::\n\n::::\n{bullets}")
    assert site.check(claims=True, packages=["lib"]).rules == []
