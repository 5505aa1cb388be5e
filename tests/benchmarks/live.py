"""From a save to the new text being served, by `copyfrom serve` and by sphinx-autobuild."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from statistics import median

from serving import Server

from .timing import ENV, row, table, timed

SAVES, DOCSTRING_SAVES = 11, 5
PAGE, ADDRESS, STATEMENT = "kron_cn.rst", "kron_cn.html", ">>> out = paddle.kron(x, y)"


def saves(file, edit, fetch, number, pause):
    """The seconds that each of several saves took to arrive."""
    original, seconds = file.read_text(), []
    try:
        for save in range(number):
            time.sleep(pause)
            word, started = f"saved_{os.getpid()}_{save}_", time.perf_counter()
            file.write_text(edit(original, word))
            while word not in fetch():
                assert time.perf_counter() - started < 300
                time.sleep(0.01)
            seconds.append(time.perf_counter() - started)
    finally:
        file.write_text(original)
    return seconds


def in_the_page(text, word):
    return f"{text}\n{word}x\n"


def in_the_docstring(text, word):
    assert text.count(STATEMENT) == 1
    return text.replace(STATEMENT, f"{STATEMENT}; {word} = 1")


def spread(seconds):
    return f"median of {len(seconds)}, from {min(seconds):.2f} to {max(seconds):.2f}"


def measure(docs, python, config, library, scratch):
    """`config` points at `library`, a copy that may be edited."""
    table("From a save to its text being served")
    theirs = autobuild(docs, scratch)
    row("A page, sphinx-autobuild without the extension", median(theirs), spread(theirs))
    env = {"PYTHONPATH": str(library.parent)}
    importing = median(timed(python, "-c", "import paddle", env=env).seconds for _ in range(5))

    def fetch():
        return server.get(f"/{ADDRESS}")[1]

    started, server = time.perf_counter(), start(docs, config, scratch)
    try:
        first = first_page(server, started)
        row("The first page, after starting `serve`", first)
        server.until(lambda: "Up to date" in server.output(), 900, pause=1)
        ours = saves(docs / PAGE, in_the_page, fetch, SAVES, pause=2)
        row(
            "A page, `serve`",
            median(ours),
            f"{spread(ours)}; {median(theirs) / median(ours):.0f}× faster",
        )
        source = library / "tensor/math.py"
        ours = saves(source, in_the_docstring, fetch, DOCSTRING_SAVES, pause=4)
        row(
            "A docstring, `serve`",
            median(ours),
            f"{spread(ours)}; `import paddle` takes {importing:.2f}",
        )
    finally:
        server.stop()
    started, server = time.perf_counter(), start(docs, config, scratch)
    try:
        second = first_page(server, started)
        row("The first page, on a second start", second, f"{second / first:.0%} of the first")
    finally:
        server.stop()


def start(docs, config, scratch):
    return Server(docs, ".", "--config", config, env=ENV, cache=scratch / "user-cache")


def first_page(server, started):
    def is_written():
        return "copyfrom-live" in server.get(f"/{ADDRESS}")[1].partition("data-view")[0]

    server.until(is_written, pause=0.2)
    return time.perf_counter() - started


def autobuild(docs, scratch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    conf = scratch / "autobuild-conf"
    conf.mkdir()
    (conf / "conf.py").write_text((docs / "conf.py").read_text() + "extensions = []\n")
    command = ["sphinx_autobuild", "--port", port, "-q", "-c", conf, docs, scratch / "autobuild"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    process = subprocess.Popen([sys.executable, "-m", *map(str, command)], env=ENV, **quiet)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch():
        assert process.poll() is None
        with suppress(Exception):  # it serves files while they are being written
            return direct.open(f"http://127.0.0.1:{port}/{ADDRESS}").read().decode()
        return ""

    try:
        while not fetch():
            time.sleep(0.5)
        return saves(docs / PAGE, in_the_page, fetch, 5, pause=8)  # once it is idle again
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
