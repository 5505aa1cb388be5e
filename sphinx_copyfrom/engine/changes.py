"""Which pages a change in git can bear on."""

import os
from pathlib import Path

from ..core.errors import CheckError
from ..core.git import FETCH, GitError, git
from ..library.answers import DocstringInfo, Missing, SignatureInfo
from ..library.cache.files import is_module
from .configuration import StrPath
from .engine import Engine
from .tasks import Task

_SETTINGS_FILES = {"conf.py", "copyfrom.toml", "pyproject.toml"}


def changed_files(folder: Path, ref: str) -> set[str]:
    """Since the point where HEAD left `ref`, with uncommitted and untracked files."""
    try:
        top = Path(git(folder, "rev-parse", "--show-toplevel"))
        base = git(folder, "merge-base", "--end-of-options", ref, "HEAD")
        names = git(top, "diff", "--name-only", "--no-renames", "-z", base, "--")
        names += git(top, "ls-files", "--others", "--exclude-standard", "-z")
    except GitError as error:
        cause = str(error) or "it shares no commit with HEAD"
        raise CheckError(f"--changed-since {ref}: {cause}; {FETCH}") from None
    return {os.path.realpath(os.path.join(top, name)) for name in names.split("\0") if name}


def affected_pages(engine: Engine, changed: set[str], config: StrPath | None) -> list[Path]:
    named = {os.path.realpath(path) for path in (config, engine.settings.baseline) if path}
    if any(os.path.basename(path) in _SETTINGS_FILES or path in named for path in changed):
        return list(engine.documents)
    if code_changed := any(map(is_module, changed)):
        engine.ask(engine.tasks(engine.documents))

    def is_touched(task: Task) -> bool:
        answers = list(map(engine.library.answer, task.questions(engine.context)))
        if not answers:
            return bool(task.examples(engine.context))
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
        or (code_changed and any(map(is_touched, engine.tasks([page]))))
    ]
