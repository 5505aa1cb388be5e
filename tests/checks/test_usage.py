"""Names and calls in prose and in code that is not run. A line with a fault ends in `# !`."""

import re

import pytest
from support import Site, assert_marked_lines, dedent, fences, with_example

from sphinx_copyfrom.checks.usage.fragments import parse_fragment

LIBRARY = """
    import contextlib, functools, sys
    def scale(x, factor=2): pass
    def sort(items, /, *, key=None): pass
    def loose(x, *rest, **options): pass
    def scale_(x): pass
    class Adam:
        def __init__(self, rate=0.1):
            self.clear_gradients = self.step
        def step(self, loss): pass
        @classmethod
        def load(cls, path): pass
        @staticmethod
        def rate_of(step): pass
        @property
        def state(self): pass
        def __call__(self, x): pass
    class SGD:
        def update(self): pass
    class Lazy:
        def __getattr__(self, name): return 1
    class Bag:
        def __init__(self, **values):
            for name, value in values.items():
                setattr(self, name, value)
    class Factory:
        def __new__(cls): return SGD()
    class Tagged: pass
    def tag(thing): thing.label = 1
    def logged(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        return wrapper
    def with_context(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function("context", *args, **kwargs)
        return wrapper
    def renamed(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            if "dim" in kwargs:
                kwargs["axis"] = kwargs.pop("dim")
            return function(*args, **kwargs)
        return wrapper
    @logged
    def plain(x): pass
    @with_context
    def injected(context, x): pass
    @renamed
    def total(axis): pass
    @contextlib.contextmanager
    def opened(path): yield
    @functools.cache
    def cached(x): pass
    if sys.platform == "nowhere":
        from ._nowhere import *
        def registry(): pass
    current, GROUP = None, "lib.plugins"
    def connect():
        global connection
        connection = 1
    settings = Adam()
"""
MODULES = {
    "nn/__init__.py": "class Linear:\n    def __init__(self, a, b): pass\n",
    "_nowhere.py": "import nowhere\ndef handle(): pass\n",
    "gpu.py": "import not_installed\n",
    "tool.py": "raise SystemExit('a mention must not run me')\n",
}
# Each is a page, whose blocks are parted by a line of dashes.
CODE = {
    "names": """
        import lib.nn as nn, lib.gone  # !
        from lib import scale, rescale  # !
        from lib.nnn import Linear  # !
        from lib import (
            Adam as Optimizer,
            Adamm,  # !
        )
        rescale(1, 2, 3)  # !
        nn.linear(1, 2)  # !
        Optimizer.stop  # !
        print("é", lib.nn.Pool, lib.nn  # !
              .Conv)  # !
        class Net(lib.Module): pass  # !
        lib.settings.nothing  # !
        lib.gpu.anything(), lib.tool, lib.current.user, lib.connection, lib.registry, lib.handle
        lib.xxx(1), lib.nn.ConvND, lib.your_function()
    """,
    "instances": """
        adam = lib.Adam()
        adam.update()  # !
        adam.clear_gradients(), adam.state.anything, lib.Adam.clear_gradients
        lib.Adam().steps(1)  # !
        lib.Lazy().anything(), lib.Bag(a=1).a, lib.Tagged().label, lib.scale(1).anything
        lib.Factory().update()
        adam.extra = 1
        adam.extra
        adam = make()
        adam.anything()
    """,
    "calls": """
        y = lib.scale(1, factr=2)  # !
        y = lib.scale(1, 2, 3)  # !
        y = lib.scale(factor=2)  # !
        y = lib.scale(1, x=1)  # !
        y = lib.sort(items=[])  # !
        y = lib.nn.Linear(
            1, 2,
            bias=False,  # !
        )
        lib.SGD(1)  # !
        lib.Adam().step()  # !
        lib.Adam.step()  # !
        lib.Adam()()  # !
        lib.Adam().load("a", "b")  # !
        lib.Adam.rate_of()  # !
        lib.loose(other=1)  # !
        lib.loose(1, 2, other=1), lib.Adam.step(1), lib.Adam.step(adam, 1), lib.Adam().rate_of(1)
        lib.scale(*args), lib.scale(**options), lib.scale(...), lib.nn.Linear(1, ...)
        lib.scale(1, factor=2, ...)
        lib.scale(1, by=2, ...)  # !
        lib.sort(items, key)
    """,
    "decorators": """
        lib.plain(1, 2)  # !
        lib.opened()  # !
        lib.cached(y=1)  # !
        lib.total()  # !
        lib.injected(1), lib.total(dim=1)
    """,
    "down the page": """
        from lib import nn, Adam
        from lib import *
        opt = Adam()
        ---
        nn.Conv  # !
        opt.update()  # !
        scale(1, 2, 3)  # !
        unknown(1), print(1)
        ---
        opt = lib.SGD()
        ---
        opt.step(1), opt.update()
        opt.neither()  # !
        ---
        from torch import nn
        nn.Conv2d
        ---
        from lib import nn
        nn.Conv2d  # !
        ---
        nn.Conv2d
    """,
    "scopes": """
        from lib import nn
        def f(nn): nn.anything
        def g(): nn.nothing  # !
        [nn.anything for nn in things], lambda nn: nn.anything
        if fast: opt = lib.Adam()
        else: opt = lib.SGD()
        opt.update()
        opt.neither()  # !
        for thing in things:
            opt.anything()
            opt = thing
        with lib.Adam() as entered: entered.anything()
        lib = other()
        lib.anything
    """,
    "failures on purpose": """
        try:
            from lib import old
        except ImportError:
            pass
        with pytest.raises(TypeError):
            lib.scale()
        if hasattr(lib, "new"): lib.new()
        if lib_version < 2: lib.legacy()
        lib.scale()  # raises TypeError
        ---
        >>> lib.scale()
        Traceback (most recent call last):
        TypeError: missing x
        >>> lib.scale(1)
        lib.Result(value=2)
        >>> lib.rescale(1)  # !
    """,
    "fragments": """
            return lib.rescale(x)  # !
        ---
        %matplotlib inline
        !python -m lib.whatever
        template = t"{x}"
        lib.gone()  # !
        ---
        type Pair[T] = tuple[T, T]
        def first[T](items: T, ...):
            return lib.rescale(x)  # !
        ---
        lib.scale(x: int, factor: int = 2) -> int
        ---
        lib.rescale(x: int)  # !
        ---
        $ python -m lib.cli
        Usage: lib.cli [OPTIONS] run
        ---
        Traceback (most recent call last):
          File "a.py", line 1, in <module>
            lib.rescale(1)
        ---
        In [1]: lib.rescale(1)  # !
        Out[1]: lib.Result(2)
        ---
        lib.toml
    """,
    "punctuation": """
        y = f(1，2)  # !
        def g(x)：  # !
            print(“a，b”)  # !
            print("a，b")  # 好，
        y = lib.scale（1, by=2)  # !
        ---
        注意，结果
        loss：0.5
        输出（结果）
    """,
}
MARKDOWN = r"""
    # Use lib.rescale <!-- ! -->

    Call `lib.rescale()` or lib.scale. <!-- ! -->
    使用lib.nn.Conv接口 <!-- ! -->
    **lib.gone** <!-- ! -->
    `lib.nnn.*` <!-- ! -->
    lib.scale/lib.gone <!-- ! -->
    [lib.gone](https://lib.example.org/lib.nothing) <!-- ! -->
    lib.scale\_(x), lib.Adam.clear_gradients, `lib.nn.XX`, `lib.nn.Conv*`, lib.nn.Conv{1,2}D
    lib.org, https://lib.dev/a, me@lib.house, lib.toml, src/lib.thing, `tool.lib.option`, lib.tar-1.0
    The logger "lib.events", `lib.plugins`, {ref}`lib.label`, ~~lib.old~~, `lib.__main__`, lib.gone_on_purpose.x

    | a | b |
    | - | - |
    | lib.scale | lib.scale |
    | lib.gone | lib.scale | <!-- ! -->

    <table><tr><td title="lib.nothing">lib.gone</td></tr></table> <!-- ! -->

    <!-- lib.nothing -->

    It prints:

    ```python
    lib.Adam(steps=3)
    ```

    ```
    lib.section.key = 1
    ```

    ```sh
    lib.rescale(1)
    ```

    <!-- copyfrom: ignore[unknown-name] it is planned -->
    ```python
    lib.planned()
    ```
"""
REST = """
    See :func:`~lib.gone`. !
    See :py:meth:`it <lib.Adam.gone>`. !
    See :ref:`lib.gone <lib.label>`. !
    See :ref:`lib.label`, :file:`lib.thing`, `lib.label`_, lib.label_ and ``lib.scale_``.

    .. deprecated:: 2 ``lib.old`` is gone.

    .. lib.nothing

    ::

        lib.rescale(1)  # !

    .. testcode::

        lib.rescale(1)  # !

    .. plot::

        lib.rescale(1)  # !
"""


