"""Which names the library has renamed or removed.

One pass over the log notes the words that each commit took out of a definition. Old files are read
only for a name that somebody asks about.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...core.errors import CheckError
from ...core.git import FETCH, GitError
from ...core.project_folder import project_folders
from ...worker.tracing.traces import is_installed
from ..cache.store import digest
from ..library import Library
from ..walking import source_files
from .commits import Change, changes_in, module_changes_in
from .diffs import A_FILE, TOP_LEVEL, Dropped
from .repository import WORKING_TREE, Repository
from .vocabulary import Vocabulary, read_vocabulary, standard_names

_COMMITS_PER_NAME = 10  # that are read
_RECENT_COMMITS = 30  # for a common word of unknown owner, older ones say too little
_COMMITS_AT_ONCE = 500
_NOT_SEEN = "renamed and removed names may be missed"


class _Drop(NamedTuple):
    repository: Repository
    commit: str
    holders: set[str]
    is_recent: bool
    may_be_a_rename: bool


@dataclass(frozen=True)
class HistoryOf:
    """For `Library.helper`, which then keeps one history until the library changes."""

    root: Path
    packages: tuple[str, ...]

    def __call__(self, library: Library) -> "History":
        return History(library, self.root, self.packages)


class History:
    def __init__(self, library: Library, root: Path, packages: Collection[str]) -> None:
        self._library, self._cache = library, library.cache
        self._changes: dict[object, list[Change]] = {}
        self._stated: list[Change] = []
        self.has_failed = False  # if so, nothing that was found with it may be kept
        self._repositories: list[Repository] = []
        self._places = {p: _source_of(p, library, root) for p in packages if p.isidentifier()}
        reasons = [self._open(package, places) for package, places in self._places.items()]
        # Why some of the history is not known, as lines for the summary.
        self.gaps = [f"{_NOT_SEEN}: {reason}" for reason in dict.fromkeys(reasons) if reason]

    def _open(self, package: str, places: list[str]) -> str:
        if not places:
            return f"the project has no source of {package}" * bool(self._library.places(package))
        try:
            repository = Repository.holding(Path(places[0]), package)
            if repository.is_partial:
                return "the clone lacks old files; clone it without --filter"
        except GitError as error:
            is_new = "not a git repo" in str(error) or "HEAD" in str(error)
            return "there is no git history" if is_new else f"git says: {error}"
        except CheckError as error:
            return str(error)
        self._repositories.append(repository)
        return f"the clone is shallow; {FETCH}" * repository.is_shallow

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Of the packages whose source is part of the project."""
        files = [own for p, places in self._places.items() for own in source_files(p, places)]
        return read_vocabulary(files, self._cache) if files else Vocabulary()

    @cached_property
    def standard_names(self) -> set[str]:
        return standard_names(self._cache)

    def lacks(self, package: str, name: str) -> bool:
        """Whether the name is surely neither the library's, nor the standard library's."""
        is_readable = self._places.get(package) and not self._has_compiled_code
        return bool(is_readable) and not (self.vocabulary.has(name) or name in self.standard_names)

    @cached_property
    def _has_compiled_code(self) -> bool:
        files = (f for places in self._places.values() for p in places for f in Path(p).rglob("*"))
        return any(file.suffix in (".so", ".pyd", ".pyx", ".c", ".rs") for file in files)

    @cached_property
    def version(self) -> str:
        """Changes whenever any answer may."""
        heads = [(own.package, own.head, own.is_shallow) for own in self._repositories]
        return digest(heads, self.vocabulary.version)

    @cached_property
    def suspects(self) -> set[str]:
        """Words that the library may once have defined, and that it no longer does."""
        if (kept := self._cache.from_key(key := ("suspects", self.version))) is None:
            kept = list(self._drops.keys() - self.vocabulary.own_names - self.vocabulary.strings)
            self._keep(key, kept)
        stated = (change.name for change in self._stated if not self._has_another(change))
        return {*kept, *stated}

    @cached_property
    def shared(self) -> set[str]:
        """Names that one thing has lately lost in a rename, and that another still has."""
        if (kept := self._cache.from_key(key := ("shared", self.version))) is None:
            likely = (
                (word, drop)
                for word, drops in self._drops.items()
                for drop in drops
                if drop.is_recent and drop.may_be_a_rename and word not in self.suspects
            )
            kept = [
                word for word, drop in likely if any(c.new for c in self._in_commit(word, drop))
            ]
            self._keep(key, kept)
        return {*kept, *(change.name for change in self._stated)} - self.suspects

    @property
    def knows_anything(self) -> bool:
        return bool(self._repositories or self._stated)

    def state(self, change: Change) -> None:
        """Take a rename on the user's word. Call it before anything is asked."""
        self._stated.append(change)

    def stated(self, name: str) -> list[Change]:
        return [change for change in self._stated if change.name == name]

    def _has_another(self, change: Change) -> bool:
        """Whether something else has this name. The old name itself may live on as an alias."""
        return any(own != change.owner for own in self.vocabulary.holders_of(change.name))

    def changes(self, name: str, holders: Collection[str] = ()) -> list[Change]:
        """The latest first. Each has today's names for its successor and its owner.

        `holders` are the classes and functions that it may have stood in, or `TOP_LEVEL`.
        """
        question = name, tuple(sorted({holder.partition(".")[0] for holder in holders}))
        if question not in self._changes and self._repositories:
            self._changes[question] = []  # a name may have been renamed back and forth
            if (kept := self._cache.from_key(key := ("changes", self.version, question))) is None:
                found = map(self._up_to_date, self._as_committed(*question))
                self._keep(key, kept := msgspec.to_builtins(list(found)))
            self._changes[question] = msgspec.convert(kept, list[Change])
        return self.stated(name) + self._changes.get(question, [])

    def _as_committed(self, name: str, holders: Collection[str]) -> Iterator[Change]:
        """Reading old files is slow, and a common word has been dropped in hundreds of commits."""
        drops = self._drops.get(name, [])
        is_common = drops and (self.vocabulary.has(name) or name in self.standard_names)
        wanted = {*holders, A_FILE} if TOP_LEVEL in holders else set(holders)
        read, has_found = 0, False
        for drop in drops:
            is_likely = not has_found and (drop.is_recent or not is_common)
            if (is_likely or drop.holders & wanted) and (read := read + 1) <= _COMMITS_PER_NAME:
                changes = self._in_commit(name, drop)
                has_found |= bool(changes)
                yield from (replace(change, is_recent=drop.is_recent) for change in changes)

    def _in_commit(self, name: str, drop: _Drop) -> list[Change]:
        repository, commit, changes = drop.repository, drop.commit, list[Change]()
        key = "commit", repository.package, commit, name
        if commit and (kept := self._cache.from_key(key)) is not None:
            return msgspec.convert(kept, list[Change])
        with self._asking_git():
            changes += changes_in(commit, name, repository) if drop.holders - {A_FILE} else ()
            changes += module_changes_in(commit, name, repository) if A_FILE in drop.holders else ()
        self._keep(key, msgspec.to_builtins(changes))
        return changes

    def _up_to_date(self, change: Change) -> Change:
        owner = ""
        for part in filter(None, change.owner.split(".")):
            owner = f"{owner}.{self._name_today(owner, part) or part}".lstrip(".")
        if not change.new or (new := self._name_today(owner, change.new)) == change.new:
            return replace(change, owner=owner)
        latest = next(
            (
                c
                for c in self._as_committed(change.new, [owner.partition(".")[0]])
                if c.kind == change.kind
            ),
            change,
        )
        return replace(change, owner=owner, new=new, commit=latest.commit)

    def _name_today(self, owner: str, name: str) -> str:
        """Empty if it has since been removed."""
        if f"{owner}.{name}".lstrip(".") in self.vocabulary.defined:
            return name
        later = next(
            (change for change in self.changes(name, [owner]) if change.owner == owner), None
        )
        if later and (later.new or name not in self.vocabulary.names):
            return later.new
        return name if name in self.vocabulary.names else ""

    @cached_property
    def _drops(self) -> dict[str, list[_Drop]]:
        """For each word, the commits that may have lost a definition of it, the latest first."""
        found = defaultdict(list)
        for repository in self._repositories:
            log = {}
            with self._asking_git():
                log = repository.dropped_by([WORKING_TREE]) | self._log(repository)
            for age, (commit, pairs) in enumerate(log.items()):
                for word, group in groupby(pairs, itemgetter(0)):
                    _, holders, replaced = zip(*group, strict=True)
                    drop = _Drop(
                        repository, commit, set(holders), age <= _RECENT_COMMITS, any(replaced)
                    )
                    found[word].append(drop)
        return found

    @contextmanager
    def _asking_git(self) -> Iterator[None]:
        """A damaged clone must not stop the rest of the check."""
        try:
            yield
        except GitError as error:
            self.gaps += [] if self.has_failed else [f"{_NOT_SEEN}: git says: {error}"]
            self.has_failed = True

    def _keep(self, key: object, value: object) -> None:
        if not self.has_failed:
            self._cache.keep_for_key(key, value)

    def _log(self, repository: Repository) -> dict[str, list[Dropped]]:
        """Only the commits that are new since the last check are read."""
        key = "log", repository.package, repository.homes, repository.is_shallow
        known: dict[str, list[Dropped]] = self._cache.from_key(key) or {}
        commits = repository.commits()
        new = [commit for commit in commits if commit not in known]
        for done in range(0, len(new), _COMMITS_AT_ONCE):
            self._library.progress("Reading the history", done, len(new))
            known |= repository.dropped_by(new[done : done + _COMMITS_AT_ONCE])
        log = {commit: known[commit] for commit in commits}
        # A shallow clone's oldest commit shows its changes only once the clone is deepened.
        if new and not repository.is_shallow:
            self._cache.keep_for_key(key, log)
        return log


def _source_of(package: str, library: Library, root: Path) -> list[str]:
    """Where the project has the package. An installed copy may have been made from there."""
    places = library.places(package)
    if not all(map(is_installed, places)):
        return [place for place in places if not is_installed(place)]
    top = Path(project_folders(root, ())[0])
    homes = (top / folder / package for folder in ("src", "lib", "python", "."))
    files = (file for home in homes for file in (home / "__init__.py", home.with_suffix(".py")))
    return [str(f.parent if f.stem == "__init__" else f) for f in files if f.is_file()][:1]
