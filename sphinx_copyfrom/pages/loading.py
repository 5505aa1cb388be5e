"""Read a project's pages: from the cache, else in parallel where that pays."""

from __future__ import annotations

import json
import queue
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO

from ..cache.results import Cache
from ..processes import start_our_own
from .content import PageContent, Wanted
from .projects import Project

_PAGES_PER_PROCESS = 100  # fewer would not repay its start


def load_pages(
    project: Project, wanted: Wanted, cache: Cache, jobs: int
) -> Iterator[tuple[Path, PageContent]]:
    """Each page, in the order in which they become ready."""
    shorten = cache.anchors.shorten
    versions = [import_module(name).__version__ for name in ("docutils", "myst_parser")]
    syntax = {
        name: value
        for name, value in project.conf.names.items()
        if name.startswith(("myst_", "primary_"))
    }
    reading = (versions, wanted, syntax, project.conf.encoding, shorten(str(project.root)))

    def question(page: Path) -> object:
        return "page", shorten(str(page)), project.markup(page), reading

    unread = []
    for page in project.pages:
        if kept := cache.from_files(question(page)):
            yield page, PageContent.from_json(kept, cache.anchors.expand)
        else:
            unread.append(page)
    for page, content in _parse(project, wanted, unread, jobs):
        if all(finding.rule != "unreadable-page" for finding in content.findings):
            files = [str(page), *content.included]
            cache.keep_from_files(question(page), content.to_json(shorten), files)
        yield page, content


def _parse(
    project: Project, wanted: Wanted, pages: list[Path], jobs: int
) -> Iterator[tuple[Path, PageContent]]:
    left = dict.fromkeys(pages)
    processes = min(jobs, len(pages) // _PAGES_PER_PROCESS)
    if processes > 1:
        for page, content in _parse_in_children(project, wanted, pages, processes):
            del left[page]
            yield page, content
    if left:  # a child that failed leaves its pages, whose error then shows here
        from .parsing import read_page

        yield from ((page, read_page(project, page, wanted)) for page in left)


def _parse_in_children(
    project: Project, wanted: Wanted, pages: Sequence[Path], count: int
) -> Iterator[tuple[Path, PageContent]]:
    """Plain subprocesses need no fork, and end at their next write if we are killed."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def talk(child: subprocess.Popen[bytes], share: Sequence[Path]) -> None:
        order = {
            "root": str(project.root),
            "wanted": vars(wanted),
            "conf": project.conf.names,
            "pages": list(map(str, share)),
        }
        pipes: list[IO[bytes]] = [pipe for pipe in (child.stdin, child.stdout) if pipe]
        with suppress(OSError), pipes[1] as answers:
            with pipes[0] as orders:
                orders.write(json.dumps(order).encode())
            for line in answers:
                lines.put(line)
        lines.put(b"")

    children = []
    try:
        for number in range(count):
            child = start_our_own(f"{__package__}.parsing", stdout=subprocess.PIPE)
            children.append(child)
            threading.Thread(target=talk, args=(child, pages[number::count]), daemon=True).start()
        for _ in children:
            for line in iter(lines.get, b""):
                try:
                    page, content = json.loads(line)
                except ValueError:
                    continue
                yield Path(page), PageContent.from_json(content)
    finally:
        for child in children:
            child.kill()
            child.wait()
