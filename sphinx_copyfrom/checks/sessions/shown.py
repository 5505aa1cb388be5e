"""The docstrings that a page shows. If Sphinx read the page, it has the last word."""

from collections.abc import Iterator
from dataclasses import replace

from ...library.answers import DocstringInfo, MemberList, Question, Unavailable
from ...sources.document import Document, PageBlock, ShownDocstring
from ...sources.shown_docstrings import code_of
from ..base import Context
from .autodoc import autodoc_questions, members_question, shown_objects
from .pieces import Holder


def shown_by_autodoc(document: Document, context: Context) -> dict[PageBlock, list[Holder]]:
    """Our own rules stand in where Sphinx was not asked, or could not import the object."""
    directives = [block for block in document.code_blocks if block.is_autodoc]
    context.library.ask(q for block in directives for q in _questions(block, context))
    shown, built = {}, {one.path for block in directives for one in block.docstrings or ()}
    for block in directives:
        if block.docstrings is None:
            named = [one for one in shown_objects(block, context) if one[0] not in built]
        else:
            named = [_as_built(one, context) for one in _allowed(block, context)]
        shown[block] = [Holder(*one, context.library.origins) for one in named]
    return shown


def unimported(
    document: Document, context: Context
) -> Iterator[tuple[PageBlock, str, Unavailable]]:
    """The directives whose object neither Sphinx nor the library's interpreter gave us."""
    blocks = [b for b in document.code_blocks if b.is_autodoc and b.docstrings is None]
    context.library.ask(q for block in blocks for q in autodoc_questions(block, context))
    for block in blocks:
        answers = [(q.path, context.library.answer(q)) for q in autodoc_questions(block, context)]
        failed = [(path, answer) for path, answer in answers if isinstance(answer, Unavailable)]
        if failed and len(failed) == len(answers):
            yield block, *failed[0]


def _allowed(block: PageBlock, context: Context) -> Iterator[ShownDocstring]:
    packages = context.settings.packages
    for one in block.docstrings or ():
        if packages is None or one.path.partition(".")[0] in packages:
            yield one


def _questions(block: PageBlock, context: Context) -> list[Question]:
    if block.docstrings is None:
        return autodoc_questions(block, context)
    return [Question("docstring", one.owner or one.path) for one in _allowed(block, context)]


def _as_built(shown: ShownDocstring, context: Context) -> tuple[str, DocstringInfo]:
    """Unless a hook changed its code, a docstring is taken as written, so its lines are known."""
    path = shown.owner or shown.path
    live = context.library.docstring(path)
    if not isinstance(live, DocstringInfo):  # as when autodoc mocks a module that it imports
        live = DocstringInfo(None, path.partition(".")[0], ())
    if not shown.is_changed:
        code = code_of(shown.text)
        for written in _candidates(path, live, context):
            if written and written.text and code_of(written.text) == code:
                return path, written
        if shown.owner and live.text:  # Sphinx does not read a page again for every edit
            return path, live
    return path, replace(live, text=shown.text)


def _candidates(path: str, live: DocstringInfo, context: Context) -> Iterator[DocstringInfo | None]:
    """The object's own docstring, the one that it inherits, and the string below an assignment."""
    library, (parent, _, name) = context.library, path.rpartition(".")
    if (origin := library.origins.of(live)) and origin.lines:
        yield live
    holder = library.docstring(parent) if parent else None
    if isinstance(holder, DocstringInfo):
        yield dict(library.origins.written_in(holder)).get(name)
        if not holder.is_module:
            members = library.answer(members_question("inherited", parent, context))
            yield members.objects.get(path) if isinstance(members, MemberList) else None
    yield live
