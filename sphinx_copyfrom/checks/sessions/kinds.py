"""Which kind a block is."""

from ...examples.lines import has_prompts
from ...projects.conf import Conf
from ...sources.document import CODE_RUNNERS, SCRIPT, CodeBlock
from ...sources.prompts import starts_with_prompt

DESCRIPTIONS = {
    "doctest": "doctest blocks",
    "testcode": "testcode blocks",
    "prompts": "code blocks with prompts",
    "scripts": "code blocks without prompts",
    "text": "prompts in comments or other text",
    "cells": "cells of notebooks and directives",
    "files": "scripts of galleries and plots",
}
_MARKERS = ("skip", "clear-namespace", "cont")


def kind_of(block: CodeBlock) -> str | None:
    """A key of `DESCRIPTIONS`, or None if it holds no Python."""
    if not block.lines:
        return None
    is_prompted = block.directive in ("ipython", "plot") and has_prompts(block.dedented)
    if (kind := cell_kind(block)) and not (is_prompted and block.attribute("file") is None):
        return kind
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
    return cell_kind(block)


def cell_kind(block: CodeBlock) -> str | None:
    """The kind of a block that a build runs. If it has prompts, doctest may run it too."""
    if block.directive == SCRIPT or (
        block.directive == "plot" and block.attribute("file") is not None
    ):
        return "files"
    return "cells" if block.directive in CODE_RUNNERS and block.lines else None


def is_marker(block: CodeBlock) -> bool:
    return block.directive in _MARKERS or (
        block.directive.startswith("doctest-") and not block.lines
    )


def paragraph_group(conf: Conf) -> str:
    """The group of bare doctest blocks. If it is empty, they are not run."""
    return str(conf.names.get("doctest_test_doctest_blocks", "default") or "")
