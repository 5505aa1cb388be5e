"""What git knows of one package's source. No old code is run, and nothing is written."""

import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from glob import escape
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...core.git import git
from ...core.location import relative_path
from ...sources.source import Source
from .diffs import Dropped, dropped_words

WORKING_TREE = ""  # stands for a commit
MOST_COMMITS = 5_000
# A user's configuration must not change the format, or run a program.
_SETTINGS = ("core.quotePath=false", "core.fsmonitor=false", "diff.python.xfuncname=^[a-z].*")
_QUIET = (*(word for setting in _SETTINGS for word in ("-c", setting)), "--no-optional-locks")
_PLAIN = ("--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_NOT_THE_LIBRARY = re.compile(r"\.(tests?|test_\w+|conftest|_?vendor(ed)?|_?extern(al)?s?)(\.|$)")


class Version(NamedTuple):
    """One file before and after a commit. A side on which it does not exist has no blob."""

    path: str
    module: str
    before: str
    after: str


@dataclass(frozen=True)
class Repository:
    top: Path
    head: str
    is_shallow: bool
    package: str
    homes: tuple[str, ...]  # the folders in which the package lies, or may once have lain

    @classmethod
    def holding(cls, place: Path, package: str) -> "Repository":
        """Of a package's folder or file. Raises `CheckError` if there is none, or no commit."""
        question = ("rev-parse", "--show-toplevel", "--is-shallow-repository", "HEAD")
        top, is_shallow, head = git(place if place.is_dir() else place.parent, *question).split(
            "\n"
        )
        home = PurePosixPath(relative_path(place.parent.resolve(), Path(top).resolve()))
        project = home.parent if home.name in ("src", "lib", "python") else home
        homes = dict.fromkeys(map(str, (home, project / "src", project / "lib", project)))
        return cls(Path(top), head, is_shallow == "true", package, tuple(homes))

    @cached_property
    def is_partial(self) -> bool:
        """Such a clone would download each old file, one by one."""
        settings = git(self.top, "config", "--list", "--name-only")
        return bool(re.search(r"(?mi)^(remote\..*\.promisor|extensions\.partialclone)$", settings))

    def commits(self) -> list[str]:
        """Those that touch the package, the latest first."""
        most = f"--max-count={MOST_COMMITS}"
        return self._git("rev-list", "--no-merges", "--date-order", most, self.head).split()

    def dropped_by(self, commits: list[str]) -> dict[str, list[Dropped]]:
        """For each commit, the words that it may have taken out of a definition."""
        if commits == [WORKING_TREE]:
            return {WORKING_TREE: dropped_words(self._git("diff-index", "-U0", *_PLAIN, self.head))}
        given = "".join(f"{commit}\n" for commit in commits)
        log = self._git(
            "diff-tree", "--stdin", "-r", "-U0", "--diff-filter=DM", *_PLAIN, given=given
        )
        _, *parts = re.split(r"(?m)^([0-9a-f]{40,64})$", log)
        found = dict(zip(parts[::2], map(dropped_words, parts[1::2]), strict=True))
        return {commit: found.get(commit, []) for commit in commits}

    @lru_cache(maxsize=16)  # noqa: B019
    def versions(self, commit: str, word: str = "") -> list[Version]:
        """The files that the commit changed; with `word`, those where it is on a changed line."""
        command = (
            ("diff-tree", "-r", "--no-commit-id", commit) if commit else ("diff-index", self.head)
        )
        fields = self._git(*command, "-z", *_PLAIN, *[f"-G{word}"] * bool(word)).split("\0")
        found = []
        for status, path in zip(fields[::2], fields[1::2], strict=False):
            *_, before, after, kind = status.split()
            after = after if commit else path
            found.append((path, before * (kind != "A"), after * (kind != "D")))
        if not (commit or word):
            untracked = self._git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
            found += [(path, "", path) for path in filter(None, untracked)]
        own = (Version(path, self._module(path), *blobs) for path, *blobs in found)
        return [version for version in own if not _NOT_THE_LIBRARY.search(version.module)]

    @lru_cache(maxsize=256)  # noqa: B019
    def text(self, blob: str) -> str:
        """A file of the working tree is named by its path."""
        if blob.endswith((".py", ".pyi")):
            return Source.module(str(self.top / blob)).text
        return git(self.top, "cat-file", "blob", blob) if blob else ""

    def _module(self, path: str) -> str:
        name = os.path.splitext(path)[0]
        inside = (name.removeprefix(f"{home}/") for home in self.homes)
        own = next(part for part in inside if part.partition("/")[0] == self.package)
        return own.replace("/", ".").removesuffix(".__init__")

    def _git(self, *arguments: str, given: str = "") -> str:
        starts = (escape(f"{home}/{self.package}".removeprefix("./")) for home in self.homes)
        endings = (".py", "/**/*.py", "/**/*.pyi")
        paths = [f":(glob){start}{ending}" for start in starts for ending in endings]
        return git(self.top, *_QUIET, *arguments, "--", *paths, given=given)
