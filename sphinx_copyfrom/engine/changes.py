"""Which pages a change in git can bear on."""

import os
from pathlib import Path

from ..checks.changes import REMOVED_NAME
from ..core.errors import CheckError
from ..core.git import FETCH, GitError, git
from ..library.answers import DocstringInfo, Missing, SignatureInfo
from ..library.cache.files import is_module
from .configuration import StrPath
from .engine import Engine
from .tasks import Task

_SETTINGS_FILES = {"conf.py", "copyfrom.toml", "pyproject.toml"}
_SUBMODULE = "160000"  # its mode in git


def changed_files(folder: Path, ref: str) -> set[str] | None:
    """Since the point where HEAD left `ref`, with uncommitted and untracked files.

    None if git cannot tell, because a submodule that changed lacks its earlier commit.
    """
    try:
        top = _repository_of(folder)
        return _changed_in(top, git(top, "merge-base", "--end-of-options", ref, "HEAD"))
    except GitError as error:
        cause = str(error) or "it shares no commit with HEAD"
        raise CheckError(f"--changed-since {ref}: {cause}; {FETCH}") from None


def _repository_of(folder: Path) -> Path:
    """If the docs are a submodule, the user means a ref of the repository in which they stand."""
    top = own = Path(git(folder, "rev-parse", "--show-toplevel"))
    while not Path.cwd().resolve().is_relative_to(top):
        if not (outer := git(top, "rev-parse", "--show-superproject-working-tree")):
            return own
        top = Path(outer)
    return top


def _changed_in(top: Path, base: str) -> set[str] | None:
    flags = ("--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "-z")
    fields = git(top, "diff", *flags, base, "--").split("\0")
    untracked = git(top, "ls-files", "--others", "--exclude-standard", "-z").split("\0")
    files = [top / name for name in untracked if name]
    # git names a repository inside this one, and none of its files.
    files += [file for name in untracked if name.endswith("/") for file in (top / name).rglob("*")]
    changed = set(map(os.path.realpath, files))
    for header, name in zip(fields[:-1:2], fields[1::2], strict=True):
        old_mode, new_mode, old_commit, *_ = header.removeprefix(":").split()
        changed.add(os.path.realpath(top / name))
        if _SUBMODULE in (old_mode, new_mode):
            if (inner := _changed_in_submodule(top / name, old_commit)) is None:
                return None
            changed |= inner
    return changed


def _changed_in_submodule(folder: Path, old_commit: str) -> set[str] | None:
    try:
        return _changed_in(folder, old_commit) if (folder / ".git").exists() else None
    except GitError:  # it is new, or a shallow clone
        return None


def affected_pages(engine: Engine, changed: set[str], config: StrPath | None) -> list[Path]:
    named = {os.path.realpath(path) for path in (config, engine.settings.baseline) if path}
    if any(os.path.basename(path) in _SETTINGS_FILES or path in named for path in changed):
        return list(engine.documents)
    if code_changed := any(map(is_module, changed)):
        engine.ask(engine.tasks(engine.documents))

    def is_touched(task: Task) -> bool:
        answers = list(map(engine.library.answer, task.questions(engine.context)))
        if not answers:
            return task.may_break([REMOVED_NAME.name]) or bool(task.examples(engine.context))
        # A claim may have several meanings, of which only one need exist.
        for answer in [a for a in answers if not isinstance(a, Missing)] or answers:
            known = answer.definitions if isinstance(answer, DocstringInfo | SignatureInfo) else ()
            files = [definition.path for definition in known]
            # Where there is no source to compare, any change of code may be the cause.
            if not files or not changed.isdisjoint(map(os.path.realpath, files)):
                return True
        return False

    return [
        page
        for page in engine.documents
        if not changed.isdisjoint(map(os.path.realpath, engine.files_of([page])))
        or engine.documents[page].is_generated  # from any page, template or module
        or (code_changed and any(map(is_touched, engine.tasks([page]))))
    ]
