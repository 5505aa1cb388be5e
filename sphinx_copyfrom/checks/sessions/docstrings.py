"""Do the examples in a package's docstrings work, whether or not a page shows them?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.findings import Finding
from ...core.location import Location
from ...core.report import CheckedReference
from ...library.answers import DocstringInfo, Question, Unavailable
from ...library.source_outline import docstring_key
from ...library.walking import walk_docstrings
from ..base import Check, Context
from ..targets import unavailable
from .building import Session, build_sessions, module_setup, session_template
from .kinds import kind_of
from .pieces import Holder, Piece, docstring_pieces
from .running import SESSION_RULES, run_session
from .status import Where, takes_part

_PREFIX = "<docstring>"
_Found = list[tuple[str, DocstringInfo | Unavailable]]


@dataclass(frozen=True)
class BrokenModule:
    location: Location
    finding: Finding


def package_pieces(context: Context) -> Iterator[tuple[Piece, Where]]:
    """Those of every docstring in the packages."""
    for package in context.settings.packages or ():
        found = context.once(_walk, package)
        live = [(path, own) for path, own in found if isinstance(own, DocstringInfo)]
        yield from ((piece, "docstring") for piece in _pieces_of(live, context))
        yield from ((piece, "source") for piece in _pieces_of(_source_only(live, context), context))


def docstring_sessions(
    docstrings: Iterable[tuple[str, DocstringInfo]], context: Context
) -> Iterator[Session]:
    return _sessions(((piece, "docstring") for piece in _pieces_of(docstrings, context)), context)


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


def _pieces_of(
    docstrings: Iterable[tuple[str, DocstringInfo]], context: Context
) -> Iterator[Piece]:
    for path, docstring in docstrings:
        for piece in docstring_pieces(Holder(path, docstring, context.library.origins)):
            if not context.settings.excludes(Path(piece.places[0].location.path)):
                yield piece


def _walk(package: str, context: Context) -> _Found:
    return list(walk_docstrings(Question("members", package), context.library))


def _source_only(
    found: list[tuple[str, DocstringInfo]], context: Context
) -> Iterator[tuple[str, DocstringInfo]]:
    """The docstrings in these modules' files that no object carries."""
    live = dict(found)
    keys = {docstring_key(docstring.text) for docstring in live.values() if docstring.text}
    for path, module in live.items():
        written = context.library.origins.written_in(module) if module.is_module else ()
        for name, docstring in written:
            # A decorator may have changed the text, so the name is compared too.
            if f"{path}.{name}" not in live and docstring_key(docstring.text or "") not in keys:
                yield f"{path}.{name}", docstring


def _parts(context: Context) -> Iterator[Session | BrokenModule]:
    yield from _sessions(package_pieces(context), context)
    for package in context.settings.packages or ():
        for path, docstring in context.once(_walk, package):
            if not isinstance(docstring, DocstringInfo):
                finding = unavailable(Location(path, 0), path, docstring, context.library)
                yield BrokenModule(finding.location, replace(finding, subject=f"{_PREFIX} {path}"))


def _run(part: Session | BrokenModule, context: Context) -> Iterable[CheckedReference | Finding]:
    return [part.finding] if isinstance(part, BrokenModule) else run_session(part, context)


CHECK = Check[Session | BrokenModule](
    name="docstrings",
    rules=SESSION_RULES,
    switches=("run", "run_docstrings"),
    library_parts=_parts,
    examples=lambda part, _: [part.example] if isinstance(part, Session) else [],
    run=_run,
    label=lambda part: part.target if isinstance(part, Session) else part.location.path,
    needs_whole_page=False,
    subject_prefix=_PREFIX,
)
