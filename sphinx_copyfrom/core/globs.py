"""Globs of files. `*` stays within one name, and `**` stands for any number of folders."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from pathlib import Path

_TOKEN = re.compile(r"\[!?+\]?+[^]]*\]|\*+|.", re.DOTALL)  # a set in brackets, stars, or a letter
_IN_GITIGNORE = {"[[]": r"\[", "[": r"\[", "\\": r"\\", " ": "[ ]"}


def matches_path(path: Path | str, globs: tuple[str, ...]) -> bool:
    """Whether one of these absolute globs matches the file, or a folder above it."""
    names = (Path(path), *Path(path).parents) if globs else ()
    return any(_matcher(globs)(_with_slashes(str(name))) for name in names)


def across_folders(globs: Iterable[str]) -> tuple[str, ...]:
    """Globs that match what these would if their `*` could match a slash too.

    So `docs/*.md` also gives `docs/*/**/*.md`. The settings that leave files out work this way.
    """
    found: list[str] = []
    for glob in globs:
        tokens = _TOKEN.findall(glob)
        choices = []
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            is_any_folders = token == "**" and before in (os.sep, "") and after == os.sep
            # A last star needs nothing more, since a folder stands for all that it holds.
            if token[0] == "*" and after and not is_any_folders:
                choices.append(["*", os.path.join("*", "**", "*")])
            else:
                choices.append([token])
        found += map("".join, product(*choices))
    return tuple(found)


@lru_cache(maxsize=32)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import PathSpec  # slow to import, and most projects have no glob

    lines = ("".join(map(_as_gitignore, _TOKEN.findall(_with_slashes(glob)))) for glob in globs)
    return PathSpec.from_lines("gitignore", (f"/{line.lstrip('/')}" for line in lines)).match_file


def _as_gitignore(token: str) -> str:
    if token.startswith("[^"):  # an ordinary character in a glob, but a negation to git
        return f"[{token[2:-1]}^]" if token != "[^]" else "^"
    return _IN_GITIGNORE.get(token, token)


def _with_slashes(path: str) -> str:
    return os.path.normcase(path).replace(os.sep, "/")
