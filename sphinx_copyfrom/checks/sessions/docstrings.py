"""Do the examples in a package's docstrings work, whether or not a page shows them?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.findings import Finding
from ...core.location import Location
from ...core.report import CheckedReference
from ...library.answers import DocstringInfo, Question
from ...sources.document import Document
from ..base import Check, Context
from ..modules import ModuleDocument, holders_of
from ..targets import unavailable
from .building import Session, build_sessions, module_setup, session_template
from .kinds import kind_of
from .pieces import Holder, Piece, docstring_pieces
from .running import SESSION_RULES, run_session
from .status import Where, takes_part

_PREFIX = "<docstring>"


@dataclass(frozen=True)
class BrokenModule:
    location: Location
    finding: Finding


def module_pieces(document: Document) -> Iterator[tuple[Piece, Where]]:
    for holder, where in holders_of(document):
        yield from ((piece, where) for piece in docstring_pieces(holder))


def module_sessions(document: Document, context: Context) -> Iterator[Session]:
    return _sessions(module_pieces(document), context)


def docstring_sessions(
    docstrings: Iterable[tuple[str, DocstringInfo]], context: Context
) -> Iterator[Session]:
    holders = (Holder(path, own, context.library.origins) for path, own in docstrings)
    pieces = (piece for holder in holders for piece in docstring_pieces(holder))
    kept = (p for p in pieces if not context.settings.excludes(Path(p.places[0].location.path)))
    return _sessions(((piece, "docstring") for piece in kept), context)


def _sessions(pieces: Iterable[tuple[Piece, Where]], context: Context) -> Iterator[Session]:
    """Each docstring runs alone, unless those of one file are to share their names."""
    by_file = context.settings.share_names == "file"
    units: dict[tuple[str, str], dict[str, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    for piece, where in pieces:
        if (holder := piece.holder) and takes_part(piece.block, where, context):
            module = holder.docstring.module
            units[module, module if by_file else holder.path][holder.path].append(piece)
    context.library.ask(Question("docstring", module) for module, _ in units)
    for (module, target), every in units.items():
        unit = {path: own for path, own in every.items() if any(map(_is_test, own))}
        if not unit:
            continue
        ordered = sorted(unit.values(), key=lambda own: own[0].places[0].location)
        own = [piece for pieces_of_one in ordered for piece in pieces_of_one]
        package = next(iter(unit)).partition(".")[0]
        template = session_template(target, package, module, [target, *unit], context)
        template = replace(template, subject=f"{_PREFIX} {target}:")
        yield from build_sessions(own + module_setup(module, own, context), template, context)


def _is_test(piece: Piece) -> bool:
    return bool(kind_of(piece.block)) and piece.block.directive not in ("testsetup", "testcleanup")


def _parts(document: Document, context: Context) -> Iterator[Session | BrokenModule]:
    yield from module_sessions(document, context)
    if isinstance(document, ModuleDocument) and document.failure:
        name = document.module
        finding = unavailable(Location(name, 0), name, document.failure, context.library)
        yield BrokenModule(finding.location, replace(finding, subject=f"{_PREFIX} {name}"))


def _run(part: Session | BrokenModule, context: Context) -> Iterable[CheckedReference | Finding]:
    return [part.finding] if isinstance(part, BrokenModule) else run_session(part, context)


CHECK = Check[Session | BrokenModule](
    name="docstrings",
    rules=SESSION_RULES,
    switches=("run", "run_docstrings"),
    parts=_parts,
    examples=lambda part, _: [part.example] if isinstance(part, Session) else [],
    run=_run,
    label=lambda part: part.target if isinstance(part, Session) else part.location.path,
    needs_whole_page=False,
    subject_prefix=_PREFIX,
)
