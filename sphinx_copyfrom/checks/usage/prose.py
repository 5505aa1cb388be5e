"""The uses in prose: dotted names, the targets of roles, and calls in inline code."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...sources.document import Document
from ...sources.inline_code import InlineCode, inline_code
from ..base import Context
from ..changes import history_of
from ..history import is_in_history_file
from .exports import exports_of
from .following import Follower, dotted_words
from .fragments import parse_fragment
from .placed import PlacedUse
from .uses import Use

_TARGET = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*(?=(\(\))?$)", re.ASCII)
_CALL_OR_MEMBER = re.compile(r"\w\(.*=|\w\.\w+\(|^[A-Z]\w*\.\w")
_NAMES_A_TOP_LEVEL_OBJECT = ("class", "deco", "exc", "func")
_NAMES_A_MEMBER = ("attr", "meth")


def spans_of(document: Document, context: Context) -> Iterator[InlineCode]:
    return (span for paragraph in document.paragraphs for span in inline_code(paragraph))


def code_spans(document: Document, context: Context) -> list[InlineCode]:
    """Those in which following the page's names may find something."""
    spans = context.once_for(spans_of, document)
    return [span for span in spans if not span.role and _CALL_OR_MEMBER.search(span.text)]


def read_span(text: str, follower: Follower) -> list[Use]:
    """Prose often leaves arguments out, so only the keywords of a call count."""
    found = []
    for use in follower.read_aside(parse_fragment([re.sub(r"^@|^(async )?def ", _blank, text)])):
        # The sentence may be about another section's variable, or mean a member loosely.
        is_sure = use.call and (not use.attributes or use.word.text in follower.packages)
        use = replace(use, is_bound=False, is_guess=use.is_guess or not is_sure)
        if use.call:
            found.append(replace(use, call=use.call.with_only_keywords()))
        elif (
            use.word.text[:1].isupper() and use.attributes
        ):  # `app.start` may be a file or an event
            found.append(replace(use, is_mention=True))
    return found


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def prose_uses(
    document: Document, in_spans: Sequence[Sequence[Use]], context: Context
) -> Iterator[PlacedUse]:
    """`in_spans` has what `read_span` gives for each of `code_spans`."""
    calls = {}
    for span, uses in zip(code_spans(document, context), in_spans, strict=True):
        for use in uses:
            placed = _placed(use, span, document, context)
            calls[placed.location.path, placed.location.line, placed.location.column] = placed
    for name in document.dotted_names:
        root, *attributes = dotted_words(name.text, 0, 0)
        if (package := root.text.replace("\\", "")) in context.packages:
            at = name.location
            may_fail = name.may_be_absent or is_in_history_file(at, document, context)
            use = Use(root, (package,), tuple(attributes))
            placed = calls.pop((at.path, at.line, at.column), PlacedUse(use, at, in_code=False))
            assert isinstance(placed.item, Use)
            yield replace(placed, item=replace(placed.item, is_mention=True, may_fail=may_fail))
    yield from (own for own in calls.values() if own.item.word.text not in context.packages)
    for span in context.once_for(spans_of, document):
        if span.role and (target := _relative_target(span, context)):
            yield _placed(target, span, document, context)


def _placed(use: Use, span: InlineCode, document: Document, context: Context) -> PlacedUse:
    may_fail = span.is_old or is_in_history_file(span.location, document, context)
    return PlacedUse(replace(use, may_fail=use.may_fail or may_fail), span.location, in_code=False)


def _relative_target(span: InlineCode, context: Context) -> Use | None:
    """Sphinx looks for it in the current class and module. People often mean it more loosely."""
    module, holder = span.paragraph.module, span.paragraph.holder
    if not (target := _TARGET.match(span.text)):
        return None
    root, *attributes = dotted_words(target[0], 0, 0)
    vocabulary, is_ours = (
        history_of(context).vocabulary,
        module.partition(".")[0] in context.packages,
    )
    if attributes and root.text[0].isupper():
        exported = context.once(exports_of, None).get(root.text)
        if exported and not (is_ours and module in vocabulary.defined.get(root.text, [module])):
            return Use(root, (exported,), tuple(attributes), is_mention=True, is_guess=not is_ours)
        return (
            Use(root, (f"{module}.{root.text}",), tuple(attributes), is_mention=True)
            if is_ours
            else None
        )
    if not is_ours or root.text in context.packages:
        return None
    if attributes:
        if root.text in sys.stdlib_module_names or _is_another_package(root.text, context):
            return None
        return Use(
            root, (f"{module}.{root.text}",), tuple(attributes), is_mention=True, is_guess=True
        )
    if span.role in _NAMES_A_TOP_LEVEL_OBJECT and not vocabulary.has(root.text):
        return Use(root, (module,), (root,), is_guess=True)
    if (
        span.role in _NAMES_A_MEMBER
        and holder
        and f"{holder}.{root.text}" not in vocabulary.defined
    ):
        return Use(root, (f"{module}.{holder}",), (root,), is_guess=True)
    return None


def _is_another_package(name: str, context: Context) -> bool:
    return name in history_of(context).vocabulary.imported_packages
