"""Finding objects, their docstrings, and the true lines of those."""

import os

import pytest
from support import Site, function, with_example

DECORATORS = """
    import functools

    def logged(function):
        @functools.wraps(function)
        def wrapper(*args):
            return function(*args)
        return wrapper
"""
LIBRARY = r'''
    import functools
    from unittest import mock

    from .decorators import logged
    from .hidden import hidden

    @logged
    @logged
    def wrapped():
        """Text.

        >>> 'wrapped'
        0
        """

    @functools.cache
    def cached():
        """

        Escapes move lines:\n\nlike so, \
        and so.

        >>> 'cached'
        0
        """

    class Base:
        """>>> 'Base'
        0
        """

        def method(self):
            """
            >>> 'Child.method'
            0
            """

        @functools.cached_property
        def once(self):
            """
            >>> 'Child.once'
            0
            """

        @property
        def size(self):
            """
            >>> 'instance.size'
            0
            """
            raise RuntimeError

        @classmethod
        @logged
        async def make(cls):
            """
            >>> 'Base.make'
            0
            """

    class Child(Base):
        def method(self): pass

        @functools.cached_property
        def once(self): pass

    instance = Base()

    @logged
    def built(): pass
    built.__doc__ = ">>> %r\n0" % "built"

    class Anything:
        """
        >>> 'anything'
        0
        """
        def __getattr__(self, name):
            return Anything()

    anything = Anything()
    mocked = mock.MagicMock()

    def __getattr__(name):
        if name == "lazy":
            from .late import lazy
            return lazy
        raise AttributeError(name)
'''
TRUE_LINES = [
    "wrapped",
    "cached",
    "Base",
    "Child.method",
    "Child.once",
    "instance.size",
    "Base.make",
    "anything",
]


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("objects"))
    site.library(LIBRARY)
    site.write("src/lib/decorators.py", DECORATORS)
    site.write("src/lib/late.py", with_example("lazy", ">>> 'lazy'\n0"))
    site.write(
        "src/lib/hidden.py", with_example("hidden", ">>> 1") + with_example("other", ">>> 2")
    )
    site.write("src/lib/space/deep.py", with_example("f", ">>> 3"))
    others = ["Child", "built", "lazy", "mocked.a.b", "hidden", "hidden.other", "space.deep.f"]
    site.page(*(f"lib.{name}" for name in [*TRUE_LINES, *others, "anything.a.b"]))
    return site, site.check()


@pytest.mark.parametrize("name", TRUE_LINES)
def test_origin_is_the_true_line(objects, name):
    site, checked = objects
    origin = checked.finding(name).origin
    assert (origin.path, origin.line) == (
        str(site.root / "src/lib/__init__.py"),
        site.line_of(f">>> {name!r}"),
    )


def test_a_class_inherits_its_docstring(objects):
    assert objects[1].finding("Child").origin == objects[1].finding("Base").origin


def test_a_built_docstring_falls_back_to_the_definition(objects):
    site, checked = objects
    finding = checked.finding("built")
    assert finding.origin.line == site.line_of("def built")
    assert finding.detail.startswith("docstring of lib.built, line 1: >>> 'built'")


def test_lazy_and_endless_attributes(objects):
    _, checked = objects
    assert checked.finding("lazy").origin.path.endswith("late.py")
    assert checked.reference("anything.a.b").status == "resolved"
    assert checked.reference("mocked.a.b").status == "missing-example"


def test_attribute_first_and_import_second(objects):
    codes = [objects[1].reference(name).code for name in ("hidden", "hidden.other", "space.deep.f")]
    assert codes == [">>> 1", ">>> 2", ">>> 3"]


def test_a_c_extension_with_no_settings_at_all(site):
    (site.docs / "copyfrom.toml").unlink()
    site.page("builtins.float.hex", "builtins.int.bit_length")
    assert site.check().verdicts == ["passed", "passed"]


OPTIMIZERS = '''
    class RMSProp:
        """
        .. code-block:: python

            >>> 1
        """

        def clear_grad(self):
            """
            >>> 2
            """

        def step(self):
            """Take a step."""
'''


def test_the_three_faults_of_the_optimizer_pages(site):
    site.library(OPTIMIZERS)
    site.page("lib.RMSProp.clear_gradients", "lib.RMSProp:code-example1", "lib.RMSProp.step:a")
    checked = site.check()
    target, name, example = checked.findings
    source = site.root / "src/lib/__init__.py"
    assert checked.rules == ["missing-target", "missing-name", "missing-example"]
    assert [finding.line for finding in checked.findings] == [4, 6, 8]
    assert target.message == "lib.RMSProp has no attribute 'clear_gradients'"
    assert target.suggestion == "lib.RMSProp.clear_grad"
    assert f"add ':name: code-example1' to a block of the docstring at {source}:3" in name.help
    assert f"to the docstring at {source}:{site.line_of('def step')}" in example.help


