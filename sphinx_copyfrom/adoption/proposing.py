"""Choose the settings, try them, and write them down with their reasons."""

import glob
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Table

from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.progress import Progress
from ..core.report import Report
from ..core.settings.presets import PRESETS
from ..core.settings.schema import Settings
from ..core.wording import first_line
from ..engine.api import check_paths
from ..engine.configuration import merge_layers
from ..engine.found_settings import found_settings
from ..library.answers import Collected, ImportFailure
from ..library.library import Library
from ..projects.conf import Conf
from ..projects.discovery import Project, all_pages, open_project
from ..projects.layout import find_docs, find_text_files
from ..projects.settings_files import FORMAT_VERSION, Layer, file_layer
from ..sources.source import Source
from .notebooks import find_notebooks
from .tool import Tool
from .tools import find_tool
from .trying import Trial

FILE = "copyfrom.toml"
_HOLDS_CODE = re.compile(r">>>|```\s*py|code-block:+ *python")
_PROMPTS = ["doctest", "prompts", "text"]
_WITHOUT_A_TOOL = {"run-inline": True, "run-blocks": _PROMPTS, "share-names": "page"}
_COMMENTS = {
    "like": "Run what this tool runs, with its meaning.",
    "pytest": "What pytest collects with these arguments gets its fixtures, flags and filters.",
    "python": "The interpreter that has the library.",
    "packages": "The library's packages.",
    "path": "Where they are imported from.",
    "extra-pages": "Pages outside the docs folder.",
    "exclude": "Pages and modules that are left out.",
    "run-inline": "Run the examples in pages.",
    "run-docstrings": "Run every docstring of the packages.",
    "source-docstrings": "Also those that no object carries, such as an attribute's.",
    "run-blocks": "The kinds of block that run. A whole script defines all that it uses.",
    "share-names": "Where blocks see one another's names.",
    "strict-prompts": "As in xdoctest, output is compared only where some is written.",
    "output-comments": "The old tests do not compare what the examples print.",
    "doctest-flags": "The flags that the old tool was given.",
    "working-copy": "Some examples use the project's files, so each starts in a copy of them.",
    "setup": "Runs before each example.",
    "cleanup": "Runs after each page or docstring.",
    "skip": "These cannot run here. A key names one script or statement, until that is edited.",
}


@dataclass
class Proposal:
    docs: Path
    tool: Tool
    settings: dict[str, Any]
    report: Report | None = None  # of a check with these settings
    problem: str | None = None  # why there is none
    uses_installed_copy: bool = False
    recorded: list[tuple[str, Finding]] = field(default_factory=list)  # under `skip`, with causes
    assumed: list[str] = field(default_factory=list)  # imports that pages take for granted


def propose(root: Path, progress: Progress, *, run: bool = True) -> Proposal:
    folder = find_docs(root)
    if layer := file_layer(folder):
        raise CheckError(f"{layer.place} already holds settings; edit it, or move it away first")
    try:
        docs, problem = open_project(folder), None
    except CheckError as error:
        docs, problem = Project(folder, Conf()), str(error)

    def load(values: dict[str, Any]) -> Settings:
        return merge_layers([Layer(values, FILE, root)], root)

    def check(values: dict[str, Any], pages: Sequence[str]) -> Report:
        layer = Layer({"cache-dir": ".copyfrom_cache", **values, "run": run}, FILE, root)
        return check_paths(pages or [folder], None, layer, progress=progress)

    found = found_settings(root, docs, load)
    packages = found.get("packages", [])
    tool = find_tool(root, docs, packages, lambda own: _ask(load({**found, "pytest": own}), folder))
    proposal = Proposal(folder, tool, _settings(found, tool, root, docs), None, problem)
    proposal.uses_installed_copy = "path" not in found
    if problem is None:
        try:
            exports = _exports(load(proposal.settings), folder)
            trial = Trial(root, folder, tool, proposal.settings, check, exports)
            proposal.report = trial.run()
            proposal.recorded, proposal.assumed = trial.recorded, trial.assumed
        except CheckError as error:
            proposal.problem = str(error)
    return proposal


