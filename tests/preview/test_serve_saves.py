"""Saves that must take effect at once, and the flags of sphinx-build."""

import os

import pytest
from support import with_example

pytestmark = pytest.mark.slow
HANG = "import time\nopen(%r, 'w').close()\ntime.sleep(3600)\n"


@pytest.fixture
def project(site):
    site.examples(f=">>> 1 + 1\n2")
    site.settings("timeout = 3600\njobs = 2")  # so a server that waits for a hang fails the test
    site.conf()
    return site


def test_every_save_of_an_unchanged_conf_restarts_the_build(project, serve):
    log = project.write("starts", "")
    text = f"with open({str(log)!r}, 'a') as log: log.write('.')"
    project.conf(text)
    server = serve("docs")
    for starts in range(2, 6):
        server.settle()
        os.utime(project.docs / "conf.py")
        server.until(lambda starts=starts: len(log.read_text()) >= starts)


@pytest.mark.parametrize("mended", ["src/lib/__init__.py", "docs/page.rst"])
def test_a_hanging_import_is_given_up_when_it_is_mended(project, serve, mended):
    started = project.root / "started"
    project.write("src/other.py", with_example("f", ">>> 1 + 1\n2"))
    project.library(HANG % str(started))
    server = serve("docs")
    server.until(started.exists)
    server.until(lambda: server.view()["progress"][0] == "Asking the library")
    if mended.endswith(".py"):
        project.library(with_example("f", ">>> 1 + 1\n2"))
    else:
        project.page("other.f")
    server.shows("1 + 1")
    server.until(lambda: server.states() == ["passed"])


def test_verdicts_come_one_by_one_and_a_save_ends_a_hang(project, serve, log):
    started = log
    project.settings("timeout = 3600\njobs = 2\nrun-inline = true")
    project.examples(hangs=HANG % str(started), f=">>> 1 + 1\n2")
    server = serve("docs")
    server.until(lambda: started.exists() and server.states() == [None, "passed"])
    project.write(
        "docs/page.rst", "T\n=\n\n.. copy-from:: lib.hangs\n   :no-run:\n\nCOPY-FROM: lib.f\n"
    )
    server.until(lambda: server.states()[0])
    server.settle()
    assert server.states() == ["not run", "passed"]

    started.unlink()  # now a block of the page itself hangs
    prompts = "".join(f">>> {line}\n" for line in (HANG % str(started)).splitlines())
    project.write("docs/page.rst", f"T\n=\n\n{prompts}")
    server.until(started.exists)
    project.write("docs/page.rst", "T\n=\n\n>>> 1 + 1\n3\n")
    server.until(lambda: [f["rule"] for f in server.view()["findings"]] == ["example-mismatch"])


def test_the_flags_of_sphinx_build(project, serve):
    data = project.write("data/version.txt", "1.0")
    project.conf(f"version = open({str(data)!r}).read()")
    project.write(
        "docs/guide/page.rst",
        "T\n=\n\nOf |release|, |version|.\n\n.. only:: draft\n\n   A draft.\n\nCOPY-FROM: lib.nope\n",
    )
    server = serve("docs", "-b", "dirhtml", "-D", "release=a=b", "-t", "draft", "--watch", "data")
    server.shows("Of a=b, 1.0.", "/guide/page/")
    server.settle()
    assert "A draft." in server.text("/guide/page/")
    assert server.states("/guide/page/") == ["missing"]
    assert 'href="/guide/page/index.html#copyfrom-' in server.get("/_copyfrom/findings")[1]
    project.write("data/version.txt", "2.0")
    server.shows("Of a=b, 2.0.", "/guide/page/")


def test_a_saved_docstring_is_shown_before_the_import_ends_and_is_then_confirmed(project, serve):
    gate = project.write("gate", "")
    waits = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
    project.library(waits, with_example("f", ">>> 1 + 1\n2"))
    server = serve("docs")
    server.shows("1 + 1")
    server.settle()
    gate.unlink()
    replaces = "f.__doc__ = f.__doc__.replace('2 + 2', '3 + 1')"
    project.library(waits, with_example("f", ">>> 2 + 2\n4"), replaces)
    server.shows("2 + 2")
    assert server.states() == [None]
    gate.touch()
    server.shows("3 + 1")
    server.until(lambda: server.states() == ["passed"])


def test_a_second_start_reads_only_what_changed_meanwhile(project, serve, tmp_path_factory):
    log, cache = project.write("read.log", ""), tmp_path_factory.mktemp("cache")
    extension = f"def setup(app):\n    app.connect('source-read', lambda _, name, t: print(name, file=open({str(log)!r}, 'a')))\n"
    project.write("docs/own.py", extension)
    project.conf(f"import sys; sys.path.append({str(project.docs)!r}); extensions.append('own')")
    project.write("docs/same.rst", "Same\n====\n\n:nonsense:`x`\n")
    project.write("docs/gone.rst", "Gone\n====\n")

    def start(*flags):
        log.write_text("")
        server = serve("docs", *flags, cache=cache)
        server.settle()
        return server, set(log.read_text().split()) - {"index"}  # it has a glob

    first, read = start()
    assert read == {"gone", "page", "same"}
    beside, read = start()
    assert read == {"gone", "page", "same"}
    first.stop(), beside.stop()

    (project.docs / "gone.rst").unlink()
    os.utime(project.write("docs/page.rst", "Older\n=====\n\nCOPY-FROM: lib.f\n"), (1, 1))
    project.library(with_example("f", ">>> 2 + 2\n4"))
    server, read = start()
    assert read == {"page"}
    assert ["Older" in server.text("/page.html"), "2 + 2" in server.text("/page.html")] == [
        True
    ] * 2
    assert server.get("/gone.html")[0] == 404
    assert "nonsense" in server.text("/_copyfrom/findings")
    server.stop()

    project.write("docs/own.py", f"{extension}# It may now change any page.\n")
    assert start()[1] == {"page", "same"}


@pytest.mark.slow
def test_autodoc_and_autosummary_follow_all_of_the_package(site, serve):
    source = 'import pathlib\ndef f():\n    "Old summary."\ndef g(): pass\ng.__doc__ = pathlib.Path(__file__).with_name("g.txt").read_text()'
    site.library(source)
    site.settings("packages = ['lib']")
    site.write("src/lib/g.txt", "Old data.")
    site.conf(
        f"import sys; sys.path.insert(0, {str(site.root / 'src')!r})\n"
        "extensions += ['sphinx.ext.autodoc', 'sphinx.ext.autosummary']"
    )
    site.write("docs/page.rst", "Table\n=====\n\n.. autosummary::\n\n   lib.f\n")
    site.write("docs/g.rst", "G\n=\n\n.. autofunction:: lib.g\n")
    site.write("docs/late.rst", "Late\n====\n\n.. autosummary::\n   :toctree: api\n\n   lib.late\n")
    server = serve("docs")
    server.shows("Old summary.")
    server.settle()
    site.library(source.replace("Old", "New"))
    server.shows("New summary.")
    server.settle()
    site.write("src/lib/g.txt", "New data.")
    server.shows("New data.", "/g.html")
    server.settle()
    assert "lib.late" in server.text("/_copyfrom/findings")
    site.write("src/lib/late.py", '"Late words."')
    server.shows("Late words.", "/api/lib.late.html")
    server.settle()
    assert "lib.late" not in server.text("/_copyfrom/findings")
