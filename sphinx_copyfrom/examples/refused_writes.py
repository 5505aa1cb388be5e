"""Say so if a failure may come from the file guard, and what to set."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..core.location import display_path
from ..worker.protocol import WriteRefused
from .problems import Problem

# What C code and other programs say when the kernel refuses them.
_KERNEL_SAYS = re.compile(
    r".*(Read-only file system|Permission denied|readonly database|unable to open database).*"
)
_RULE = "examples may not change the project or the home folder"
_REMEDY = (
    'write to a relative path, with working-copy = "." if it needs the project\'s files, '
    "or name the real folder in working-dir"
)


def with_refusal(problem: Problem, refused: Sequence[WriteRefused], stderr: str) -> Problem:
    """`refused` has the writes of the statement that failed."""
    said = problem.error["message"] if problem.error else problem.detail or ""
    complaint = _KERNEL_SAYS.search(f"{said}\n{stderr}")
    if paths := [write["path"] for write in refused if write["is_certain"] or complaint]:
        return replace(problem, help=f"{_RULE}, and it wanted {display_path(paths[-1])}; {_REMEDY}")
    if complaint:
        return replace(problem, help=f"{complaint[0].strip()[:300]}; {_RULE}, so {_REMEDY}")
    return problem
