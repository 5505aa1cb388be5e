"""Build one checkout in a child process, and keep what comparing it needs."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ...cache.files import is_module
from ...extension import Build, HostedSphinx, as_read
from ...model import CheckError, Report, display_path
from ...processes import collect_seldom, leave_with_parent, our_command, portable_environment
from ...reports.as_json import report_from
from ...settings import Settings
from ...wording import how_it_ended
from ..failures import explain
from .checkouts import Checkout, Library


@dataclass(frozen=True)
class Page:
    """`files` are what it was read from, its own first. `codes` are the examples that it copies."""

    title: str
    body: str
    files: list[str]
    modules: list[str]
    codes: list[str | None]


@dataclass(frozen=True)
class Built:
    """Pages are by address. Paths are relative to `source`, the checkout."""

    source: Path
    html: Path
    pages: dict[str, Page]
    report: Report
    library: str
    home: str


def build(checkout: Checkout, library: Library, work: Path) -> Built:
    work.mkdir()
    order = {
        "root": str(checkout.root),
        "work": str(work),
        "homes": library.homes,
        "settings": vars(library.settings),
    }
    with (
        (work / "log").open("wb") as log,
        subprocess.Popen(
            our_command(__name__),
            cwd=checkout.folder,
            env=portable_environment(),
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
        ) as child,
    ):
        assert child.stdin
        child.stdin.write(json.dumps(order).encode() + b"\n")
        child.stdin.flush()
        status = child.wait()
    if not (work / "answer.json").exists():
        last = (work / "log").read_bytes()[-1000:].decode(errors="replace").strip()
        raise CheckError(checkout.tidy(f"Sphinx {how_it_ended(status)}\n{last}".strip()))
    text = (work / "answer.json").read_text(encoding="utf-8")
    answer = json.loads(text.replace(json.dumps(f"{checkout.folder}{os.sep}")[1:-1], ""))
    if "failed" in answer:
        raise CheckError(answer["failed"])
    pages = {address: Page(**page) for address, page in answer["pages"].items()}
    report = report_from(answer["report"])
    return Built(checkout.folder, work / "html", pages, report, library.description, answer["home"])


class _SettledBuild(Build):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def load_settings(self, app: Sphinx, config: Config) -> None:
        pass


class _Pinned(MetaPathFinder):
    """autodoc must see the library that the examples do, whatever `conf.py` puts first."""

    def __init__(self, homes: Mapping[str, list[str]]) -> None:
        self._homes = homes

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._homes[name]) if name in self._homes else None


def _build_here(root: Path, work: Path, settings: Settings) -> dict[str, Any]:
    build = _SettledBuild(settings)
    app = HostedSphinx(root, work, build, sys.stderr)
    bodies: dict[str, str] = {}

    def keep(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: object) -> None:
        if name in app.env.found_docs:
            bodies[name] = context.get("body") or ""

    app.connect("html-page-context", keep, priority=999)
    app.build(force_all=True)
    codes = {(entry.path, entry.line): entry.code for entry in build.report.references}
    pages, suffix = {}, getattr(app.builder, "out_suffix", ".html")
    for name, (path, content) in zip(sorted(bodies), as_read(app, bodies).items(), strict=True):
        files = [display_path(os.path.normpath(file)) for file in (str(path), *content.included)]
        pages[name + suffix] = Page(
            title=app.env.titles[name].astext(),
            body=bodies[name],
            files=[file for file in files if not is_module(file)],
            modules=list(filter(is_module, files)),
            codes=[codes.get((r.path, r.line)) for r in content.references],
        )
    return {
        "home": app.config.root_doc + suffix,
        "pages": {a: vars(page) for a, page in pages.items()},
        "report": asdict(build.report),
    }


def serve() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    leave_with_parent()
    collect_seldom()
    root, work = Path(order["root"]), Path(order["work"])
    sys.meta_path.insert(0, _Pinned(order["homes"]))
    # What the library needs may lie beside it.
    sys.path += [folder for folders in order["homes"].values() for folder in folders]
    try:
        with patch_docutils(root), docutils_namespace():
            answer = _build_here(root, work, Settings(**order["settings"]))
    except (Exception, SystemExit) as error:
        answer = {"failed": explain(error)}
    (work / "answer.json").write_text(json.dumps(answer), encoding="utf-8")
