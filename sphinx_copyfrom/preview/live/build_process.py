"""The child process that keeps Sphinx running. It writes edited and open pages first."""

import os
import sys
import threading
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ...core.processes import environment_changes, without_full_collections
from ...extension import documents_of, objects_by_page, project_of, stored_documents
from ...library.interpreter import locate
from ...sources.document import Reference
from ...worker.processes.bytecode import distrust_stale_caches
from ..failures import explain, files_in
from .application import Application
from .channel import Channel
from .live_build import LiveBuild
from .messages import (
    EditsWritten,
    Failed,
    FilesChanged,
    PagesRead,
    Published,
    ReadPage,
    Restart,
    SiteWritten,
    StartBuild,
    Viewed,
    WatchFiles,
)
from .publishing import Publisher
from .resuming import record_files, resume
from .staleness import RestartDetector, own_modules

_PAUSE_SECONDS = 0.3  # before writing the other pages, so that the browser can reload first
_PAGES_AT_ONCE = 100  # pages whose references are resolved in one batch
_MAX_EDITED = 10  # more changed files than this, as after `git checkout`, get no priority


class BuildProcess:
    def __init__(self, channel: Channel) -> None:
        start: StartBuild = channel.first_message
        self._channel, self._start = channel, start
        missed = resume(start.work) if start.may_resume else set()
        self._build = LiveBuild(start.options.root, [start.options.flags], start.options.config)
        self._publisher = Publisher(start.work / "html", start.served)
        self._detector = RestartDetector()
        self._environment: dict[str, str] = {}
        self._path = list(sys.path)
        self._restart_requested = threading.Event()
        self._serial, self._changed = start.serial, start.changed | missed
        self._viewed: list[str] = start.viewed
        self._library_changed = False
        self._references: dict[str, list[Reference]] = {}
        self._pages: dict[str, str] = {}  # by address
        self._written: set[str] = set()
        self._packages: set[str] | None = None
        self._library: list[str] = []

    def on_message(self, message: object) -> None:
        """Runs in the reader thread, so a restart works even if the main thread hangs."""
        if not isinstance(message, FilesChanged):
            return
        self._build.interrupt()
        if how := self._detector.restart_kind(message.paths):
            self._restart_requested.set()
            self._channel.send(Restart(fresh=how == "fresh"))

    def work(self) -> None:
        nocolor()
        distrust_stale_caches()
        options, work = self._start.options, self._start.work
        try:
            with patch_docutils(options.root), docutils_namespace():
                self._environment = dict(os.environ)  # with what Sphinx itself has just set
                self._channel.progress("Starting Sphinx")
                self._sphinx = Application(
                    options.root, work, self._build, options.sphinx, self._channel.progress
                )
                self._detector.update(self._sphinx.app)
                self._report_sources()  # before the first read, which may hang in an import
                self._rebuild_loop()
        except (Exception, SystemExit) as error:
            self._report_sources(files_in(error))
            self._channel.send(Failed(explain(error), self._serial))
        finally:
            self._build.forget_library()

    def _rebuild_loop(self) -> None:
        is_first = True
        while not self._restart_requested.is_set():
            with without_full_collections():
                is_edit = not is_first and 0 < len(self._changed) <= _MAX_EDITED
                if is_edit and self._sphinx.are_pages(self._changed):
                    with self._sphinx.without_file_scan():
                        self._update(is_first)
                self._update(is_first)
            self._channel.send(EditsWritten(self._serial, self._sphinx.warnings.texts()))
            self._report_sources()
            if is_first:
                self._save()
            is_first = False
            if self._is_quiet(_PAUSE_SECONDS) and self._write_site():
                self._await_change()

    def _save(self) -> None:
        """So that neither a restart nor the next run of the server need read every page."""
        sphinx, detector = self._sphinx, self._detector
        if sphinx.save() and self._build.settings.cache_dir:
            pages = (str(sphinx.env.doc2path(docname)) for docname in sphinx.env.found_docs)
            setup = [*self._start.setup, *detector.setup_files()]
            record_files(self._start.work, setup, [*pages, *detector.inputs])

    def _await_change(self) -> None:
        while self._is_quiet(None):
            pass

    def _update(self, is_first: bool) -> None:
        edited = self._read(is_first)
        self._sphinx.prepare(whole=False, assets=is_first)
        if is_first:
            self._report_published(self._publisher.publish_assets())
        self._write_urgent_pages(edited if len(edited) <= _MAX_EDITED else [])

    def _read(self, is_first: bool) -> list[str]:
        sphinx, changed, self._changed = self._sphinx, self._changed, set()
        if self._library_changed:
            self._write_saved_docstrings(changed)
            self._build.forget_library()
            self._start_importing()
            self._packages = None  # a package may have appeared or moved
        self._library_changed, self._written = False, set()
        read = sphinx.read(changed)
        self._detector.update(sphinx.app)
        # A page that cannot be decoded has a finding, though Sphinx does not have it.
        present = sphinx.env.found_docs | stored_documents(sphinx.env).keys()
        fresh = sorted(present if is_first else present & {*read} | present - sphinx.env.found_docs)
        documents = documents_of(sphinx.app, fresh)
        self._references = {d: r for d, r in self._references.items() if d in present}
        self._references |= {
            d: c.references for d, c in zip(fresh, documents.values(), strict=True)
        }
        self._pages = {sphinx.address(docname): docname for docname in sphinx.env.found_docs}
        settings = self._build.settings
        variables = {**environment_changes(self._environment), **settings.env}
        pages, objects = zip(fresh, documents.items(), strict=True), objects_by_page(sphinx.app)
        self._channel.send(
            PagesRead(
                serial=self._serial,
                project=project_of(sphinx.app),
                settings=replace(settings, env=variables),
                home=sphinx.address(sphinx.app.config.root_doc),
                present=set(map(sphinx.address, present)),
                pages={sphinx.address(d): ReadPage(*page, objects.get(d, ())) for d, page in pages},
            )
        )
        if is_first:
            self._start_importing()
        return [d for d in read if os.path.realpath(sphinx.env.doc2path(d)) in changed]

    def _write_saved_docstrings(self, changed: set[str]) -> None:
        """Into the open pages, at once. They are written again when the import has ended."""
        objects = self._build.anticipate(changed)
        for docname in filter(None, map(self._pages.get, self._viewed)):
            references = self._references[docname]
            is_shown = any(reference.object_path in objects for reference in references)
            if is_shown and self._build.has_fetched(references):
                self._sphinx.prepare(whole=False, assets=False)
                self._write(docname)

    def _start_importing(self) -> None:
        self._build.expect(r for page in self._references.values() for r in page)

    def _report_sources(self, files: Iterable[str] = ()) -> None:
        """Tell the server what to watch."""
        settings = self._build.settings
        named = {r.object_path.partition(".")[0] for p in self._references.values() for r in p}
        packages = set(settings.packages or named)
        if packages != self._packages:
            self._packages = packages
            self._library = [place for p in locate(settings, packages).values() for place in p]
        self._channel.send(
            WatchFiles(
                library=self._library,
                path=[*settings.path, *(p for p in sys.path if p not in self._path)],
                folders=self._detector.folders,
                files=[
                    *files,
                    *own_modules(),
                    *self._detector.inputs,
                    *filter(None, [settings.baseline]),
                ],
                cache=settings.cache_dir,
            )
        )

    def _is_quiet(self, seconds: float | None) -> bool:
        """Wait for messages, and write newly opened pages. Returns False if a file changed."""
        is_changed = False
        for message in self._channel.take(seconds):
            if isinstance(message, Viewed):
                self._viewed = message.addresses
            elif isinstance(message, FilesChanged):
                self._build.resume()
                is_changed, self._serial = True, message.serial
                self._changed.update(message.paths)
                self._library_changed |= message.in_library
        if not is_changed:
            self._write_urgent_pages([])
        return not is_changed

    def _write_urgent_pages(self, edited: list[str]) -> None:
        viewed = [self._pages[address] for address in self._viewed if address in self._pages]
        if docnames := [d for d in dict.fromkeys([*edited, *viewed]) if d not in self._written]:
            self._publisher.track_outputs(self._sphinx.outputs(docnames))
            for docname in docnames:
                if self._fetch(docname, docnames):
                    self._write(docname, with_attachments=True)

    def _fetch(self, docname: str, upcoming: Iterable[str]) -> bool:
        """Get the examples of a page, and of those to come. False if a save came first."""
        if not self._build.has_fetched(self._references[docname]):
            self._channel.progress("Asking the library")
            self._report_sources()  # the import may hang, and a save must then be seen
            self._build.prefetch(r for d in (docname, *upcoming) for r in self._references[d])
        return self._build.has_fetched(self._references[docname])

    def _write(self, docname: str, with_attachments: bool = False) -> None:
        sphinx, names = self._sphinx, [self._sphinx.address(docname)]
        sphinx.write(docname)
        self._written.add(docname)
        if with_attachments:
            sphinx.copy_attachments()
            self._publisher.track_outputs(sphinx.attachments())
            names = [*sphinx.attachments(), *names]
        self._report_published(self._publisher.publish(names))

    def _report_published(self, names: list[str]) -> None:
        if names:
            self._channel.send(Published(names))

    def _write_site(self) -> bool:
        """Write the whole site, unless a change comes first."""
        sphinx = self._sphinx
        # Small pages first: a save must wait until the current page is written.
        docnames = sorted(sorted(sphinx.env.found_docs), key=sphinx.size)
        sphinx.prepare(whole=True, assets=True)
        self._publisher.track_outputs(sphinx.outputs(docnames))
        self._written = set()
        for done, docname in enumerate(docnames):
            if not self._is_quiet(0):
                return False
            self._channel.progress("Writing pages", done, len(docnames))
            if docname not in self._written:
                if not self._fetch(docname, islice(docnames, done, done + _PAGES_AT_ONCE)):
                    self._await_change()
                    return False
                self._write(docname)
        self._save()
        if not self._is_quiet(0):
            return False
        sphinx.finish()
        self._report_published(self._publisher.mirror(sphinx.outputs(docnames)))
        self._channel.send(SiteWritten(self._serial, sphinx.warnings.texts()))
        return True


def serve() -> None:
    channel = Channel()
    process = BuildProcess(channel)
    channel.serve(process.work, process.on_message)
