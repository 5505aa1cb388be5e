"""Which kind a block is, and whether the settings run that kind."""

from ...core.settings.schema import Settings
from ...examples.lines import has_prompts
from ...projects.conf import Conf
from ...sources.document import CodeBlock, Document
from ...sources.prompts import starts_with_prompt

_OTHER_TOOLS = ("code-cell", "ipython", "jupyter-execute", "plot")
DESCRIPTIONS = {
    "doctest": "doctest blocks",
    "testcode": "testcode blocks",
    "prompts": "code blocks with prompts",
    "scripts": "code blocks without prompts",
    "text": "prompts in comments or other text",
    "other": "blocks for other tools",
}


def kind_of(block: CodeBlock) -> str | None:
    """A key of `DESCRIPTIONS`, or None if it holds no Python."""
    if not block.lines:
        return None
    if block.origin == "paragraph" or block.directive in ("doctest", "testsetup", "testcleanup"):
        return "doctest"
    if block.directive in ("testcode", "testoutput"):
        return "testcode"
    if block.is_python and block.origin != "text" and has_prompts(block.dedented):
        return "prompts"
    if block.is_python and block.language not in ("", "default", "pycon", "python-console"):
        return "scripts"
    if any(starts_with_prompt(line) and line.strip() != ">>>" for line in block.lines):
        return "text"
    return "other" if block.directive in _OTHER_TOOLS else None


def page_kinds(document: Document, settings: Settings) -> set[str]:
    if document.cells:  # a notebook is never run
        return set()
    return docstring_kinds(settings) if document.is_extra else _chosen_kinds(settings)


def docstring_kinds(settings: Settings) -> set[str]:
    """Outside Sphinx's own pages, every tool that runs prompts finds them wherever they stand."""
    kinds = _chosen_kinds(settings)
    return kinds | {"prompts", "text"} if "doctest" in kinds else kinds


def _chosen_kinds(settings: Settings) -> set[str]:
    return set(("doctest", "prompts") if settings.run_blocks is None else settings.run_blocks)


def paragraph_group(conf: Conf) -> str:
    """The group of bare doctest blocks. If it is empty, they are not run."""
    return str(conf.names.get("doctest_test_doctest_blocks", "default") or "")


def is_other_language(block: CodeBlock, settings: Settings) -> bool:
    """Under Sybil, people write `python3` to keep a block from running."""
    chosen = settings.script_languages
    return bool(chosen) and kind_of(block) == "scripts" and block.language not in chosen
