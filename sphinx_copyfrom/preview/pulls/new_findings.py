"""Which findings a change brings, and which the base already had."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path, PurePosixPath

from ...checks.sessions.rules import FAILURES
from ...core.findings import Finding
from ...library.cache.files import is_module
from ...sources.source import Source
from .building import BuiltSite
from .failure_text import steady

_PATH = re.compile(r"[\w./\\-]*\w")


def new_findings(
    before: BuiltSite | None, after: BuiltSite, renames: Mapping[str, str]
) -> list[Finding]:
    """A finding that only moved is not new. `renames` maps old paths to new ones."""
    if before is None:
        return after.findings

    @cache
    def moved_lines(old_path: str, new_path: str) -> dict[int, range]:
        return _moved_lines(before.source / old_path, after.source / new_path)

    moves = _moves(renames, after.docs)
    known = _by_fault(before, renames, moves)
    new = {
        id(finding)
        for fault, own in _by_fault(after, {}, moves).items()
        for finding in _added(known.get(fault, ()), own, moved_lines)
    }
    return [finding for finding in after.findings if id(finding) in new]


def _moves(renames: Mapping[str, str], docs: str) -> dict[str, str]:
    """The new name of each renamed file and folder, in each way that a message may spell it."""
    moves = {}
    for paths in renames.items():
        old, new = map(PurePosixPath, paths)
        pairs = [(old, new), (old.with_suffix(""), new.with_suffix(""))]
        while old.name == new.name and old.parent.name and new.parent.name:
            pairs.append((old := old.parent, new := new.parent))
        for pair in pairs:
            for top in ("", docs):
                if all(path.is_relative_to(top) and path != PurePosixPath(top) for path in pair):
                    moves[str(pair[0].relative_to(top))] = str(pair[1].relative_to(top))
    return moves


def _moved(path: str, moves: Mapping[str, str]) -> str:
    """Both sides get this, since a link to a missing page of a renamed folder may stay as it is."""
    root, parts = "/" * path.startswith("/"), path.removeprefix("/").split("/")
    for end in range(len(parts), 0, -1):
        if new := moves.get("/".join(parts[:end])):
            return root + "/".join([new, *parts[end:]])
    return path


def _by_fault(
    built: BuiltSite, renames: Mapping[str, str], moves: Mapping[str, str]
) -> dict[object, list[Finding]]:
    source = cache(Source.for_display)

    def renamed(path: str) -> str:
        return renames.get(Path(path).as_posix(), Path(path).as_posix())

    def words(text: str | None) -> str:
        return steady(_PATH.sub(lambda found: _moved(found[0], moves), text or ""))

    def failure(finding: Finding) -> object:
        """The statement at which an example failed, and what it printed or raised."""
        at = finding.origin
        statement = source(str(built.source / at.path)).line(at.line) if at and at.line else ""
        return statement.strip(), words(finding.detail)

    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in built.findings:
        # An object is known by its name, since a paired library's files are elsewhere.
        path = None if finding.subject and is_module(finding.path) else renamed(finding.path)
        how = failure(finding) if finding.rule in FAILURES else None
        subject = words(finding.subject)
        groups[path, finding.rule, subject, words(finding.message), how].append(finding)
    return groups


def _added(
    old: Sequence[Finding],
    new: Sequence[Finding],
    moved_lines: Callable[[str, str], Mapping[int, range]],
) -> Sequence[Finding]:
    """Of equal findings, those that stand where the base had none."""
    if not 0 < len(old) < len(new):
        return new[len(old) :]

    def doubt(finding: Finding) -> float:
        """Low if an old finding's line became this one, and higher if it became one of many."""
        places = (moved_lines(other.path, finding.path).get(other.line, ()) for other in old)
        return min((len(lines) for lines in places if finding.line in lines), default=float("inf"))

    return sorted(new, key=doubt)[len(old) :]


def _moved_lines(old: Path, new: Path) -> dict[int, range]:
    """For each line of the old file, the lines of the new one that took its place."""
    a, b = (Source.for_display(str(file)).lines for file in (old, new))
    moved = {}
    for kind, start, end, first, last in SequenceMatcher(None, a, b).get_opcodes():
        for offset, line in enumerate(range(start + 1, end + 1), 1):
            same = range(first + offset, first + offset + 1)
            moved[line] = same if kind == "equal" else range(first + 1, last + 1)
    return moved
