"""Whether a block runs, and if not, why. The runner, `usage` and the summary all go by this."""

from typing import Literal, NamedTuple

from ...sources.document import CodeBlock, Document
from ..base import Context
from .kinds import DESCRIPTIONS, is_marker, kind_of, paragraph_group

# "extra" is a page outside the docs, "shown" a docstring that autodoc puts in a page, and "source"
# a docstring that no object carries.
Where = Literal["page", "extra", "notebook", "shown", "docstring", "source"]


class Idle(NamedTuple):
    reason: str
    setting: str | None = None  # that would run the block


def where_is(document: Document) -> Where:
    return "notebook" if document.cells else "extra" if document.is_extra else "page"


def why_idle(block: CodeBlock, where: Where, context: Context) -> Idle | None:
    """None if the block runs. It must have a kind."""
    settings, kind = context.settings, kind_of(block) or "other"
    description, is_in_page = DESCRIPTIONS[kind], where not in ("docstring", "source")
    if where == "notebook":
        return Idle("blocks in notebooks")
    if kind == "other":
        return Idle(description)
    if not settings.run:
        return Idle("running is off", "run = true")
    needs = ["run-inline = true"] * (is_in_page and not settings.run_inline)
    needs += [f'"{kind}" in run-blocks'] * (kind not in _kinds_that_run(where, context))
    if needs:
        return Idle(description, " and ".join(needs))
    if where == "shown" and not settings.run_autodoc:
        return Idle("blocks in docstrings that autodoc shows", "run-autodoc = true")
    if where == "source" and not settings.source_docstrings:
        return Idle("blocks in docstrings that only the source has", "source-docstrings = true")
    if is_in_page and block.origin == "paragraph" and not paragraph_group(context.conf):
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


def _kinds_that_run(where: Where, context: Context) -> set[str]:
    """Outside Sphinx's own pages, every tool that runs prompts finds them wherever they stand."""
    chosen = context.settings.run_blocks
    kinds = set(("doctest", "prompts") if chosen is None else chosen)
    is_sphinx = where in ("page", "shown")
    return kinds | {"prompts", "text"} if "doctest" in kinds and not is_sphinx else kinds
