"""Keep a child process that runs `conf.py` or an extension from changing the project."""

import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..core.project_folder import project_folders
from ..worker.execution import network
from ..worker.guard.home import Home
from ..worker.guard.writes import guard
from ..worker.processes.folder import Folder
from ..worker.protocol import FileRules


def protect(docs: Path, path: Iterable[str], scratch: str) -> None:
    """From now on, a write in the project or the home folder fails, and so does the network."""
    if not _is_protected(scratch):
        protected = project_folders(docs, path)
        Home(scratch).create()
        guard.install(scratch)
        (folder := Folder(os.path.join(scratch, "job"))).create()
        os.environ["TMPDIR"] = tempfile.tempdir = folder.tmp
        rules = FileRules(
            protected=protected, writable=None, copied=None, start="", copies_only_start=False
        )
        guard.enforce(rules, (), folder)
        network.install_guard()
        sys.dont_write_bytecode = True


def _is_protected(scratch: str) -> bool:
    return os.path.isdir(os.path.join(scratch, "job"))
