"""Examples may read the project and the home folder, and change neither."""

import os
import sqlite3
import sys
import tempfile
from contextlib import closing

import pytest
from support import Site, files_of, find_python

# Run by the library's import, which comes before the guard is turned on.
GUARD = "import sys\nguard = sys.modules['_copyfrom_worker.guard.writes'].guard\n"
MEANS = {
    "mounts": "",
    "landlock": GUARD + "guard._may_mount = False\n",
    "hook": GUARD + "guard._may_mount = guard._has_kernel = False\n",
}
IMPORTS = "import ctypes, os, pathlib, shutil, sqlite3, subprocess, sys, tempfile\n"
BY_PYTHON = {
    "overwrite": "(D / 'notes.txt').write_text('x')",
    "append": "open(D / 'notes.txt', 'a')",
    "update": "open(D / 'notes.txt', 'r+')",
    "create": "(D / 'new').touch()",
    "truncate": "os.truncate(D / 'notes.txt', 0)",
    "remove": "os.remove(D / 'notes.txt')",
    "remove_tree": "shutil.rmtree(D / 'folder')",
    "remove_all": "shutil.rmtree(D.parent)",
    "move_all": "os.rename(D.parent, f'{D.parent}-moved')",
    "make_folder": "os.makedirs(D / 'a/b')",
    "move_away": "shutil.move(D / 'notes.txt', 'mine')",
    "replace": "open('mine', 'w').close(); os.replace('mine', D / 'notes.txt')",
    "copy": "open('mine', 'w').close(); shutil.copy2('mine', D / 'notes.txt')",
    "mode": "os.chmod(D / 'notes.txt', 0o400)",
    "time": "os.utime(D / 'notes.txt', (1, 1))",
    "relative": "os.chdir(D / 'folder'); os.remove('../notes.txt')",
    "soft_link": "os.symlink(D, 'link'); open('link/notes.txt', 'w')",
    "hard_link": "os.link(D / 'notes.txt', 'mine'); open('mine', 'w')",
    "database": "sqlite3.connect(D / 'db').execute('DROP TABLE t')",
    "new_database": "sqlite3.connect(D / 'new').execute('CREATE TABLE t(a)')",
}
UNSEEN = {
    "child": "subprocess.run(['rm', D / 'notes.txt'], check=True)",
    "shell": "subprocess.run(f'echo x > {D}/notes.txt', shell=True, check=True)",
    "c_code": "c = ctypes.CDLL(None, use_errno=True)\nif c.unlink(bytes(D / 'notes.txt')):\n"
    "    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(D / 'notes.txt'))",
}
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def site(tmp_path):
    return furnished(Site(tmp_path / "outer/project"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = furnished(Site(tmp_path / "users/home"))
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(home.root))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return home


def furnished(site):
    site.write("notes.txt", "mine")
    site.write("folder/inner.txt", "inner")
    with closing(sqlite3.connect(site.root / "db")) as database:
        database.executescript("CREATE TABLE t(a); INSERT INTO t VALUES (7)")
    return site


def at(folder, codes):
    return {n: f"{IMPORTS}D = pathlib.Path({str(folder)!r})\n{code}" for n, code in codes.items()}


def has_kernel(means):
    if means == "hook" or sys.platform != "linux":
        return False
    from sphinx_copyfrom.worker.guard import landlock, mounts

    return bool(landlock.version() or (means == "mounts" and mounts.is_allowed()))


@pytest.mark.parametrize("means", MEANS)
@pytest.mark.parametrize("place", ["project", "home"])
def test_nothing_is_changed_and_the_path_is_named(site, home, place, means):
    target = site if place == "project" else home
    attempts = {**BY_PYTHON, **(UNSEEN if has_kernel(means) else {})}
    site.examples(MEANS[means], **at(target.root, attempts))
    before = files_of(target.root)
    checked = site.check()
    assert files_of(target.root) == before
    for name in attempts:
        finding = checked.finding(name)
        said = f"{finding.message} {finding.help} {finding.detail}"
        assert finding.rule == "example-failed", name
        assert target.root.name in said, name
        assert "working-dir" in finding.help, name


@pytest.mark.parametrize(
    ("version", "isolation"), [(None, "spawn"), ("3.9", "auto"), ("3.13", "auto")]
)
def test_other_ways_of_running(site, home, version, isolation):
    python = (find_python(version) or pytest.skip("not installed")) if version else sys.executable
    attempts = {name: BY_PYTHON[name] for name in ("overwrite", "remove_tree")}
    own = "(pathlib.Path.home() / 'folder/inner.txt').resolve().write_text('x')"
    site.examples(**at(site.root, {**attempts, "own": own}))
    before = files_of(site.root), files_of(home.root)
    assert site.check(python=python, isolation=isolation).verdicts == ["failed", "failed", "passed"]
    assert (files_of(site.root), files_of(home.root)) == before


@pytest.mark.parametrize("means", MEANS)
def test_what_is_still_allowed(site, means, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    allowed = {
        "read": "assert (D / 'notes.txt').read_text() == 'mine'",
        "query": "assert sqlite3.connect(D / 'db').execute('SELECT a FROM t').fetchone() == (7,)",
        "ensure": "os.makedirs(D / 'folder', exist_ok=True); (D / 'gone').unlink(missing_ok=True)",
        "own": "shutil.copytree(D / 'folder', 'a'); os.rename('a/inner.txt', 'b'); os.rmdir('a')",
        "temporary": "tempfile.NamedTemporaryFile().write(b'x'); open(os.devnull, 'w')",
        "elsewhere": f"open({str(elsewhere / 'file')!r}, 'w')",
    }
    site.examples(MEANS[means], **at(site.root, allowed))
    assert site.check().findings == ()


def test_the_import_may_build_what_it_needs(site):
    site.examples(f"open({str(site.root / 'built')!r}, 'w').close()\n", f=">>> 1\n1")
    assert [site.check().reference("f").cached for _ in range(2)] == [False, True]
    assert (site.root / "built").exists()


def test_a_refusal_that_the_library_catches_explains_the_wrong_output(site):
    save = "def save(path):\n    try:\n        open(path, 'w')\n    except OSError:\n        return 'no'\n"
    site.examples(save, f=f">>> import lib\n>>> lib.save({str(site.root / 'notes.txt')!r})\n'yes'")
    assert "notes.txt" in site.check().finding("f").help


@pytest.mark.parametrize("means", MEANS)
def test_working_dir_opens_only_its_own_folder(site, means):
    site.settings("working-dir = '../folder'")
    site.examples(
        MEANS[means], f="open('inner.txt', 'w').write('x')", g="open('../notes.txt', 'w')"
    )
    assert site.check().verdicts == ["passed", "failed"]
    assert (site.read("folder/inner.txt"), site.read("notes.txt")) == ("x", "mine")


@pytest.mark.parametrize("isolation", ["auto", "spawn"])
def test_each_example_gets_a_fresh_copy_of_the_project(site, isolation):
    site.settings("working-copy = '../folder'")
    wreck = (
        f"{IMPORTS}assert os.listdir() == ['inner.txt'] and open('../notes.txt').read() == 'mine'\n"
        "assert open('inner.txt').read() == 'inner' and os.path.isdir('../src/lib')\n"
        "open('inner.txt', 'w').write('other'); os.remove('../notes.txt'); os.mkdir('../notes.txt')\n"
        "shutil.rmtree('../src'); open('new', 'w'); sqlite3.connect('../db').execute('DROP TABLE t')\n"
    )
    site.examples(**{f"f{n}": f"{wreck}{n}" for n in range(3)})
    before = files_of(site.root)
    assert site.check(jobs=1, isolation=isolation).findings == ()
    assert files_of(site.root) == before


@pytest.mark.parametrize("name", ["notes.txt", "script.py", "page.md"])
def test_the_cache_sees_through_the_copy(site, name):
    site.settings("working-copy = '..'")
    site.examples(f=f"import runpy\nassert runpy.run_path({name!r})['value']() == 1")
    results = []
    for value in (1, 1, 2):
        site.write(name, f"def value():\n    return {value}")
        reference = site.check().reference("f")
        results.append((reference.verdict, reference.cached))
    assert results == [("passed", False), ("passed", True), ("failed", False)]


def test_both_starting_folders_are_an_error(site):
    site.page()
    with pytest.raises(ValueError, match="working-dir and working-copy are both set"):
        site.check(working_dir=site.root, working_copy=site.root)


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("means", MEANS)
def test_examples_use_a_stand_in_for_the_home_folder(site, home, means):
    home.write(".tool/state/log", "old")
    uses = {
        "append": "with open(D / 'notes.txt', 'a') as file: file.write('!')\n"
        "assert (D / 'notes.txt').read_text() == 'mine!'",
        "walk": "assert next(os.walk(D / 'src'))[1] == ['lib'] and list(D.glob('src/**/*.py'))",
        "remove": "shutil.rmtree(D / 'folder'); assert not (D / 'folder').exists()",
        "create": "(D / '.librc').write_text('token')",
        "resolve": "((D / 'docs').resolve() / 'new').write_text('x')",
        "database": "sqlite3.connect(D / 'db').execute('DROP TABLE t')",
        "child": "subprocess.run('cat ~/.tool/state/log > ~/.tool/state/config', shell=True, check=True)",
    }
    site.examples(
        MEANS[means], **{n: f"{IMPORTS}D = pathlib.Path.home()\n{c}" for n, c in uses.items()}
    )
    before = files_of(home.root)
    assert site.check().findings == ()
    assert files_of(home.root) == before


CACHING = """
import os, pathlib
FOLDER = pathlib.Path({folder}).expanduser()
def table():
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / 'table').exists():
        (FOLDER / 'table').write_text('built')
        open({log!r}, 'a').write('x')
    return (FOLDER / 'table').read_text()
"""


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize(
    "folder", ["'~/.cache/lib'", "'~/.lib'", "'~/lib_data'", "os.environ['LIB_CACHE_DIR']"]
)
def test_a_cache_in_the_home_folder_is_built_once(site, home, log, folder, monkeypatch):
    monkeypatch.setenv("LIB_CACHE_DIR", str(home.root / "caches/lib"))
    home.write(".cache/lib/other", "")
    call = ">>> import lib\n>>> lib.table()\n'built'\n"
    site.examples(CACHING.format(folder=folder, log=str(log)), f=call, g=call + ">>> 1")
    for _ in range(2):
        assert site.check(jobs=1, cache_dir=False).verdicts == ["passed", "passed"]
    assert log.read_text() == "x"
    assert [site.check().reference("g").cached for _ in range(2)] == [False, True]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("jobs", [1, 2])
def test_no_example_or_later_check_sees_what_one_left_in_the_home_folder(site, home, jobs):
    library = "import pathlib\nD = pathlib.Path.home()\n"
    library += "def log_in():\n    open(D / '.librc', 'x')\n"
    code = f"""{IMPORTS}from lib import D, log_in
assert (D / 'notes.txt').read_text() == 'mine'
(D / 'notes.txt').write_text('ours')
(D / '.app').mkdir(); (D / '.app/table').write_text('x')
os.makedirs(D / '.cache', exist_ok=True); open(D / '.cache/table', 'x')
shutil.rmtree(D / 'folder')
log_in()
"""
    site.examples(library, f=code, g=f"{code}os.abort()", h=f"{code}2", i=f"{code}3")
    for _ in range(2):
        checked = site.check(cache_dir=False, jobs=jobs)
        assert checked.verdicts == ["passed", "crashed", "passed", "passed"], checked.findings


@linux
def test_update_records_no_output_of_a_refused_write(site):
    command = f"rm {site.write('notes.txt', 'mine')}"
    site.examples(f=f">>> import os\n>>> os.system({command!r})\n0")
    before = files_of(site.root)
    assert "it was refused a write" in site.cli("update", "docs").stdout
    assert files_of(site.root) == before


def test_a_missing_relative_path_leads_to_the_working_copy(site):
    site.examples(f="open('data/notes.txt')", g="open('/absent/notes.txt')")
    checked = site.check()
    assert ["working-copy" in checked.finding(name).help for name in "fg"] == [True, False]


def test_a_new_file_beside_the_package_does_not_change_its_version(site):
    lookup = "import importlib.metadata\nlist(importlib.metadata.distributions(name='lib'))\n"
    site.examples(lookup, f=">>> 1\n1")
    site.check()
    site.write("src/run.log", "")
    assert site.check().reference("f").cached
    site.write("src/lib-2.dist-info/METADATA", "Name: lib")
    assert not site.check().reference("f").cached


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_the_cache_sees_through_the_stand_in(site, home):
    site.examples(
        f="import pathlib\nassert (pathlib.Path.home() / 'notes.txt').read_text() == 'mine'"
    )
    assert [site.check().reference("f").cached for _ in range(2)] == [False, True]
    home.write("notes.txt", "ours")
    assert site.check().verdicts == ["failed"]


def test_what_an_example_imports_is_compiled_only_once(site, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    site.write("src/late/__init__.py", "")
    site.examples(f="import late, os\nassert os.path.exists(late.__cached__)")
    assert [site.check(cache_dir=False).verdicts for _ in range(2)] == [["failed"], ["passed"]]


@linux
@pytest.mark.parametrize("means", MEANS)
def test_the_temporary_folder_may_lie_in_the_home_folder(site, means):
    with tempfile.TemporaryDirectory(dir="/tmp") as home:  # a path so short that it is used
        os.mkdir(f"{home}/t")
        site.examples(
            MEANS[means], f=f"import os\nopen('mine', 'w')\nassert {home!r} in os.getcwd()"
        )
        assert site.check(env={"HOME": home, "TMPDIR": f"{home}/t"}).verdicts == ["passed"]


@linux
def test_two_examples_may_make_one_cache_folder_at_once(site, home, log):
    library = f"""import os, time
def download():
    if not os.path.exists(folder := os.path.expanduser("~/.cache/lib/data")):
        print("x", end="", file=open({str(log)!r}, "a"), flush=True)
        while os.path.getsize({str(log)!r}) < 2: time.sleep(0.01)
        os.makedirs(folder)
"""
    site.examples(
        library, f=">>> import lib; lib.download()", g=">>> import lib\n>>> lib.download()"
    )
    assert site.check(jobs=2).verdicts == ["passed", "passed"]
