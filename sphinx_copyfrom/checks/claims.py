"""What the checks of signatures, lists and tables share: which object a claim is about."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from ..core.findings import Finding
from ..library.answers import DocstringInfo, Missing, Question, SignatureInfo, Unavailable
from ..library.library import Library
from ..sources.document import (
    Document,
    Mention,
    PageBlock,
    ParameterDescription,
    ParameterList,
    Signature,
    Subject,
    TableColumn,
)
from .base import Context, Tally
from .history import is_in_history_file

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
            yield replace(claim, subject=Subject(names, owner, is_old=claim.subject.is_old))


def page_claims(claims: Iterable[_Claim], document: Document, context: Context) -> Iterator[_Claim]:
    """Those about the packages. One that names no module is tried against each of them."""
    for claim in claims:
        if not (own := next(in_packages([claim], context.packages), None)):
            name = claim.subject.unqualified
            if not name or "__main__" in name or not context.packages:
                continue
            names = tuple(f"{package}.{name}" for package in sorted(context.packages))
            own = replace(claim, subject=replace(claim.subject, names=names))
        if is_in_history_file(own.location, document, context):
            own = replace(own, subject=replace(own.subject, is_old=True))
        yield own


def signature_questions(subject: Subject, symbols: tuple[str, ...] = ()) -> list[Question]:
    owner = [Question("signature", subject.owner)] if subject.owner else []
    homes = [Question("docstring", name) for name in _outermost(subject)]
    return [*(Question("signature", name, symbols) for name in subject.names), *owner, *homes]


def _outermost(subject: Subject) -> list[str]:
    """`lib.Oven` for `Oven.bake`, in each package that an unqualified name is tried against."""
    first = subject.unqualified.partition(".")[0]
    return [f"{name.partition('.')[0]}.{first}" for name in subject.names if first]


def _belongs_to_a_package(subject: Subject, library: Library) -> bool:
    """Whether one object has the unqualified name, and the packages did not merely import it."""
    answers = map(library.docstring, _outermost(subject))
    found = [answer for answer in answers if isinstance(answer, DocstringInfo)]
    packages = {name.partition(".")[0].lstrip("_") for name in subject.names}
    is_one = len({(own.module, own.definitions) for own in found}) == 1
    return is_one and found[0].module.partition(".")[0].lstrip("_") in packages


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
    """Whether a claim is surely about something that the library should have today."""
    if subject.is_old:
        return False
    if subject.unqualified:
        return _belongs_to_a_package(subject, library)
    if not subject.owner:
        return True
    # A title such as `step()` is prose, unless the page's own object is a class.
    owner = library.signature(subject.owner)
    return isinstance(owner, SignatureInfo) and owner.kind in ("class", "enum")


def is_called_another_way(name: str, info: SignatureInfo) -> bool:
    """A lower-case class that takes nothing, such as an SQL aggregate, gets its arguments later."""
    return info.kind == "class" and name.rpartition(".")[2].islower() and info.signatures == [[]]


def tallied(
    findings: Iterable[Finding], info: SignatureInfo, library: Library
) -> Iterator[Finding | Tally]:
    """Count a claim as checked, and point its findings at the object's definition."""
    yield Tally.CHECKED
    for finding in findings:
        yield replace(finding, origin=library.origins.definition(info.definitions))
