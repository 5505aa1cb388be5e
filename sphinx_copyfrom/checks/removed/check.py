"""Does a page or a docstring use a name that is gone from all of the library's code?

The checks of names and signatures ask the history too, where they know whose name it is. This one
takes the rest, such as "pass `data_key`" in a sentence, or a method of an unknown object.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...core.findings import Finding
from ...core.location import Location
from ...library.answers import Question, UseInfo
from ...library.changes.commits import Change
from ...sources.document import Document
from .. import docstring_parameters, parameter_lists, parameter_tables
from ..base import Check, Context
from ..changes import REMOVED_NAME, cause_of, change_of_parameter, history_of, told, with_renaming
from ..modules import ModuleDocument
from ..signatures import check as signatures
from ..usage.judging import is_ignored, judge
from ..usage.pages import is_left_out, page_uses, sessions_of
from ..usage.running import is_settled_at
from ..usage.uses import Fault, Use, Word, removed, word_at
from .evidence import Evidence, fits, is_anothers, is_beside_its_owner, weigh
from .sightings import Sighting, sightings, words_in

_CLAIMS = (signatures, parameter_lists, parameter_tables, docstring_parameters)
_Place = tuple[str, int, str]  # a file, a line and a word


@dataclass(frozen=True)
class Suspects:
    """The words of one document that the library may once have defined."""

    location: Location
    words: frozenset[str]
    document: Document = field(compare=False)


class _Stale(NamedTuple):
    sighting: Sighting
    change: Change
    evidence: Evidence
    is_ambiguous: bool  # several things of this name are gone, and not in the same way


def _parts(document: Document, context: Context) -> Iterator[Suspects]:
    history = history_of(context)
    start = Location(document.module if isinstance(document, ModuleDocument) else document.path, 0)
    is_read = history.knows_anything and start.path and not is_left_out(start, context)
    if is_read and (words := words_in(document, context) & history.suspects):
        yield Suspects(start, frozenset(words), document)


def _run(suspects: Suspects, context: Context) -> Iterator[Finding]:
    document, history = suspects.document, history_of(context)
    seen = {own.location: own for own in sightings(document, suspects.words, context)}.values()
    judged = _Judged(suspects, context) if seen else None
    others = {own for own in seen if is_anothers(own, history, context.packages)}
    if not (judged and (left := [own for own in seen if own not in others and judged.leaves(own)])):
        return
    on_page = words_in(document, context)
    stale = list(filter(None, (_stale(own, on_page, context) for own in left)))
    claimed = set(_found_by_claims(document, context)) if stale else set()
    causes = judged.causes | {cause for *_, cause in claimed}
    causes |= {cause_of(own.change) for own in stale if own.evidence is Evidence.STRONG}
    shared = {own.spelling.word.text for own in others}
    for own in stale:
        at, cause = own.sighting.location, cause_of(own.change)
        is_confirmed = cause in causes and own.change.name not in shared
        if own.evidence is Evidence.STRONG or (own.evidence is Evidence.WEAK and is_confirmed):
            fault = removed(own.sighting.spelling.word, own.change)
            sessions = sessions_of(document, context) if own.sighting.setting == "block" else ()
            if (at.path, at.line, cause) not in claimed and not is_settled_at(
                at, fault, sessions, context
            ):
                yield _finding(own, fault, context)


def _stale(sighting: Sighting, on_page: set[str], context: Context) -> _Stale | None:
    history, chain = history_of(context), sighting.spelling.chain
    # `client.send` may be about the class `Client`, however long ago that changed.
    holders = {*chain, *(name.title().replace("_", "") for name in chain)}
    changes = [
        c
        for c in history.changes(sighting.spelling.word.text, holders)
        if fits(sighting, c, history)
    ]
    changes = [
        c for c in changes if not is_ignored(Use(sighting.spelling.word, _paths_of(c)), context)
    ]
    if not changes:
        return None
    owned = [change for change in changes if is_beside_its_owner(sighting, change)]
    latest = [c for c in owned or changes if c.commit == (owned or changes)[0].commit]
    weighed = [(weigh(sighting, change, history, on_page), change) for change in latest]
    evidence, change = max(weighed, key=lambda pair: (pair[0].value, bool(pair[1].new)))
    rivals = {c.new for c in latest if c.new or c.kind == change.kind != "parameter"}
    return _Stale(sighting, change, evidence, len(rivals) > 1)


def _paths_of(change: Change) -> tuple[str, ...]:
    """What `ignore-names` may call it."""
    holders = (change.module, change.module.partition(".")[0])
    return tuple(".".join(filter(None, (own, change.owner, change.name))) for own in holders)


def _finding(stale: _Stale, fault: Fault, context: Context) -> Finding:
    sighting, change = stale.sighting, stale.change
    at, names = sighting.location, sighting.names
    finding = told(
        fault.at(sighting.shown_at or at, at if sighting.shown_at else None), change, context
    )
    if stale.is_ambiguous:
        why = f"several things were called {change.name}; see which one this is"
        return replace(finding, why_no_fix=why, help=why, suggestion=None)
    is_bare = names and sighting.setting == "block" and sighting.spelling.form == "name"
    taken = names.bound if names and is_bare else ()
    change = replace(change, new_holder="") if sighting.spelling.form == "name" else change
    return with_renaming(finding, [change], context, at=at, in_code=sighting.in_code, taken=taken)


def _found_by_claims(document: Document, context: Context) -> Iterator[_Place]:
    for check in (module.CHECK for module in _CLAIMS if context.settings.claims):
        for part in check.parts(document, context):
            for found in check.run(part, context):
                if isinstance(found, Finding):
                    lines = range(found.line, max(found.line, found.end_line) + 1)
                    causes = (found.cause or "").split("\n")
                    yield from ((found.path, line, cause) for line in lines for cause in causes)


class _Judged:
    """The words of a document whose holder is known, so that the live library has had its say."""

    def __init__(self, suspects: Suspects, context: Context) -> None:
        self._context, self._places, self._excused = context, set[_Place](), set[str]()
        self.causes: set[str] = set()
        for placed in context.once_for(page_uses, suspects.document):
            if not isinstance(use := placed.item, Use):
                continue
            words = (use.word, *use.attributes, *(use.call.keywords if use.call else ()))
            if suspects.words.isdisjoint(word.text for word in words):
                continue
            for word in (word for word in words if word.text in suspects.words):
                if self._has_judged(use, word):
                    at = placed.locate(word)
                    self._places.add((at.path, at.line, word.text))
            faults = (own for own in judge(use, context) if isinstance(own, Fault))
            self.causes.update(cause_of(fault.change) for fault in faults if fault.change)
            comments = suspects.document.suppressions
            if use.is_import and (use.may_fail or any(c.covers(placed.location) for c in comments)):
                self._excused.add(use.word.text)

    def leaves(self, sighting: Sighting) -> bool:
        at, name = sighting.location, sighting.spelling.word.text
        if (
            (at.path, at.line, name) in self._places
            or name in self._excused
            or is_left_out(at, self._context)
        ):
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

    def _has_judged(self, use: Use, word: Word) -> bool:
        verdicts = []
        for path in use.paths:
            if not (info := self._info(path)):
                verdicts.append(False)
            elif use.call and word in use.call.keywords:
                kinds = {p["name"]: p["kind"] for call in info.calls for p in call["parameters"]}
                is_closed = info.calls and "VAR_KEYWORD" not in kinds.values()
                is_known = is_closed or change_of_parameter(word.text, info.calls, self._context)
                verdicts.append(word.text in kinds or (bool(is_known) and not use.defined))
            elif any(word_at(use, path, depth) == word for depth in range(info.depth)):
                return True
            else:
                is_reached = (
                    info.depth < len(info.holders) and word_at(use, path, info.depth) == word
                )
                is_told = info.outcome == "missing" and not (use.is_guess or use.defined)
                faults = (own for own in judge(use, self._context) if isinstance(own, Fault))
                verdicts.append(is_reached and not use.may_fail and (is_told or any(faults)))
        return all(verdicts)


CHECK = Check[Suspects](
    name="usage",
    rules=(REMOVED_NAME,),
    switches=("usage",),
    parts=_parts,
    run=_run,
    needs_packages=True,
)
