"""Copy commits out of a git repository, without changing its refs, its index or its work tree."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ...core.errors import CheckError
from ...core.git import FETCH, GitError, git
from ...core.location import display_path

_BRANCHES = ("refs/heads/", "refs/remotes/")
# CI checks a pull request out with no branch. GitHub and GitLab then name it in these.
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")


@dataclass(frozen=True)
class Repository:
    top: Path

    @classmethod
    def around(cls, folder: Path) -> Self:
        existing = next(parent for parent in (folder, *folder.parents) if parent.is_dir())
        try:
            return cls(Path(git(existing, "rev-parse", "--show-toplevel")).resolve())
        except GitError as error:
            raise CheckError(
                f"a preview is built from git; {display_path(folder)}: {error}"
            ) from None

    def commit(self, flag: str, ref: str) -> str:
        """Resolve a ref. `origin/<ref>` is tried too, since CI often has no local branches."""
        flags = ("--verify", "--end-of-options")
        for name in (ref, f"origin/{ref}"):
            with suppress(GitError):
                return git(self.top, "rev-parse", *flags, f"{name}^{{commit}}")
        raise CheckError(f"{flag} {ref} names no commit of this repository; {FETCH}")

    def branch(self, ref: str) -> str | None:
        """The branch that a ref names. For a detached `HEAD`, the one that it was taken from."""
        flags = ("--verify", "--symbolic-full-name", "--end-of-options")
        for name in (ref, f"origin/{ref}"):
            with suppress(GitError):
                full_name = git(self.top, "rev-parse", *flags, name)
                if full_name == "HEAD":
                    return self._detached_branch()
                return full_name.split("/", 2)[2] if full_name.startswith(_BRANCHES) else None
        return None

    def _detached_branch(self) -> str | None:
        here = git(self.top, "for-each-ref", "--points-at=HEAD", "--format=%(refname)", *_BRANCHES)
        names = (name.split("/", 2)[2] for name in here.split() if not name.endswith("/HEAD"))
        return next(filter(None, [*map(os.environ.get, _BRANCH_VARIABLES), *names]), None)

    def renames(self, old: str, new: str) -> dict[str, str]:
        """The new path of each file that git finds renamed between two commits."""
        flags = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
        fields = git(self.top, "diff-tree", *flags, old, new).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def fork_point(self, base: str, head: str) -> str:
        try:
            return git(self.top, "merge-base", base, head)
        except GitError:
            raise CheckError(f"--base and --ref share no commit; {FETCH}") from None

    def is_tracked(self, path: Path) -> bool:
        return bool(git(self.top, "--literal-pathspecs", "ls-files", "--", str(path)))

    def has_uncommitted_changes(self) -> bool:
        return bool(git(self.top, "--no-optional-locks", "status", "--porcelain", "-uno"))

    def ignored_files(self, folder: Path) -> list[Path]:
        flags = ("--others", "--ignored", "--exclude-standard", "-z")
        return [folder / name for name in git(folder, "ls-files", *flags).split("\0") if name]

    def _fetch_files(self, commit: str) -> None:
        """A partial clone fetches files on demand, which a copy of it cannot do.

        git would check such a commit out without them, and report success.
        """
        with suppress(GitError):  # `check_out` reports a commit that is itself missing
            if not self._lacks_files(commit):
                return
            nothing = git(self.top, "hash-object", "-t", "tree", "--stdin")
            with suppress(GitError):  # to count their lines, git fetches them all at once
                git(self.top, "diff-tree", "-r", "--shortstat", nothing, commit)
            if self._lacks_files(commit):
                raise CheckError(
                    f"{display_path(self.top)} lacks files of commit {commit[:10]}, and git "
                    "cannot fetch them; give it access to its remote, or clone without --filter"
                )

    def _lacks_files(self, commit: str) -> bool:
        flags = ("--objects", "--no-walk", "--quiet", "--missing=print")
        return bool(git(self.top, "rev-list", *flags, commit))

    def check_out(self, commit: str, folder: Path) -> None:
        """Make a real repository that shares our objects: a `conf.py` may ask git for a version."""
        self._fetch_files(commit)
        folder.mkdir(parents=True, exist_ok=True)
        ours = (self.top / git(self.top, "rev-parse", "--git-common-dir")).resolve()
        kind = git(self.top, "rev-parse", "--show-object-format")
        git(folder, "init", "--quiet", "--template=", f"--object-format={kind}")
        (folder / ".git/objects/info/alternates").write_bytes(bytes(ours / "objects") + b"\n")
        if (ours / "shallow").exists():
            (folder / ".git/shallow").write_bytes((ours / "shallow").read_bytes())
        tags = git(
            self.top, "for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"
        )
        git(folder, "update-ref", "--stdin", given=tags and f"{tags}\n")
        options = ("-c", f"core.hooksPath={os.devnull}", "-c", f"lfs.storage={ours / 'lfs'}")
        try:
            git(folder, *options, "checkout", "--quiet", "--detach", commit)
        except GitError as error:
            place = display_path(self.top)
            raise CheckError(
                f"cannot check out {commit[:10]} of {place}: {error}; {FETCH}"
            ) from None
        for entry in git(folder, "ls-files", "--stage", "-z").split("\0"):
            info, _, name = entry.partition("\t")
            if info.startswith("160000") and (self.top / name / ".git").exists():  # a submodule
                Repository(self.top / name).check_out(info.split()[1], folder / name)
