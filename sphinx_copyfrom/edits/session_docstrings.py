"""Find the docstring that holds a line of a session."""

from collections.abc import Iterator

from ..checks.sessions.building import Session
from ..checks.sessions.pages import shown_by_autodoc
from ..core.location import Location
from ..library.answers import DocstringInfo, MemberList, Question
from .docstrings import GENERATED, Docstring
from .files import Refusal
from .pages import Pages


class SessionDocstrings:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._library = pages, pages.library
        self._opened: dict[DocstringInfo, Docstring] = {}

    def at(self, line: Location, session: Session) -> tuple[Docstring, int] | None:
        """The docstring, and the line's index in it. None if the line is a page's own."""
        places = (*session.places, *dict(session.outputs).values())
        if session.example.written_in == "page" and all(p.origin != line for p in places):
            return None
        for question, path, info in self._candidates(session):
            origin = self._library.origins.of(info) if info.text in session.docstrings else None
            if origin and origin.definition.path == line.path and line.line in origin.lines:
                if info not in self._opened:
                    origins, plan = self._library.origins, self._pages.plan
                    self._opened[info] = Docstring(info, origins, plan, path, question)
                return self._opened[info], origin.lines.index(line.line)
        raise Refusal(GENERATED)

    def _candidates(self, session: Session) -> Iterator[tuple[Question, str, DocstringInfo]]:
        """Each with the question that lists it, and its dotted path if an object carries it."""
        for module in self._modules(session):
            question = Question("module", module)
            if isinstance(listed := self._library.answer(question), MemberList):
                yield from ((question, path, info) for path, info in listed.objects.items())
                holder = listed.objects.get(module)
                for _, info in self._library.origins.written_in(holder) if holder else ():
                    yield question, "", info

    def _modules(self, session: Session) -> list[str]:
        if session.example.written_in == "docstring":
            return [session.example.module]
        pages = self._pages
        holders = (
            document
            for page, document in pages.documents.items()
            if session.location.path in (str(page), *document.included)
        )
        shown = (own for d in holders for own in shown_by_autodoc(d, pages.context).values())
        return sorted({i.module for own in shown for i in own if i.text in session.docstrings})
