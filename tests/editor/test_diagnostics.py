"""What the editor server marks, and when."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
from support import Site, files_of, processes_with, wait_until, with_example

SCALE = '''
def scale(x, factor=2):
    """Multiply. See `lib.scale`.

    :param x: A number.
    :param factor: Another.

    >>> import lib
    >>> lib.scale(3)
    6
    """
    return x * factor
'''
LIB, PAGE = "src/lib/__init__.py", "docs/page.md"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")


@pytest.fixture(autouse=True)
def library(site):
    site.library(SCALE)
    site.settings("packages = ['lib']")


def test_unsaved_text_is_marked_exactly_and_no_file_is_written(site, editor):
    site.write(PAGE, "# Title\n")
    site.write("docs/other.rst", "Title\n=====\n")
    before, client = files_of(site.root), editor()
    for name, text in {
        PAGE: "# 标题\r\n\r\n😀 使用 `lib.scael` 吧\r\n",
        "docs/other.rst": "\f\n😀😀 使用 :func:`lib.scael`\n",
    }.items():
        client.open(name)
        assert client.diagnostics(name) == []
        client.type(name, text)
        (marked,) = client.diagnostics(name)
        assert (marked["code"], client.covered(name, marked["range"])) == ("unknown-name", "scael")
    client.notify("textDocument/didClose", textDocument={"uri": client.uri(PAGE)})
    client.wait(lambda: client.published[client.uri(PAGE)]["diagnostics"] == [])
    assert files_of(site.root) == before


def test_docstrings_are_checked_as_they_are_typed(site, editor):
    site.page("lib.scale")
    client = editor()
    client.open("docs/page.rst")
    client.open(LIB)
    assert client.diagnostics(LIB) == []
    text = client.text(LIB).replace("`lib.scale`", "`lib.scael`").replace(":param x", ":param y")
    new = 'def new():\n    """\n    >>> import lib\n    >>> lib.gone()\n    """\n\n\n'
    client.type(LIB, new + text.replace("scale(3)", "scale(3, by=2)"))
    lines = client.text(LIB).split("\n")
    marked = {
        (own["code"], lines[own["range"]["start"]["line"]].strip())
        for own in client.diagnostics(LIB)
    }
    assert marked == {
        ("unknown-name", ">>> lib.gone()"),
        ("unknown-name", '"""Multiply. See `lib.scael`.'),
        ("parameter-list", ":param y: A number."),
        ("bad-call", ">>> lib.scale(3, by=2)"),
    }
    client.stop()
    assert site.check().findings == (), "the cache has nothing of the unsaved text"


def test_an_included_file_is_marked_whether_or_not_it_is_open(site, editor):
    site.write("docs/page.rst", ".. include:: part.txt\n")
    site.write("docs/part.txt", "Text.\n\nCOPY-FROM: lib.gone\n")
    client = editor()
    client.open("docs/page.rst")
    client.diagnostics("docs/part.txt", ["missing-target"])
    client.open("docs/part.txt")
    client.type("docs/part.txt", "COPY-FROM: lib.scale:none\n")
    client.diagnostics("docs/part.txt", ["missing-name"])
    client.type("docs/page.rst", ".. include:: par\n")
    client.diagnostics("docs/page.rst", ["missing-include"])


def test_examples_run_on_a_save_and_never_on_a_keystroke(site, editor, log):
    site.settings("packages = ['lib']\nrun-inline = true")
    site.write(PAGE, "")
    client = editor()
    client.open(PAGE)
    text = f"```pycon\n>>> _ = open({str(log)!r}, 'a').write('x')\n>>> 1 + 1\n3\n```\n"
    client.type(PAGE, text)
    assert client.diagnostics(PAGE) == []
    assert [own["command"]["title"] for own in client.lenses(PAGE)] == ["Run this example"]
    assert not log.exists()
    client.save(PAGE)
    (before,) = client.diagnostics(PAGE, ["example-mismatch"])
    client.type(PAGE, "Text.\n\n" + text)
    (after,) = client.diagnostics(PAGE)
    assert after["range"]["start"]["line"] == before["range"]["start"]["line"] + 2
    assert client.lenses(PAGE)[0]["command"]["title"] == "Run this example (failed)"
    client.type(PAGE, text.replace("3\n", "2\n"))
    assert client.diagnostics(PAGE) == []


def test_pages_follow_the_library_the_settings_and_conf_py(site, editor):
    site.conf()
    site.write(PAGE, "COPY-FROM: lib.scale\n\nCOPY-FROM: lib.scale\n\nSee `lib.scale`.\n")
    client = editor()
    client.open(PAGE)
    client.open(LIB)
    client.diagnostics(PAGE, [])
    good = client.text(LIB)
    for text, rules in (
        (good.replace("x * factor", "x + factor"), ["example-mismatch"] * 2),
        (good + "def (", ["import-error"]),
        (good, []),
    ):
        client.type(LIB, text)
        client.save(LIB)
        client.diagnostics(PAGE, rules)
    # These come from outside the editor.
    site.library("")
    client.diagnostics(PAGE, ["missing-target", "missing-target", "unknown-name"])
    site.settings("pakages = ['lib']")
    (marked,) = client.diagnostics(PAGE, ["cannot-check"])
    assert "unknown setting 'pakages'" in marked["message"]
    site.settings("packages = ['lib']\nusage = false")
    client.diagnostics(PAGE, ["missing-target"] * 2)
    site.conf("suppress_warnings = ['copyfrom.missing-target']")
    client.diagnostics(PAGE, [])


