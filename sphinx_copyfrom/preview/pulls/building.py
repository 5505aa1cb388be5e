"""Build one checkout in a child process, and keep what comparing it needs."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import msgspec
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ...core.errors import CheckError
from ...core.location import display_path
from ...core.processes import ChildCall
from ...core.report import Report
from ...core.settings.schema import Settings
from ...core.wording import how_it_ended
from ...extension import Build, HostedSphinx, documents_of
from ...library.cache.files import is_module
from ..failures import explain
from .checkouts import Checkout, ChosenLibrary


@dataclass(frozen=True)
class Page:
    title: str
    body: str
    files: list[str]  # the page's source file, then the files that it includes
    modules: list[str]
    codes: list[str | None]  # the examples that it copies


@dataclass(frozen=True)
class BuiltSite:
    source: Path  # the checkout, to which the paths in `pages` and `report` are relative
    html: Path
    pages: dict[str, Page]  # by address
    report: Report
    library: str
    home: str


def build(checkout: Checkout, library: ChosenLibrary, work: Path) -> BuiltSite:
    work.mkdir()
    call = partial(_build_in_child, checkout.root, library, work)
    with (work / "log").open("wb") as log, closing(ChildCall(call, checkout.folder, log)) as child:
        built = next(iter(child), None)
    if built is None:
        last = (work / "log").read_bytes()[-1000:].decode(errors="replace").strip()
        built = f"Sphinx {how_it_ended(child.process.returncode)}\n{last}".strip()
    if isinstance(built, str):
        raise CheckError(checkout.strip_folder(built))
    # Remove the checkout's folder from messages, so that the two builds' findings can be compared.
    report = checkout.strip_folder_in_json(msgspec.to_builtins(built.report))
    return replace(built, report=msgspec.convert(report, Report))


class _FixedSettingsBuild(Build):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def load_settings(self, app: Sphinx, config: Config) -> None:
        pass


class _PinnedFinder(MetaPathFinder):
    """Make autodoc import the same library as the examples, even if `conf.py` edits `sys.path`."""

    def __init__(self, package_folders: Mapping[str, list[str]]) -> None:
        self._folders = package_folders

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders[name]) if name in self._folders else None


def _build_here(root: Path, library: ChosenLibrary, work: Path) -> BuiltSite:
    checkout, build = Path.cwd(), _FixedSettingsBuild(library.settings)
    app = HostedSphinx(root, work, build, sys.stderr)
    bodies: dict[str, str] = {}

    def keep(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: object) -> None:
        if name in app.env.found_docs:
            bodies[name] = context.get("body") or ""

    app.connect("html-page-context", keep, priority=999)
    app.build(force_all=True)
    codes = {(entry.path, entry.line): entry.code for entry in build.report.references}
    pages, suffix = {}, getattr(app.builder, "out_suffix", ".html")
    for name, (path, document) in zip(
        sorted(bodies), documents_of(app, bodies).items(), strict=True
    ):
        files = [display_path(file) for file in (str(path), *document.included)]
        pages[name + suffix] = Page(
            title=app.env.titles[name].astext(),
            body=bodies[name],
            files=[file for file in files if not is_module(file)],
            modules=list(filter(is_module, files)),
            codes=[codes.get((r.location.path, r.location.line)) for r in document.references],
        )
    home = app.config.root_doc + suffix
    return BuiltSite(checkout, work / "html", pages, build.report, library.description, home)


def _build_in_child(root: Path, library: ChosenLibrary, work: Path) -> Iterator[BuiltSite | str]:
    """Yield the built site, or an error message."""
    sys.meta_path.insert(0, _PinnedFinder(library.package_folders))
    # The library's dependencies may be in the same folders.
    sys.path += [folder for folders in library.package_folders.values() for folder in folders]
    try:
        with patch_docutils(root), docutils_namespace():
            yield _build_here(root, library, work)
    except (Exception, SystemExit) as error:
        yield explain(error)
