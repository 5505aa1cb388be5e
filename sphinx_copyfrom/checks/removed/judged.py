"""The words of a document whose holder is known, so that the live library has had its say."""

from ...core.location import Location
from ...library.answers import Question, UseInfo
from ...sources.document import Document
from ..base import Context
from ..changes import cause_of
from ..fixes.making import source_of
from ..usage.judging import judge
from ..usage.pages import is_left_out, page_uses
from ..usage.uses import Fault, Use, Word, word_at
from .sightings import Sighting


class Judged:
    def __init__(self, document: Document, words: frozenset[str], context: Context) -> None:
        self._context, self._excused = context, set[str]()
        self._places: set[tuple[str, int, int, str]] = set()  # a file, a line, a column and a word
        self.causes: set[str] = set()  # of the findings that the history explains
        for placed in context.once_for(page_uses, document):
            if not isinstance(use := placed.item, Use):
                continue
            every = (use.word, *use.attributes, *(use.call.keywords if use.call else ()))
            if not (own := [word for word in every if word.text in words]):
                continue
            faults = [fault for fault in judge(use, context) if isinstance(fault, Fault)]
            self.causes.update(cause_of(fault.change) for fault in faults if fault.change)
            for word in own:
                if any(fault.word == word for fault in faults) or self._is_settled(use, word):
                    self._note(placed.exactly(word, context) or placed.locate(word), word.text)
            comments = document.suppressions
            if use.is_import and (use.may_fail or any(c.covers(placed.location) for c in comments)):
                self._excused.add(use.word.text)

    def _note(self, at: Location, word: str) -> None:
        """Tabs may shift a column. Then 0 stands for the whole line."""
        line = source_of(at.path, self._context).line(at.line)
        is_exact = at.column and line.startswith(word, at.column - 1)
        self._places.add((at.path, at.line, at.column if is_exact else 0, word))

    def leaves(self, sighting: Sighting) -> bool:
        at, name = sighting.location, sighting.spelling.word.text
        if any((at.path, at.line, column, name) in self._places for column in (0, at.column)):
            return False
        if name in self._excused or is_left_out(at, self._context):
            return False
        for info in filter(None, map(self._info, sighting.paths)):
            if sighting.spelling.form != "keyword" and info.outcome == "found":
                return False
            if any(p["name"] == name for call in info.calls for p in call["parameters"]):
                return False
        return True

    def _info(self, path: str) -> UseInfo | None:
        answer = self._context.library.answer(Question("use", path))
        return answer if isinstance(answer, UseInfo) else None

    def _is_settled(self, use: Use, word: Word) -> bool:
        """Whether the word is right, or is wrong in a way that the check of names passes over."""
        passed_over = []
        for path in use.paths:
            info = self._info(path)
            if info and use.call and word in use.call.keywords:
                if any(p["name"] == word.text for call in info.calls for p in call["parameters"]):
                    return True
            elif info and any(word_at(use, path, depth) == word for depth in range(info.depth)):
                return True
            is_missing = (
                info and info.outcome == "missing" and word_at(use, path, info.depth) == word
            )
            passed_over.append(is_missing and not (use.may_fail or use.is_guess or use.defined))
        return all(passed_over)
