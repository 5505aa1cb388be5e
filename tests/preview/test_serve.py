"""The live server, over HTTP."""

import os
import re
import shutil
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import function, processes_with, wait_until, with_example

PIXEL = bytes.fromhex("47494638396101000100000000") + b",\0\0\0\0\1\0\1\0\0\2\0;"
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def project(site):
    site.examples(f=">>> 1 + 1\n2")
    site.conf()
    return site


def files(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.parametrize("theme", ["alabaster", pytest.param("furo", marks=pytest.mark.slow)])
def test_the_site_ends_equal_to_a_clean_build(project, serve, theme):
    project.conf(
        f"html_theme = {theme!r}\nhtml_sidebars = {{}}\nhtml_static_path = ['_static']\n"
        "extensions += ['sphinx.ext.autodoc', 'sphinx.ext.viewcode']"
    )
    project.write("docs/_static/own.css", "a {}")
    project.write("docs/dot.gif", PIXEL)
    project.write(
        "docs/gone/old.rst", "Old\n===\n\nZebra.\n\n.. image:: ../dot.gif\n\n.. py:module:: old\n"
    )
    project.write(
        "docs/link.rst",
        "Link\n====\n\n:doc:`page` :download:`it <dot.gif>`\n\n.. include:: ../part.txt\n",
    )
    project.write("docs/auto.rst", "Auto\n====\n\n.. autofunction:: colorsys.rgb_to_hls\n")
    server = serve("docs")
    server.settle()
    assert "zebra" in server.get("/searchindex.js")[1]

    project.write("docs/_static/own.css", "b {}")
    server.until(lambda: server.get("/_static/own.css")[1] == "b {}")
    server.settle()
    project.write("part.txt", "First part.\n")
    server.shows("First part.", "/link.html")
    project.write("part.txt", "Second part.\n")
    server.shows("Second part.", "/link.html")
    shutil.rmtree(project.docs / "gone")
    project.write("docs/new/deep/page.md", "# Deep\n\nCOPY-FROM: lib.f\n\nCOPY-FROM: lib.nope\n")
    server.shows("1 + 1", "/new/deep/page.html")
    project.write("docs/new/deep/page.md", "# Deeper\n\nCOPY-FROM: lib.f\n\nCOPY-FROM: lib.nope\n")
    project.library(with_example("f", ">>> 2 + 2\n4"))
    project.write("docs/page.rst", "Renamed\n=======\n\nCOPY-FROM: lib.f\n")
    server.shows("2 + 2", "/new/deep/page.html")
    server.shows("Renamed", "/link.html")
    server.settle()

    project.build()
    (served,) = server.temporary.glob("*/served")
    live, clean = files(served), files(project.root / "out/html")
    assert live.keys() == clean.keys()
    added = rb'copyfrom-live-\w+ | data-copyfrom-at="[^"]*"'
    assert [name for name in clean if re.sub(added, b"", live[name]) != clean[name]] == []
    assert not any(b"copyfrom-live" in text or b"/_copyfrom" in text for text in clean.values())
    assert server.get("/gone/old.html")[0] == 404


def test_it_shares_the_cache_and_reruns_only_the_examples_that_an_edit_affects(site, serve, log):
    log.touch()

    def library(value):
        note = f">>> import lib, os\n>>> _ = os.write(os.open({str(log)!r}, os.O_WRONLY | os.O_APPEND), b'%s')\n"
        site.library(
            with_example("f", note % "f" + ">>> lib.f()\n1", f"return {value}"),
            with_example("g", note % "g" + ">>> lib.g()\n1", "return 1"),
        )

    library(1)
    site.page("lib.f", "lib.g")
    site.conf()
    site.cli("check")
    server = serve("docs")
    server.until(lambda: server.states() == ["passed", "passed"])
    server.settle()
    assert "2 from the cache" in server.text("/_copyfrom/findings")
    log.write_text("")
    library(2)
    server.until(lambda: server.states() == ["failed", "passed"])
    server.settle()
    assert log.read_text() == "f"
    assert "example-mismatch" in server.text("/_copyfrom/findings")


@pytest.mark.slow
def test_it_follows_symlinks_and_comes_to_rest_though_the_build_writes_a_source(project, serve):
    project.conf(
        "def setup(app):\n    app.connect('env-updated', lambda *_: [(app.srcdir / 'made.txt').write_text('x')][:0])"
    )
    project.write("README.rst", "Readme\n======\n")
    project.write("guide/page.rst", "Guide\n=====\n")
    (project.root / "src/lib/__init__.py").rename(project.root / "code.py")
    (project.root / "src/lib/__init__.py").symlink_to("../../code.py")
    (project.docs / "readme.rst").symlink_to("../README.rst")
    (project.docs / "linked").symlink_to("../guide")
    server = serve("docs")
    server.settle()
    assert server.states() == ["passed"]
    for name, address in ("README.rst", "/readme.html"), ("guide/page.rst", "/linked/page.html"):
        project.write(name, "Saved\n=====\n\nNew words.\n")
        server.shows("New words.", address)
    project.write("code.py", with_example("f", ">>> 2 + 2\n5"))
    server.until(lambda: server.states() == ["failed"])


def test_the_page_does_not_wait_for_an_example_and_a_save_does_not_restart_it(project, serve, log):
    gate, starts = log.with_name("gate"), log
    starts.touch()
    wait = f"import os, time\nopen({str(starts)!r}, 'a').write('.')\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    project.examples(f=wait)
    server = serve("docs")
    server.until(starts.read_text)
    project.write("docs/page.rst", "Edited\n======\n\nCOPY-FROM: lib.f\n")
    server.shows("Edited")
    assert server.states() == [None]
    gate.touch()
    server.until(lambda: server.states() == ["passed"])
    assert starts.read_text() == "."


@pytest.mark.slow
def test_an_installed_library_is_found_and_autodoc_follows_it(site, serve, monkeypatch):
    site.write("docs/copyfrom.toml", "")
    monkeypatch.setenv("PYTHONPATH", str(site.root / "src"))
    site.library("from .core import f\n")
    site.write("src/lib/core.py", function("f", "First words.\n\n>>> 1\n1"))
    site.write(
        "docs/page.rst", "Title\n=====\n\n.. autofunction:: lib.core.f\n\nCOPY-FROM: lib.f\n"
    )
    site.conf("extensions.append('sphinx.ext.autodoc')")
    server = serve("docs")
    server.shows("First words.")
    site.write("src/lib/core.py", function("f", "Other words.\n\n>>> 2\n2"))
    server.shows("Other words.")
    site.write("src/lib/core.py", "def f(:\n")
    server.until(lambda: server.view()["broken"])
    assert "SyntaxError" in server.view()["broken"]["message"]
    site.write("src/lib/core.py", function("f", "Third words.\n\n>>> 3\n3"))
    server.shows("Third words.")
    server.until(lambda: server.states() == ["passed"])


@pytest.mark.slow
def test_it_recovers_from_a_crash_a_hang_and_bad_settings(project, serve):
    project.write("tools/fault.py", "def setup(app):\n    import os; os._exit(7)\n")
    project.conf(
        "import sys; sys.path.append('../tools'); sys.path[-1] = __import__('os').path.abspath(sys.path[-1])\nextensions.append('fault')"
    )
    server = serve("docs")
    assert "exited with status 7" in server.until(lambda: server.view()["problem"])
    project.conf(f"open({str(project.root / 'hung')!r}, 'w')\nwhile True: pass")
    server.until((project.root / "hung").exists)
    project.settings("timeuot = 1")
    project.conf()
    server.until(
        lambda: (server.view()["problem"] or "").startswith("docs/copyfrom.toml: unknown setting")
    )
    project.settings("run = false")
    server.until(lambda: server.states() == ["not run"])
    project.write("docs/conf.py", "extensions = []")
    server.until(lambda: 'add "sphinx_copyfrom"' in (server.view()["problem"] or ""))


@pytest.mark.slow
def test_a_library_that_conf_imports_is_watched_though_no_build_has_worked(project, serve):
    project.write("docs/copyfrom.toml", "")
    project.library("def f(:\n")
    project.conf("import os, sys\nsys.path.insert(0, os.path.abspath('../src'))\nimport lib")
    server = serve("docs")
    assert "def f(:" in server.until(lambda: server.view()["problem"])
    project.library(with_example("f", ">>> 5\n5"))
    server.until(lambda: server.states() == ["passed"])


@pytest.mark.slow
def test_another_root_page_and_pages_that_autosummary_writes(project, serve):
    project.conf("root_doc = 'page'\nextensions += ['sphinx.ext.autosummary']")
    (project.docs / "index.rst").unlink()
    server = serve("docs")
    server.shows("1 + 1")
    with server.request("/") as response:
        assert response.getheader("Location") == "/page.html"
    project.write(
        "docs/page.rst", "T\n=\n\n.. autosummary::\n   :toctree: api\n\n   colorsys.rgb_to_hls\n"
    )
    server.shows("colorsys.rgb_to_hls(", "/api/colorsys.rgb_to_hls.html")


def test_findings_follow_the_page_and_nothing_outside_the_site_is_served(project, serve):
    project.write(
        "docs/page.rst",
        "T\n=\n\n.. py:function:: lib.f(wrong)\n\n:ref:`nowhere`\n\nCOPY-FROM: lib.f\n",
    )
    project.library(with_example("f", ">>> 1").replace("*args", "x"))
    server = serve("docs", "--claims", "--allow-host", "docs.test")
    server.settle()
    assert [finding["rule"] for finding in server.view()["findings"]] == [
        "signature-mismatch",
        "sphinx",
    ]
    assert "undefined label" in server.text("/_copyfrom/findings")
    project.write(
        "docs/page.rst", "Mended\n======\n\n.. py:function:: lib.f(x)\n\nCOPY-FROM: lib.f\n"
    )
    server.shows("Mended")
    server.settle()
    assert [server.view()[key] for key in ("findings", "errors", "warnings")] == [[], 0, 0]
    (root,) = server.temporary.glob("*/served")
    assert_serves_only(root, server, project)


@pytest.mark.slow
def test_findings_follow_notebooks_the_library_and_a_broken_baseline(project, serve):
    project.settings("baseline = 'known.json'")
    project.cli("check", "--write-baseline")
    book = '{"cells": [{"cell_type": "code", "source": "lib.%s"}]}'
    project.write("docs/page.rst", "T\n=\n\nCall ``lib.later``.\n\nCOPY-FROM: lib.f\n")
    project.write("docs/book.ipynb", book % "gone")
    server = serve("docs", "--usage")
    server.settle()
    assert [finding["rule"] for finding in server.view()["findings"]] == ["unknown-name"]
    server.shows("cell 1, line 1: lib has no attribute 'gone'", "/_copyfrom/findings")
    project.write("docs/book.ipynb", book % "lost")
    server.shows("lib has no attribute 'lost'", "/_copyfrom/findings")
    project.library(with_example("f", ">>> 1"), "later = lost = 1")
    server.until(lambda: "unknown-name" not in server.text("/_copyfrom/findings"))
    server.settle()
    assert server.view()["errors"] == 0

    sound = project.read("docs/known.json")
    project.write("docs/known.json", "<<<<<<< ours")
    server.until(lambda: "known.json" in (server.view()["problem"] or ""))
    project.write("docs/known.json", sound)
    server.until(lambda: server.view()["problem"] is None)
    server.until(lambda: server.states() == ["passed"])


@pytest.mark.slow
def test_a_page_with_a_missing_image_is_read_again_only_when_that_comes(project, serve):
    log = project.root / "read.log"
    project.conf(
        f"def setup(app):\n    app.connect('source-read', lambda _, name, t: print(name, file=open({str(log)!r}, 'a')))"
    )
    project.write("docs/art.rst", "Art\n===\n\n.. image:: pictures/dot.gif\n")
    server = serve("docs")
    server.settle()
    log.write_text("")
    project.write("docs/page.rst", "Edited\n======\n")
    server.shows("Edited")
    assert set(log.read_text().split()) == {"page"}
    project.write("docs/pictures/dot.gif", PIXEL)
    server.until(lambda: "_images/dot.gif" in server.get("/art.html")[1])
    assert server.get("/_images/dot.gif")[0] == 200


def test_nothing_outside_the_previews_is_served(site, serve):
    root = site.write("sites/page.html", "Title").parent
    assert_serves_only(root, serve("--sites", "sites", "--allow-host", "docs.test"), site)


def assert_serves_only(root, server, project):
    secret = project.write("secret.txt", "the secret")
    if os.name == "posix":
        (root / "link.txt").symlink_to(secret)
        (root / "folder").symlink_to(project.root)
        os.mkfifo(root / "pipe")
    up = os.path.relpath(secret, root).replace(os.sep, "/")
    spellings = [up.replace("..", dots) for dots in ("..", "%2e%2e", "%252e%252e", ".%2E")]
    spellings += [up.replace("/", slash) for slash in ("%2f", "%5c", "\\")]
    spellings += [
        secret.as_posix(),
        f"/{secret.as_posix()}",
        (root / "page.html").as_posix(),
        "link.txt",
        "folder/secret.txt",
        "pipe",
        "a%00b",
        "x" * 5000,
    ]
    for spelling in spellings:
        status, body = server.get(f"/{spelling}")
        assert (status, "the secret" in body) == (404, False), spelling
    hosts = ["localhost:1", "docs.test", "rebound.test", "127.0.0.1.rebound.test"]
    assert [server.get("/page.html", Host=host)[0] for host in hosts] == [200, 200, 400, 400]
    assert "<b>" not in server.get("/%3Cb%3E.html")[1]


@linux
@pytest.mark.slow
def test_200_quick_saves_with_20_streams(project, serve):
    server = serve("docs")
    server.settle()
    streams = [server.request("/_copyfrom/events?page=page.html") for _ in range(20)]

    def save_and_fetch(numbers):
        for number in numbers:
            project.write("docs/page.rst", f"Title\n=====\n\nSave {number}.\n\nCOPY-FROM: lib.f\n")
            for status, body in pool.map(server.get, ["/page.html", "/index.html"] * 2):
                assert (status, body.rstrip()[-7:]) == (200, "</html>")
        server.shows(f"Save {number}.")
        server.settle()
        assert f"Save {number}." in server.text("/page.html")
        return server.megabytes()

    with ThreadPoolExecutor(24) as pool:
        events = [pool.submit(stream.read) for stream in streams]
        try:
            warm, after = save_and_fetch(range(50)), save_and_fetch(range(50, 250))
            version = server.view()["version"]
        finally:
            server.stop()
    assert all(version.encode() in event.result().splitlines()[-2] for event in events)
    assert max(late - early for early, late in zip(warm, after, strict=True)) < 10


@linux
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.slow
def test_stopping_leaves_no_process(project, serve, log, how):
    started = log
    project.examples(f=f"open({str(started)!r}, 'w')\nwhile True: pass")
    server = serve("docs")
    server.until(started.exists)
    with server.request("/_copyfrom/events?page=page.html"):
        assert len(processes_with(server.mark)) > 3
        status = server.stop(signal.Signals[how])
    if how == "SIGKILL":
        wait_until(lambda: not processes_with(server.mark))
    else:
        assert (status, processes_with(server.mark), list(server.temporary.iterdir())) == (
            0,
            [],
            [],
        )
        assert "Traceback" not in server.output()


def test_a_port_in_use(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = project.cli("serve", "docs", "--port", port)
    assert result.returncode == 2
    assert f"port {port} is in use; choose another with --port" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "is not a folder"),
        (["src"], "has no conf.py"),
        (["--sites", "nowhere"], "is not a folder"),
        (["docs", "--sites", "src"], "leave out DOCS"),
        (["docs", "-D", "language"], "-D takes NAME=VALUE"),
        (["docs", "--watch", "nowhere"], "--watch takes a folder"),
        (["docs", "--editor", "vim"], "with {path} in it"),
        (["docs", "--jobs", "many"], "--jobs must be a whole number"),
        (["docs", "--allow-host", "*"], "takes a name"),
    ],
)
def test_bad_arguments(project, arguments, message):
    result = project.cli("serve", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
