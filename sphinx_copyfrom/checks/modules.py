"""The docstrings of the packages as documents, one for each module."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..library.answers import DocstringInfo, Question, Unavailable
from ..library.source_outline import docstring_key
from ..library.walking import walk_docstrings
from ..sources.document import Document, Suppression
from ..sources.suppressions import comments_in_docstring
from .base import Context
from .sessions.pieces import Holder
from .sessions.status import Where


@dataclass
class ModuleDocument(Document):
    module: str = ""
    holders: list[tuple[Holder, Where]] = field(default_factory=list)
    failure: Unavailable | None = None  # why the module could not be imported


def holders_of(document: Document) -> list[tuple[Holder, Where]]:
    return document.holders if isinstance(document, ModuleDocument) else []


def read_modules(context: Context) -> Iterator[ModuleDocument]:
    for package in context.settings.packages or () if context.settings.run_docstrings else ():
        documents: dict[str, ModuleDocument] = {}
        live: dict[str, DocstringInfo] = {}
        for path, found in walk_docstrings(Question("members", package), context.library):
            if isinstance(found, DocstringInfo):
                live[path] = found
            else:
                yield ModuleDocument(path=path, module=path, failure=found)
        for path, docstring, where in _with_source_only(live, context):
            holder, module = Holder(path, docstring, context.library.origins), docstring.module
            files = [place.path for place in docstring.definitions[:1]]
            if not any(context.settings.excludes(Path(file)) for file in files):
                document = documents.setdefault(module, ModuleDocument(module=module))
                document.holders.append((holder, where))
                document.suppressions += _comments(holder)
        yield from documents.values()


def _with_source_only(
    live: dict[str, DocstringInfo], context: Context
) -> Iterator[tuple[str, DocstringInfo, Where]]:
    """The docstrings of objects, and then those in the modules' files that no object carries."""
    yield from ((path, docstring, "docstring") for path, docstring in live.items())
    keys = {docstring_key(docstring.text) for docstring in live.values() if docstring.text}
    for path, module in live.items():
        written = context.library.origins.written_in(module) if module.is_module else ()
        for name, docstring in written:
            # A decorator may have changed the text, so the name is compared too.
            if f"{path}.{name}" not in live and docstring_key(docstring.text or "") not in keys:
                yield f"{path}.{name}", docstring, "source"


def _comments(holder: Holder) -> Iterator[Suppression]:
    text = holder.docstring.text or ""
    if "copyfrom" in text and (own := holder.origins.own_text(holder.docstring)) and own.lines:
        yield from comments_in_docstring(text, own.path, own.lines)
