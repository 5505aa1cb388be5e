"""Do the examples in a package's docstrings work, whether or not a page shows them?"""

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
from .building import Session, build_sessions
from .kinds import docstring_kinds, kind_of
from .pages import docstring_pieces
from .running import SESSION_RULES, run_session, session_template

_PREFIX = "<docstring>"


@dataclass(frozen=True)
class BrokenModule:
    location: Location
    finding: Finding


def docstring_sessions(path: str, docstring: DocstringInfo, context: Context) -> Iterator[Session]:
    kinds, package = docstring_kinds(context.settings), path.partition(".")[0]
    pieces = list(docstring_pieces(docstring, Location(path, 0), context))
    pieces = [piece for piece in pieces if kind_of(piece.block) in kinds or not piece.block.lines]
    if all(piece.block.directive in ("testsetup", "testcleanup", "skip") for piece in pieces):
        return
    if context.settings.excludes(Path(pieces[0].places[0].location.path)):
        return
    module = context.library.docstring(docstring.module)
    if isinstance(module, DocstringInfo) and module.text != docstring.text:  # its setup serves all
        own = docstring_pieces(module, Location(path, 0), context)
        pieces += [piece for piece in own if piece.block.directive == "testsetup"]
    template = session_template(path, package, docstring.module, [path], context)
    yield from build_sessions(pieces, template, context)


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
        for path, docstring in found:
            if isinstance(docstring, DocstringInfo):
                yield from docstring_sessions(path, docstring, context)
            else:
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