def test_a_project_that_is_broken_when_it_is_opened_recovers(site, editor):
    site.write("pyproject.toml", "[project]\nname = 'lib'\n")
    site.write("mkdocs.yml", "site_name: [")
    site.write(PAGE, "See `lib.gone`.\n")
    client = editor()
    client.open(PAGE)
    (marked,) = client.diagnostics(PAGE, ["cannot-check"])
    assert "mkdocs.yml" in marked["message"]
    site.write("mkdocs.yml", "site_name: Lib\n")
    client.diagnostics(PAGE, ["unknown-name"])


@on_linux
def test_a_project_whose_process_dies_gets_another(site, editor):
    site.write(PAGE, "")
    client = editor()
    client.open(PAGE)
    client.diagnostics(PAGE, [])
    server = client.process.pid
    (child,) = Path(f"/proc/{server}/task/{server}/children").read_text().split()
    os.kill(int(child), signal.SIGKILL)
    wait_until(lambda: processes_with(client.mark) == [server])
    client.type(PAGE, "See `lib.gone`.\n")
    client.diagnostics(PAGE, ["unknown-name"])


def test_comments_and_the_baseline_excuse_findings(site, editor):
    entry = {"path": "page.md", "rule": "missing-target", "subject": "lib.old"}
    known = {"format": "copyfrom-baseline", "version": 1, "findings": [entry]}
    site.write("docs/known.json", json.dumps(known))
    site.settings("baseline = 'known.json'")
    comment = "<!-- copyfrom: ignore[missing-target] soon -->"
    site.write(
        PAGE, f"COPY-FROM: lib.old\n\n{comment}\n\nCOPY-FROM: lib.next\n\nCOPY-FROM: lib.gone\n"
    )
    client = editor()
    client.open(PAGE)
    assert ["'gone'" in own["message"] for own in client.diagnostics(PAGE)] == [True]


def test_each_project_of_a_workspace_has_its_own_library(tmp_path, editor):
    for name in "ab":
        project = Site(tmp_path / name)
        (project.docs / "copyfrom.toml").unlink()
        project.write("pyproject.toml", f"[project]\nname = '{name}'\n")
        project.library(f"def only_{name}(): pass\n")
        project.write("README.md", "See `lib.only_a`, and `lib.only_b`.\n")
        project.page()
    client = editor()
    for name, missing in (("a/README.md", "only_b"), ("b/README.md", "only_a")):
        client.open(name)
        assert [client.covered(name, own["range"]) for own in client.diagnostics(name)] == [missing]


@pytest.mark.parametrize("how", [{"options": {"runCode": False}}, {"arguments": ["--no-code"]}])
def test_a_client_can_forbid_all_code_of_the_project(site, editor, log, how):
    trap = f"open({str(log)!r}, 'a').close()\n"
    site.conf(trap)
    site.library(trap, SCALE)
    site.write("src/own_parser.py", trap)
    site.write("docs/part.txt", "")
    site.write("docs/page.rst", "COPY-FROM: lib.scale\n\nSee COPY-FROM: lib.scale\n")
    site.write(
        "docs/other.rst", "COPY-FROM: lib.scale\n\n.. include:: part.txt\n   :parser: own_parser\n"
    )
    env = {"PYTHONPATH": str(site.root / "src")}
    client = editor(*how.get("arguments", ()), options=how.get("options"), env=env)
    for name in ("docs/page.rst", "docs/other.rst", LIB):
        client.open(name)
        client.save(name)
        client.diagnostics(name)
    client.diagnostics("docs/page.rst", ["stray-marker"])
    assert client.at("completion", "docs/page.rst", "lib.") == client.lenses("docs/page.rst") == []
    assert client.at("hover", "docs/page.rst", "lib.") is None
    client.request(
        "workspace/executeCommand", command="copyfrom.run", arguments=[client.uri(LIB), 8]
    )
    client.actions("docs/page.rst", "See")
    client.stop()
    assert not log.exists()
    assert ["no code of the project may run" in text for text in client.messages] == [True]


@on_linux
@pytest.mark.parametrize("ending", ["asked", "killed", "abandoned"])
def test_a_hanging_example_delays_nothing_and_no_process_is_left(site, editor, log, ending):
    hang = f">>> import time; open({str(log)!r}, 'w').close(); time.sleep(600)"
    site.library(with_example("hang", hang), with_example("bad", ">>> 1\n2"))
    site.settings("packages = ['lib']\ntimeout = 600\njobs = 2")
    site.write(PAGE, "COPY-FROM: lib.hang\n\nCOPY-FROM: lib.bad\n")
    client = editor()
    client.open(PAGE)
    client.save(PAGE)
    wait_until(log.exists)
    client.diagnostics(PAGE, ["example-mismatch"])
    client.type(PAGE, client.text(PAGE) + "\nSee `lib.gone`.\n")
    client.diagnostics(PAGE, ["unknown-name", "example-mismatch"])
    titles = [own["command"]["title"] for own in client.lenses(PAGE)]
    assert titles == ["Run this example (running)", "Run this example (failed)"]
    assert len(processes_with(client.mark)) > 2
    if ending == "killed":
        os.kill(client.process.pid, signal.SIGKILL)
        client.process.wait()
    elif ending == "abandoned":  # as when the editor crashes
        client.process.stdin.close()
        client.process.wait(60)
    client.stop()
    wait_until(lambda: not processes_with(client.mark))