def named(*names):
    return "\n".join(f".. code-block:: python\n   :name: {n}\n\n   pass\n" for n in names)


def test_a_misspelt_name_lists_the_names_and_points_at_the_docstring(site):
    site.library(function("f", named("split-4", "spilt-5", "split-6")))
    site.page("lib.f:split-5")
    finding = site.check().finding("f:split-5")
    assert finding.rule == "missing-name"
    assert "'split-4', 'spilt-5', 'split-6'" in finding.message
    assert finding.suggestion == "lib.f:spilt-5"
    assert finding.origin.line == site.line_of("spilt-5")


def test_ambiguous_name(site):
    site.library(function("f", named("a", "a")))
    site.page("lib.f:a")
    assert site.check().rules == ["ambiguous-name"]


def test_a_shared_prefix_is_no_suggestion(site):
    site.library("def sequence_conv(): pass")
    site.page("lib.sequence_scatter", "lib.sequence_cnov", "jsson.dumps")
    assert [f.suggestion for f in site.check().findings] == [
        None,
        "lib.sequence_conv",
        "json.dumps",
    ]


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
@pytest.mark.parametrize("module", ["bad", "lib/bad"])
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise RuntimeError('no GPU')", "raised RuntimeError: no GPU"),
        ("import absent_dependency", "No module named 'absent_dependency'"),
        ("import os\nos.nothing", "AttributeError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import os\nos._exit(0)", "exited with status 0"),
        ("import ctypes\nctypes.string_at(0)", "SIGSEGV"),
    ],
)
def test_import_errors(site, source, cause, module, isolation):
    site.examples(f=">>> 1\n1")
    site.write(f"src/{module}.py", source)
    name = module.replace("/", ".")
    site.page(f"{name}.a", f"{name}.b", "lib.f")
    checked = site.check(isolation=isolation)
    assert checked.rules == ["import-error"] * 2
    assert checked.findings[1].message.startswith(f"importing {name} ")
    assert cause in checked.findings[1].message
    assert checked.reference("f").verdict == "passed"


@pytest.mark.usefixtures("quick_imports")
@pytest.mark.slow
def test_imports_that_hang_and_lazy_attributes_that_crash(site):
    site.examples(
        "import os\ndef __getattr__(name):\n"
        "    if name == 'a': os.abort()\n    raise AttributeError\n",
        f=">>> 1\n1",
    )
    for module in ("bad", "lib/bad"):
        site.write(f"src/{module}.py", "import time\ntime.sleep(300)")
    site.page("bad.a", "lib.bad.a", "lib.a", "lib.f")
    checked = site.check(timeout=4)
    assert [finding.message for finding in checked.findings] == [
        "importing bad did not finish within 4 s",
        "importing lib.bad did not finish within 4 s",
        "importing lib.a ended its process, which was killed by SIGABRT",
    ]
    assert checked.reference("f").verdict == "passed"


def test_main_modules_and_unlisted_packages_are_never_imported(site, log):
    trace = log
    for module in ("lib/__main__", "other"):
        site.write(f"src/{module}.py", f"open({str(trace)!r}, 'w')")
    site.page("lib.__main__.f", "other.f")
    assert site.check(packages=["lib"]).rules == ["missing-target"] * 2
    assert not trace.exists()


def test_one_targets_import_does_not_rescue_another(site):
    site.write("src/lib/a.py", with_example("f", ">>> 1") + "import lib\nlib.patched = f")
    site.page("lib.a.f", "lib.patched")
    assert site.check().finding("patched").rule == "missing-target"


def test_a_second_edit_in_the_same_second_at_the_same_size_is_seen(site, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    site.page("lib.f")
    verdicts = []
    for result in "121":
        source = site.library(with_example("f", ">>> f()\n1", body=f"return {result}"))
        os.utime(source, (1_700_000_000, 1_700_000_000))
        verdicts += site.check().verdicts
    assert list(source.parent.glob("__pycache__/*.pyc"))
    assert verdicts == ["passed", "failed", "passed"]


def test_a_constant_does_not_borrow_the_example_of_its_type(site):
    site.library("LIMIT = 3\nclass A:\n    field: int = 1\n")
    site.page("lib.LIMIT", "lib.A.field")
    checked = site.check()
    assert checked.rules == ["missing-example"] * 2
    assert "a value of type int" in checked.findings[0].message
