"""Build one checkout in a child process, and keep what comparing it needs."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import msgspec
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ...core.errors import CheckError
from ...core.findings import Finding
from ...core.location import display_path, relative_path
from ...core.processes import ChildCall
from ...core.report import Report
from ...core.settings.schema import Settings
from ...core.wording import how_it_ended
from ...extension import Build, HostedSphinx, documents_of, objects_by_page
from ...library.cache.files import is_module
from ...library.cache.store import digest
from ..failures import explain
from ..places.blocks import without_block_sources
from ..places.recording import record_block_sources
from ..sphinx_messages import read_messages, with_messages
from .checkouts import Checkout, ChosenLibrary


@dataclass(frozen=True)
class BuiltPage:
    title: str
    body: str
    files: list[str]  # the page's source file, then the files that it includes
    modules: list[str]  # which it describes, quotes or offers for download
    objects: list[str]  # the full names of those that it describes
    codes: list[str | None]  # the examples that it copies
    docstrings: str  # a hash of what autodoc took from the library


@dataclass(frozen=True)
class BuiltSite:
    source: Path  # the checkout, to which the paths in `pages` and `report` are relative
    docs: str  # the folder of its pages, relative to it
    html: Path  # its pages say where each block came from
    pages: dict[str, BuiltPage]  # by address
    report: Report
    library: str
    home: str
    messages: list[Finding]  # Sphinx's own

    @property
    def findings(self) -> list[Finding]:
        return with_messages(self.report.findings, self.messages)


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
    data = checkout.strip_folder_in_json(msgspec.to_builtins((built.report, built.messages)))
    report, messages = msgspec.convert(data, tuple[Report, list[Finding]])
    return replace(built, report=report, messages=messages)


class _FixedSettingsBuild(Build):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def load_settings(self, app: Sphinx, config: Config) -> None:
        pass

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        """Log no findings, or they would be listed again as Sphinx's messages."""
        self._end_warming(wait=False)


class _PinnedFinder(MetaPathFinder):
    """Make autodoc import the same library as the examples, even if `conf.py` edits `sys.path`."""

    def __init__(self, package_folders: Mapping[str, list[str]]) -> None:
        self._folders = package_folders

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders[name]) if name in self._folders else None


class _WarningStream:
    """Sphinx writes each message in one call. They are kept, and go on to the build's log."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def write(self, text: str) -> None:
        self.texts.append(text)
        sys.stderr.write(text)

    def flush(self) -> None:
        sys.stderr.flush()


def _build_here(root: Path, library: ChosenLibrary, work: Path) -> BuiltSite:
    checkout, build = Path.cwd(), _FixedSettingsBuild(library.settings)
    warnings = _WarningStream()
    app = HostedSphinx(root, work, build, warnings)
    record_block_sources(app)
    docstrings = _record_docstrings(app)
    bodies: dict[str, str] = {}

    def keep(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: object) -> None:
        if name in app.env.found_docs:
            bodies[name] = without_block_sources(context.get("body") or "")

    app.connect("html-page-context", keep, priority=999)
    app.build(force_all=True)
    codes = {(entry.path, entry.line): entry.code for entry in build.report.references}
    objects = objects_by_page(app)
    pages, suffix = {}, getattr(app.builder, "out_suffix", ".html")
    for name, (path, document) in zip(
        sorted(bodies), documents_of(app, bodies).items(), strict=True
    ):
        files = [display_path(file) for file in (str(path), *document.included)]
        pages[name + suffix] = BuiltPage(
            title=app.env.titles[name].astext(),
            body=bodies[name],
            files=[file for file in files if not is_module(file)],
            modules=list(filter(is_module, files)),
            objects=objects.get(name, []),
            docstrings=digest(docstrings[name]),
            codes=[codes.get((r.location.path, r.location.line)) for r in document.references],
        )
    html, home = work / "html", app.config.root_doc + suffix
    docs = relative_path(root, checkout)
    messages, _ = read_messages(warnings.texts, docs)
    return BuiltSite(checkout, docs, html, pages, build.report, library.description, home, messages)


def _record_docstrings(app: Sphinx) -> dict[str, list[str]]:
    """Filled, as each page is read, with the docstrings and signatures that autodoc gives it."""
    texts: dict[str, list[str]] = defaultdict(list)

    def keep(app: Sphinx, what: str, name: str, obj: object, options: object, *text: Any) -> None:
        with suppress(KeyError):  # older versions of Sphinx raise if no page is being read
            texts[app.env.docname].append(repr((name, text)))

    if "sphinx.ext.autodoc" in app.extensions:
        app.connect("autodoc-process-docstring", keep)
        app.connect("autodoc-process-signature", keep)
    return texts


def _build_in_child(root: Path, library: ChosenLibrary, work: Path) -> Iterator[BuiltSite | str]:
    """Yield the built site, or an error message."""
    nocolor()
    sys.meta_path.insert(0, _PinnedFinder(library.package_folders))
    # The library's dependencies may be in the same folders.
    sys.path += [folder for folders in library.package_folders.values() for folder in folders]
    try:
        with patch_docutils(root), docutils_namespace():
            yield _build_here(root, library, work)
    except (Exception, SystemExit) as error:
        yield explain(error)
