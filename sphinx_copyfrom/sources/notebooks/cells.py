"""What a notebook says about running its cells, whatever the format of its file."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..document import PYTHON_LANGUAGES, CodeBlock, PageBlock, Suppression
from ..source import Source
from ..suppressions import COMMENT, read_suppression

IPYTHON_LANGUAGES = ("ipython", "ipython3")
_SKIPS = re.compile(r"\b(skip-execution|nbval-skip|NBVAL_SKIP)\b")
_RAISES = re.compile(r"\b(raises-exception|NBVAL_RAISES_EXCEPTION)\b")
_TOOLS = ("execution", "mystnb", "nbsphinx")  # their sections of a notebook's metadata


def as_cell(block: PageBlock, tags: object, metadata: Mapping[str, Any]) -> PageBlock:
    """`tags` may be a list, or the text that holds one. `metadata` is the whole notebook's."""
    options = {k: v for tool in _TOOLS for k, v in _section(metadata, tool).items()}
    attributes = {"tags": str(tags or "")}
    if options.get("execute") == "never" or options.get("execution_mode") in ("off", False):
        attributes["never"] = ""
    if options.get("allow_errors") or options.get("execution_allow_errors"):
        attributes["allow-errors"] = ""
    return replace(
        block,
        directive="code-cell",
        argument=kernel_language(metadata) or block.argument,
        attributes=(*block.attributes, *attributes.items()),
    )


def kernel_language(metadata: Mapping[str, Any]) -> str:
    kernel = _section(metadata, "kernelspec")
    language = kernel.get("language") or _section(metadata, "language_info").get("name") or ""
    return re.sub(r"\W", "", str(language).lower())


def _section(metadata: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    section = metadata.get(name)
    return section if isinstance(section, dict) else {}


def other_language(block: CodeBlock) -> str:
    """That of a cell's kernel, unless it is Python."""
    language = block.argument.partition(" ")[0].lower() if block.directive == "code-cell" else ""
    return "" if language in (*PYTHON_LANGUAGES, *IPYTHON_LANGUAGES) else language


def skip_tag(block: CodeBlock) -> str:
    found = _SKIPS.search(_labels(block))
    return found[0] if found else ""


def allowed_errors(block: CodeBlock) -> tuple[str, ...]:
    """The names of the exceptions that this very block is meant to raise, or "*" for any."""
    if (names := block.attribute("raises")) is not None:
        return tuple(names.replace(",", " ").split()) or ("*",)
    is_meant = block.attribute("okexcept") is not None or _RAISES.search(_labels(block))
    return ("*",) if is_meant else ()


def _labels(block: CodeBlock) -> str:
    """Its tags, and the comments that nbval takes in their place."""
    if block.directive != "code-cell":
        return ""
    comments = (line for line in block.lines if line.lstrip("# ").startswith("NBVAL_"))
    return " ".join([block.attribute("tags") or "", *comments])


def comments_in_code(block: PageBlock, source: Source) -> Iterator[Suppression]:
    """No comment of the markup can stand in a script or a cell, so Python's own do."""
    for number, line in enumerate(block.lines, block.location.line):
        if line.lstrip().startswith("#") and COMMENT.fullmatch(text := line.lstrip()[1:]):
            yield read_suppression(text, source.span(number), source.lines)
