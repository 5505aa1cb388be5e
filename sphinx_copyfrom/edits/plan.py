"""The edits that a command will make, and the problems that it cannot fix."""

import os
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..core.findings import Finding
from ..core.location import Location, display_path
from ..sources.source import Edit, Source
from .files import (
    CHANGED,
    COLLIDES,
    Refusal,
    encoded,
    open_for_editing,
    require_encodable,
    require_unchanged,
    save,
)


@dataclass(frozen=True)
class PlannedEdit:
    """One repair. Its last file is written last, so a `:name:` exists before its reference."""

    place: Location
    summary: str
    edits: Mapping[Source, Sequence[Edit]]
    in_code: bool = False  # whether it is meant to change or remove a code block of a page
    dropped: str | None = None  # a diff, if the edit discards text that is kept nowhere else
    new_target: str | None = None  # of the reference that it writes where there was none


@dataclass(frozen=True)
class Remark:
    """A problem that was not fixed. If `fails` is set, the command exits with an error."""

    place: Location
    text: str
    detail: str | None = None
    fails: bool = True


@dataclass
class Plan:
    changes: list[PlannedEdit] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    _data: dict[str, bytes] = field(default_factory=dict)
    _files: dict[str, Source] = field(default_factory=dict)
    _edits: dict[Source, list[Edit]] = field(default_factory=dict)  # sorted, and each once

    def remember(self, paths: Iterable[Path]) -> None:
        """Read the files before they are parsed, so that `write` notices any later change."""
        for path in paths:
            with suppress(OSError):
                self._data.setdefault(os.path.realpath(path), path.read_bytes())

    def leave_changed(self, paths: Iterable[str]) -> set[str]:
        """Find the files that were saved since they were remembered, and remark on each."""
        changed = set()
        for path in paths:
            remembered = self._data.get(os.path.realpath(path))
            if remembered is not None and Source.for_display(path).data != remembered:
                changed.add(path)
                self.remarks.append(Remark(Location(display_path(path), 0), CHANGED))
        return changed

    def file(self, path: str | Path, encoding: str) -> Source:
        real = os.path.realpath(path)
        if real not in self._files:
            self.remember([Path(real)])
            if real not in self._data:
                raise Refusal("the file cannot be read")
            self._files[real] = open_for_editing(Path(real), self._data[real], encoding)
        return self._files[real]

    def add(self, change: PlannedEdit) -> None:
        for file, own in change.edits.items():
            if any(edit.collides(other) for edit in own for other in self._beside(file, edit)):
                raise Refusal(COLLIDES)
            require_encodable(file, "".join(edit.text for edit in own))
        if self._insert(change.edits):
            self.changes.append(change)

    def _beside(self, file: Source, edit: Edit) -> list[Edit]:
        """The planned edits on either side. No other can collide with it, since none overlap."""
        planned = self._edits.get(file, [])
        at = bisect_left(planned, edit)
        return planned[max(at - 1, 0) : at + 2]

    def _insert(self, edits: Mapping[Source, Sequence[Edit]]) -> bool:
        """Returns whether any of the edits was not planned before."""
        is_new = False
        for file, own in edits.items():
            planned = self._edits.setdefault(file, [])
            for edit in own:
                if edit not in self._beside(file, edit):
                    insort(planned, edit)
                    is_new = True
        return is_new

    @contextmanager
    def attempt(self, place: Location, problem: str, *, fails: bool = True) -> Iterator[None]:
        """Catch a `Refusal` and record it as a remark."""
        try:
            yield
        except Refusal as refusal:
            self.remarks.append(Remark(place, problem, f"left alone: {refusal}", fails))

    @contextmanager
    def fixing(self, *findings: Finding) -> Iterator[None]:
        """Catch a `Refusal` and record these findings as not fixed."""
        try:
            yield
        except Refusal as refusal:
            for finding in findings:
                self.leave(finding, str(refusal) or None)

    def leave(self, finding: Finding, why: str | None = None) -> None:
        place, text = finding.location, f"{finding.message} [{finding.rule}]"
        detail = f"left alone: {why}" if why else finding.help and f"help: {finding.help}"
        self.remarks.append(Remark(place, text, detail, finding.severity == "error"))

    def results(self) -> dict[Source, bytes]:
        return {file: encoded(file, edits) for file, edits in self._edits.items()}

    def edits_of(self, file: Source) -> set[Edit]:
        return set(self._edits.get(file, ()))

    def write(self, *, dry_run: bool = False) -> None:
        """Save the files. Changes that could not be saved are dropped from the plan."""
        needed = {file for change in self.changes for file in list(change.edits)[:-1]}
        files = sorted(self._edits, key=lambda file: file not in needed)
        by_file: dict[Source, list[PlannedEdit]] = {file: [] for file in files}
        for change in self.changes:
            for file in change.edits:
                by_file[file].append(change)
        refused: set[Source] = set()

        def is_possible(change: PlannedEdit) -> bool:
            return refused.isdisjoint(change.edits)

        def save_changes(file: Source) -> None:
            if changes := list(filter(is_possible, by_file[file])):
                save(file, encoded(file, (edit for c in changes for edit in c.edits[file])))

        for step in (require_unchanged,) if dry_run else (require_unchanged, save_changes):
            for file in files:
                try:
                    if file not in refused:
                        step(file)
                except Refusal as refusal:
                    refused.add(file)
                    self.remarks.append(Remark(Location(display_path(file.path), 0), str(refusal)))
        self.keep(filter(is_possible, self.changes))

    def keep(self, changes: Iterable[PlannedEdit]) -> None:
        """Drop every other change."""
        self.changes, self._edits = list(changes), {}
        for change in self.changes:
            self._insert(change.edits)
