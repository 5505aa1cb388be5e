"""Run `python -m MODULE` in a fork of a process that has done its imports already.

Each run is still a real process with its own folder, environment and exit status. Only the imports
are shared, and they are most of the time of a small build.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

SECONDS = 240
OURS = "sphinx.util.matching sphinx_copyfrom.sources.markdown sphinx_copyfrom.sources.parsing"
IMPORTS = {
    "sphinx": "sphinx.cmd.build myst_parser.sphinx_ext.main myst_parser.parsers.sphinx_ "
    "myst_parser.sphinx_ext.myst_refs pygments.lexers.python sphinx_copyfrom.extension " + OURS,
    "sphinx_copyfrom": f"{OURS} sphinx_copyfrom.cli sphinx_copyfrom.engine.api",
    # pytest warns of a plugin that is imported already, so this has none of ours.
    "pytest": "pytest msgspec sphinx.util.matching myst_parser.mdit_to_docutils.base",
}
BUSY = threading.Lock()


def start_up(env):
    """The variables that act as Python starts, and so could not act on a fork."""
    return {
        name: value for name, value in env.items() if name.startswith(("PYTHON", "LC_", "LANG"))
    }


START_UP = start_up(os.environ)


@cache
def parent_for(module):
    command = [sys.executable, __file__, module]
    parent = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(parent.communicate)
    return parent


def run(module, arguments, cwd, env):
    """Like `subprocess.run`, which it falls back on where a fork would not be the same."""
    command = [sys.executable, "-m", module, *arguments]
    text = {"encoding": "utf-8", "errors": "replace"}
    may_fork = sys.platform == "linux" and module in IMPORTS and start_up(env) == START_UP
    if not (may_fork and BUSY.acquire(blocking=False)):
        how = {"capture_output": True, "timeout": SECONDS, "check": False}
        return subprocess.run(command, cwd=cwd, env=env, **how, **text)
    try:
        with tempfile.TemporaryDirectory() as folder:
            parent = parent_for(module)
            print(json.dumps([arguments, str(cwd), env, folder]), file=parent.stdin, flush=True)
            status = int(parent.stdout.readline())
            streams = (Path(folder, number).read_text(**text) for number in "12")
            return subprocess.CompletedProcess(command, status, *streams)
    finally:
        BUSY.release()


def become(module, arguments, cwd, env, folder):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (1, 2):
        os.dup2(os.open(f"{folder}/{number}", os.O_WRONLY | os.O_CREAT), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:], sys.path[0] = arguments, cwd
    signal.alarm(SECONDS)
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def serve(module):
    names = IMPORTS[module].split()
    if module == "sphinx":
        names += importlib.import_module("sphinx.application").builtin_extensions
    for name in names:
        importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if not (pid := os.fork()):
            return become(module, *json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
    return None


if __name__ == "__main__":
    serve(sys.argv[1])
