"""Do the examples in a package's docstrings work, whether or not a page shows them?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...core.findings import Finding
from ...core.location import Location
from ...core.report import Block, CheckedReference
from ...library.answers import DocstringInfo, Question
from ...sources.document import Document
from ..base import Check, Context
from ..modules import ModuleDocument, holders_of
from ..targets import unavailable
from .building import Session, module_setup, session_template
from .kinds import kind_of
from .pieces import Holder, Piece, docstring_pieces
from .planning import plan_sessions
from .running import SESSION_RULES, run_session
from .status import Where, is_plain_script, takes_part
from .tools import run_of_module
from .whole_scripts import Fragment

_PREFIX = "<docstring>"


@dataclass(frozen=True)
class BrokenModule:
    location: Location
    finding: Finding


def module_pieces(document: Document) -> Iterator[tuple[Piece, Where]]:
    for holder, where in holders_of(document):
        yield from ((piece, where) for piece in docstring_pieces(holder))


def module_sessions(document: Document, context: Context) -> list[Session]:
    return [part for part in context.once_for(module_plan, document) if isinstance(part, Session)]


def module_plan(document: Document, context: Context) -> Iterator[Session | Fragment]:
    return _sessions(module_pieces(document), context)


def docstring_sessions(
    docstrings: Iterable[tuple[str, DocstringInfo]], context: Context
) -> Iterator[Session]:
    holders = (Holder(path, own, context.library.origins) for path, own in docstrings)
    pieces = (piece for holder in holders for piece in docstring_pieces(holder))
    kept = (p for p in pieces if not context.settings.excludes(Path(p.places[0].location.path)))
    parts = _sessions(((piece, "docstring") for piece in kept), context)
    return (part for part in parts if isinstance(part, Session))


def _sessions(
    pieces: Iterable[tuple[Piece, Where]], context: Context
) -> Iterator[Session | Fragment]:
    """Each docstring runs alone, unless those of one file are to share their names."""
    units: dict[tuple[str, str], list[tuple[Piece, Where]]] = defaultdict(list)
    for piece, where in pieces:
        assert piece.holder
        module = piece.holder.docstring.module
        by_file = run_of_module(module, context).context.settings.share_names == "file"
        units[module, module if by_file else piece.holder.path].append((piece, where))
    context.library.ask(
        Question("docstring", module)
        for (module, _), own in units.items()
        if own[0][1] != "unimported"
    )
    for (module, target), every in units.items():
        run = run_of_module(module, context)
        tested = {p.holder for p, where in every if _is_test(p) and _may_run(p, where, run.context)}
        every = [pair for pair in every if pair[0].holder in tested]
        if len(tested) > 1:
            every.sort(key=lambda pair: pair[0].places[0].location)
        if every:
            setup = module_setup(module, [piece for piece, _ in every], context)
            yield from plan_sessions(
                every, [run], partial(_template, module, target), context, setup
            )


def _may_run(piece: Piece, where: Where, context: Context) -> bool:
    return takes_part(piece.block, where, context) or is_plain_script(piece.block, where, context)


def _template(module: str, target: str, pieces: Sequence[Piece], context: Context) -> Session:
    paths = list(dict.fromkeys(piece.holder.path for piece in pieces if piece.holder))
    package = paths[0].partition(".")[0]
    template = session_template(target, package, module, [target, *paths], context)
    return replace(template, subject=f"{_PREFIX} {target}:")


def _is_test(piece: Piece) -> bool:
    return bool(kind_of(piece.block)) and piece.block.directive not in ("testsetup", "testcleanup")


def _parts(document: Document, context: Context) -> Iterator[Session | BrokenModule]:
    yield from module_sessions(document, context)
    if isinstance(document, ModuleDocument) and document.failure:
        name = document.module
        finding = unavailable(Location(name, 0), name, document.failure, context.library)
        yield BrokenModule(finding.location, replace(finding, subject=f"{_PREFIX} {name}"))


def _run(
    part: Session | BrokenModule, context: Context
) -> Iterable[CheckedReference | Finding | Block]:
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