def _ask(settings: Settings, docs: Path) -> Collected | str:
    with closing(Library(settings, docs)) as library:
        answer = library.collected((*settings.own_packages, "builtins")[0])
    if isinstance(answer, ImportFailure) and answer.error:
        return first_line(answer.error["message"])
    return answer if isinstance(answer, Collected) else "it crashed or hung"


def _exports(settings: Settings, docs: Path) -> dict[str, set[str]]:
    with closing(Library(settings, docs)) as library:
        return {package: library.exported_by(package) for package in settings.own_packages}


def _settings(found: dict[str, Any], tool: Tool, root: Path, docs: Project) -> dict[str, Any]:
    settings = {**found, **({"like": tool.name} if tool.name else _WITHOUT_A_TOOL), **tool.settings}
    preset = PRESETS.get(tool.name or "", {})
    blocks: list[str] = [*settings.get("run-blocks", preset.get("run-blocks"))]
    pages = [page.relative_to(root) for page in all_pages(docs)]
    is_sphinx = tool.name == "sphinx-doctest"
    # doctest finds prompts wherever they stand, and Sphinx does not.
    if "pytest" not in settings and (not is_sphinx or any(map(tool.runs, pages))):
        blocks += _PROMPTS
    blocks += ["whole-scripts"] * ("scripts" not in blocks)
    notebooks = find_notebooks(root, docs)
    blocks += notebooks.kinds
    # Under Sphinx, a docstring runs as part of the page that shows it.
    run_docstrings = "packages" in found and (not is_sphinx or tool.runs_docstrings)
    ours: dict[str, object] = {
        "run-blocks": list(dict.fromkeys(blocks)),
        "run-docstrings": run_docstrings,
        "source-docstrings": run_docstrings,
    }
    settings |= {key: value for key, value in ours.items() if value != preset.get(key, False)}
    run_pages = [page for page in pages if tool.runs(page) or page.as_posix() in tool.collected]
    return settings | {
        "path": list(dict.fromkeys([*found.get("path", ()), *tool.path])),
        "extra-pages": sorted({*found.get("extra-pages", ()), *_pages_outside(root, pages, tool)}),
        "exclude": [
            name
            for name in found.get("exclude", ())
            if not any(p.parts[0] == name for p in run_pages)
        ],
        "skip": dict(notebooks.skip),
        "setup": "\n".join(dict.fromkeys(tool.setup)),
    }


def _pages_outside(root: Path, pages: list[Path], tool: Tool) -> list[str]:
    """The files outside the docs that the tool runs."""
    files = [Path(file) for file in tool.collected if not file.startswith("..")]
    if tool.pages and "pytest" not in tool.settings:
        files += filter(tool.runs, find_text_files(root))
    return [
        glob.escape(file.as_posix())
        for file in files
        if file not in pages and _HOLDS_CODE.search(Source.for_display(str(root / file)).text)
    ]


def as_toml(proposal: Proposal) -> str:
    settings = {**proposal.settings, "skip": _skip_table(proposal)}
    document = tomlkit.document()
    document.add(tomlkit.comment("Settings of sphinx-copyfrom. Paths start at this file's folder."))
    document.add("version", FORMAT_VERSION)
    for key, comment in _COMMENTS.items():
        value = settings.get(key)
        if value or value is False or (key == "pytest" and value is not None):
            document.add(tomlkit.nl()).add(tomlkit.comment(comment)).add(key, value)
    return tomlkit.dumps(document)


def _skip_table(proposal: Proposal) -> Table:
    """A hash tells a reader nothing, so each entry says where its code stood."""
    table = tomlkit.table()
    lines = {f.failure.skip_keys[0]: f.line for _, f in proposal.recorded if f.failure}
    for key, reason in proposal.settings["skip"].items():
        item = tomlkit.string(reason)
        table.add(key, item.comment(f"line {lines[key]}") if lines.get(key) else item)
    return table
