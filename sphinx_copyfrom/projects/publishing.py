"""Whether a reference in a file would reach its readers as an example, or as plain text."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..core.errors import CheckError
from ..core.location import display_path
from .conf import EXTENSION, MARKDOWN_EXTENSION, Conf
from .sites import docs_dir, site_conf, site_file

_README = re.compile(r"readme([._-].*)?", re.IGNORECASE)
# GitHub shows these from a repository's top, and from its `docs` and `.github`.
_COMMUNITY_FILE = re.compile(r"(CONTRIBUTING|CODE_OF_CONDUCT|SECURITY|SUPPORT)\..*")
_TEXT_FILE = re.compile(r"[\w./-]+\.(?:md|markdown|rst|txt)\b")


class Publishing:
    """Of one docs folder. Only a build that loads the extension expands references."""

    def __init__(self, root: Path, conf: Conf) -> None:
        self._root, self._conf, self._real_root = root, conf, root.resolve()

    @cached_property
    def lack(self) -> str | None:
        """Why no page of the folder is expanded, and what to do about it."""
        conf = self._root / "conf.py"
        if self._conf.site:
            return site_lack(self._root, self._conf)
        if not self._conf.is_sphinx:
            return (
                f"{display_path(self._root)} has no conf.py, so nothing would expand a reference; "
                f"keep the code, or build the pages with Sphinx and {EXTENSION!r}"
            )
        if self._conf.loads_us:
            return None
        return (
            f"{display_path(conf)} does not load {EXTENSION!r}, so a reference would show as "
            "text; add it to extensions, and run the command again"
        )

    def shown_raw(self, path: str) -> str | None:
        """Why this file is also read where a reference would stay text."""
        file = Path(os.path.realpath(path))
        if _README.fullmatch(file.name) or file in self._readmes:
            return "GitHub and PyPI show this file as it is"
        if _COMMUNITY_FILE.fullmatch(file.name):
            return "GitHub shows this file as it is"
        if not file.is_relative_to(self._real_root):
            return "this file lies outside the docs folder, and may be read as it is"
        for folder, conf in self._other_sites if file.suffix == ".md" else ():
            if conf.site and file.is_relative_to(folder):
                return f"{conf.site.builder} builds this page, and expands no reference"
        return None

    @cached_property
    def _folders(self) -> list[Path]:
        """The docs folder and those above it, up to the top of its repository."""
        folders = [self._root, *self._root.parents]
        top = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), 3)
        return folders[: top + 1]

    @cached_property
    def _readmes(self) -> set[Path]:
        """The files that a README links to, and those that a package takes as its description."""
        found = []
        for folder in self._folders:
            found += [*folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*"), *folder.glob(".github/README*")]
            with suppress(ValueError):
                names = _under_readme(tomllib.loads(_text(folder / "pyproject.toml")))
                found += [folder / name for name in names]
            for text in map(_text, (folder / "setup.cfg", folder / "setup.py")):
                names = iter(_TEXT_FILE.findall(text) if "long_description" in text else ())
                # setup.py may join the folder and the name itself.
                found += [home / name for name in names for home in (folder, self._root)]
        return {Path(os.path.realpath(file)) for file in found}

    @cached_property
    def _other_sites(self) -> list[tuple[Path, Conf]]:
        """The folders that another tool builds, without our extension."""
        sites = []
        for file in filter(None, map(site_file, self._folders)):
            with suppress(CheckError):  # then nothing builds it
                sites.append((docs_dir(file).resolve(), site_conf(file)))
        is_own = self._conf.site is not None
        return [
            (folder, conf)
            for folder, conf in sites
            if not conf.loads_us and not (is_own and folder == self._real_root)
        ]


def site_lack(root: Path, conf: Conf) -> str | None:
    if not conf.site or conf.loads_us:
        return None
    file = display_path(os.path.normpath(root / conf.site.file))
    return (
        f"{file} does not load the extension that expands references, so {conf.site.builder} would "
        f"show one as text; add {MARKDOWN_EXTENSION!r} to markdown_extensions"
    )


def _under_readme(value: object, is_inside: bool = False) -> Iterator[str]:
    """The file names below any key about a README, since each build backend has its own."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _under_readme(
                item, is_inside or "readme" in key or key == "description-file"
            )
    elif isinstance(value, list):
        for item in value:
            yield from _under_readme(item, is_inside)
    elif is_inside and isinstance(value, str) and value.isprintable():
        yield value


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace")
    except OSError:
        return ""
