"""Does a page or a docstring use a name that the library no longer has?

The checks of names and signatures ask the history too, where they know whose name it is. This one
takes the rest, such as "pass `data_key`" in a sentence, or a method of an unknown object.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...core.findings import Finding
from ...core.location import Location
from ...library.changes.commits import Change
from ...sources.document import Document
from .. import docstring_parameters, parameter_lists, parameter_tables
from ..base import Check, Context
from ..changes import REMOVED_NAME, cause_of, history_of, told, with_renaming
from ..modules import ModuleDocument
from ..signatures import check as signatures
from ..usage.judging import is_ignored
from ..usage.pages import is_left_out, sessions_of
from ..usage.running import is_settled_at
from ..usage.uses import Fault, Use, removed
from .evidence import Evidence, fits, is_anothers, is_beside_its_owner, weigh
from .judged import Judged
from .sightings import WORD, Sighting, sightings, text_of

_CLAIMS = (signatures, parameter_lists, parameter_tables, docstring_parameters)
_Place = tuple[str, int, str]  # a file, a line and a word


@dataclass(frozen=True)
class Suspects:
    """The words of one document that the library may once have defined."""

    location: Location
    words: frozenset[str]
    document: Document = field(compare=False)
    on_page: set[str] = field(compare=False)  # all the words of its code


class _Stale(NamedTuple):
    sighting: Sighting
    change: Change
    evidence: Evidence
    is_ambiguous: bool  # several things of this name are gone, and not in the same way


def _parts(document: Document, context: Context) -> Iterator[Suspects]:
    history = history_of(context)
    start = Location(document.module if isinstance(document, ModuleDocument) else document.path, 0)
    if not history.knows_anything or not start.path or is_left_out(start, context):
        return
    text = text_of(document, context)
    every = set(WORD.findall(text))
    # A name that something else still has counts only after a dot, or as a keyword.
    shared = {own for own in every & history.shared if f".{own}" in text or f"{own}=" in text}
    if words := every & history.suspects | shared:
        yield Suspects(start, frozenset(words), document, every)


def _run(suspects: Suspects, context: Context) -> Iterator[Finding]:
    document, history = suspects.document, history_of(context)
    seen = {own.location: own for own in sightings(document, suspects.words, context)}.values()
    others = {own for own in seen if is_anothers(own, history, context.packages)}
    if not (left := [own for own in seen if own not in others]):
        return
    judged = Judged(document, suspects.words, context)
    found = (_stale(own, suspects.on_page, context) for own in left if judged.leaves(own))
    stale = [own for own in found if own and own.evidence.value and not own.sighting.is_called_old]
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
    if sighting.spelling.word.text in history.shared and sighting.spelling.form in (
        "name",
        "definition",
    ):
        return None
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
    owned = [change for change in changes if is_beside_its_owner(sighting, change, history)]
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
    finding = with_renaming(
        finding, [change], context, at=at, in_code=sighting.in_code, taken=taken
    )
    if stale.evidence is Evidence.WEAK and change.name in history_of(context).standard_names:
        doubt = f"many things are called {change.name}; --unsafe takes this for {change.old}"
        guesses = tuple(replace(fix, doubt=doubt) for fix in finding.fixes)
        return replace(finding, fixes=guesses, repair="unsafe" if guesses else None)
    return finding


def _found_by_claims(document: Document, context: Context) -> Iterator[_Place]:
    for check in (module.CHECK for module in _CLAIMS if context.settings.claims):
        for part in check.parts(document, context):
            for found in check.run(part, context):
                if isinstance(found, Finding):
                    lines = range(found.line, max(found.line, found.end_line) + 1)
                    causes = (found.cause or "").split("\n")
                    yield from ((found.path, line, cause) for line in lines for cause in causes)


CHECK = Check[Suspects](
    name="usage",
    rules=(REMOVED_NAME,),
    switches=("usage",),
    parts=_parts,
    run=_run,
    needs_packages=True,
)