def library(site, settings=""):
    site.library(LIBRARY)
    for name, text in MODULES.items():
        site.write(f"src/lib/{name}", text)
    site.settings(f"packages = ['lib']\nusage = true\n{settings}")


PAGES = {f"{name}.md": fences(code) for name, code in CODE.items()}
PAGES |= {"prose.md": dedent(MARKDOWN), "prose.rst": dedent(REST)}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("usage"))
    library(site, "ignore-names = ['lib.gone_on_*']")
    for name, text in PAGES.items():
        site.write(f"docs/{name}", text)
    return site.check().report


@pytest.mark.parametrize("name", PAGES)
def test_only_the_marked_lines_have_findings(report, name):
    assert_marked_lines(report.findings, name, PAGES[name])


def test_what_the_findings_say(report):
    said = {(f.rule, f.message, f.help) for f in report.findings}
    assert said >= {
        ("unknown-name", "lib.nn has no attribute 'linear'", "did you mean lib.nn.Linear?"),
        ("unknown-name", "an instance of lib.Adam has no attribute 'steps'", "did you mean lib.Adam.step?"),
        ("bad-call", "lib.scale() has no parameter 'factr'", "did you mean factor?"),
        ("bad-call", "lib.scale() needs 'x'", "the library has scale(x, factor=...)"),
        ("bad-call", "lib.sort() takes 'items' only by position", "the library has sort(items, /, *, key=...)"),
        ("bad-code", "this line is not Python, since it has '，' outside a string", "write y = f(1,2)  # !"),
    }  # fmt: skip
    assert report.uses_checked > report.uses_unverifiable > 10


