import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest

OUTCOMES = {
    "lib.good": "passed",
    "lib.good[2]": "passed",
    "lib.bad": "failure",
    "lib.idle": "skipped",
    "lib.gone": "failure",
    "stray-marker": "failure",
    "lib.good:1": "passed",
}
SERVER = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]


@pytest.fixture
def project(site):
    site.examples(good=">>> 1\n1", bad=">>> 1\n2", idle=">>> 1  # doctest: +SKIP(later)")
    site.page("lib.good", "lib.good", "lib.bad", "lib.idle", "lib.gone", "")
    site.write("docs/build/guide.md", "COPY-FROM: lib.good:1")
    site.write("pytest.ini", "[pytest]\n")
    return site


def outcomes(site, *arguments, paths=("docs",)):
    result = site.run("pytest", "--copyfrom", *paths, "--junitxml=junit.xml", *arguments)
    assert (site.root / "junit.xml").exists(), result.stdout + result.stderr
    cases = ElementTree.parse(site.root / "junit.xml").iter("testcase")
    kinds = ("failure", "error", "skipped")
    found = [(c.get("name"), next((e.tag for e in c if e.tag in kinds), "passed")) for c in cases]
    assert len(found) == len(dict(found))
    return dict(found)


def test_each_reference_is_a_test(project):
    assert outcomes(project) == OUTCOMES
    output = project.run("pytest", "--copyfrom", "docs/page.rst::lib.bad").stdout
    assert "docs/page.rst:8: error: the example of lib.bad printed other output" in output
    assert "1 failed in" in output


def test_nothing_happens_without_the_flag(project):
    assert project.run("pytest", "docs").returncode == pytest.ExitCode.NO_TESTS_COLLECTED
    assert not list(project.root.rglob(".copyfrom_cache"))


def test_keywords_and_last_failed(project):
    page = project.page("lib.good", "lib.bad", "lib.idle", "lib.bad")
    assert set(outcomes(project, "-k", "bad or idle")) == {"lib.bad", "lib.bad[2]", "lib.idle"}
    page.write_text("Moved down.\n\n" + page.read_text())
    assert outcomes(project, "--lf") == {"lib.bad": "failure", "lib.bad[2]": "failure"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "outcome"),
    [
        (["link/docs/page.rst"], "= 2 passed in"),
        (["docs/page.rst::lib.good[2]"], "= 1 passed in"),
        (["docs/page.rst", "--doctest-glob=*.rst"], "= 1 failed, 2 passed in"),
    ],
)
def test_a_named_page_is_no_doctest(project, arguments, outcome, tmp_path_factory):
    project.write("docs/page.rst", "COPY-FROM: lib.good\n\nCOPY-FROM: lib.good\n\n>>> 1 / 0\n")
    link = tmp_path_factory.mktemp("links") / "link"
    link.symlink_to(project.root)
    arguments = [argument.replace("link/", f"{link}/") for argument in arguments]
    assert outcome in project.run("pytest", "--copyfrom", *arguments).stdout


def test_a_lowered_severity_is_no_failure_and_no_pass(project):
    project.settings("severity.example-mismatch = 'warning'")
    assert outcomes(project, "-k", "bad") == {"lib.bad": "skipped"}


def test_bad_settings_are_a_usage_error(project):
    project.settings("timout = 1")
    result = project.run("pytest", "--copyfrom", "docs")
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "did you mean 'timeout'" in result.stderr


def test_two_local_workers(project):
    assert outcomes(project, "-n", "2") == OUTCOMES


@pytest.mark.slow
def test_two_socket_workers(project, tmp_path_factory):
    machines = [tmp_path_factory.mktemp("machine") for _ in range(2)]
    with ExitStack() as stack:
        arguments = ["--dist", "load", "-o", "testpaths=docs", "--max-worker-restart=0"]
        for machine in machines:
            shutil.copytree(project.root, machine, dirs_exist_ok=True)
            server = subprocess.Popen(SERVER, cwd=machine, stdout=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.kill)
            greeting = next(line for line in server.stdout if "127.0.0.1" in line)
            port = re.search(r", (\d+)\)", greeting)[1]
            arguments += ["--tx", f"socket=127.0.0.1:{port}//chdir={machine}"]
        assert outcomes(project, *arguments, paths=[]) == OUTCOMES
    assert all((machine / "docs/.copyfrom_cache").is_dir() for machine in machines)


@pytest.mark.parametrize(
    "flag",
    ["--ignore=docs/page.rst", "--ignore-glob=docs/*", "--deselect=docs/page.rst", "no page"],
)
def test_what_belongs_to_no_page_is_tested_whichever_pages_are_left_out(site, flag):
    site.examples(bad=">>> 1\n2")
    site.page("lib.gone")
    site.settings("run-docstrings = true\npackages = ['lib']\nextra-pages = ['../README.md']")
    site.write("README.md", "COPY-FROM: lib.absent")
    site.write("pytest.ini", "[pytest]\n")
    if flag == "no page":
        (site.docs / "page.rst").unlink()
        flag = "-q"
    assert outcomes(site, flag) == {"lib.bad": "failure", "README.md:lib.absent": "failure"}
