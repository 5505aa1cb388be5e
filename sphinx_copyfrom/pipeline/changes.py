"""Which pages a change in git can bear on."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from ..cache.files import is_module
from ..git import FETCH, GitError, git
from ..library.objects import Broken, Description, Missing
from ..model import CheckError
from ..pages.content import PageContent
from .checker import Checker
from .claiming import questions_by_page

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


def affected(
    contents: Mapping[Path, PageContent],
    changed: set[str],
    checker: Checker,
    config: str | os.PathLike[str] | None,
) -> dict[Path, PageContent]:
    settings_files = {
        os.path.realpath(path) for path in (config, checker.settings.baseline) if path
    }
    if any(os.path.basename(path) in _SETTINGS_FILES or path in settings_files for path in changed):
        return dict(contents)
    code_changed = any(map(is_module, changed))
    questions = questions_by_page(contents, checker)

    def is_touched(answer: Description) -> bool:
        # Where there is no source to compare, any change of code may be the cause.
        if isinstance(answer, Missing | Broken) or not answer.sources:
            return True
        return any(os.path.realpath(source.path) in changed for source in answer.sources)

    objects: dict[str, Description] = {}
    signatures: dict[str, Description] = {}
    if code_changed:
        objects = checker.describe_allowed(r for c in contents.values() for r in c.references)
        asked = (r for page in questions.values() for question in page for r in question.requests())
        signatures = checker.describe(asked, "signature")

    def is_affected(page: Path, content: PageContent) -> bool:
        if any(os.path.realpath(path) in changed for path in (str(page), *content.included)):
            return True
        if not code_changed:
            return False
        answers = [objects[r.object_path] for r in content.references if r.object_path in objects]
        for question in questions[page]:
            meanings = [signatures[request] for request in question.requests()]
            answers += [a for a in meanings if not isinstance(a, Missing)] or meanings
        return bool(content.inline) or any(map(is_touched, answers))

    return {page: content for page, content in contents.items() if is_affected(page, content)}
