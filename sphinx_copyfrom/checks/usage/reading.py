"""Follow the names through all the code of a page. Parsing is most of the work, so it is cached."""

import sys
from dataclasses import dataclass

import msgspec

from ...library.cache.store import digest
from ...sources.document import Document
from ..base import Context
from .blocks import may_be_python, new_follower, read_block, setup_code
from .exports import exports_of
from .prose import code_spans, read_span
from .uses import Fault, Use


@dataclass(frozen=True)
class PageCode:
    blocks: list[tuple[list[Use], list[Fault]]]
    spans: list[list[Use]]  # of inline code, which may use any name that a block has bound
    own_names: set[str]


def read_code(document: Document, context: Context) -> PageCode:
    blocks, cache = document.code_blocks, context.library.cache
    spans = [span.text for span in code_spans(document, context)]
    if not (context.packages and spans) and not any(map(may_be_python, blocks)):
        return PageCode([([], []) for _ in blocks], [[] for _ in spans], set())
    key = "uses", cache.anchors.shorten(document.path)
    texts = [
        (b.lines, b.language, b.origin, b.directive, b.argument, b.attributes, b.lead_in)
        for b in blocks
    ]
    inputs = digest(texts, spans, context.once(_surroundings, None))
    if (kept := cache.from_files(key)) and kept["inputs"] == inputs:
        return msgspec.convert(kept["code"], PageCode)
    follower = new_follower(blocks, context, is_one_program=document.is_program)
    found = [list(read_block(block, follower)) for block in blocks]
    code = PageCode(
        [
            ([i for i in own if isinstance(i, Use)], [i for i in own if isinstance(i, Fault)])
            for own in found
        ],
        [read_span(span, follower) for span in spans],
        follower.own_names,
    )
    if document.path:
        cache.keep_from_files(
            key, {"inputs": inputs, "code": msgspec.to_builtins(code)}, [document.path]
        )
    return code


def _surroundings(_: None, context: Context) -> str:
    exports = context.once(exports_of, None)
    return digest(sorted(context.packages), exports, setup_code(context), sys.version)
