"""Run git."""

import os
import subprocess
from pathlib import Path

from .errors import CheckError
from .wording import first_line

FETCH = "in CI, fetch the whole history"
REPOSITORY_VARIABLES = (  # git sets these for a hook
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)


class GitError(CheckError):
    """git ran, and refused."""


def git_environment() -> dict[str, str]:
    """A git hook's variables would aim every command at one repository, from the wrong folder."""
    ours = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    return ours | {"GIT_TERMINAL_PROMPT": "0"}


def git(folder: Path, *arguments: str, given: str = "") -> str:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            input=os.fsencode(given),
            capture_output=True,
            env=git_environment(),
            check=False,
        )
    except OSError as error:
        raise CheckError(f"git cannot be run ({error.strerror}); install it") from None
    if done.returncode:
        raise GitError(first_line(done.stderr.decode(errors="replace")))
    return os.fsdecode(done.stdout).removesuffix("\n")
