"""Make, in a fork server, the imports with which several examples begin.

They are guarded as they would be in an example. If they do anything that an example would have
shown, such as print or warn, the server is given up, and each example makes them itself.
"""

from __future__ import annotations

import os
import signal
import sys
import tempfile
from contextlib import suppress

from ..execution import network
from ..execution.printing import StdoutCopy
from ..execution.warning_watch import watch_warnings
from ..guard.writes import guard
from ..protocol import Job, SharedImports
from .children import redirect_output
from .folder import Folder, remove_tree, size_of


def import_quietly(request: SharedImports, job: Job) -> bool:
    """Whether all were imported, and left no mark. It raises what an import raises."""
    home = tempfile.gettempdir()
    folder = Folder(os.path.join(os.path.realpath(tempfile.mkdtemp(prefix="")), "0"))
    folder.create()
    redirect_output(folder)
    if request["watch_prints"] and not isinstance(sys.stdout, StdoutCopy):
        sys.stdout = StdoutCopy(sys.stdout)  # a module may keep this object
    os.chdir(folder.cwd)
    os.environ["TMPDIR"] = tempfile.tempdir = folder.tmp
    guard.watch(folder)
    marks: list[object] = []
    network.listeners.append(lambda _: os._exit(0))
    stop_watching = watch_warnings(folder.script, job["modules"][0], lambda *_: marks.append(_))
    threads = len(sys._current_frames())
    on_alarm = signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(int(job["import_timeout"]) + 1)
    for step in request["imports"]:
        statement = "from {} import {}" if ":" in step else "import {}"
        exec(compile(statement.format(*step.split(":")), folder.script, "exec"), {})
    signal.alarm(0)
    if on_alarm is not None and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL:
        signal.signal(signal.SIGALRM, on_alarm)
    stop_watching()
    network.listeners.pop()
    sys.stdout.flush()
    has_moved = os.getcwd() != folder.cwd or tempfile.tempdir != folder.tmp
    marks += [*folder.events(), *os.listdir(folder.cwd), *os.listdir(folder.tmp)]
    is_busy = len(sys._current_frames()) > threads or _has_children()
    is_quiet = not (marks or has_moved or is_busy or size_of(folder.stdout))
    # Examples must not meet in a folder whose path a module has kept.
    os.chdir(home)
    os.environ["TMPDIR"] = tempfile.tempdir = home
    remove_tree(os.path.dirname(folder.root))
    return is_quiet and not guard.home.changes.has_any


def _has_children() -> bool:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return True
    return False
