"""Choose the settings, try them, and write them down with their reasons."""

import glob
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten
from typing import Any

import tomlkit

from ..core.errors import CheckError
from ..core.location import relative_path
from ..core.progress import Progress
from ..core.report import CheckedReference, Report
from ..core.settings.presets import PRESETS
from ..engine.api import check_paths
from ..engine.configuration import merge_layers
from ..library.answers import DocstringInfo
from ..library.library import Library
from ..projects.conf import Conf
from ..projects.discovery import Project, all_pages, open_project
from ..projects.settings_files import FORMAT_VERSION, Layer, file_layer
from ..sources.source import Source
from .layout import (
    GENERATED,
    find_docs,
    find_histories,
    find_interpreter,
    find_packages,
    find_readme,
    find_text_files,
)
from .tools import Tool, find_tool

FILE = "copyfrom.toml"
_HOLDS_CODE = re.compile(r">>>|```\s*py|code-block:+ *python")
_COMMENTS = {
    "like": "Run what this tool runs, with its meaning.",
    "python": "The interpreter that has the library.",
    "packages": "The library's packages.",
    "path": "Where they are imported from.",
    "extra-pages": "Pages outside the docs folder.",
    "exclude": "Pages and modules that are left out.",
    "run-docstrings": "Run every docstring of the packages.",
    "run-blocks": "The kinds of block that run.",
    "strict-prompts": "As in xdoctest, output is compared only where some is written.",
    "output-comments": "The old tests do not compare what the examples print.",
    "doctest-flags": "The flags that the old tool was given.",
    "working-copy": "Some examples use the project's files, so each starts in a copy of them.",
    "setup": "Runs before each example.",
    "cleanup": "Runs after each page or docstring.",
    "claims": "Check hand-written signatures and parameter lists too.",
    "usage": "Check the names and calls in prose, and in code that is not run.",
    "usage-exclude": "Pages about old versions, whose names need not exist today.",
    "skip": "No tool ran these before, and they fail. Mend each one, and then remove its line.",
}


@dataclass
class Proposal:
    docs: Path
    tool: Tool
    settings: dict[str, Any]
    report: Report | None = None  # of a check with these settings
    problem: str | None = None  # why there is none


def propose(root: Path, progress: Progress, *, run: bool = True) -> Proposal:
    folder = find_docs(root)
    if layer := file_layer(folder):
        raise CheckError(f"{layer.place} already holds settings; edit it, or move it away first")
    try:
        docs, problem = open_project(folder), None
    except CheckError as error:
        docs, problem = Project(folder, Conf()), str(error)
    packages, source = find_packages(root)
    tool = find_tool(root, docs, packages)
    settings = {
        "like": tool.name or "doctest",
        "python": find_interpreter(root),
        "packages": packages,
        "path": list(dict.fromkeys([source] * bool(packages) + tool.path)),
        "extra-pages": _extra_pages(root, docs, tool),
        **tool.settings,
        "exclude": [*tool.settings.get("exclude", ()), *_no_docs(root, docs, tool)],
        "setup": "\n".join(dict.fromkeys(tool.setup)),
    }
    proposal = Proposal(
        folder,
        tool,
        {key: value for key, value in settings.items() if value or value is False},
        None,
        problem,
    )
    pages = (page.relative_to(root) for page in all_pages(docs))
    if tool.name == "sphinx-doctest" and any(map(tool.runs, pages)):  # doctest reads them too
        proposal.settings["run-blocks"] = ["doctest", "testcode", "prompts", "text"]
    # Under Sphinx, a docstring runs as part of the page that shows it.
    run_docstrings = bool(packages) and (tool.name != "sphinx-doctest" or tool.runs_docstrings)
    if run_docstrings != PRESETS[proposal.settings["like"]].get("run-docstrings", False):
        proposal.settings["run-docstrings"] = run_docstrings
    try:
        if problem is None:
            _try(proposal, root, progress, run)
    except CheckError as error:
        proposal.problem = str(error)
    return proposal


def _extra_pages(root: Path, docs: Project, tool: Tool) -> list[str]:
    """The files outside the docs that the tool runs, and the README."""
    pages = all_pages(docs)
    files = [
        file
        for file in (find_text_files(root) if tool.pages else ())
        if tool.runs(file) and _HOLDS_CODE.search(Source.for_display(str(root / file)).text)
    ]
    if readme := find_readme(root):
        # A page that includes the README runs it already, with that page's setup.
        include = re.compile(rf"include(::|\}}) *(\.\./)+{re.escape(readme.name)}")
        if not any(include.search(Source.for_display(str(page)).text) for page in pages):
            files.append(Path(readme.name))
    return sorted({glob.escape(file.as_posix()) for file in files if root / file not in pages})


