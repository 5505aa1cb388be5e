"""A long-lived Sphinx application that builds one step at a time.

The steps mirror `Builder.build`, which cannot be paused or reordered.
"""

import gc
import os
import pickle
import shutil
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from docutils import nodes
from sphinx.application import ENV_PICKLE_FILENAME
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.util.parallel import SerialTasks

from ...core.files import write_atomically
from ...core.progress import Progress
from ...extension import Build, HostedSphinx, project_of
from ...library.cache.files import is_module
from ...projects.conf import SphinxOptions
from ...sources.parsing import read_page
from ..places.recording import record_block_sources


class Warnings:
    """Replaces Sphinx's warning stream. Repeating a build step discards its old warnings."""

    def __init__(self) -> None:
        self.by_step: dict[str, list[str]] = {}
        self._step = "start"

    def begin(self, step: str) -> None:
        self._step = step
        self.by_step.pop(step, None)

    def write(self, text: str) -> None:
        if text.strip():
            self.by_step.setdefault(self._step, []).append(text.strip())

    def texts(self) -> list[str]:
        """Steps may repeat one another, but within a step each copy is a fault of its own."""
        counts: Counter[str] = Counter()
        for texts in self.by_step.values():
            counts |= Counter(texts)
        return sorted(counts.elements())

    def flush(self) -> None:
        pass


