"""Read a project's pages: from the cache, or else in parallel where that pays."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from ..core.processes import ChildCall
from ..library.cache.anchors import with_paths
from ..library.cache.results import Cache
from ..projects.conf import SYNTAX_NAMES
from ..projects.discovery import Project
from ..sources.document import Document
from ..sources.merging import merged
from ..sources.rewriting import read_rewritten

_PAGES_PER_PROCESS = 100  # fewer would not repay its start
_Pages = Iterator[tuple[Path, Document]]


def load_pages(
    project: Project, pages: Sequence[Path], whole: bool, cache: Cache | None, jobs: int
) -> _Pages:
    """Each page, in the order in which they become ready."""
    if cache is None or not pages:
        yield from _parse(project, pages, whole, jobs)
        return
    key = page_keys(project, whole, cache)
    unread = []
    for page in pages:
        if kept := cache.from_files(key(page)):
            yield page, from_portable(kept, cache)
        else:
            unread.append(page)
    for page, document in _parse(project, unread, whole, jobs):
        if not document.failures:
            portable = to_portable(document, cache)
            cache.keep_from_files(key(page), portable, [str(page), *document.included])
        yield page, document


def page_keys(project: Project, whole: bool, cache: Cache) -> Callable[[Path], object]:
    shorten = cache.anchors.shorten
    versions = [import_module(name).__version__ for name in ("docutils", "myst_parser")]
    versions.append(bool(find_spec("jupytext")))
    syntax = [project.conf.names.get(name) for name in SYNTAX_NAMES] + [project.conf.site]

    def key(page: Path) -> object:
        places = shorten(str(page)), shorten(str(project.root))
        return "page", places, project.markup(page), whole, versions, syntax

    return key


def joined(
    project: Project, page: Path, built: Document, own: Document | None, cache: Cache | None
) -> Document:
    """Sphinx's reading with our own parse, which is made again if a hook changed the text."""
    if own is None or (built.rewritten and (own.path or own.failures) and project.markup(page)):
        own = _load_rewritten(project, page, built, cache)
    return merged(built, own)


def _load_rewritten(project: Project, page: Path, built: Document, cache: Cache | None) -> Document:
    texts = [file.text for file in built.rewritten]
    key = cache and (page_keys(project, True, cache)(page), texts)
    if cache and (kept := cache.from_files(key)):
        return from_portable(kept, cache)
    from ..sources.parsing import read_page  # slow to import, and not needed with a full cache

    read = partial(read_page, project, page, whole=True)
    document = read_rewritten(read, page, built.rewritten, project.conf.encoding)
    if cache and not document.failures:
        cache.keep_from_files(key, to_portable(document, cache), [str(page), *document.included])
    return document


def with_moved_paths(document: Document, convert: Callable[[str], str]) -> Document:
    return msgspec.convert(_moved(msgspec.to_builtins(document), convert), Document)


def to_portable(document: Document, cache: Cache) -> Any:
    """As plain data, with paths that hold if the project moves."""
    return _moved(msgspec.to_builtins(document), cache.anchors.shorten)


def from_portable(data: Any, cache: Cache) -> Document:
    return msgspec.convert(_moved(data, cache.anchors.expand), Document)


def _moved(document: dict[str, Any], convert: Callable[[str], str]) -> Any:
    return {**with_paths(document, convert), "included": list(map(convert, document["included"]))}


def _parse(project: Project, pages: Sequence[Path], whole: bool, jobs: int) -> _Pages:
    left = dict.fromkeys(pages)
    processes = min(jobs, len(pages) // _PAGES_PER_PROCESS)
    if processes > 1:
        shares = [pages[number::processes] for number in range(processes)]
        for page, document in _parse_in_children(project, shares, whole):
            del left[page]
            yield page, document
    yield from _parse_here(project, left, whole)  # so the error of a child that failed shows here


def _parse_here(project: Project, pages: Iterable[Path], whole: bool) -> _Pages:
    for page in pages:
        from ..sources.parsing import read_page  # slow to import, and not needed with a full cache

        yield page, read_page(project, page, whole=whole)


def _parse_in_children(project: Project, shares: list[Sequence[Path]], whole: bool) -> _Pages:
    parsed: queue.SimpleQueue[tuple[Path, Document] | None] = queue.SimpleQueue()
    brief = Project(project.root, project.conf)

    def listen(child: Iterable[tuple[Path, Document]]) -> None:
        try:
            for pair in child:
                parsed.put(pair)
        finally:
            parsed.put(None)

    with ExitStack() as stack:
        for share in shares:
            child = ChildCall(partial(_parse_here, brief, share, whole))
            stack.callback(child.close)
            threading.Thread(target=listen, args=(child,), daemon=True).start()
        for _ in shares:
            yield from iter(parsed.get, None)