def _no_docs(root: Path, docs: Project, tool: Tool) -> list[str]:
    """Where the root stands in for a docs folder, some of its folders hold no docs."""
    pages = [page.relative_to(root) for page in all_pages(docs)] if docs.root == root else []
    tests = {"test", "tests"} - {page.parts[0] for page in pages if tool.runs(page)}
    return sorted({page.parts[0] for page in pages} & {*GENERATED, *tests})


def _try(proposal: Proposal, root: Path, progress: Progress, run: bool) -> None:
    settings = proposal.settings

    def check(**changes: Any) -> Report:
        changes |= {} if run else {"run": False}
        layer = Layer({"cache-dir": ".copyfrom_cache", **settings, **changes}, FILE, root)
        return check_paths([proposal.docs], None, layer, progress=progress)

    def imports() -> bool:
        """A checkout may lack compiled or generated files that the installed copy has."""
        own = merge_layers([Layer(settings, FILE, root)], root)
        with closing(Library(replace(own, cache_dir=None), root)) as library:
            return all(
                isinstance(library.docstring(name), DocstringInfo) for name in own.packages or ()
            )

    if not imports():
        with_checkout = settings.get("path", [])
        settings["path"] = with_checkout[1:]
        settings["path"] = settings["path"] if imports() else with_checkout
    # Other projects install modules in a namespace package too.
    sources = [root / folder for folder in settings.get("path", ())[:1]]
    packages = settings.get("packages", ())
    if namespaces := [n for n in packages if any(_is_namespace(s / n) for s in sources)]:
        others = [f"/**/site-packages/{name}" for name in namespaces]
        settings["exclude"] = [*settings.get("exclude", ()), *others]
    report = check()
    if run and not report.ok:
        in_copy = check(**{"working-copy": "."})
        if _errors(in_copy) < _errors(report):
            settings["working-copy"], report = ".", in_copy
    if skipped := run and dict(_new_failures(report, proposal, root)):
        settings["skip"] = skipped
        report = check()
    claims = check(run=False, claims=True) if settings.get("packages") else Report()
    if claims.claims_checked and all(f.severity == "note" for f in claims.findings):
        settings["claims"] = True
    if settings.get("packages"):
        settings["usage"], settings["usage-exclude"] = (
            True,
            find_histories(root),
        )
        report = check()
    proposal.report = report


def _is_namespace(folder: Path) -> bool:
    return folder.is_dir() and not (folder / "__init__.py").exists()


def _errors(report: Report) -> int:
    return sum(finding.severity == "error" for finding in report.findings)


def _was_run(entry: CheckedReference, proposal: Proposal, root: Path) -> bool:
    """By the old tool. A reference counts as run, since its author asked for that."""
    tool, page = proposal.tool, Path(relative_path(entry.path, root))
    if entry.kind != "page":
        return entry.kind == "reference" or tool.runs_docstrings
    is_extra = glob.escape(page.as_posix()) in proposal.settings.get("extra-pages", ())
    return tool.runs(page) or (tool.runs_docs and not is_extra)


def _new_failures(report: Report, proposal: Proposal, root: Path) -> Iterator[tuple[str, str]]:
    """What fails and was never run before. It may be a mere sketch, so it raises no alarm."""
    errors = [finding for finding in report.findings if finding.severity == "error"]
    for entry in report.references:
        is_fine = entry.status == "resolved" and entry.verdict in ("passed", "skipped")
        if is_fine or _was_run(entry, proposal, root):
            continue
        cause = next((f for f in errors if f.path == entry.path and f.line >= entry.line), None)
        name = entry.target
        if entry.kind == "page":
            is_in_docs = Path(entry.path).absolute().is_relative_to(proposal.docs.absolute())
            name = relative_path(entry.path, proposal.docs if is_in_docs else root)
        yield (
            glob.escape(name),
            shorten(cause.message, 90, placeholder=" ...") if cause else "fails",
        )
    for finding in errors if not proposal.tool.runs_docstrings else ():
        if not finding.line and "." in finding.path:  # a module that does not import
            yield finding.path, shorten(finding.message, 90, placeholder=" ...")


def as_toml(settings: Mapping[str, Any]) -> str:
    document = tomlkit.document()
    document.add(tomlkit.comment("Settings of sphinx-copyfrom. Paths start at this file's folder."))
    document.add("version", FORMAT_VERSION)
    for key, comment in _COMMENTS.items():
        if settings.get(key) not in (None, []):
            document.add(tomlkit.nl()).add(tomlkit.comment(comment)).add(key, settings[key])
    return tomlkit.dumps(document)
