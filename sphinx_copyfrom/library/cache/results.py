"""Store and look up results during one check."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from ...core.project_folder import project_folders
from ...core.settings.schema import Settings
from ...worker.protocol import Reply
from ...worker.tracing.traces import is_installed
from .anchors import Anchors
from .dependencies import Dependencies, Needs
from .facts import Facts
from .files import Files, hash_bytes
from .project_files import ProjectFiles
from .store import Store, digest

# The interpreter and the C code of its standard library read these, so traces never show them.
_START_UP = ("PYTHON", "LD_", "DYLD_", "LC_", "LANG", "TZ", "OPENSSL_", "SQLITE_", "SSL_", "TCL_")
_HARMLESS = {"PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONUNBUFFERED"}
_LINE_NUMBER = re.compile(r"\.py(:|\", line )\d")
_MAX_HINTS = 5_000

Q = TypeVar("Q")
Probe = Callable[[], dict[str, Any] | None]


class Cache:
    """Not thread-safe. A question can be any value that its `repr` identifies."""

    def __init__(
        self, root: Path, settings: Settings, variables: Mapping[str, str], probe: Probe
    ) -> None:
        self._settings, self._variables, self._probe = settings, variables, probe
        self._on = settings.cache_dir is not None
        self._store = Store(settings.cache_dir)
        self._files = Files(self._store)
        folders = project_folders(root, settings.path)
        self.anchors = Anchors(folders[0], variables.get("HOME"))
        self.project = ProjectFiles(self._store, self._files, self.anchors, folders)
        self.project.note_outputs(filter(None, [settings.cache_dir]))
        self.project.note_pages(filter(None, [settings.baseline]))
        self.facts = Facts(self._files, self.project, self.anchors, variables)
        self._dependencies = Dependencies(
            self._store, self._files, self.facts, self.anchors, settings.strict_cache
        )

    def flush(self) -> None:
        self._files.save()
        self._store.flush()

    def close(self) -> None:
        self._files.save()
        self._store.close()

    def from_files(self, question: object) -> Any:
        """The cached answer, or None if one of its files changed."""
        entry = self._on and self._store.get(digest(_our_code(), question))
        return entry["value"] if entry and self._dependencies.facts_hold(entry["facts"]) else None

    def keep_from_files(self, question: object, value: object, paths: Iterable[str]) -> None:
        if self._on and (facts := self._dependencies.observe(("content", path) for path in paths)):
            self._store.put(digest(_our_code(), question), {"facts": facts, "value": value})

    def from_key(self, key: object) -> Any:
        """An answer that its key decides, such as one about a commit."""
        return self._store.get(digest(_our_code(), key))

    def keep_for_key(self, key: object, value: object) -> None:
        if self._on:
            self._store.put(digest(_our_code(), key), value)

    def from_library(self, question: object) -> Any:
        """The cached answer, or None if anything that its job used changed."""
        entry = self._store.get(self._key(question)) if self._interpreter else None
        return entry["value"] if entry and self._dependencies.hold(entry["needs"]) else None

    def needs_of(self, reply: Reply | None, *, by_function: bool) -> Needs | None:
        """The dependencies of a reply. `reply` is None if no job ran, so there are none."""
        if reply is None:
            return Needs(groups=[], docstrings=False)
        traces = [event["trace"] for event in reply["events"] if event["event"] == "trace"]
        if traces and (own := traces[-1]):  # C code may have fetched what the output shows
            printed = "".join(e["output"] for e in reply["events"] if e["event"] == "finish")
            own["docstrings"] |= ">>>" in printed
            own["line_numbers"] |= bool(_LINE_NUMBER.search(printed))
        return self._dependencies.of(traces, by_function=by_function)

    def needs_of_failure(self, reply: Reply) -> Needs | None:
        """A job that died left no trace of its own, so it may have used any of the library."""
        traces = [event["trace"] for event in reply["events"] if event["event"] == "trace"]
        if len(traces) == 1 and traces[0]:
            traces.append({**traces[0], "whole": True, "environment": True, "process": False})
        return self._dependencies.of(traces, by_function=True)

    def needs_of_all(self, replies: Iterable[Reply]) -> Needs | None:
        """Of an answer that took several jobs, of which some may have died."""
        total = Needs(groups=[], docstrings=False)
        for needs in map(self.needs_of_failure, replies):
            if needs is None:
                return None
            total["groups"] += [key for key in needs["groups"] if key not in total["groups"]]
            total["docstrings"] |= needs["docstrings"]
        return total

    def needs_of_answers(self, questions: Iterable[Q]) -> tuple[Needs, list[Q]]:
        """What all their cached answers depend on, and the questions that have none."""
        groups, docstrings, uncached = set(), False, []
        for question in questions:
            entry = self._store.get(self._key(question)) if self._interpreter else None
            if entry and self._dependencies.hold(entry["needs"]):
                groups.update(entry["needs"]["groups"])
                docstrings |= entry["needs"]["docstrings"]
            else:
                uncached.append(question)
        return Needs(groups=sorted(groups), docstrings=docstrings), uncached

    def forget(self, question: object) -> None:
        if self._interpreter:
            self._store.put(self._key(question), None)

    def amend(self, question: object, value: object) -> None:
        """Change an answer, but not what it depends on."""
        if self._interpreter and (entry := self._store.get(self._key(question))):
            self._store.put(self._key(question), {**entry, "value": value})

    def keep_from_library(self, question: object, value: object, needs: Needs | None) -> None:
        if needs is not None and self._interpreter:
            self._store.put(self._key(question), {"needs": needs, "value": value})

    def hints(self, name: str) -> dict[str, float]:
        """Numbers that affect only speed, so they are never invalidated."""
        return dict(self._store.get(name) or {})

    def keep_hints(self, name: str, hints: Mapping[str, float]) -> None:
        self._store.put(name, dict(list(hints.items())[-_MAX_HINTS:]))

    def _key(self, question: object) -> str:
        text = ascii(question)
        # A question that contains the project's absolute path is valid only in that folder.
        pinned = ascii(self.anchors.project)[1:-1] in text
        return digest(self._interpreter, text, pinned and self.anchors.project)

    @cached_property
    def _interpreter(self) -> str | None:
        """A hash of the interpreter, its installed packages and its start-up environment."""
        settings, shorten = self._settings, self.anchors.shorten_within
        facts = self._probe() if self._on else None
        if facts is None:
            return None
        self.project.look()
        start_up = {
            name: shorten(value)
            for name, value in self._variables.items()
            if name in settings.env or (name.startswith(_START_UP) and name not in _HARMLESS)
        }
        path = [*settings.path, *facts["path"]]
        return digest(
            _our_code(),
            facts["version"],
            [(shorten(entry), self._installed_in(entry)) for entry in path],
            [self._files.hash(file) for file in facts["customized"]],
            sorted(start_up.items()),
            settings.network,
            settings.isolation,
            settings.strict_cache,
            shorten(settings.working_copy or ""),
        )

    def _installed_in(self, folder: str) -> list[tuple[str, str]]:
        """List what is installed. Names are enough, since `.dist-info` names include versions."""
        installed = []
        with suppress(OSError):
            for name in sorted(set(os.listdir(folder)) - {"__pycache__"}):
                text = ""
                if name.endswith((".pth", ".egg-link")) or name.startswith("__editable__"):
                    with suppress(OSError):
                        text = Path(folder, name).read_text("utf-8", errors="replace")
                if is_installed(folder) or name.endswith((".dist-info", ".egg-info")):
                    installed.append((name, self.anchors.shorten_within(text)))
        return installed


@cache
def _our_code() -> str:
    """A hash of this package's source. The version number would miss edits to a checkout."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hash_bytes(b"".join(file.read_bytes() for file in files))
