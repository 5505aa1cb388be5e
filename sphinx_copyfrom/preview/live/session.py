"""Turn saves into orders for the two children, and their answers into state."""

from __future__ import annotations

import asyncio
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...cache.files import is_module
from ...reports.as_json import finding_from, report_from
from ...reports.as_text import printable, summary
from .channel import Child, Message
from .state import State
from .watching import Sources, Watcher

_MOST_VIEWED = 8


@dataclass(frozen=True)
class Options:
    root: Path
    flags: Mapping[str, Any]
    config: str | None = None
    unwatched: Sequence[str] = ()


class Session:
    """Each change gets a serial number, by which a late answer is known."""

    def __init__(self, options: Options, work: Path) -> None:
        self.state, self.served = State(), work / "served"
        self._options, self._work = options, work
        self._scribe: Child | None = None
        self._inspector: Child | None = None
        self._leaving: set[asyncio.Task[None]] = set()
        self._starting: asyncio.Task[None] | None = None
        self._needs_fresh_start = False
        self._serial = self._started_at = 0
        self._unsettled: set[str] = set()
        self._library: list[str] = []
        self._viewed: list[str] = []
        self._streams: Counter[str] = Counter()
        self._said = ""
        root = options.root
        files = [p / n for p in (root, *root.parents) for n in ("copyfrom.toml", "pyproject.toml")]
        files = [Path(options.config)] if options.config else files
        files = [file for file in files if file.exists() or file.parent in (root, root.parent)]
        self._settings_files = _real([root / "conf.py", root / "docutils.conf", *files])

    def start(self) -> None:
        loop = asyncio.get_running_loop()
        self.served.mkdir()
        self._watcher = Watcher(
            Sources(
                _real([self._options.root]), files=self._settings_files, never=_real([self._work])
            ),
            self._options.unwatched,
            lambda paths: loop.call_soon_threadsafe(self._changed, paths),
        )
        self._restart(fresh=True)

    def close(self) -> None:
        self.state.closed = True
        self.state.announce()

    async def end(self) -> None:
        self.close()
        if self._starting:
            self._starting.cancel()
        self._dismiss_scribe()
        self._dismiss_inspector()
        await asyncio.to_thread(self._watcher.stop)
        await asyncio.gather(*self._leaving)

    def look_at(self, address: str, streams: int = 0) -> None:
        """A page was fetched, or a browser began or ceased to follow it."""
        self._streams += Counter({address: streams})
        if streams >= 0 and self._viewed[:1] != [address]:
            recent = dict.fromkeys([address, *self._viewed[: _MOST_VIEWED - 1], *self._streams])
            self._viewed = list(recent)
            for child in filter(None, (self._scribe, self._inspector)):
                child.send("viewed", pages=self._viewed)

    def _changed(self, paths: set[str]) -> None:
        if self.state.closed:
            return
        self._serial += 1
        self._unsettled |= paths
        pages = {page["path"] for page in self.state.pages.values()}
        others = [path for path in paths - pages if not path.endswith((".rst", ".md"))]
        in_library = [p for p in paths - pages if any(map(Path(p).is_relative_to, self._library))]
        if others or in_library:  # an example may read any file
            self._dismiss_inspector()
        self.state.progress["scribe"] = "Reading pages", 0, 0
        self.state.progress.setdefault("inspector", ("Checking pages", 0, 0))
        if paths & self._settings_files or not (self._scribe or self._starting):
            self._restart(fresh=True)
        elif self._scribe:
            library = bool(in_library) or any(map(is_module, others))
            self._scribe.send("changed", serial=self._serial, paths=sorted(paths), library=library)
        self.state.announce()

    def _restart(self, *, fresh: bool) -> None:
        self._needs_fresh_start |= fresh
        self._dismiss_scribe()
        self._dismiss_inspector()
        self.state.progress["scribe"] = "Starting Sphinx", 0, 0
        self._starting = self._starting or asyncio.create_task(self._start_scribe())

    async def _start_scribe(self) -> None:
        if self._leaving:
            await asyncio.wait(self._leaving)
        work = self._work / "sphinx"
        while self._needs_fresh_start:
            self._needs_fresh_start = False
            await asyncio.to_thread(shutil.rmtree, work, ignore_errors=True)
        self._starting, self._started_at = None, time.time_ns()
        self._scribe = Child(f"{__package__}.scribe", self._work / "scribe.log", self._from_scribe)
        self._scribe.send(
            "start",
            root=str(self._options.root),
            flags=self._options.flags,
            config=self._options.config,
            work=str(work),
            served=str(self.served),
            serial=self._serial,
            changed=sorted(self._unsettled),
            viewed=self._viewed or [self.state.home],
        )

    def _dismiss(self, child: Child | None) -> None:
        if child:
            child.dismiss()
            self._leaving.add(child.ended)
            child.ended.add_done_callback(self._leaving.discard)

    def _dismiss_scribe(self) -> None:
        self._dismiss(self._scribe)
        self._scribe = None

    def _dismiss_inspector(self) -> None:
        """No verdict outlives the code that it was about."""
        self._dismiss(self._inspector)
        self._inspector = None
        self.state.badges = {k: {"origin": b.get("origin")} for k, b in self.state.badges.items()}
        self.state.progress["inspector"] = "Checking pages", 0, 0
        self.state.problems.pop("inspector", None)

    def _from_scribe(self, message: Message) -> None:
        state = self.state
        match message["kind"]:
            case "progress":
                state.progress["scribe"] = message["stage"], message["done"], message["total"]
            case "pages":
                self._take_pages(message)
            case "sources":
                self._watch(message)
            case "published":
                state.assets += any(
                    n.startswith(("_static/", "_images/")) for n in message["names"]
                )
            case "current":
                state.problems.pop("scribe", None)
            case "settled" if message["serial"] == self._serial:
                self._unsettled.clear()
                del state.progress["scribe"]
                for warning in message["warnings"]:
                    if warning not in state.warnings:
                        print(*map(printable, warning.split("\n")), sep="\n", flush=True)
                state.warnings = message["warnings"]
                self._say_if_done()
            case "restart":
                self._restart(fresh=message["fresh"])
            case "failed":
                self._dismiss_scribe()
                self._dismiss_inspector()
                state.progress.clear()
                self._fail("scribe", message["text"])
                if message.get("serial", self._serial) != self._serial:  # it may be mended already
                    self._restart(fresh=True)
        state.announce()

    def _take_pages(self, message: Message) -> None:
        state, present = self.state, set(message["present"])
        state.pages = {a: p for a, p in (state.pages | message["pages"]).items() if a in present}
        state.home = message["home"]
        order = {key: value for key, value in message.items() if key != "kind"}
        if self._inspector:
            self._inspector.send("pages", **order)
        elif message["serial"] == self._serial:
            log = self._work / "inspector.log"
            self._inspector = Child(f"{__package__}.inspector", log, self._from_inspector)
            order |= {"pages": state.pages, "viewed": self._viewed}
            self._inspector.send("start", root=str(self._options.root), **order)
            state.problems.pop("inspector", None)

    def _watch(self, message: Message) -> None:
        library = _real(message["library"])
        self._library = sorted({*self._library, *library})
        trees = library | _real(message["folders"])
        sources = Sources(
            trees=frozenset(filter(os.path.isdir, trees)),
            code=_real(message["path"]),
            files=_real(message["files"]) | frozenset(filter(os.path.isfile, trees)),
            never=_real(filter(None, [message["cache"]])),
        )
        self._watcher.add(sources, self._started_at)

    def _from_inspector(self, message: Message) -> None:
        state = self.state
        match message["kind"]:
            case "progress":
                state.progress["inspector"] = message["stage"], message["done"], message["total"]
            case "badges":
                for key, badge in message["badges"].items():
                    state.badges[key] = state.badges.get(key, {}) | badge
            case "findings":
                state.set_findings(message["files"], list(map(finding_from, message["findings"])))
            case "report" if message["serial"] == self._serial:
                state.last_report = report_from(message["report"])
                state.set_findings(list(state.findings), list(state.last_report.findings))
                state.progress.pop("inspector", None)
                self._say_if_done()
            case "failed":
                self._dismiss_inspector()
                del state.progress["inspector"]
                self._fail("inspector", message["text"])
        state.announce()

    def _fail(self, child: str, text: str) -> None:
        self.state.problems[child] = self._said = text
        lines = ["The build stopped. The next save starts it again.", *text.split("\n")]
        print(*map(printable, lines), sep="\n", flush=True)

    def _say_if_done(self) -> None:
        text = summary(self.state.last_report)
        if not self.state.progress and not self.state.problems and text != self._said:
            self._said = text
            print(f"Up to date: {text}", flush=True)


def _real(paths: Iterable[str | Path]) -> frozenset[str]:
    return frozenset(map(os.path.realpath, paths))
