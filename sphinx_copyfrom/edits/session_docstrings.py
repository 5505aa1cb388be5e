"""Find the docstring that holds a line of a session."""

from collections import defaultdict
from collections.abc import Iterator

from ..checks.sessions.building import Session
from ..checks.sessions.pages import shown_by_autodoc
from ..core.location import Location
from ..library.answers import DocstringInfo, MemberList, Question
from .docstrings import GENERATED, Docstring
from .files import Refusal
from .pages import Pages

_Candidate = tuple[Question, str, DocstringInfo]


class SessionDocstrings:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._library = pages, pages.library
        self._opened: dict[DocstringInfo, Docstring] = {}
        self._by_text: dict[str, dict[str, list[_Candidate]]] = {}  # of each module
        self._session: Session | None = None
        self._lines: dict[tuple[str, int], tuple[_Candidate, int]] = {}  # of that session

    def at(self, line: Location, session: Session) -> tuple[Docstring, int]:
        """The docstring, and the line's index in it."""
        if session is not self._session:
            self._session, self._lines = session, self._lines_of(session)
        if (line.path, line.line) not in self._lines:
            raise Refusal(GENERATED)
        (question, path, info), index = self._lines[line.path, line.line]
        if info not in self._opened:
            origins, plan = self._library.origins, self._pages.plan
            self._opened[info] = Docstring(info, origins, plan, path, question)
        return self._opened[info], index

    def _lines_of(self, session: Session) -> dict[tuple[str, int], tuple[_Candidate, int]]:
        found: dict[tuple[str, int], tuple[_Candidate, int]] = {}
        for module in self._modules(session):
            if module not in self._by_text:
                self._by_text[module] = defaultdict(list)
                for own in self._candidates(module):
                    self._by_text[module][own[2].text or ""].append(own)
            for own in (own for text in session.docstrings for own in self._by_text[module][text]):
                if origin := self._library.origins.of(own[2]):
                    for index, number in enumerate(origin.lines):
                        found.setdefault((origin.definition.path, number), (own, index))
        return found

    def _candidates(self, module: str) -> Iterator[_Candidate]:
        """Each with the question that lists it, and its dotted path if an object carries it."""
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
