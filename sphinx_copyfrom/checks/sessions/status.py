"""Whether a block runs, and if not, why. The runner, `usage` and the summary all go by this."""

from pathlib import Path
from typing import Literal, NamedTuple

from ...projects.scripts import Gallery, gallery_of
from ...sources.document import SCRIPT, CodeBlock, Document, PageBlock
from ...sources.mkdocs.snippets import is_snippet_line
from ...sources.notebooks.cells import other_language
from ..base import Context
from .kinds import DESCRIPTIONS, cell_kind, is_marker, kind_of, paragraph_group

Where = Literal[
    "page",
    "extra",  # a page outside the docs
    "notebook",  # or a script
    "shown",  # a docstring that autodoc puts in a page
    "docstring",
    "source",  # a docstring that no object carries
    "unrun",  # any docstring, while run-docstrings is off
    "unimported",  # a docstring of a module that is not imported
    "replaced",  # a docstring of a definition that another of the same name replaces
    "template",  # a docstring as it is written, where code changes it or moves it
]
_IN_PAGE = ("page", "extra", "notebook", "shown")
_NEVER = {
    "notebook": "blocks in the text of notebooks and scripts",
    "unimported": "in modules that are not imported",
    "replaced": "in docstrings of a name that is defined again",
    "template": "in docstrings that a decorator or other code changes",
}


class Idle(NamedTuple):
    reason: str
    setting: str | None = None  # that would run the block


def where_is(document: Document) -> Where:
    return "notebook" if document.is_program else "extra" if document.is_extra else "page"


def why_idle(block: CodeBlock, where: Where, context: Context, also: str = "") -> Idle | None:
    """None if the block runs. It must have a kind. `also` is one more kind that runs."""
    return _why_kind_is_idle(kind_of(block) or "text", block, where, context, also)


def runs_as_a_cell(block: CodeBlock, where: Where, context: Context) -> bool:
    kind = cell_kind(block)
    return kind is not None and not _why_kind_is_idle(kind, block, where, context)


def gallery(_: None, context: Context) -> Gallery:
    return gallery_of(context.root, context.conf)


def _why_the_build_leaves_it(block: CodeBlock, context: Context) -> str | None:
    if not isinstance(block, PageBlock):
        return None
    file = Path(block.location.path)
    if block.directive == SCRIPT:
        return context.once(gallery, None).why_not_run(file)
    if block.directive != "code-cell":
        return None
    if other_language(block):
        return "cells for another kernel"
    if block.attribute("needs"):
        return "notebooks that need jupytext; install the notebooks extra"
    if block.attribute("never") is not None:
        return "notebooks whose metadata turns running off"
    is_excluded = any(map(file.match, context.conf.strings("nb_execution_excludepatterns")))
    return "notebooks that nb_execution_excludepatterns names" if is_excluded else None


def _why_kind_is_idle(
    kind: str, block: CodeBlock, where: Where, context: Context, also: str = ""
) -> Idle | None:
    settings, description, is_in_page = context.settings, DESCRIPTIONS[kind], where in _IN_PAGE
    is_cell = kind in ("cells", "files")
    if where in _NEVER and not (is_cell and where == "notebook"):
        return Idle(_NEVER[where])
    if is_cell and (reason := _why_the_build_leaves_it(block, context)):
        return Idle(reason)
    if (site := context.conf.site) and any(is_snippet_line(line, site) for line in block.lines):
        return Idle("blocks that include a file")
    if not settings.run:
        return Idle("running is off", "run = true")
    needs = ["run-inline = true"] * (is_in_page and not settings.run_inline)
    needs += ["run-docstrings = true"] * (where == "unrun")
    advice = "whole-scripts" if kind == "scripts" else kind
    needs += [f'"{advice}" in run-blocks'] * (kind not in {also, *_kinds_that_run(where, context)})
    if needs and settings.found_packages and settings.packages is None:
        return Idle("no settings run them; 'copyfrom init' writes some")
    if needs:
        return Idle("in docstrings" if where == "unrun" else description, " and ".join(needs))
    if where == "shown" and not settings.run_autodoc:
        return Idle("blocks in docstrings that autodoc shows", "run-autodoc = true")
    if where == "source" and not settings.source_docstrings:
        return Idle("blocks in docstrings that only the source has", "source-docstrings = true")
    is_sphinx = is_in_page and settings.like in (None, "sphinx-doctest")
    if is_sphinx and block.origin == "paragraph" and not paragraph_group(context.conf):
        return Idle(description, "doctest_test_doctest_blocks in conf.py")
    # Under Sybil, people write `python3` to keep a block from running.
    if kind == "scripts" and block.language not in (settings.script_languages or [block.language]):
        return Idle(
            f"code blocks marked {block.language}", f'"{block.language}" in script-languages'
        )
    return None


def takes_part(block: CodeBlock, where: Where, context: Context) -> bool:
    """Whether it belongs in a session, as code or as a marker that steers the code."""
    return not why_idle(block, where, context) if kind_of(block) else is_marker(block)


def is_plain_script(block: CodeBlock, where: Where, context: Context) -> bool:
    """Whether it is a script that runs only if it is whole."""
    chosen = context.settings.run_blocks or ()
    if "whole-scripts" not in chosen or "scripts" in chosen or where == "shown":
        return False
    return kind_of(block) == "scripts" and not why_idle(block, where, context, also="scripts")


def _kinds_that_run(where: Where, context: Context) -> set[str]:
    """Outside Sphinx's own pages, every tool that runs prompts finds them wherever they stand."""
    chosen = context.settings.run_blocks
    kinds = set(("doctest", "prompts") if chosen is None else chosen)
    is_sphinx = where in ("page", "shown")
    return kinds | {"prompts", "text"} if "doctest" in kinds and not is_sphinx else kinds
