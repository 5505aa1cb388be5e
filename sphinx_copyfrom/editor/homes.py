"""Which project an open file belongs to."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import CheckError
from ..projects.discovery import default_folder, docs_root
from ..projects.layout import builds_a_package, project_root
from ..projects.sites import BUILDERS
from ..worker.tracing.traces import is_installed

SETTINGS_FILES = {"conf.py", "copyfrom.toml", "pyproject.toml", "setup.cfg", *BUILDERS}
MODULES = (".py", ".pyi")


@dataclass(frozen=True)
class Home:
    """The project that `copyfrom check DOCS` finds when it is run in `folder`."""

    folder: Path
    docs: Path | None  # None for the command's default


def home_of(file: Path, editor_folders: Collection[Path]) -> Home | None:
    """None for a file in no project, such as a note in the home folder or an installed module."""
    if is_installed(str(file)) or not file.parent.is_dir():
        return None
    try:
        return _home_of(file, editor_folders)
    except CheckError:  # as for a broken mkdocs.yml, which the project's process reports
        return Home(project_root(file.parent), None)


def _home_of(file: Path, editor_folders: Collection[Path]) -> Home | None:
    if docs := docs_root(file.parent):
        return Home(project_root(docs), docs)
    folder = project_root(file.parent)
    with_settings = (own for own in file.parents if (own / "copyfrom.toml").is_file())
    if docs := next((own for own in with_settings if folder in own.parents), None):
        return Home(folder, docs)
    docs = default_folder(folder)
    is_project = builds_a_package(folder) or docs != folder or (docs / "copyfrom.toml").is_file()
    holds_pages = file.suffix not in MODULES and (
        folder in editor_folders or (folder / ".git").exists()
    )
    if is_project or holds_pages:
        return Home(folder, docs)
    # A library with no build file is known by the docs that lie beside it.
    around = (own for own in editor_folders if own in file.parents)
    return next((Home(own, docs) for own in around if (docs := default_folder(own)) != own), None)