def test_each_finding_spans_its_word(report):
    for finding in (f for f in report.findings if f.rule == "unknown-name"):
        line = PAGES[re.split(r"[/\\]", finding.path)[-1]].split("\n")[finding.line - 1]
        assert line[finding.column - 1 : finding.end_column - 1] == finding.subject.split(".")[-1]


def test_running_hides_nothing_that_reading_finds(site):
    code = """
        >>> import lib
        >>> lib.f(1)
        >>> lib.f(x=1) if 0 else None
        >>> np.gone  # doctest: +SKIP
        >>> lib.f(y=1)  # doctest: +REQUIRES(env:NO_GPU_HERE)
    """
    site.library(with_example("f", code), with_example("g", ">>> f(z=1)"))
    references = "COPY-FROM: lib.f\n\n.. copy-from:: lib.g\n   :no-run:"
    site.write("docs/a.rst", f"{references}\n\n{dedent(code)}")
    site.settings("packages = ['lib']\nusage = true\nrun-inline = true\nsetup = 'import lib as np'")

    def found(**settings):
        errors = [f for f in site.check(**settings).findings if f.severity == "error"]
        return [(f.line, f.subject, f.origin and f.origin.line) for f in errors]

    gone, y, z = map(site.line_of, ("np.gone", "y=1", "z=1"))
    copied = [(1, "lib.f(x=)", gone - 1), (1, "lib.gone", gone), (1, "lib.f(y=)", y)]
    written = [(8, "lib.f(x=)", None), (9, "lib.gone", None), (10, "lib.f(y=)", None)]
    assert found() == found(run=False) == [*copied, (3, "lib.f(z=)", z), *written]
    site.write("docs/a.rst", ".. autofunction:: lib.g")
    unshown = [(gone - 1, "lib.f(x=)", None), (gone, "lib.gone", None), (y, "lib.f(y=)", None)]
    assert found() == [(1, "lib.f(z=)", z), *unshown]
    assert found(run_docstrings=True, skip={"lib.g": "slow"}) == [*unshown, (z, "lib.f(z=)", None)]


