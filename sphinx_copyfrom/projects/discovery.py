"""From the paths that a user names to projects and their pages."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ..core.errors import CheckError
from ..core.location import absolute_path, display_path
from ..core.project_folder import project_folders
from .conf import EXCLUDING_NAMES, WITHOUT_SPHINX, Conf
from .conf_syntax import is_for_sphinx
from .library_imports import LibraryFinder
from .running_conf import run_conf
from .scripts import (
    example_files,
    example_folders,
    gallery_of,
    is_notebook_page,
    is_notebook_script,
)
from .settings_files import Layer
from .sites import BUILDERS, docs_dir, site_conf, site_file, sites_around

NOTEBOOK = ".ipynb"
PROGRAMS = (NOTEBOOK, ".py")  # the suffixes of the pages that hold no markup of their own
NOT_A_PAGE = "not-a-page"  # the name of the warning about a file that Sphinx will not build
_USUAL_FOLDERS = ("docs", "doc", "docs/source", "doc/source", "source")
_NEVER_PAGES = ["**/_sources", ".#*", "**/.#*", "*.lproj/**"]  # Sphinx's own list


@dataclass(frozen=True)
class Project:
    root: Path
    conf: Conf
    pages: tuple[Path, ...] = ()  # the pages to check
    other_pages: tuple[Path, ...] = ()  # its pages that were not asked for
    parts: tuple[Path, ...] = ()  # the paths that were asked for
    unread_markdown: tuple[Path, ...] = ()  # under `parts`, but no pages to Sphinx
    notebooks: tuple[Path, ...] | None = None  # those under `parts`, if they were looked for

    @property
    def is_whole(self) -> bool:
        """Whether all of it was asked for, and not only some pages."""
        return any(map(self.root.is_relative_to, self.parts))

    def markup(self, page: Path) -> str | None:
        return next(
            (m for suffix, m in self.conf.markups.items() if page.name.endswith(suffix)), None
        )


def find_projects(
    paths: Iterable[str | os.PathLike[str]],
    tags: Collection[str] = (),
    has_other_sources: Callable[[Project], bool] = lambda _: False,
    config: Path | None = None,
    flags: Layer | None = None,
) -> tuple[list[Project], list[str]]:
    """The projects that have pages under these paths, and warnings about files that are none."""
    wanted = [Path(absolute_path(path)) for path in paths] or [default_folder()]
    parts = _by_root(wanted)
    projects, seen, warnings = [], set(), []
    for root, chosen in parts.items():
        project = open_project(root, tags, config, flags)
        inner = [] if project.conf.is_sphinx else _inner_roots(root, parts)
        every, others = _sort_files(project)
        markdown = []
        for file in (file for file in others if _within(file, chosen)):
            if cause := others[file]:
                if not project.conf.suppresses(NOT_A_PAGE):
                    warnings.append(f"{display_path(file)} is no page to Sphinx, since {cause}")
            elif file.suffix.lower() in (".md", ".markdown"):
                markdown.append(file)
        pages = [p for p in every if p not in seen and _within(p, chosen) and not _within(p, inner)]
        seen.update(pages)
        rest = tuple(sorted(set(every) - set(pages)))
        notebooks = tuple(
            n
            for n in _notebooks(project, every, others)
            if _within(n, chosen) and not _within(n, inner)
        )
        notebooks += tuple(_named_examples(project, chosen) - set(notebooks))
        project = Project(
            root, project.conf, tuple(pages), rest, tuple(chosen), tuple(markdown), notebooks
        )
        if pages or has_other_sources(project):
            projects.append(project)
    found = [*seen, *(project.root for project in projects if not project.pages)]
    found += [notebook for project in projects for notebook in project.notebooks or ()]
    empty = [path for path in wanted if not any(_within(page, [path]) for page in found)]
    warnings += [f"there are no pages in {display_path(path)}" for path in empty]
    if not projects:
        hint = (
            "name a folder of .rst or .md files, and see source_suffix, exclude_patterns "
            "and, for Markdown, myst_parser in conf.py; notebooks need the usage setting"
        )
        raise CheckError(f"{warnings[0]}; {hint}")
    return projects, warnings


def _by_root(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    parts: dict[Path, list[Path]] = {}
    for path in paths:
        if not path.exists():
            raise CheckError(f"{display_path(path)} does not exist")
        if root := docs_root(path):
            parts.setdefault(root, []).append(path)
            continue
        # A gallery lies outside the docs whose conf.py says how it runs.
        docs = sphinx_beside(path)
        if docs and not docs.is_relative_to(path) and (path.is_dir() or path.suffix in PROGRAMS):
            parts.setdefault(docs, []).append(path)
        parts.setdefault(path if path.is_dir() else path.parent, []).append(path)
        for root in _roots_below(path):
            parts.setdefault(root, []).append(root)
    return parts


def sphinx_beside(path: Path) -> Path | None:
    """The usual docs folder of the project that holds this path, if Sphinx builds it."""
    top = Path(project_folders(path if path.is_dir() else path.parent, ())[0])
    inside = (folder for folder in (path, *path.parents) if folder.is_relative_to(top))
    usual = (folder / name for folder in inside for name in _USUAL_FOLDERS)
    return next(filter(_is_sphinx_root, usual), None)


def _named_examples(project: Project, chosen: list[Path]) -> set[Path]:
    """The scripts and notebooks under those paths that lie in a gallery or a folder of examples."""
    if not project.conf.is_sphinx and sphinx_beside(project.root):
        return set()
    top = Path(project_folders(project.root, ())[0])
    gallery = gallery_of(project.root, project.conf)
    named = [path for path in chosen if _within(path, example_folders(top, gallery))]
    return (
        {file for file in example_files(top, gallery) if _within(file, named)} if named else set()
    )


def open_project(
    root: Path, tags: Collection[str] = (), config: Path | None = None, flags: Layer | None = None
) -> Project:
    """If a statement of `conf.py` fails, the others still count, and `conf.problem` says so."""
    if not _is_sphinx_root(root):
        file = next(sites_around(root), None)
        return Project(root, site_conf(file) if file and docs_dir(file) == root else WITHOUT_SPHINX)
    return Project(root, run_conf(root, tags, LibraryFinder.of(root, config, flags)))


def whole_project(root: Path) -> Project:
    project = open_project(root)
    return replace(project, pages=tuple(all_pages(project)), parts=(root,))


def default_folder(here: Path | None = None) -> Path:
    here = here or Path.cwd()
    if _is_sphinx_root(here):
        return here
    usual = [here / name for name in _USUAL_FOLDERS if (here / name).is_dir()]
    sites = (docs_dir(file) for file in map(site_file, (here, *usual)) if file)
    others = chain(filter(Path.is_dir, sites), [here / "docs" if here / "docs" in usual else here])
    return next(chain(filter(_is_sphinx_root, usual), others))


def docs_root(path: Path) -> Path | None:
    """The folder of the Sphinx or MkDocs project that holds this path."""
    return sphinx_root(path) or _site_root(path)


def _site_root(path: Path) -> Path | None:
    return next(map(docs_dir, sites_around(path)), None)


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
    beside = (folder / name for name in ("index.rst", "index.md", "copyfrom.toml"))
    conf = folder / "conf.py"
    return os.path.isfile(conf) and (any(map(os.path.isfile, beside)) or is_for_sphinx(conf))


def _roots_below(path: Path) -> Iterator[Path]:
    for folder, children, files in os.walk(path):
        skipped = ("_build", "node_modules", "site-packages")
        children[:] = sorted(name for name in children if name[0] != "." and name not in skipped)
        if "conf.py" in files and _is_sphinx_root(Path(folder)):
            children.clear()
            yield Path(folder)
        elif "copyfrom.toml" in files and Path(folder) != path:
            yield Path(folder)
        if not BUILDERS.keys().isdisjoint(files) and (file := site_file(Path(folder))):
            with suppress(CheckError):  # it may be a template, or a test's data
                yield from filter(Path.is_dir, [docs_dir(file)])


def _is_root(folder: Path) -> bool:
    has_settings = (folder / "copyfrom.toml").is_file()
    return _is_sphinx_root(folder) or has_settings or _site_root(folder) == folder


def _inner_roots(root: Path, roots: Iterable[Path]) -> list[Path]:
    return [other for other in roots if root in other.parents and _is_root(other)]


def _within(page: Path, places: list[Path]) -> bool:
    text = str(page)
    return any(text == str(place) or text.startswith(os.path.join(place, "")) for place in places)


def all_pages(project: Project) -> list[Path]:
    return _sort_files(project)[0]


def notebooks_of(project: Project) -> list[Path]:
    if project.notebooks is not None:
        return list(project.notebooks)
    return [
        n for n in _notebooks(project, *_sort_files(project)) if _within(n, list(project.parts))
    ]


def _notebooks(project: Project, pages: Iterable[Path], others: Collection[Path]) -> list[Path]:
    """One beside a text notebook of the same name is left out: one is made from the other."""
    scripts = [file for file in others if is_notebook_script(file, project.conf)]
    found = [file for file in others if file.suffix == NOTEBOOK]
    twins = [page for page in pages if found and page.with_suffix(NOTEBOOK) in others]
    names = {own.with_suffix(NOTEBOOK) for own in (*filter(is_notebook_page, twins), *scripts)}
    every = (*found, *scripts)
    return sorted(f for f in every if f not in names and ".ipynb_checkpoints" not in f.parts)


def _sort_files(project: Project) -> tuple[list[Path], dict[Path, str | None]]:
    """The pages, and the other files. One that looks like a page comes with why it is none."""
    from sphinx.util.matching import get_matching_files

    conf, suffixes = project.conf, tuple(project.conf.markups)
    excluded = [pattern for name in EXCLUDING_NAMES for pattern in conf.strings(name)]
    included = conf.strings("include_patterns", ("**",))
    pages: dict[str, Path] = {}
    others: dict[Path, str | None] = {}
    files = get_matching_files(project.root, included, excluded + _NEVER_PAGES)
    if conf.site:
        from pathspec import GitIgnoreSpec

        left_out = GitIgnoreSpec.from_lines(conf.site.left_out.split("\n"))
        files = (file for file in files if not left_out.match_file(file))
    for file in files:
        path, suffix = project.root / file, next(filter(file.endswith, suffixes), None)
        if suffix is None:
            others[path] = "its suffix has capitals" if file.lower().endswith(suffixes) else None
            continue
        # Of x.md and x.rst, Sphinx builds only the first that it finds.
        first = pages.setdefault(file.removesuffix(suffix) if conf.is_sphinx else file, path)
        if first != path:
            others[path] = f"it builds {first.name} instead; rename or remove one"
    return sorted(pages.values()), others


def sphinx_roots_in(folder: Path) -> Iterator[Path]:
    """The Sphinx projects under `doc*` folders. One elsewhere is more likely test data."""
    for docs in sorted(folder.glob("[dD]oc*/")):
        yield from filter(_is_sphinx_root, _roots_below(docs))
