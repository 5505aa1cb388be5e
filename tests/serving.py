"""Run `copyfrom serve` as a real process, and talk to it over loopback."""

import html
import http.client
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def heed_signals():
    """Under nohup or in a background job, these are ignored, and a child would inherit that."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


# On Windows only a console can send Ctrl-C, so the server raises it when its input is closed.
WITH_CTRL_C = """
import os, runpy, signal, threading
from sphinx_copyfrom.core.processes import take_standard_streams
pipe, _ = take_standard_streams()
threading.Thread(target=lambda: (os.read(pipe.fileno(), 1), signal.raise_signal(signal.SIGINT)), daemon=True).start()
runpy.run_module("sphinx_copyfrom", run_name="__main__")
"""


class Server:
    def __init__(self, folder, *arguments, env=os.environ, python=sys.executable, cache=None):
        self._scratch = tempfile.TemporaryDirectory()
        cache = cache or Path(self._scratch.name, "cache")
        self.temporary, self._log = Path(self._scratch.name, "tmp"), Path(self._scratch.name, "log")
        self.temporary.mkdir()
        self.mark = f"TMPDIR={self.temporary}"  # every process that it starts has this
        if os.name == "nt":
            start, how = ["-c", WITH_CTRL_C], {"stdin": subprocess.PIPE}
        else:
            start, how = ["-m", "sphinx_copyfrom"], {"preexec_fn": heed_signals}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [python, *start, "serve", "--port=0", *map(str, arguments)],
                cwd=folder,
                env={**env, "TMPDIR": str(self.temporary), "XDG_CACHE_HOME": str(cache)},
                stdout=log,
                stderr=log,
                start_new_session=True,
                **how,
            )
        found = self.until(lambda: re.search(r"http://127.0.0.1:(\d+)/", self.output()))
        self.url, self.port = found[0], int(found[1])

    def output(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def stop(self, how=signal.SIGINT):
        if os.name == "nt":
            self.process.stdin.close()
        elif self.process.poll() is None:
            os.killpg(self.process.pid, how)
        return self.process.wait(60)

    def until(self, condition, seconds=120, pause=0.05):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert self.process.poll() is None, self.output()
            assert time.monotonic() < deadline, self.output()
            time.sleep(pause)
        return value

    def request(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET", path, headers={"Connection": "close", **headers})
        return connection.getresponse()

    def get(self, path, **headers):
        with self.request(path, **headers) as response:
            return response.status, response.read().decode(errors="replace")

    def text(self, path):
        """What a reader sees, with the markup taken out."""
        return html.unescape(re.sub(r"<[^>]+>", "", self.get(path)[1]))

    def view(self, path="/page.html"):
        """The state that the page's script starts with."""
        return json.loads(html.unescape(re.search(r'data-view="([^"]*)"', self.get(path)[1])[1]))

    def states(self, path="/page.html"):
        return [badge.get("state") for badge in self.view(path)["badges"].values()]

    def shows(self, text, path="/page.html"):
        self.until(lambda: text in self.text(path))

    def settle(self):
        self.until(lambda: self.view("/index.html")["progress"] is None)
        assert self.view("/index.html")["problem"] is None, self.output()

    def megabytes(self):
        """The resident memory of the server and of each of its children. Linux only."""
        pid = self.process.pid
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        family = [pid, *(child for task in tasks for child in task.read_text().split())]
        pages = [int(Path(f"/proc/{member}/statm").read_text().split()[1]) for member in family]
        return [round(number * os.sysconf("SC_PAGE_SIZE") / 1e6, 1) for number in pages]