class Application:
    def __init__(
        self, root: Path, work: Path, build: Build, options: SphinxOptions, progress: Progress
    ) -> None:
        self.warnings = Warnings()
        self.app = app = HostedSphinx(root, work, build, self.warnings, options)
        record_block_sources(app)
        self.env, self.builder = app.env, cast(StandaloneHTMLBuilder, app.builder)
        self._progress = progress
        self._changed: Collection[str] = ()
        self._queue: dict[str, int] = {}
        self._is_new = self._unsaved = True
        kept = vars(self.env).get("copyfrom_warnings", {})
        self.warnings.by_step |= {k: v for k, v in kept.items() if k.startswith("read ")}
        vars(self.env)["copyfrom_warnings"] = self.warnings.by_step
        self._summary_pages: set[str] = vars(self.env).setdefault("copyfrom_summaries", set())
        self.builder.parallel_ok, self.builder.finish_tasks = False, SerialTasks()
        app.connect("env-get-outdated", self._on_get_outdated)
        app.connect("env-before-read-docs", self._on_before_read, priority=999)
        app.connect("env-purge-doc", self._on_purge)
        app.connect("doctree-read", self._on_read)

    def read(self, changed: Collection[str]) -> list[str]:
        """Read outdated pages and return their names. `changed` files are always outdated."""
        self._changed = changed
        self.warnings.begin("survey")
        if self._is_new:
            self.builder.compile_update_catalogs()
        known = len(self.env.all_docs)
        read = self.builder.read()
        self._note_missing_includes(read)
        self.warnings.begin("numbering")
        list(self.env.check_dependents(self.app, set(read)))
        self.env.toctree_includes = dict(sorted(self.env.toctree_includes.items()))
        if self._is_new:
            gc.collect()
            gc.freeze()  # or the collector would walk the whole environment during an edit
        self._unsaved = self._unsaved or bool(read) or len(self.env.all_docs) != known
        self._is_new = False
        return read

    def are_pages(self, files: Iterable[str]) -> bool:
        """Whether every file is a page that Sphinx has read before and that still exists."""
        return all(self.env.path2doc(f) in self.env.all_docs and os.path.isfile(f) for f in files)

    @contextmanager
    def without_file_scan(self) -> Iterator[None]:
        """Skip Sphinx's scan of all source files, which takes most of the time of a rebuild."""
        state = vars(self.env)
        state["find_files"] = lambda *_: None
        state["get_outdated_files"] = lambda *_: (set(), set(), set())
        try:
            yield
        finally:
            del state["find_files"], state["get_outdated_files"]

    def _note_missing_includes(self, docnames: Iterable[str]) -> None:
        """Depend on missing includes too. Sphinx does not, so it would miss their creation."""
        for docname in docnames:
            if self.warnings.by_step.get(f"read {docname}"):  # a missing file gives a warning
                page = Path(self.env.doc2path(docname))
                for file in read_page(project_of(self.app), page).included:
                    self.env.dependencies.setdefault(docname, set()).add(cast(Any, Path(file)))

    def _on_get_outdated(
        self, app: object, _: object, added: set[str], changed: set[str], removed: set[str]
    ) -> list[str]:
        if not self._is_new:
            # Sphinx would read a page that names a missing image again, at every save.
            changed -= {d for d in changed - self.env.reread_always if self._is_untouched(d)}
        env, root, names = self.env, str(self.app.srcdir), set(map(os.path.basename, self._changed))

        def is_changed(file: str) -> bool:
            if self._is_new and is_module(file):
                return True
            return os.path.basename(file) in names and (
                os.path.realpath(os.path.join(root, file)) in self._changed
            )

        pages = [env.path2doc(path) for path in self._changed if path.startswith(root)]
        pages += [
            d for d, files in env.dependencies.items() if any(map(is_changed, map(str, files)))
        ]
        # After a restart, the saved environment may be out of date for these.
        unsure = (*env.glob_toctrees, *self._summary_pages) if self._is_new else ()
        return [*filter(None, pages), *unsure]

    def _on_read(self, app: object, doctree: nodes.document) -> None:
        """An autosummary table shows docstrings, but tells Sphinx of no module that it used."""
        if any(node.tagname == "autosummary_table" for node in doctree.findall(nodes.comment)):
            self._summary_pages.add(self.env.docname)

    def _is_untouched(self, docname: str) -> bool:
        files = [self.env.doc2path(docname), *self.env.dependencies.get(docname, ())]
        present = filter(Path.exists, (Path(self.app.srcdir, file) for file in files))
        return all(file.stat().st_mtime_ns < self.env.all_docs[docname] * 1000 for file in present)

    def _on_before_read(self, app: object, env: object, docnames: list[str]) -> None:
        self._queue = {docname: number for number, docname in enumerate(docnames)}

    def _on_purge(self, app: object, env: object, docname: str) -> None:
        self.warnings.begin(f"write {docname}")
        self.warnings.begin(f"read {docname}")
        self._summary_pages.discard(docname)
        self._progress("Reading pages", self._queue.get(docname, 0), len(self._queue))
        # Sphinx caches doctrees, and would write the old version of a page that is read again.
        state = vars(self.env)
        for cache in ("_pickled_doctree_cache", "_write_doc_doctree_cache"):
            state.get(cache, {}).pop(docname, None)
        state.pop("master_doctree", None)

    def save(self) -> bool:
        """Pickle the environment. False if nothing has changed since the last time."""
        was_unsaved = self._unsaved
        if was_unsaved:
            file = Path(self.app.doctreedir, ENV_PICKLE_FILENAME)
            write_atomically(file, pickle.dumps(self.env, pickle.HIGHEST_PROTOCOL))
        self._unsaved = False
        return was_unsaved

    def prepare(self, *, whole: bool, assets: bool) -> None:
        """Prepare to write pages. Only a `whole` build makes the search index."""
        builder: Any = self.builder
        if whole:
            self.warnings.begin("consistency")
            self.env.check_consistency()
            Path(builder.outdir, builder.searchindex_filename).unlink(missing_ok=True)
            # viewcode would keep its pages, whose sidebars may be out of date.
            shutil.rmtree(Path(builder.outdir, "_modules"), ignore_errors=True)
            for name, table in vars(self.env).items():
                if name.startswith("_search_index_"):  # or deleted pages would stay in the index
                    table.clear()
        self.warnings.begin("assets" if assets else "preparation")
        builder.images.clear()
        self.app.emit("write-started", builder)
        builder.prepare_writing(set(self.env.found_docs))
        if assets:
            builder.copy_assets()
        if not whole:
            builder.indexer = None

    def write(self, docname: str) -> None:
        self.warnings.begin(f"write {docname}")
        builder: Any = self.builder
        (getattr(builder, "write_documents", None) or builder._write_serial)({docname})

    def copy_attachments(self) -> None:
        self.warnings.begin("attachments")
        self.builder.copy_image_files()
        self.builder.copy_download_files()

    def finish(self) -> None:
        self.warnings.begin("attachments")
        self.builder.finish()
        self.app.emit("build-finished", None)

    def size(self, docname: str) -> int:
        return Path(self.app.doctreedir, f"{docname}.doctree").stat().st_size

    def address(self, docname: str) -> str:
        file = Path(self.builder.get_outfilename(docname))
        return file.relative_to(self.builder.outdir).as_posix()

    def attachments(self) -> list[str]:
        return [
            *(f"_images/{name}" for name in self.builder.images.values()),
            *(f"_downloads/{Path(name).as_posix()}" for _, name in self.env.dlfiles.values()),
        ]

    def outputs(self, docnames: Iterable[str]) -> list[str]:
        """The output files of these pages, of the indices and of attachments."""
        suffix = self.app.config.html_sourcelink_suffix
        names = [self.address(index[0]) for index in self.builder.domain_indices]
        for docname in docnames:
            source = Path(self.env.doc2path(docname, False)).as_posix()
            names += [self.address(docname), f"_sources/{source.removesuffix(suffix)}{suffix}"]
        return names + self.attachments()
