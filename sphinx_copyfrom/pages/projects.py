"""From the paths that a user names to projects and their pages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..model import CheckError, display_path
from .conf import WITHOUT_SPHINX, Conf, run_conf

_USUAL_FOLDERS = ("docs", "doc", "docs/source", "doc/source", "source")
_SPHINX_SETTING = re.compile(
    rb"^(extensions|project|(master|root)_doc|html_theme|exclude_patterns|source_suffix"
    rb"|copyfrom_\w+)\b",
    re.MULTILINE,
)
_NEVER_PAGES = ["**/_sources", ".#*", "**/.#*", "*.lproj/**"]  # Sphinx's own list


@dataclass(frozen=True)
class Project:
    root: Path
    conf: Conf
    pages: tuple[Path, ...] = ()
    other_pages: tuple[Path, ...] = ()
    parts: tuple[Path, ...] = ()  # the paths that were asked for
    unread_markdown: tuple[Path, ...] = ()  # files under those that are no pages to Sphinx

    def markup(self, page: Path) -> str | None:
        return next(
            (m for suffix, m in self.conf.markups.items() if page.name.endswith(suffix)), None
        )


def find_projects(paths: Iterable[str | os.PathLike[str]]) -> tuple[list[Project], list[str]]:
    """The projects, each with its pages under these paths; and what may have been overlooked."""
    wanted = [Path(os.path.abspath(path)) for path in paths] or [default_folder()]
    parts: dict[Path, list[Path]] = {}
    for path in wanted:
        if not path.exists():
            raise CheckError(f"{display_path(path)} does not exist")
        if root := sphinx_root(path):
            parts.setdefault(root, []).append(path)
            continue
        parts.setdefault(path if path.is_dir() else path.parent, []).append(path)
        for root in _roots_below(path):
            parts.setdefault(root, []).append(root)
    projects, seen, warnings = [], set(), []
    for root, chosen in parts.items():
        project = open_project(root)
        inner = [] if project.conf is not WITHOUT_SPHINX else _inner_roots(root, parts)
        files, suffixes = _files(project), tuple(project.conf.markups)
        every = _with_suffixes(project, files, suffixes)
        markdown = []
        for file in (file for file in files if not file.endswith(suffixes)):
            if file.lower().endswith(suffixes) and _within(root / file, chosen):
                place = display_path(root / file)
                warnings.append(f"{place} is no page to Sphinx, since its suffix has capitals")
            elif file.lower().endswith((".md", ".markdown")) and _within(root / file, chosen):
                markdown.append(root / file)
        pages = [
            page
            for page in every
            if page not in seen and _within(page, chosen) and not _within(page, inner)
        ]
        seen.update(pages)
        if pages:
            others = tuple(sorted(set(every) - set(pages)))
            projects.append(
                Project(root, project.conf, tuple(pages), others, tuple(chosen), tuple(markdown))
            )
    empty = [path for path in wanted if not any(_within(page, [path]) for page in seen)]
    return projects, warnings + [f"there are no pages in {display_path(path)}" for path in empty]


def open_project(root: Path) -> Project:
    return Project(root, run_conf(root) if _is_sphinx_root(root) else WITHOUT_SPHINX)


def default_folder() -> Path:
    here = Path.cwd()
    if _is_sphinx_root(here):
        return here
    usual = [here / name for name in _USUAL_FOLDERS if (here / name).is_dir()]
    return next(filter(_is_sphinx_root, usual), here / "docs" if here / "docs" in usual else here)


def sphinx_root(path: Path) -> Path | None:
    """The nearest folder with a Sphinx `conf.py`, at or above the path and in its repository."""
    for folder in (path, *path.parents):
        if _is_sphinx_root(folder):
            return folder
        if (folder / ".git").exists():
            break
    return None


def _is_sphinx_root(folder: Path) -> bool:
    # Libraries have modules named conf.py too, and those must not be run.
    try:
        text = (folder / "conf.py").read_bytes()
    except OSError:
        return False
    return bool(_SPHINX_SETTING.search(text)) or any(
        (folder / name).is_file() for name in ("index.rst", "index.md", "copyfrom.toml")
    )


def _roots_below(path: Path) -> Iterator[Path]:
    for folder, children, files in os.walk(path):
        skipped = ("_build", "node_modules", "site-packages")
        children[:] = sorted(name for name in children if name[0] != "." and name not in skipped)
        if "conf.py" in files and _is_sphinx_root(Path(folder)):
            children.clear()
            yield Path(folder)
        elif "copyfrom.toml" in files and Path(folder) != path:
            yield Path(folder)


def _is_root(folder: Path) -> bool:
    return _is_sphinx_root(folder) or (folder / "copyfrom.toml").is_file()


def _inner_roots(root: Path, roots: Iterable[Path]) -> list[Path]:
    return [other for other in roots if root in other.parents and _is_root(other)]


def _within(page: Path, places: list[Path]) -> bool:
    text = str(page)
    return any(text == str(place) or text.startswith(os.path.join(place, "")) for place in places)


def all_pages(project: Project) -> list[Path]:
    return _with_suffixes(project, _files(project), tuple(project.conf.markups))


def _with_suffixes(project: Project, files: Iterable[str], suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(project.root / file for file in files if file.endswith(suffixes))


def _files(project: Project) -> list[str]:
    from sphinx.util.matching import get_matching_files

    conf = project.conf
    excluded = ["exclude_patterns", "templates_path", "html_static_path", "html_extra_path"]
    patterns = [pattern for name in excluded for pattern in conf.strings(name)] + _NEVER_PAGES
    return list(
        get_matching_files(project.root, conf.strings("include_patterns", ("**",)), patterns)
    )
