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
from .building import Piece, Session, build_sessions
from .kinds import docstring_kinds, is_other_language, kind_of
from .pages import docstring_pieces
from .running import SESSION_RULES, run_session, session_template

_PREFIX = "<docstring>"


@dataclass(frozen=True)
class BrokenModule:
    location: Location
    finding: Finding


def docstring_sessions(
    docstrings: Iterable[tuple[str, DocstringInfo]], context: Context
) -> Iterator[Session]:
    """Each docstring runs alone, unless those of one file are to share their names."""
    by_file = context.settings.share_names == "file"
    units: dict[tuple[str, str], dict[str, list[Piece]]] = defaultdict(dict)
    texts = {}
    for path, docstring in docstrings:
        if pieces := _pieces(path, docstring, context):
            units[docstring.module, docstring.module if by_file else path][path] = pieces
            texts[path] = docstring.text or ""
    for (module, target), unit in units.items():
        ordered = sorted(unit.values(), key=lambda pieces: pieces[0].places[0].location)
        pieces = [piece for pieces in ordered for piece in pieces]
        own, shown = context.library.docstring(module), frozenset(texts[path] for path in unit)
        if isinstance(own, DocstringInfo) and own.text not in shown:  # its setup serves all
            of_module = docstring_pieces(own, Location(target, 0), context)
            pieces += [piece for piece in of_module if piece.block.directive == "testsetup"]
        package = next(iter(unit)).partition(".")[0]
        template = session_template(target, package, module, [target, *unit], context)
        yield from build_sessions(pieces, replace(template, docstrings=shown), context)


def _pieces(path: str, docstring: DocstringInfo, context: Context) -> list[Piece]:
    kinds = docstring_kinds(context.settings)
    pieces = list(docstring_pieces(docstring, Location(path, 0), context))
    pieces = [piece for piece in pieces if kind_of(piece.block) in kinds or not piece.block.lines]
    pieces = [piece for piece in pieces if not is_other_language(piece.block, context.settings)]
    if all(piece.block.directive in ("testsetup", "testcleanup", "skip") for piece in pieces):
        return []
    return [] if context.settings.excludes(Path(pieces[0].places[0].location.path)) else pieces


def source_only(
    found: Iterable[tuple[str, DocstringInfo | Unavailable]], context: Context
) -> Iterator[tuple[str, DocstringInfo]]:
    """The docstrings in these modules' files that no object carries."""
    live = {path: docstring for path, docstring in found if isinstance(docstring, DocstringInfo)}
    keys = {docstring_key(docstring.text) for docstring in live.values() if docstring.text}
    for path, module in live.items():
        for name, docstring in (
            context.library.origins.written_in(module) if module.is_module else ()
        ):
            # A decorator may have changed the text, so the name is compared too.
            if f"{path}.{name}" not in live and docstring_key(docstring.text or "") not in keys:
                yield f"{path}.{name}", docstring


def _parts(context: Context) -> Iterator[Session | BrokenModule]:
    library = context.library
    for package in context.settings.packages or ():
        found = list(walk_docstrings(Question("members", package), library))
        library.ask(
            Question("docstring", d.module) for _, d in found if isinstance(d, DocstringInfo)
        )
        found += list(source_only(found, context)) if context.settings.source_docstrings else []
        yield from docstring_sessions(
            ((path, d) for path, d in found if isinstance(d, DocstringInfo)), context
        )
        for path, docstring in found:
            if not isinstance(docstring, DocstringInfo):
                finding = unavailable(Location(path, 0), path, docstring, library)
                yield BrokenModule(finding.location, replace(finding, subject=f"{_PREFIX} {path}"))


def _run(part: Session | BrokenModule, context: Context) -> Iterable[CheckedReference | Finding]:
    if isinstance(part, BrokenModule):
        return [part.finding]
    return run_session(part, f"{_PREFIX} {part.target}:", context)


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
