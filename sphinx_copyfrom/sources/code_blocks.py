"""The code blocks that a page holds itself."""

from collections.abc import Iterator, Mapping

from docutils import nodes

from .document import PYTHON_LANGUAGES, CodeBlock, Subject
from .locating import Locator
from .names import names_used


def read_code_blocks(
    tree: nodes.document, locator: Locator, topics: Mapping[nodes.Element, tuple[str, ...]]
) -> Iterator[CodeBlock]:
    for node in tree.findall(nodes.FixedTextElement):
        text = node.astext().strip("\n")
        is_code = isinstance(node, nodes.doctest_block | nodes.literal_block)
        if not text or not is_code or isinstance(node.parent, nodes.system_message):
            continue
        language, about = node.get("language", ""), topics.get(node)
        if about is not None and language.lower() in PYTHON_LANGUAGES:
            about = (*about, *names_used(text, about))
        yield CodeBlock(
            lines=tuple(text.split("\n")),
            language=language,
            directive=node.get("directive", ""),
            location=locator.take_block(node, text),
            subject=Subject(tuple(dict.fromkeys(about or ()))),
        )
