"""The Python files that a directive runs in place of its content, as `plot` does."""

import os
from dataclasses import replace
from pathlib import Path

from ...projects.discovery import Project
from ..decoding import open_page
from ..document import CodeBlock, Document, PageBlock, ReadFailure
from ..standins import included_path
from .scripts import whole_file


def load_files(document: Document, project: Project, page: Path) -> None:
    """Put each file's code in place of its directive. The attribute "file" then marks it."""
    blocks = []
    for block in document.code_blocks:
        name, *function = _named_file(block).split() or [""]
        if not name:
            blocks.append(block)
            continue
        if block.directive == "plot":
            folder = project.root / str(project.conf.names.get("plot_basedir") or "")
            path = os.path.abspath(folder / name)
        else:
            path = included_path(name, project.root, page)
        document.included.append(path)
        source = open_page(Path(path), "utf-8-sig")
        if isinstance(source, ReadFailure):
            problem = f"{name}, which this directive runs, was not checked: {source.problem}"
            document.failures.append(replace(source, location=block.location, problem=problem))
        elif source.text.strip():
            blocks.append(_in_place_of(block, whole_file(source), "".join(function)))
    document.code_blocks = blocks


def _named_file(block: CodeBlock) -> str:
    if block.directive in ("plot", "jupyter-execute"):
        return block.argument
    return (block.directive == "code-cell" and block.attribute("load")) or ""


def _in_place_of(directive: PageBlock, code: PageBlock, function: str) -> PageBlock:
    return replace(
        code,
        directive=directive.directive,
        argument=directive.argument if directive.directive == "code-cell" else "",
        attributes=(*directive.attributes, ("file", function)),
    )
