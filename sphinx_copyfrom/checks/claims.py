"""What the checks of signatures, lists and tables share: which object a claim is about."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from ..core.findings import Finding
from ..library.answers import Missing, Question, SignatureInfo, Unavailable
from ..library.library import Library
from ..sources.document import (
    Mention,
    PageBlock,
    ParameterDescription,
    ParameterList,
    Signature,
    Subject,
    TableColumn,
)
from .base import Tally

_Claim = TypeVar(
    "_Claim", Signature, ParameterList, ParameterDescription, TableColumn, PageBlock, Mention
)


def in_packages(claims: Iterable[_Claim], packages: Collection[str]) -> Iterator[_Claim]:
    """The claims that may be about these packages, with only those of their names."""
    for claim in claims:
        names, owner = claim.subject.names, claim.subject.owner
        names = tuple(n for n in names if n.partition(".")[0] in packages and "__main__" not in n)
        owner = owner if owner.partition(".")[0] in packages else ""
        if names:
            yield replace(claim, subject=Subject(names, owner))


def signature_questions(subject: Subject, symbols: tuple[str, ...] = ()) -> list[Question]:
    owner = [Question("signature", subject.owner)] if subject.owner else []
    return [*(Question("signature", name, symbols) for name in subject.names), *owner]


def look_up(
    subject: Subject, library: Library, symbols: tuple[str, ...] = ()
) -> tuple[str, SignatureInfo | Unavailable]:
    """The name that exists, or else the nearest to existing, and what the library has there."""

    def missing_parts(name: str) -> int:
        answer = library.signature(name, symbols)
        if isinstance(answer, Missing):
            return name.count(".") + 1 - answer.depth
        return 0 if isinstance(answer, SignatureInfo) else 1

    name = min(subject.names, key=missing_parts)
    return name, library.signature(name, symbols)


def is_about_an_object(subject: Subject, library: Library) -> bool:
    """A title such as `step()` is prose, unless the page's own object is a class."""
    if not subject.owner:
        return True
    owner = library.signature(subject.owner)
    return isinstance(owner, SignatureInfo) and owner.kind in ("class", "enum")


def tallied(
    findings: Iterable[Finding], info: SignatureInfo, library: Library
) -> Iterator[Finding | Tally]:
    """Count a claim as checked, and point its findings at the object's definition."""
    yield Tally.CHECKED
    for finding in findings:
        yield replace(finding, origin=library.origins.definition(info.definitions))