def test_a_file_that_a_page_shows(site):
    for name in ("shown.py", "shown.js"):
        site.write(f"docs/{name}", "import lib as one\none.gone()")
    site.write("docs/a/b.rst", ".. literalinclude:: /shown.js\n\n.. literalinclude:: ../shown.py")
    (finding,) = site.check(usage=True, packages=["lib"]).findings
    assert (finding.line, finding.subject, finding.origin.line) == (3, "lib.gone", 2)


def test_a_library_that_does_not_import_is_reported_once_a_page(site):
    site.library("import not_installed")
    site.write("docs/a.md", "lib.one and lib.two\n\nlib.three")
    checked = site.check(usage=True, packages=["lib"])
    assert (checked.rules, checked.report.uses_checked) == (["import-error"], 0)


def test_a_name_that_the_library_loses_is_found_despite_the_cache(site):
    site.library("def old(x): pass")
    site.write("docs/a.md", "lib.old\n\n```python\nlib.old(x=1)\n```")
    site.write("docs/changes.md", "```{include} ../NEWS\n```")
    site.write("NEWS", "lib.older is gone")
    site.settings("packages = ['lib']\nusage = true\nusage-exclude = ['changes.md']")
    assert site.check().rules == []
    site.library("def old(y): pass")
    assert site.check().rules == ["bad-call"]
    site.library("def new(x): pass")
    assert site.check().rules == ["unknown-name"] * 2


def test_claims_and_usage_report_a_signature_once(site):
    library(site, "claims = true")
    site.write("docs/a.md", "# lib.gone(x)\n\n# lib.scale\n\n```python\nlib.scale(x, by=2)\n```")
    assert site.check().rules == ["missing-object", "signature-mismatch"]


def test_nothing_from_a_page_is_evaluated(site):
    mark = str(site.root / "ran")
    site.library(f"class Trap:\n    def __init__(self, x=0): open({mark!r}, 'w')")
    site.write("docs/a.md", "```python\nlib.Trap(lib.Trap()).gone()\n```")
    assert site.check(usage=True, packages=["lib"]).rules == ["unknown-name"]
    assert not (site.root / "ran").exists()


ODD = {
    "brackets": "(" * 5000,
    "a long sum": "x = " + "1+" * 5000 + "1",
    "a zero byte": "a\0b",
    "an open string": "'''",
    "open brackets": "(\n" * 3000,
    "deep nesting": "".join(f"{' ' * n}if ?:\n" for n in range(300)),
}


@pytest.mark.parametrize("name", ODD)
def test_odd_code_does_not_hide_the_next_statement(name):
    statements = parse_fragment([*ODD[name].split("\n"), "import lib"]).statements
    assert type(statements[-1]).__name__ == "Import"
