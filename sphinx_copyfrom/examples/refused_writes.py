"""Say so if a failure may come from the file guard or the empty starting folder."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..core.location import display_path
from ..core.settings.schema import Settings
from ..worker.protocol import Reply, WriteRefused
from .problems import Problem

# What C code and other programs say when the kernel refuses them.
_KERNEL_SAYS = re.compile(
    r"^.*(Read-only file system|Permission denied|readonly database|unable to open database).*",
    re.MULTILINE,
)
_RELATIVE_PATH_IS_MISSING = re.compile(r"\[Errno 2\] [^:]*: '(?![/~]|\w:)")
_RULE = "examples may not change the project or the home folder"


def with_advice(
    problem: Problem, refused: Sequence[WriteRefused], stderr: str, settings: Settings
) -> Problem:
    """`refused` has the writes of the statement that failed."""
    said = problem.error["message"] if problem.error else problem.detail or ""
    complaint, remedy = _KERNEL_SAYS.search(f"{said}\n{stderr}"), _remedy(settings)
    if paths := [write["path"] for write in refused if write["is_certain"] or complaint]:
        return replace(problem, help=f"{_RULE}, and it wanted {display_path(paths[-1])}; {remedy}")
    if complaint:
        return replace(problem, help=f"{complaint[0].strip()[:300]}; {_RULE}, so {remedy}")
    starts_empty = not (settings.working_copy or settings.working_dir)
    if starts_empty and problem.error and _RELATIVE_PATH_IS_MISSING.match(said):
        hint = 'an example starts in an empty folder; working-copy = "." gives it your files'
        return replace(problem, help=hint)
    return problem


def refusal_in(run: Reply, settings: Settings) -> str | None:
    """Why the output of this run may not be what a reader gets."""
    is_refused = any(event["event"] == "refused" and event["is_certain"] for event in run["events"])
    if is_refused or _KERNEL_SAYS.search(run["ending"]["stderr"]):
        return f"it was refused a write, since {_RULE}; {_remedy(settings)}"
    return None


def _remedy(settings: Settings) -> str:
    if settings.working_copy:
        return "write to a relative path, or replace working-copy with working-dir"
    return (
        'write to a relative path, with working-copy = "." if it needs the project\'s files, '
        "or name the real folder in working-dir"
    )
