"""One project's open files: when they are checked, and when their examples run."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from ..core.errors import CheckError
from ..core.findings import Finding, Replacement
from ..core.processes import ChildCall
from ..core.wording import how_it_ended
from .examples import Checked, Outcome, run_examples, update_output
from .files import OpenFile
from .homes import MODULES, SETTINGS_FILES, Home
from .project import OpenProject
from .project_process import ProjectProcess

P = ParamSpec("P")
T = TypeVar("T")


class Editor(Protocol):
    def publish(self, file: OpenFile) -> None: ...
    def verdicts_changed(self) -> None: ...
    def warn(self, text: str) -> None: ...


class Session:
    def __init__(self, home: Home, runs_code: bool, editor: Editor) -> None:
        self.home, self._runs_code, self._editor = home, runs_code, editor
        self.files: dict[Path, OpenFile] = {}
        self._process = ProjectProcess(home, runs_code)
        self._sent: dict[Path, str] = {}  # the texts that the process has
        self._on_disk: set[Path] = set()  # changes that it has not heard of
        self._waiting: dict[OpenFile, None] = {}  # the last is checked first
        self._checking: asyncio.Task[None] | None = None
        self._has_checked = False
        self._changes = 0  # counts edits, so that a run can tell if its findings are out of date
        # By the file and line of an example that was asked for. None is the run of saved files.
        self._runs: dict[tuple[Path, int] | None, asyncio.Task[None]] = {}
        self._unrun: set[Path] = set()  # saved files whose run has not ended
        self._children: set[ChildCall[object]] = set()
        self._warned: set[str] = set()

    def close(self) -> None:
        for child in self._children:
            child.close()
        self._process.close()

    def stop(self) -> None:
        for task in filter(None, (self._checking, *self._runs.values())):
            task.cancel()

    def edited(self, file: OpenFile) -> None:
        """It was opened, changed or closed. Other pages may include it."""
        self._check([file] if file.path.suffix in MODULES else [*self.files.values(), file])

    def changed_on_disk(self, paths: Collection[Path]) -> None:
        self._on_disk.update(paths)
        if any(map(_bears_on_examples, paths)):
            for task in self._runs.values():
                task.cancel()
            for file in self.files.values():
                file.outcomes = []
            self._editor.verdicts_changed()
            if self._unrun:
                self._run(None)
        self._check(self.files.values())

    def saved(self, path: Path) -> None:
        self._unrun |= self.files.keys() if _bears_on_examples(path) else self.files.keys() & {path}
        if self._unrun:
            self._run(None)

    def run_example(self, path: Path, line: int) -> None:
        self._run((path, line))

    async def settled(self) -> None:
        """Wait until every file's findings are those of its present text."""
        while self._checking and not self._checking.done():
            await asyncio.shield(self._checking)

    async def ask(
        self, function: Callable[Concatenate[OpenProject, P], T], *rest: P.args, **named: P.kwargs
    ) -> T:
        """Call a function in the project's process, which first hears of all changes."""
        if self._process.has_ended:
            self._process.close()
            self._process, self._sent = ProjectProcess(self.home, self._runs_code), {}
        texts = self._texts()
        edits = {
            p: texts.get(p) for p in {*texts, *self._sent} if texts.get(p) != self._sent.get(p)
        }
        on_disk, self._on_disk, self._sent = self._on_disk, set(), texts
        if edits:
            self._process.tell(OpenProject.edit, edits)
        if on_disk:
            self._process.tell(OpenProject.changed_on_disk, on_disk)
        return await self._process.call(function, *rest, **named)

    async def updates_for(self, finding: Finding) -> list[Replacement]:
        project, settings = await self.ask(OpenProject.configured, Path(finding.path))
        call = partial(update_output, project, settings, finding)
        return [edit async for edits in self._in_a_child(call) for edit in edits]

    def _texts(self) -> dict[Path, str]:
        return {path: file.source.text for path, file in self.files.items()}

    def _check(self, files: Iterable[OpenFile]) -> None:
        self._changes += 1
        for file in files:
            file.checked = None
            self._waiting.pop(file, None)
            self._waiting[file] = None
        if not self._checking or self._checking.done():
            self._checking = asyncio.create_task(self._check_waiting())

    async def _check_waiting(self) -> None:
        while self._waiting:
            file, _ = self._waiting.popitem()
            if self.files.get(file.path) is not file:
                continue
            # The first findings do not wait for the other pages to be read.
            source, is_first, self._has_checked = file.source, not self._has_checked, True
            try:
                findings = await self.ask(OpenProject.findings, file.path, is_first)
                warnings = await self.ask(OpenProject.warnings)
            except CheckError as error:
                findings, warnings = [_cannot_check(file.path, error)], []
            if file.source is source and self.files.get(file.path) is file:
                file.read = findings
                self._editor.publish(file)
            if is_first:
                self._waiting = {file: None} | self._waiting
            for text in (text for text in warnings if text not in self._warned):
                self._warned.add(text)
                self._editor.warn(text)

    def _run(self, example: tuple[Path, int] | None) -> None:
        if earlier := self._runs.get(example):
            earlier.cancel()
        self._runs = {key: task for key, task in self._runs.items() if not task.done()}
        paths, line = ([example[0]], example[1]) if example else (sorted(self._unrun), None)
        task = self._runs[example] = asyncio.create_task(self._run_examples(paths, line))
        files = [self.files[path] for path in paths if path in self.files]
        for file in files:
            file.running.append(line)
            file.outcomes = [o for o in file.outcomes if o.lines[0] != line]
        self._editor.verdicts_changed()

        def end(_: object) -> None:
            for file in files:
                file.running.remove(line)
            if not task.cancelled():
                self._editor.verdicts_changed()

        task.add_done_callback(end)

    async def _run_examples(self, paths: list[Path], line: int | None) -> None:
        sources = {path: self.files[path].source for path in paths if path in self.files}
        texts, changes = self._texts(), self._changes
        by_project: dict[Path, list[Path]] = {}
        projects = {}
        with suppress(CheckError):  # the pages show it
            for path in sources:
                project, settings = await self.ask(OpenProject.configured, path)
                if settings.run:
                    projects[project.root] = project, settings
                    by_project.setdefault(project.root, []).append(path)
        try:
            for root, own in by_project.items():
                call = partial(run_examples, *projects[root], texts, own, line)
                async for result in self._in_a_child(call):
                    if not (file := self.files.get(result.file)):
                        continue
                    if isinstance(result, Outcome):
                        file.add(result, sources[file.path])
                        file.checked = None
                        self._editor.verdicts_changed()
                    elif isinstance(result, Checked) and changes == self._changes:
                        file.checked = result.findings
                    if file not in self._waiting:
                        self._editor.publish(file)
        except CheckError as error:
            self._editor.warn(str(error))
        if line is None:
            self._unrun.difference_update(paths)

    async def _in_a_child(self, call: Callable[[], Iterable[T | CheckError]]) -> AsyncIterator[T]:
        child: ChildCall[object] = ChildCall(call, self.home.folder, log=2)
        self._children.add(child)
        items = iter(child)
        try:
            while (item := await asyncio.to_thread(next, items, None)) is not None:
                if isinstance(item, CheckError):
                    raise item
                yield item  # type: ignore[misc]
            if status := child.process.returncode:
                raise CheckError(f"the process that runs examples {how_it_ended(status)}")
        finally:
            self._children.discard(child)
            child.close()


def _bears_on_examples(path: Path) -> bool:
    return path.suffix in MODULES or path.name in SETTINGS_FILES


def _cannot_check(path: Path, error: CheckError) -> Finding:
    message = f"nothing was checked: {error}"
    return Finding(rule="cannot-check", path=str(path), line=1, message=message, subject="")
