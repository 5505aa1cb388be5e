"""Turn saves into requests to the two children, and their answers into state."""

import asyncio
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ...core.wording import printable
from ...library.cache.files import is_module
from ...reports.summary import summary
from .channel import Child
from .messages import (
    Badge,
    Badges,
    EditsWritten,
    Failed,
    FilesChanged,
    LiveOptions,
    PagesChecked,
    PagesRead,
    Published,
    Restart,
    SiteChecked,
    SiteWritten,
    Stage,
    StartBuild,
    Superseded,
    Viewed,
    WatchFiles,
)
from .state import Role, State
from .watching import WatchedPaths, Watcher

_MAX_VIEWED = 8
_ECHO_SECONDS = 1  # how long after a build the files that it wrote may still be reported


class LiveSite:
    def __init__(self, options: LiveOptions, work: Path, sphinx_work: Path) -> None:
        self.state, self.served = State(), work / "served"
        self._options, self._work, self._sphinx_work = options, work, sphinx_work
        self._is_first_start = True
        self._builder: Child | None = None
        self._checker: Child | None = None
        self._exiting: set[asyncio.Task[None]] = set()
        self._starting: asyncio.Task[None] | None = None
        self._needs_fresh_start = False
        self._serial = self._started_at = 0
        self._unbuilt_paths: set[str] = set()
        self._library: list[str] = []
        self._viewed: list[str] = []
        self._streams: Counter[str] = Counter()
        self._last_printed = ""
        self._printed_warnings: list[str] = []
        self._last_read: PagesRead | None = None
        self._last_busy = time.monotonic()
        root = options.root
        files = [p / n for p in (root, *root.parents) for n in ("copyfrom.toml", "pyproject.toml")]
        files = [options.config] if options.config else files
        files = [file for file in files if file.exists() or file.parent in (root, root.parent)]
        self._settings_files = _real([root / "conf.py", root / "docutils.conf", *files])

    def start(self) -> None:
        loop = asyncio.get_running_loop()
        self.served.mkdir()
        root, work = _real([self._options.root]), _real([self._work, self._sphinx_work])
        self._watcher = Watcher(
            WatchedPaths(
                root | _real(self._options.watched), files=self._settings_files, excluded=work
            ),
            self._options.unwatched,
            lambda paths: loop.call_soon_threadsafe(self._changed, paths),
            self._may_be_output,
        )
        self._restart(fresh=False)

    def close(self) -> None:
        self.state.closed = True
        self.state.notify()

    async def end(self) -> None:
        self.close()
        if self._starting:
            self._starting.cancel()
        self._stop_builder()
        self._stop_checker()
        await asyncio.to_thread(self._watcher.stop)
        await asyncio.gather(*self._exiting)

    def mark_viewed(self, address: str, streams: int = 0) -> None:
        """Give a page priority. `streams` is +1 or -1 when its event stream opens or closes."""
        self._streams += Counter({address: streams})
        if streams >= 0 and self._viewed[:1] != [address]:
            recent = dict.fromkeys([address, *self._viewed[: _MAX_VIEWED - 1], *self._streams])
            self._viewed = list(recent)
            for child in filter(None, (self._builder, self._checker)):
                child.send(Viewed(self._viewed))

    def _may_be_output(self, path: str) -> bool:
        """Whether the build or an example may have written this file, and not the writer."""
        is_busy = bool(self.state.progress) or time.monotonic() - self._last_busy < _ECHO_SECONDS
        return is_busy and path not in self._settings_files

    def _is_only_watched(self, path: str) -> bool:
        """Whether only --watch names it, so that `conf.py` or an extension may be what reads it."""
        known = (*_real([self._options.root]), *self._library)
        is_inside = Path(path).is_relative_to
        return any(map(is_inside, _real(self._options.watched))) and not any(map(is_inside, known))

    def _changed(self, paths: set[str]) -> None:
        if self.state.closed:
            return
        self._serial += 1
        self._unbuilt_paths |= paths
        self.state.note_saves(paths, self._serial)
        pages = {str(page.path) for page in self.state.pages.values()}
        others = [path for path in paths - pages if not path.endswith((".rst", ".md"))]
        in_library = [p for p in paths - pages if any(map(Path(p).is_relative_to, self._library))]
        if others or in_library:  # an example may read any file
            self._stop_checker()
        self.state.progress["build"] = Stage("Reading pages")
        self.state.progress.setdefault("check", Stage("Checking pages"))
        is_setup = paths & self._settings_files or any(map(self._is_only_watched, paths - pages))
        if is_setup or not (self._builder or self._starting):
            self._restart(fresh=True)
        elif self._builder:
            library = bool(in_library) or any(map(is_module, others))
            self._builder.send(FilesChanged(self._serial, paths, library))
        self.state.notify()

    def _restart(self, *, fresh: bool) -> None:
        self._needs_fresh_start |= fresh
        self._stop_builder()
        self._stop_checker()
        self.state.progress["build"] = Stage("Starting Sphinx")
        self._starting = self._starting or asyncio.create_task(self._start_builder())

    async def _start_builder(self) -> None:
        if self._exiting:
            await asyncio.wait(self._exiting)
        work = self._sphinx_work
        while self._needs_fresh_start:
            self._needs_fresh_start = False
            await asyncio.to_thread(shutil.rmtree, work, ignore_errors=True)
        self._starting, self._started_at = None, time.time_ns()
        self._builder = Child(
            f"{__package__}.build_process", self._work / "build.log", self._from_builder
        )
        self._builder.send(
            StartBuild(
                options=self._options,
                work=work,
                served=self.served,
                serial=self._serial,
                changed=self._unbuilt_paths,
                viewed=self._viewed or [self.state.home],
                setup=[*self._settings_files, *_real(self._options.watched)],
                may_resume=self._is_first_start,
            )
        )
        self._is_first_start = False

    def _stop_child(self, child: Child | None) -> None:
        if child:
            child.stop()
            self._exiting.add(child.ended)
            child.ended.add_done_callback(self._exiting.discard)

    def _stop_builder(self) -> None:
        self._stop_child(self._builder)
        self._builder = None

    def _stop_checker(self) -> None:
        """Also clear the badges, since their verdicts may be about old code."""
        self._stop_child(self._checker)
        self._checker = None
        self.state.badges = {name: Badge(old.origin) for name, old in self.state.badges.items()}
        self.state.progress["check"] = Stage("Checking pages")
        self.state.problems.pop("check", None)

    def _from_builder(self, message: object) -> None:
        state, self._last_busy = self.state, time.monotonic()
        match message:
            case Stage():
                state.progress["build"] = message
            case PagesRead():
                self._take_pages(message)
            case WatchFiles():
                self._watch(message)
            case Published(names):
                state.assets += any(name.startswith(("_static/", "_images/")) for name in names)
            case EditsWritten(serial, warnings):
                state.set_sphinx_messages(serial, warnings)
                state.problems.pop("build", None)
            case SiteWritten(serial, warnings) if serial == self._serial:
                self._unbuilt_paths.clear()
                del state.progress["build"]
                for warning in dict.fromkeys(warnings):
                    if warning not in self._printed_warnings:
                        print(*map(printable, warning.split("\n")), sep="\n", flush=True)
                self._printed_warnings = warnings
                state.set_sphinx_messages(serial, warnings)
                self._print_if_done()
            case Restart(fresh):
                self._restart(fresh=fresh)
            case Failed(text, serial):
                self._stop_builder()
                self._stop_checker()
                state.progress.clear()
                self._fail("build", text)
                if serial not in (None, self._serial):  # a later save may have fixed it
                    self._restart(fresh=True)
        state.notify()

    def _take_pages(self, read: PagesRead) -> None:
        state = self.state
        state.pages = {
            a: page for a, page in (state.pages | read.pages).items() if a in read.present
        }
        state.home, self._last_read = read.home, read
        if self._checker:
            self._checker.send(read)
        else:
            self._start_checker()

    def _start_checker(self) -> None:
        """Not while a save is still to be read: those pages will start it."""
        if self._last_read and self._last_read.serial == self._serial:
            log = self._work / "check.log"
            self._checker = Child(f"{__package__}.check_process", log, self._from_checker)
            self._checker.send(self._last_read._replace(pages=self.state.pages))
            self._checker.send(Viewed(self._viewed))
            self.state.problems.pop("check", None)

    def _watch(self, message: WatchFiles) -> None:
        library = _real(message.library)
        self._library = sorted({*self._library, *library})
        trees = library | _real(message.folders)
        sources = WatchedPaths(
            trees=frozenset(filter(os.path.isdir, trees)),
            code=_real(message.path),
            files=_real(message.files) | frozenset(filter(os.path.isfile, trees)),
            excluded=_real(filter(None, [message.cache])),
        )
        self._watcher.add(sources, self._started_at)

    def _from_checker(self, message: object) -> None:
        state, self._last_busy = self.state, time.monotonic()
        match message:
            case Stage():
                state.progress["check"] = message
            case Badges(by_class):
                for name, badge in by_class.items():
                    # A verdict holds until the code changes, and that clears it.
                    if badge.state or not state.badges.get(name, badge).state:
                        state.badges[name] = badge
            case Superseded():
                self._stop_child(self._checker)
                self._checker = None
                self._start_checker()
            case PagesChecked(serial, files, findings):
                state.set_findings(serial, files, findings)
            case SiteChecked(serial, report) if serial == self._serial:
                state.last_report = report
                state.set_findings(serial, list(state.findings), report.findings)
                state.progress.pop("check", None)
                self._print_if_done()
            case Failed(text):
                self._stop_checker()
                del state.progress["check"]
                self._fail("check", text)
        state.notify()

    def _fail(self, child: Role, text: str) -> None:
        self.state.problems[child] = self._last_printed = text
        lines = ["The build stopped. The next save starts it again.", *text.split("\n")]
        print(*map(printable, lines), sep="\n", flush=True)

    def _print_if_done(self) -> None:
        if self.state.progress or self.state.problems:
            return
        if (text := summary(self.state.report())) != self._last_printed:
            self._last_printed = text
            print(f"Up to date: {text}", flush=True)


def _real(paths: Iterable[str | Path]) -> frozenset[str]:
    return frozenset(map(os.path.realpath, paths))
