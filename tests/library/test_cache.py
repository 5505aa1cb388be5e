"""What makes an example run again, and what does not."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import Site, find_python, with_example

LIBRARY = '''
    import functools, inspect, os, pathlib, subprocess, sys, threading

    from . import twin_a, twin_b

    HERE = pathlib.Path(__file__).parent
    OUTSIDE = HERE.parents[1]

    try:
        import optional
    except ImportError:
        optional = None

    def at_import():
        return "import"

    COMPUTED = at_import()
    OPTION = os.getenv("APP_X")

    def helper():
        """Documented."""
        return "helper"

    def unused():
        return "unused"

    def compiled():
        return "compiled"

    def in_thread():
        return "thread"

    def lazily():
        yield "generator"

    def threaded():
        found = []
        thread = threading.Thread(target=lambda: found.append(in_thread()))
        thread.start()
        thread.join()
        return found[0]

    inspect.signature(unused)

'''
EXAMPLES = {
    "idle": "1",
    "calls": "lib.helper()",
    "twins": "lib.twin_a.same(), lib.twin_b.same()",
    "compiles": "lib.compiled.__code__.co_consts",
    "threads": "lib.threaded()",
    "generates": "lib.lazily()",
    "reads": "(lib.OUTSIDE / 'data.md').read_text()",
    "looks": "(lib.OUTSIDE / 'flag.md').exists()",
    "lists": "os.listdir(lib.OUTSIDE / 'folder')",
    "writes": "open('out', 'w').write('x'), open('out').read()",
    "makes": "os.makedirs(os.path.expanduser('~/made'), exist_ok=True)",
    "imports": "__import__('lib.late')",
    "variable": "os.getenv('MODE')",
    "copies": "dict(os.environ), os.environ.copy()",
    "requires": "1  # doctest: +REQUIRES(env:GPU)",
    "skips": "1  # doctest: +SKIP",
    "offline": "lib.sys.audit('socket.gethostbyname', 'docs.invalid')",
    "docs": "lib.helper.__doc__",
    "spawns": "os.system('true')",
}
INIT = "src/lib/__init__.py"
EVERY = set(EXAMPLES) - {"skips"}


def lay_out(site):
    codes = {name: f">>> import lib, os\n>>> {code}" for name, code in EXAMPLES.items()}
    site.examples(LIBRARY, **{**codes, "skips": f">>> {EXAMPLES['skips']}"})
    for name in ("twin_a", "twin_b"):
        site.write(f"src/lib/{name}.py", "def same():\n    return 1\n")
    site.write("src/lib/late.py", "LATE = 1\n")
    for name in ("data.md", "data.txt", "src/lib/other.txt", "src/lib/native.so", "folder/a"):
        site.write(name, "data")


def ran(checked):
    return {r.target[4:] for r in checked.report.references if not r.cached}


def replace(name, old, new):
    def edit(site):
        text = (site.root / name).read_text()
        assert old in text
        (site.root / name).write_text(text.replace(old, new, 1))

    return edit


def create(name):
    return lambda site: site.write(name, "")


# Each edit, and the examples that it reruns. One that starts a process depends on everything.
EDITS = {
    "nothing": (lambda site: None, set()),
    "timestamps": (lambda site: [os.utime(p, (1, 1)) for p in site.root.rglob("*.*")], set()),
    "lines and comments": (
        replace(INIT, "import functools", "# a\n\nimport functools"),
        {"spawns"},
    ),
    "a body": (replace(INIT, '"helper"', '"HELPER"'), {"calls", "spawns"}),
    "an unused body": (replace(INIT, '"unused"', '"UNUSED"'), {"spawns"}),
    "equal code in another file": (replace("src/lib/twin_b.py", "1", "2"), {"twins", "spawns"}),
    "code that is read": (replace(INIT, '"compiled"', '"COMPILED"'), {"compiles", "spawns"}),
    "code in a thread": (replace(INIT, '"thread"', '"THREAD"'), {"threads", "spawns"}),
    "a docstring": (replace(INIT, "Documented", "Described"), EVERY),
    "an example": (replace(INIT, ">>> lib.helper()\n", ">>> 2\n"), {"calls", "docs", "spawns"}),
    "a page that is read": (replace("data.md", "data", "DATA"), {"reads", "spawns"}),
    "a data file": (replace("data.txt", "data", "DATA"), EVERY),
    "the mode of a file": (lambda site: (site.root / "data.txt").chmod(0o400), EVERY),
    "a script": (create("tests/test_it.py"), {"spawns"}),
    "a page": (create("docs/more/new.rst"), {"spawns"}),
    "a file of the package": (replace("src/lib/other.txt", "data", "DATA"), EVERY),
    "a file that was looked for": (create("flag.md"), {"looks", "spawns"}),
    "a listed folder": (create("folder/b.md"), {"lists", "spawns"}),
    "a late module": (replace("src/lib/late.py", "1", "2"), {"imports", "spawns"}),
    "code run at import": (replace(INIT, '"import"', '"IMPORT"'), EVERY),
    "module-level code": (replace(INIT, "optional = None", "optional = 0"), EVERY),
    "a default": (replace(INIT, "def unused()", "def unused(a=1)"), EVERY),
    "no longer a generator": (replace(INIT, "yield", "return"), EVERY),
    "a new module": (create("src/lib/new.py"), EVERY),
    "a new top-level module": (create("src/optional.py"), EVERY),
    "native code": (replace("src/lib/native.so", "data", "DATA"), EVERY),
    "a bundled library": (create("src/lib.libs/libblas.so.3"), EVERY),
    "a distribution": (create("src/dep-1.0.dist-info/METADATA"), set(EXAMPLES)),
    "a setting": (lambda site: site.settings("tolerance = 0.1"), set(EXAMPLES)),
}


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("warm"))
    lay_out(site)
    checked = site.check()
    assert (checked.findings, ran(checked)) == ((), set(EXAMPLES))
    return site


@pytest.fixture
def clone(warm, tmp_path):
    """The warm project, as a fresh checkout in another folder with its cache restored."""
    shutil.copytree(warm.root, tmp_path / "clone", copy_function=shutil.copy)
    site = Site.__new__(Site)
    site.root, site.docs = tmp_path / "clone", tmp_path / "clone/docs"
    return site


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_reruns_what_it_can_affect(clone, name):
    edit, expected = EDITS[name]
    edit(clone)
    assert ran(clone.check()) == expected


@pytest.mark.parametrize(
    ("variable", "expected"),
    [("MODE", {"variable"}), ("GPU", {"requires"}), ("UNRELATED", set()), ("APP_X", EVERY)],
)
def test_variables(clone, monkeypatch, variable, expected):
    monkeypatch.setenv(variable, "1")
    assert ran(clone.check()) == expected | {"copies", "spawns"}


@pytest.mark.parametrize(
    ("version", "isolation"),
    [(None, "spawn"), ("3.9", "fork"), ("3.13", "fork"), ("3.13", "spawn")],
)
@pytest.mark.slow
def test_other_ways_of_recording(site, version, isolation):
    python = (find_python(version) or pytest.skip("not installed")) if version else sys.executable
    lay_out(site)
    assert site.check(python=python, isolation=isolation).findings == ()
    expected = set()
    for name in (
        "a body",
        "equal code in another file",
        "code that is read",
        "code in a thread",
        "a page that is read",
        "a file that was looked for",
        "an example",
    ):
        EDITS[name][0](site)
        expected |= EDITS[name][1]
    assert ran(site.check(python=python, isolation=isolation)) == expected


def test_failures_always_run_and_mending_is_seen(site):
    site.page("lib.f")
    results = []
    for value in (1, 1, 2, 2, 1):
        site.library(with_example("f", ">>> f()\n1", f"return {value}"))
        reference = site.check().reference("f")
        results.append((reference.verdict, reference.cached))
    passed, cached, failed = ("passed", False), ("passed", True), ("failed", False)
    assert results == [passed, cached, failed, failed, cached]
    assert site.check().findings[0].severity == "note"  # a mended example is not flaky


def test_a_check_with_nothing_to_do_imports_nothing(site):
    log = site.root / "log"
    site.examples(f"open({str(log)!r}, 'a').write('x')\n", f=">>> 1\n1")
    site.conf()
    site.page("lib.f", "lib.gone")
    first, imports = site.check(), log.read_text()
    assert site.check().findings == first.findings
    assert site.build().returncode == 1
    assert log.read_text() == imports
    site.examples(f=">>> 1\n1", gone=">>> 2\n2")
    assert site.check().verdicts == ["passed", "passed"]


def test_a_module_beside_the_package_is_followed(site):
    site.examples(f=">>> import helpers\n>>> helpers.value()\n1")
    for value, verdict in ((1, "passed"), (2, "failed")):
        site.write("src/helpers.py", f"def value():\n    return {value}")
        assert site.check().verdicts == [verdict]


@pytest.mark.parametrize(
    "call",
    [
        "subprocess.check_output([sys.executable, '-c', 'import lib; print(lib.value())'], cwd=lib.__path__[0] + '/..')",
        "multiprocessing.get_context('spawn').Pool(1).apply(lib.value)",
        "multiprocessing.get_context('fork').Pool(1).apply(lib.value)",
        "cProfile.Profile().runcall(lib.value)",
    ],
)
def test_calls_that_cannot_be_seen(site, call):
    imports = "import cProfile, lib, multiprocessing, subprocess, sys"
    for value, verdict in ((1, "passed"), (2, "failed")):
        code = f"{imports}\nif __name__ == '__main__':\n    assert int({call}) == 1"
        site.examples(f"def value():\n    return {value}\n", f=code)
        assert site.check().verdicts == [verdict]


def test_a_library_that_reads_its_docstrings(site):
    for word, verdict in (("one", "passed"), ("two", "failed")):
        prelude = f"def rule():\n    '{word}'\nGRAMMAR = rule.__doc__\n"
        site.examples(prelude, f=">>> import lib\n>>> lib.GRAMMAR\n'one'")
        assert site.check().verdicts == [verdict]


@pytest.mark.parametrize("change", ["write_text('VALUE = 2')", "unlink()"])
def test_an_edit_during_the_check_is_not_taken_for_checked(site, change):
    module = site.write("src/helpers.py", "VALUE = 1")
    code = f"import helpers, pathlib\nassert helpers.VALUE == 1\npathlib.Path(helpers.__file__).{change}"
    site.examples(f=code)
    site.settings("working-dir = '..'")
    assert site.check().verdicts == ["passed"]
    assert not module.exists() or "2" in module.read_text()
    assert site.check().verdicts == ["failed"]


def test_an_example_that_talks_to_a_server_always_runs(site):
    with socket.create_server(("127.0.0.1", 0)) as server:
        site.examples(f=f"import socket\nsocket.create_connection({server.getsockname()})")
        assert site.check().verdicts == ["passed"]
    assert site.check().verdicts == ["failed"]


def test_pages_follow_their_included_files(site):
    site.write("docs/page.rst", ".. include:: part.txt\n")
    site.write("docs/other.md", "```{include} part.txt\n```\n")
    assert site.check().rules == []
    for name in ("one", "two"):
        site.write("docs/part.txt", f"COPY-FROM: lib.{name}")
        assert [reference.target for reference in site.check().report.references] == [f"lib.{name}"]


@pytest.mark.slow
def test_many_pages_are_parsed_in_parallel_to_the_same_result(site):
    for number in range(210):
        site.page(f"lib.gone{number}", "", name=f"p{number}.{'md' if number % 2 else 'rst'}")
    serial = site.check(jobs=1, cache_dir=False).findings
    assert len(serial) == 420
    assert site.check(jobs=2).findings == site.check(jobs=2).findings == serial


def test_no_cache_neither_reads_nor_writes(site):
    site.examples(f=">>> 1")
    assert site.json("--no-cache")["references"][0]["cached"] is False
    assert not list(site.root.rglob(".copyfrom_cache"))
    site.json()
    assert [site.json(*flags)["references"][0]["cached"] for flags in ([], ["--no-cache"])] == [
        True,
        False,
    ]


def test_git_ignores_the_cache(site):
    site.examples(f=">>> 1")
    subprocess.run(["git", "init", "-q", site.root], check=True)
    site.check()
    status = subprocess.check_output(
        ["git", "status", "--short", "-uall"], cwd=site.root, text=True
    )
    assert "page.rst" in status
    assert "copyfrom_cache" not in status


@pytest.mark.slow
def test_the_slowest_example_starts_first(site, log):
    note = f"import time\nopen({str(log)!r}, 'a').write"
    site.examples(a=f"{note}('a')\n1 / 0", b=f"{note}('b')\ntime.sleep(1.5)\n1 / 0")
    site.check(jobs=1)
    site.check(jobs=1)
    assert log.read_text() == "abba"


def test_numeric_libraries_get_one_thread_unless_told(site, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    site.examples(
        f=">>> import os\n>>> os.environ['OMP_NUM_THREADS'], os.environ['MKL_NUM_THREADS']\n('1', '3')"
    )
    assert site.check(env={"MKL_NUM_THREADS": "3"}).verdicts == ["passed"]


@pytest.mark.parametrize(("then", "cached"), [("", True), ("inspect.getsource(lib.other)", False)])
def test_source_read_only_for_a_traceback_does_not_count(site, then, cached):
    def check(value):
        prelude = f"import traceback\ndef stack(): traceback.format_stack()\ndef other(): return {value}\n"
        site.examples(prelude, f=f"import inspect, lib\nlib.stack()\n{then}")
        return site.check().reference("f")

    assert (check(1).verdict, check(2).cached) == ("passed", cached)


def relink(site):
    (site.root / "latest").unlink()
    (site.root / "latest").symlink_to("b")


def set_version(site):
    with closing(sqlite3.connect(site.root / "db")) as database:
        database.execute("PRAGMA user_version = 3")


@pytest.mark.parametrize(
    ("code", "edit"),
    [
        (
            "assert not sqlite3.connect(f'file:{D}/db?mode=ro', uri=True).execute('PRAGMA user_version').fetchone()[0]",
            set_version,
        ),
        (
            "os.symlink(D / 'a', 'in'); assert not open('in/x').read()",
            lambda site: site.write("a/x", "text"),
        ),
        ("assert (D / 'latest').resolve().name == 'a'", relink),
        ("assert not os.access(D / 'flag', os.F_OK)", create("flag")),
        ("assert __import__('glob').glob(f'{D}/[b]/x')", lambda site: (site.root / "b/x").unlink()),
        ("assert not open(f'{D}/deep/../x').read()", lambda site: site.write("a/x", "text")),
        ("open(D / 'b/out', 'w')", lambda site: shutil.rmtree(site.root / "b")),
        ("os.chdir(D / 'b')", lambda site: shutil.rmtree(site.root / "b")),
    ],
)
@pytest.mark.slow
def test_roundabout_uses_of_files(site, log, code, edit):
    other = Site(log.parent)  # in the project, any change would be seen
    for name in ("a/x", "a/below/x", "b/x", "db"):
        other.write(name, "")
    (other.root / "deep").symlink_to("a/below")
    (other.root / "latest").symlink_to("a")
    site.examples(f=f"import os, pathlib, sqlite3\nD = pathlib.Path({str(other.root)!r})\n{code}")
    assert site.check().verdicts == ["passed"]
    edit(other)
    assert site.check().verdicts == ["failed"]


def test_a_function_run_by_a_thread_from_the_import(site):
    pool = "import concurrent.futures as c\npool = c.ThreadPoolExecutor(1)\npool.submit(int).result()\n"
    for value, verdict in ((1, "passed"), (2, "failed")):
        site.examples(
            f"{pool}def g(): return {value}\n",
            f=">>> import lib\n>>> lib.pool.submit(lib.g).result()\n1",
        )
        assert site.check(isolation="spawn").verdicts == [verdict]


def test_recording_leaves_os_functions_usable(site):
    site.examples(
        f="import os, pickle\nassert pickle.loads(pickle.dumps(os.stat)) in os.supports_fd"
    )
    assert site.check().verdicts == ["passed"]


def test_a_library_in_a_zip_file(site):
    site.write("docs/copyfrom.toml", "path = ['../lib.zip']")
    site.page("lib.f")
    for value, verdict in ((1, "passed"), (2, "failed")):
        site.library(with_example("f", ">>> import lib\n>>> lib.f()\n1", f"return {value}"))
        shutil.make_archive(site.root / "lib", "zip", site.root / "src")
        assert site.check().verdicts == [verdict]


def test_a_module_behind_a_linked_folder(site):
    site.examples(f=">>> from lib.linked import part\n>>> part.VALUE\n1")
    site.write("elsewhere/__init__.py", "")
    (site.root / "src/lib/linked").symlink_to(site.root / "elsewhere")
    (site.root / "elsewhere/loop").symlink_to(site.root / "elsewhere")
    for value, verdict in ((1, "passed"), (22, "failed")):
        site.write("elsewhere/part.py", f"VALUE = {value}")
        assert site.check().verdicts == [verdict]


def test_a_strict_cache_trusts_nothing_after_any_edit(site):
    site.settings("strict-cache = true")
    site.examples("def unused(): return 1\n", f=">>> 1\n1")
    site.write("src/lib/unloaded.py", "")
    assert [ran(site.check()) for _ in range(2)] == [{"f"}, set()]
    site.write("src/lib/unloaded.py", "# a comment")
    assert ran(site.check()) == {"f"}


@pytest.mark.slow
def test_an_example_that_another_package_reads(site):
    for word, verdict in (("one", "passed"), ("two", "failed")):
        code = ">>> import click, lib\n>>> click.command()(lib.g).help\n\">>> 'one'\""
        site.examples(f"def g():\n    \">>> '{word}'\"\n", f=code)
        assert site.check().verdicts == [verdict]
