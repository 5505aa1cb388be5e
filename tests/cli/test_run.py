"""`copyfrom run`, and `check --shard`."""

import json

import pytest
from support import with_example

from sphinx_copyfrom.engine.shards import Shard

PACKAGE = '''
    """
    >>> 'package'
    """
    from statistics import mean

    from ._impl import exported, hidden

    __all__ = ["exported", "Thing"]
    LIMIT = 3

    class Thing:
        """
        ```python
        first = 1
        ```

        ```python
        :name: second
        assert first == 2
        ```

        ```text
        not run
        ```
        """

        def method(self):
            """>>> 'method'"""

        alias = method

        @property
        def size(self):
            """>>> 'size'"""

        @staticmethod
        def make():
            """>>> 'make'"""

        class Inner:
            def _private(self):
                """>>> 'private'"""

    class Child(Thing):
        def method(self): pass

    instance = Thing()
'''


@pytest.fixture
def package(site):
    site.library(PACKAGE)
    site.write(
        "src/lib/_impl.py", with_example("exported", ">>> 1") + with_example("hidden", ">>> 2")
    )
    site.write("src/lib/space/deep.py", with_example("f", ">>> 3"))
    site.write("src/lib/__main__.py", "raise SystemExit")
    return site


def run(site, *arguments):
    result = site.cli("run", "--format", "json", *arguments)
    return result.returncode, json.loads(result.stdout)


def test_a_package_runs_each_example_once(package):
    status, report = run(package, "lib", "lib.Thing")
    assert status == 1
    assert {r["target"]: r["verdict"] for r in report["references"]} == {
        "lib": "passed",
        "lib.Thing": "passed",
        "lib.Thing:second": "failed",
        "lib.Thing.method": "passed",
        "lib.Thing.size": "passed",
        "lib.Thing.make": "passed",
        "lib.Thing.Inner._private": "passed",
        "lib.exported": "passed",
        "lib._impl.hidden": "passed",
        "lib.space.deep.f": "passed",
    }
    failure = report["findings"][0]
    assert (failure["path"], failure["line"]) == ("src/lib/__init__.py", package.line_of("assert"))
    again = run(package, "lib")[1]["references"]
    assert [r["target"] for r in again if not r["cached"]] == ["lib.Thing:second"]


@pytest.mark.parametrize(
    ("target", "status", "targets"),
    [
        ("lib._impl", 0, ["lib._impl.exported", "lib._impl.hidden"]),
        ("lib.Child.method", 0, ["lib.Child.method"]),
        ("lib.Thing:second", 1, ["lib.Thing:second"]),
        ("lib.Thing:third", 1, []),
        ("lib.Thnig", 1, []),
    ],
)
def test_smaller_targets(package, target, status, targets):
    returned, report = run(package, target)
    assert (returned, [r["target"] for r in report["references"]]) == (status, targets)


def test_a_broken_module_is_reported_and_can_be_skipped(package):
    package.write("src/lib/space/gpu.py", "import absent")
    assert package.cli("run", "lib.space").returncode == 0  # it has no example to miss
    package.write("src/lib/space/gpu.py", "'>>> 1'\nimport absent")
    result = package.cli("run", "lib.space")
    assert result.returncode == 1
    assert result.stdout.startswith("lib.space.gpu: error: importing lib.space.gpu raised")
    assert "1 passed" in result.stdout
    package.settings("skip.'lib.space.gpu' = 'needs a GPU'")
    assert package.cli("run", "lib.space").returncode == 0


def test_nothing_to_run_is_no_pass(package):
    result = package.cli("run", "lib.LIMIT")
    assert (result.returncode, result.stderr) == (
        2,
        "copyfrom: error: there is no Python example in lib.LIMIT\n",
    )


def test_durations(site):
    site.examples(quick=">>> 1", slow=">>> import time; time.sleep(1)")
    lines = site.cli("run", "lib", "--durations", "1").stdout.splitlines()
    assert (len(lines), lines[0]) == (4, "slowest examples:")
    assert lines[1].endswith(" s  lib.slow")


def test_shards_cover_everything_exactly_once(site):
    site.examples(**{f"f{number}": f">>> {number}\n0" for number in range(8)})
    site.page("lib.f1", "lib.gone", "", name="other.rst")
    whole = site.json("--no-cache")
    shards = [site.json("--shard", f"{index}/3") for index in (1, 2, 3)]
    for key in ("references", "findings"):
        places = sorted((item["path"], item["line"]) for shard in shards for item in shard[key])
        assert places == [(item["path"], item["line"]) for item in whole[key]]
    assert [len({r["target"] for r in shard["references"]}) for shard in shards] == [3, 3, 3]


def test_shards_are_balanced_and_stable():
    names = [f"lib.f{number}" for number in range(1000)]
    before = [Shard(index, 7).share(names) for index in range(1, 8)]
    after = [Shard(index, 7).share([*names[::-1], "lib.new"]) for index in range(1, 8)]
    assert {len(share) for share in before} == {142, 143}
    assert sum(len(old - new) for old, new in zip(before, after, strict=True)) < 10


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "a/b"])
def test_a_bad_shard(site, text):
    result = site.cli("check", "--shard", text)
    assert (result.returncode, "--shard must be I/N" in result.stderr) == (2, True)


def test_decorated_objects_run_once_at_their_own_lines(site):
    site.library(
        "import click, functools\n@click.command()\n",
        with_example("command", ">>> 'command'"),
        with_example("base", ">>> 'base'"),
        "@functools.wraps(base)\ndef wrapper(): pass\n",
        "class A:\n    @functools.singledispatchmethod\n    def m(self):\n        \">>> 'm'\"\n",
    )
    found = [(r["target"], r["line"]) for r in run(site, "lib")[1]["references"]]
    names = {"lib.command": "command", "lib.base": "base", "lib.A.m": "m"}
    assert found == [(target, site.line_of(f">>> {text!r}")) for target, text in names.items()]


def test_setters_and_the_test_table_run_and_imported_objects_do_not(site):
    site.library("""
        from statistics import mean
        __all__ = ["mean", "Box"]
        __test__ = {"extra": ">>> 1\\n2"}
        class Box:
            size = property()
            @size.setter
            def size(self, value):
                ">>> 1 / 0"
    """)
    report = json.loads(site.cli("run", "lib", "--format=json").stdout)
    assert sorted((r["target"], r["verdict"]) for r in report["references"]) == [
        ("lib.Box.size.fset", "failed"),
        ("lib.__test__.extra", "failed"),
    ]
