"""Inputs that no trace shows: the project's other files, its repository and the environment."""

import os
import socket
import subprocess
import sys
import tempfile

import pytest
from support import Site, find_python, git, program, with_example

ROOT = "import os, pathlib, subprocess, sys\nROOT = pathlib.Path(__file__).parents[2]\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
NEXT_RUN = {
    "GITHUB_RUN_ID": "2",
    "GITHUB_SHA": "b",
    "RUNNER_NAME": "other",
    "CI_PIPELINE_ID": "2",
    "BUILD_NUMBER": "2",
    "HOSTNAME": "other",
    "INVOCATION_ID": "2",
}
PRELUDES = {
    "plain Python": "",
    "C code": "import numpy\n",
    "a process": "import subprocess\nsubprocess.run('exit', shell=True)\n",
    "a copy": "import os\nSETTINGS = dict(os.environ)\n",
}


def is_cached(site, **settings):
    reference = site.check(**settings).reference("f")
    assert reference.verdict == "passed"
    return reference.cached


def commit(site):
    git(site.root, "add", ".")
    git(site.root, "commit", "-q", "--allow-empty", "-m", "change")


@pytest.mark.parametrize("kind", PRELUDES)
def test_the_environment_counts_where_it_can_be_read_unseen(site, monkeypatch, kind):
    site.examples(PRELUDES[kind], f=">>> 1\n1")
    assert not is_cached(site)
    for name, value in NEXT_RUN.items():
        monkeypatch.setenv(name, value)
    assert is_cached(site)
    monkeypatch.setenv("LIMIT", "2")
    assert is_cached(site) == (kind == "plain Python")


def test_output_and_caches_do_not_count(site):
    site.examples(f=">>> 1\n1")
    site.conf()
    site.write(".gitignore", "/public/\n")
    git(site.root, "init", "-q")
    assert not is_cached(site)
    generated = (
        *("docs/_build/html/index.html", "build/lib/data.txt", "dist/lib.whl", "public/index.html"),
        *(".pytest_cache/v/x", ".coverage", "env/pyvenv.cfg", "run.log", "docs/.index.rst.swp"),
    )
    for text in ("1", "2"):
        for name in generated:
            site.write(name, text)
        assert site.build("text").returncode == 0
        with open(site.root / f"printed{text}", "w") as printed:
            command = [sys.executable, "-m", "sphinx_copyfrom", "check", "--format=json=found.json"]
            subprocess.run(command, cwd=site.root, stdout=printed, check=True)
        assert '"cached": true' in site.read("found.json")
    assert is_cached(site)


@pytest.mark.parametrize("name", ["build/table", "public/table", "ignored/table", ".hidden"])
def test_a_file_that_is_no_output_counts_whatever_its_name(site, name):
    site.examples(f=">>> 1\n1")
    site.write(".gitignore", "ignored\n")
    site.write(name, "1")
    git(site.root, "init", "-q")
    commit(site)
    assert [is_cached(site), is_cached(site)] == [False, True]
    site.write(name, "2")
    assert not is_cached(site)


def test_a_page_of_any_suffix_and_what_it_includes_do_not_count(site):
    site.examples(f=">>> 1\n1")
    site.conf("source_suffix = ['.rst', '.txt']")
    for word in ("one", "two"):
        site.write("docs/text.txt", f"{word}\n\n.. include:: ../part.inc")
        site.write("part.inc", word)
        assert is_cached(site) == (word == "two")


def test_a_file_that_changes_during_the_check_is_not_taken_for_checked(site):
    site.write("table", "1")
    rewrite = (
        'subprocess.run([sys.executable, \'-c\', \'open("table", "w").write("2")\'], cwd=ROOT)\n'
    )
    site.examples(ROOT + rewrite, f=">>> 1\n1")
    assert [is_cached(site), is_cached(site)] == [False, False]


@pytest.mark.parametrize(
    ("question", "change"),
    [("tag --list", ("tag", "v2")), ("rev-list --count HEAD", ("commit", "--allow-empty", "-mx"))],
)
def test_an_import_that_asks_git(site, question, change):
    ask = f"ANSWER = subprocess.check_output(['git', *{question.split()}], cwd=ROOT)\n"
    site.examples(ROOT + ask, f=">>> 1\n1")
    git(site.root, "init", "-q")
    commit(site)
    assert not is_cached(site)
    site.write("docs/other.rst", "Text")
    assert is_cached(site)
    git(site.root, *change)
    assert not is_cached(site)


