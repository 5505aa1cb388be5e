"""Fill the cache from another process, while Sphinx keeps one core busy with reading."""

from __future__ import annotations

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..pages.conf import Conf
from ..pages.projects import Project
from ..processes import collect_seldom, leave_with_parent, start_our_own
from ..settings import Settings
from . import read_pages
from .checker import Checker
from .claiming import questions_by_page, verify


class Warming:
    """It runs no example and reports nothing, so if it fails the check only takes longer."""

    def __init__(self, project: Project, settings: Settings) -> None:
        self._child = start_our_own(__name__, stdout=subprocess.DEVNULL)
        order = [
            str(project.root),
            project.conf.names,
            list(map(str, project.pages)),
            vars(settings),
        ]
        with suppress(OSError):
            assert self._child.stdin
            self._child.stdin.write(json.dumps(order).encode() + b"\n")
            self._child.stdin.flush()

    def end(self, *, wait: bool) -> None:
        if not wait:
            self._child.kill()
        self._child.wait()
        with suppress(OSError):
            assert self._child.stdin
            self._child.stdin.close()


def serve() -> None:
    root, names, pages, values = json.loads(sys.stdin.buffer.readline())
    leave_with_parent()
    collect_seldom()
    project = Project(Path(root), Conf(names), tuple(map(Path, pages)))
    with Checker(replace(Settings(**values), jobs=1), project.root) as checker:
        contents = read_pages(project, checker)
        checker.resolve(reference for page in contents.values() for reference in page.references)
        verify((q for page in questions_by_page(contents, checker).values() for q in page), checker)
