"""Fill the placeholders as pages are written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from docutils import nodes
from sphinx.directives.code import dedent_lines
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging, parselinenos

from ..sources.document import Reference
from ..sources.nodes import REQUEST
from .directive import LATE_OPTIONS
from .reading import DOCNAME, placeholders

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BlockContent:
    """All that a page shows for a reference. `code` is None where it did not resolve."""

    code: str | None
    language: str | None
    problems: tuple[str, ...]
    classes: tuple[str, ...] = ()


def filler(
    content_for: Callable[[str, Reference], BlockContent | None],
    translate: Callable[[str, str], str],
) -> type[SphinxPostTransform]:
    class FillReferences(SphinxPostTransform):
        default_priority = 5  # before Sphinx looks at code blocks

        def run(self, **kwargs: Any) -> None:
            for block in placeholders(self.document):
                reference, docname = block.attributes.pop(REQUEST), block.attributes.pop(DOCNAME)
                if content := content_for(docname, reference):
                    _fill(block, reference, content, partial(translate, docname))

    return FillReferences


def _fill(
    block: nodes.literal_block,
    reference: Reference,
    content: BlockContent,
    translate: Callable[[str], str],
) -> None:
    options = block.attributes.pop(LATE_OPTIONS, {})
    if content.code is None:
        # The block stays, so that its caption and links to it still work.
        code, block["language"] = f"COPY-FROM: {reference.target}", "text"
    else:
        code, block["language"] = _apply(options, content.code, block), content.language
        block["force"] = True  # the example has been run; the lexer's opinion adds nothing
        if block.get("translatable"):  # as gettext_additional_targets decides
            code = translate(code)
    block["classes"] += content.classes
    block.rawsource = code
    block += nodes.Text(code)
    if content.problems:
        box = nodes.error("", *(nodes.paragraph(text, text) for text in content.problems))
        box["classes"].append("copyfrom-error")
        anchor = block.parent if block.parent.get("literal_block") else block
        anchor.parent.insert(anchor.parent.index(anchor) + 1, box)


def _apply(options: dict[str, Any], code: str, block: nodes.literal_block) -> str:
    place: Any = block  # the logger takes a node, whatever `dedent_lines` says
    if "dedent" in options:
        code = "".join(dedent_lines(code.splitlines(True), options["dedent"], location=place))
    if spec := options.get("emphasize-lines"):
        total = code.count("\n") + 1
        try:
            lines = [number + 1 for number in parselinenos(spec, total)]
        except ValueError:
            lines = []
        if not lines or max(lines) > total:
            message = "emphasize-lines %r does not fit an example of %d lines"
            logger.warning(message, spec, total, location=block, type="copyfrom", subtype="option")
        block.attributes.setdefault("highlight_args", {})["hl_lines"] = [
            n for n in lines if n <= total
        ]
    return code
