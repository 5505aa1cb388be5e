"""The descriptions of parameters that a page holds, or shows through autodoc and autosummary."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.location import Location
from ..library.answers import DocstringInfo, Question, SignatureInfo
from ..library.origins import OwnText
from ..sources.docstring_parameters import read_descriptions
from ..sources.document import (
    Document,
    Mention,
    PageBlock,
    ParameterDescription,
    Subject,
    Suppression,
)
from ..sources.suppressions import comments_in_docstring
from .base import Context
from .claims import in_packages
from .modules import holders_of
from .sessions.autodoc import autodoc_questions, shown_objects
from .sessions.pieces import Holder

_Shown = tuple[
    Location, str, DocstringInfo
]  # with the directive that shows it, and its dotted name


@dataclass(frozen=True)
class ShownDocstring:
    """A docstring that describes parameters. It is one part, whatever pages and names show it."""

    location: Location  # all its lines, or the directive if it has no source
    name: str  # in its file, such as `Class.method`
    # False if the text was written for another object, which may have other parameters.
    is_own: bool
    path: str = field(compare=False)  # the dotted name under which the page shows it
    info: DocstringInfo = field(compare=False)
    descriptions: tuple[ParameterDescription, ...] = field(compare=False)
    comments: tuple[Suppression, ...] = field(compare=False)  # in it, or above the directive


def parameter_descriptions(document: Document, context: Context) -> Iterator[ParameterDescription]:
    """Those of the documented packages, in the page and in the docstrings that it shows."""
    yield from in_packages(document.parameter_descriptions, context.packages)
    for docstring in shown_docstrings(document, context):
        yield from docstring.descriptions if docstring.is_own else ()


def shown_docstrings(document: Document, context: Context) -> list[ShownDocstring]:
    if not all(map(context.library.knows, _first_questions(document, context))):
        context.once(_ask_for_all_pages, None)
    shown = [
        (directive, path, info, descriptions)
        for directive, path, info in _shown(document, context)
        if (descriptions := read_descriptions(info.text or "", Subject((path,))))
    ]
    context.library.ask(Question("signature", path) for _, path, _, _ in shown)
    comments: dict[ShownDocstring, list[Suppression]] = defaultdict(list)
    for directive, path, info, descriptions in shown:
        docstring = _placed(directive, path, info, descriptions, context)
        # In a module, text that was written for another object is checked with that one.
        if docstring.location.line and not context.settings.excludes(Path(docstring.location.path)):
            comments[docstring] += (c for c in document.suppressions if c.covers(directive))
    return [replace(d, comments=(*d.comments, *above)) for d, above in comments.items()]


def _ask_for_all_pages(_: None, context: Context) -> None:
    """autosummary writes a page for each object, and a job for each page would take long."""
    library, pages = context.library, context.pages
    library.ask(question for page in pages for question in _first_questions(page, context))
    rows = [row for page in pages for row in in_packages(page.stubs, context.packages)]
    library.ask(Question("docstring", name) for _, name in _constructors(_listed(rows, context)))
    shown = [(path, info) for page in pages for _, path, info in _shown(page, context)]
    described = (
        path for path, info in shown if read_descriptions(info.text or "", Subject((path,)))
    )
    library.ask(Question("signature", path) for path in described)


def _directives(document: Document, context: Context) -> list[PageBlock]:
    return list(in_packages((b for b in document.code_blocks if b.is_autodoc), context.packages))


def _first_questions(document: Document, context: Context) -> Iterator[Question]:
    for block in _directives(document, context):
        yield from autodoc_questions(block, context)
    for row in in_packages(document.stubs, context.packages):
        yield from (Question("docstring", name) for name in row.subject.names)


def _listed(rows: Iterable[Mention], context: Context) -> Iterator[_Shown]:
    for row in rows:
        answers = ((name, context.library.docstring(name)) for name in row.subject.names)
        yield from [(row.location, n, a) for n, a in answers if isinstance(a, DocstringInfo)][:1]


def _constructors(listed: Iterable[_Shown]) -> list[tuple[Location, str]]:
    """The page that autosummary writes for a class shows its `__init__` too."""
    return [(at, f"{name}.__init__") for at, name, info in listed if _is_class(info)]


def _shown(document: Document, context: Context) -> Iterator[_Shown]:
    library = context.library
    library.ask(_first_questions(document, context))
    for holder, where in holders_of(document):
        if where in ("docstring", "unrun") and holder.docstring.definitions and _is_public(holder):
            yield Location(holder.path, 0), holder.path, holder.docstring
    for block in _directives(document, context):
        yield from ((block.location, *pair) for pair in shown_objects(block, context))
    found = list(_listed(in_packages(document.stubs, context.packages), context))
    yield from found
    inits = _constructors(found)
    library.ask(Question("docstring", name) for _, name in inits)
    for location, name in inits:
        if isinstance(info := library.docstring(name), DocstringInfo):
            yield location, name, info


def _is_public(holder: Holder) -> bool:
    """A private helper's docstring is no documentation. A private module's public names are."""
    names = holder.path.removeprefix(holder.docstring.module).split(".")
    return not any(
        name.startswith("_") and name not in ("__init__", "__call__") for name in names[-2:]
    )


def _is_class(info: DocstringInfo) -> bool:
    return any(definition.line is None for definition in info.definitions[:1])


def _placed(
    directive: Location,
    path: str,
    info: DocstringInfo,
    descriptions: list[ParameterDescription],
    context: Context,
) -> ShownDocstring:
    """Give the descriptions their true lines."""
    signature = context.library.signature(path)
    is_own = isinstance(signature, SignatureInfo) and _is_written_for(info, signature)
    text = context.library.origins.own_text(info) if is_own else None
    if text is None or not (placed := list(_in_file(descriptions, text))):
        is_own = is_own and not info.definitions  # compiled code has no lines to point at
        placed = [replace(description, location=directive) for description in descriptions]
        return ShownDocstring(directive, path, is_own, path, info, tuple(placed), ())
    first, last = placed[0].location, placed[-1].location
    comments = comments_in_docstring(info.text or "", text.path, text.lines)
    location = replace(first, end_line=last.end_line)
    return ShownDocstring(location, text.name, True, path, info, tuple(placed), tuple(comments))


def _is_written_for(docstring: DocstringInfo, signature: SignatureInfo) -> bool:
    """An override shows the docstring that it inherits, and a `partial` may show its function's."""
    is_partial = any(definition.name == "partial" for definition in signature.definitions[1:])
    return docstring.definitions[:1] == signature.definitions[:1] and not is_partial


def _in_file(
    descriptions: list[ParameterDescription], text: OwnText
) -> Iterator[ParameterDescription]:
    """Those that a decorator or a template added have no line, and are left out."""
    for description in descriptions:
        first, last = description.location.line, description.location.end_line
        if line := text.lines.get(first):
            location = Location(text.path, line, end_line=text.lines.get(last, line))
            yield replace(description, location=location)
