"""Each place where a page or a module writes one of some words as code."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ...core.location import Location
from ...sources.document import CodeBlock, Document, Signature
from ...sources.inline_code import InlineCode
from ..base import Context
from ..changes import history_of
from ..fixes.making import source_of
from ..history import is_in_history_file, is_in_old_block
from ..modules import holders_of
from ..sessions.pieces import Holder, docstring_pieces
from ..usage.blocks import code_in
from ..usage.judging import FILE_ENDINGS
from ..usage.pages import shown_file
from ..usage.placed import in_its_line
from ..usage.prose import spans_of
from ..usage.uses import Word
from .page_names import PageNames
from .spellings import Spelling, spellings

WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_TESTS_FOR_A_NAME = re.compile(r"except\b.*(Attribute|Import|ModuleNotFound|Type)Error|hasattr\(")
_IS_NO_PYTHON = re.compile(
    r"^[-$/%<]|\w[-/\\]\w|://|[{<]\w+[}>]"
    r"|^(?!async|from|import|with|raise|except)\w[\w-]* [-\w]+ [-\w]"
)
_MAY_HOLD_CODE = re.compile(r">>>|```|::(?! *\d)")
_LISTS_MEMBERS = re.compile(r"\s*:(exclude-|private-|special-)?members:")


@dataclass(frozen=True)
class Sighting:
    spelling: Spelling
    location: Location
    # "claim" is a role or a directive, which says that the word is the name of an object.
    setting: Literal["block", "inline", "claim"]
    in_code: bool = False  # whether the parser takes its line for part of a code block
    paths: tuple[str, ...] = ()  # what a directive says that it, or a parameter's function, is
    shown_at: Location | None = None
    names: PageNames | None = field(default=None, compare=False)
    span: InlineCode | None = field(default=None, compare=False)

    @property
    def is_called_old(self) -> bool:
        """Reading its sentence is slow, so ask this last."""
        return self.span is not None and self.span.is_old


class _Block(NamedTuple):
    block: CodeBlock
    places: Sequence[Location]
    shown_at: Location | None = None


def text_of(document: Document, context: Context) -> str:
    """All that `sightings` may look at, and more."""
    texts = [block.text for block in document.code_blocks]
    texts += [value for block in document.code_blocks for _, value in block.attributes]
    texts += [own.block.text for own in _shown_files(document, context)]
    texts += [
        piece.block.text for own in _with_examples(document) for piece in docstring_pieces(own)
    ]
    texts += [span.text for span in context.once_for(spans_of, document)]
    texts += [name.text for name in document.dotted_names]
    texts += [signature.text for signature in document.signatures]
    texts += [f"{p.name}=" for listed in document.parameter_lists for p in listed.parameters]
    texts += [name for claim in document.named_objects for name in claim.subject.names]
    return " ".join(texts)


def _with_examples(document: Document) -> list[Holder]:
    holders = (holder for holder, where in holders_of(document) if where != "template")
    return [own for own in holders if _MAY_HOLD_CODE.search(own.docstring.text or "")]


def sightings(document: Document, wanted: Collection[str], context: Context) -> Iterator[Sighting]:
    """Changelogs, and blocks of earlier versions, are left out."""
    blocks = [
        _Block(b, [Location(b.location.path, b.location.line + n) for n in range(len(b.lines))])
        for b in document.code_blocks
        if not b.is_generated
    ]
    blocks += _shown_files(document, context)
    names = _names_in(blocks, context)
    yield from _in_blocks(blocks, names, wanted, document, context)
    for holder in _with_examples(document):
        if any(word in (holder.docstring.text or "") for word in wanted):
            own = [
                _Block(p.block, [at.location for at in p.places]) for p in docstring_pieces(holder)
            ]
            yield from _in_blocks(own, _names_in(own, context), wanted, document, context)
    others = (*_in_prose(document, names, wanted, context), *_in_claims(document, wanted, context))
    yield from (own for own in others if not is_in_history_file(own.location, document, context))


def _shown_files(document: Document, context: Context) -> Iterator[_Block]:
    for directive in (b for b in document.code_blocks if b.directive == "literalinclude"):
        if shown := shown_file(directive, Path(document.path), context):
            path, block = shown
            places = [Location(path, n + 1) for n in range(len(block.lines))]
            yield _Block(block, places, directive.location)


def _names_in(blocks: Sequence[_Block], context: Context) -> PageNames:
    codes = filter(None, (code_in(own.block) for own in blocks))
    return PageNames(
        (s for code in codes for s in code.fragment.statements),
        context.packages,
        history_of(context).vocabulary.modules,
    )


def _in_blocks(
    blocks: Sequence[_Block],
    names: PageNames,
    wanted: Collection[str],
    document: Document,
    context: Context,
) -> Iterator[Sighting]:
    for block, places, shown_at in blocks:
        if not (any(word in block.text for word in wanted) and (code := code_in(block))):
            continue
        if _TESTS_FOR_A_NAME.search(block.text):  # such code serves several versions
            continue
        for spelling in spellings("\n".join(code.fragment.lines), wanted):
            line, place = spelling.word.line, places[spelling.word.line]
            if line in code.old_lines | code.fragment.unread:
                continue
            word = spelling.word._replace(column=spelling.word.column + code.prompts[line])
            at = in_its_line(word, block.lines[line], place, context) or place
            if not is_in_old_block(shown_at or at, document, context):
                yield Sighting(spelling, at, "block", True, shown_at=shown_at, names=names)


def _in_prose(
    document: Document, names: PageNames, wanted: Collection[str], context: Context
) -> Iterator[Sighting]:
    for span in context.once_for(spans_of, document):
        if any(word in wanted for word in WORD.findall(span.text)) and _is_python(span):
            for spelling in spellings(span.text, wanted):
                at = _shifted(span.location, spelling.word)
                yield Sighting(
                    spelling, at, "claim" if span.role else "inline", names=names, span=span
                )
    for name in document.dotted_names:
        if name.text.partition(".")[0] in context.packages and not name.may_be_absent:
            for spelling in spellings(name.text, wanted):
                yield Sighting(spelling, _shifted(name.location, spelling.word), "inline")


def _is_python(span: InlineCode) -> bool:
    is_file = "." in span.text and span.text.rpartition(".")[2].lower() in FILE_ENDINGS
    return bool(span.role) or not (is_file or _IS_NO_PYTHON.search(span.text))


def _shifted(start: Location, word: Word) -> Location:
    column = (1 if word.line else start.column) + word.column
    line = start.line + word.line
    return Location(start.path, line, column, line, column + len(word.text))


def _in_claims(document: Document, wanted: Collection[str], context: Context) -> Iterator[Sighting]:
    """Signatures, lists of parameters, and what autodoc and autosummary are asked to show."""
    for claim in document.named_objects:
        if isinstance(claim, Signature) and (claim.origin != "directive" or claim.may_be_gone):
            continue
        subject, at = claim.subject, claim.location
        source = source_of(at.path, context)
        start, end = source.offsets(at)
        written = source.text[start + max(at.column - 1, 0) : end]
        for spelling in () if subject.is_old else spellings(written, wanted, is_signature=True):
            name = spelling.word.text
            paths = tuple(p for p in subject.names if p.partition(".")[0] in context.packages)
            if spelling.form != "keyword":
                paths = tuple(
                    p[: f"{p}.".rindex(f".{name}.")] + f".{name}"
                    for p in paths
                    if f".{name}." in f"{p}."
                )
            if paths or not subject.names:
                in_code = claim in document.summary_rows
                yield Sighting(spelling, _shifted(at, spelling.word), "claim", in_code, paths)
    # A page may give `**kwargs` any name.
    starred = {name for own in document.signatures for name in re.findall(r"\*(\w+)", own.text)}
    for listed in (own for own in document.parameter_lists if not own.subject.is_old):
        for parameter in (
            p for p in listed.parameters if p.name in wanted and p.name not in starred
        ):
            chain = tuple("".join(listed.subject.names[:1]).split("."))
            spelling = Spelling(Word(parameter.name, 0, 0), "keyword", chain)
            yield Sighting(spelling, parameter.location, "claim", paths=listed.subject.names)
    for block in (own for own in document.code_blocks if own.is_autodoc and own.subject.names):
        source, holder = source_of(block.location.path, context), block.subject.names[0]
        is_listing, number = False, block.location.line
        while (line := source.line(number := number + 1)).strip():
            is_listing = bool(_LISTS_MEMBERS.match(line)) if line.lstrip()[0] == ":" else is_listing
            for own in spellings(line, wanted) if is_listing else ():
                spelling = Spelling(own.word, "attribute", tuple(holder.split(".")))
                at = _shifted(Location(block.location.path, number, 1), own.word)
                yield Sighting(spelling, at, "claim", paths=(f"{holder}.{own.word.text}",))