def test_a_commit_does_not_count_for_a_program_that_cannot_find_the_repository(site):
    site.examples(PRELUDES["a process"], f=">>> 1\n1")
    git(site.root, "init", "-q")
    assert not is_cached(site)
    commit(site)
    assert is_cached(site)


def test_an_import_that_asks_a_server_is_never_cached(site):
    with socket.create_server(("127.0.0.1", 0)) as server:
        site.examples(f"import socket\nsocket.create_connection({server.getsockname()})\n", f="1")
        assert [is_cached(site), is_cached(site)] == [False, False]


def compile_c(path, source, *flags):
    command = [program("gcc"), "-shared", "-fPIC", "-o", path, "-x", "c", "-", "-x", "none", *flags]
    subprocess.run(command, input=source, text=True, check=True)


@linux
def test_a_library_that_another_one_links_to(site, log):
    inner, outer = log.with_name("libinner.so"), site.root / "src/lib/outer.so"
    site.examples(f=f">>> import ctypes\n>>> ctypes.CDLL({str(outer)!r}).outer()\n1")
    compile_c(inner, "int inner() { return 1; }")
    compile_c(outer, "int inner(); int outer() { return inner(); }", inner)
    assert [is_cached(site), is_cached(site)] == [False, True]
    compile_c(inner, "int inner() { return 2; }")
    assert site.check().verdicts == ["failed"]


@linux
def test_a_function_that_only_a_thread_of_c_code_calls(site):
    code = (
        "import ctypes, lib\nc, thread, result = ctypes.CDLL(None), ctypes.c_ulong(), ctypes.c_long()\n"
        "start = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_void_p)(lib.value)\n"
        "c.pthread_create(ctypes.byref(thread), None, start, None)\n"
        "c.pthread_join(thread, ctypes.byref(result))\nassert result.value == 1"
    )
    for value, verdict in ((1, "passed"), (2, "failed")):
        site.examples(f"def value(_):\n    return {value}\n", f=code)
        assert site.check().verdicts == [verdict]


@pytest.mark.parametrize(
    "shown",
    [
        "lib.core.LINE",
        "lib.core.f.__code__.co_firstlineno + 1",
        "lib.core.caught()",
        "print(lib.core.warned())",
    ],
)
def test_line_numbers(site, shown):
    core = {
        "lib.core.LINE": "import sys\n\nLINE = sys._getframe().f_lineno",
        "lib.core.caught()": "def caught():\n    try:\n        1 / 0\n    except Exception as e:\n        return e.__traceback__.tb_lineno",
        "print(lib.core.warned())": "import contextlib, io, warnings\ndef warned():\n    with contextlib.redirect_stderr(io.StringIO()) as s: warnings.warn('')\n    return s.getvalue().splitlines()[0]",
    }.get(shown, "\ndef f(): pass")
    expected = "...core.py:3: UserWarning:" if "warned" in shown else "3"
    site.examples("from . import core\n", f=f">>> import lib\n>>> {shown}\n{expected}")
    for header, verdict in (("", "passed"), ("# Licence\n", "failed")):
        site.write("src/lib/core.py", f"{header}{core}".encode())
        assert site.check().verdicts == [verdict]


def test_an_example_that_another_module_hands_to_another_package(site):
    site.write(
        "src/lib/cli.py", "import click\nfrom . import core\nmain = click.command()(core.main)"
    )
    site.examples("from . import cli\n", f=">>> import lib\n>>> lib.cli.main.help.count('!')\n0")
    for mark, verdict in (("", "passed"), ("!", "failed")):
        site.write("src/lib/core.py", with_example("main", f">>> 'a{mark}'"))
        assert site.check().verdicts == [verdict]


@linux
def test_a_project_on_a_ram_disk():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        site = Site(folder)
        for value, verdict in ((1, "passed"), (2, "failed")):
            site.examples(f"def value():\n    return {value}\n", f=">>> value()\n1")
            assert site.check().verdicts == [verdict]


def test_pathlib_that_was_imported_before_the_worker(site, log):
    python = find_python("3.10") or pytest.skip("no Python 3.10")
    site.write("early/sitecustomize.py", "import pathlib")
    site.examples(f=f"import pathlib\nassert not pathlib.Path({str(log)!r}).exists()")
    how = {"python": python, "env": {"PYTHONPATH": os.fspath(site.root / "early")}}
    assert not is_cached(site, **how)
    log.touch()
    assert site.check(**how).verdicts == ["failed"]
