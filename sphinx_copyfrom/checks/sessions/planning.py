"""From the blocks of a page or a docstring to its sessions, under the tools that run it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..base import Context
from .building import Session, build_sessions, skip_key
from .cells import cell_sessions
from .kinds import kind_of
from .pieces import Piece
from .status import Where, runs_as_a_cell, takes_part
from .tools import Run, pytest_package, without_a_tool
from .whole_scripts import Fragment, plan_scripts

Template = Callable[[Sequence[Piece], Context], Session]
_BY_LINE = ("markdown", "pytest-examples")  # pytest makes a test of each of their blocks


def plan_sessions(
    every: Sequence[tuple[Piece, Where]],
    runs: Sequence[Run],
    template: Template,
    context: Context,
    hidden: Sequence[Piece] = (),
) -> Iterator[Session | Fragment]:
    """`hidden` is setup code from elsewhere, for the sessions of the project's tool."""
    first, settings = runs[0], runs[0].context.settings
    is_sphinx = settings.like == "sphinx-doctest" and any(where == "page" for _, where in every)
    may_join = not (first.item or is_sphinx or settings.share_names == "block")
    cells, every = _without_cells(every, first.context)
    if any(piece.block.lines for piece in cells):
        yield from cell_sessions(cells, template, context.once(_for_plain_scripts, None))
    if not every:
        return
    has_keys = any("#" in key for key in settings.skip)
    recorded = template([piece for piece, _ in every], context).recorded if has_keys else {}
    plan = plan_scripts(every, first.context, lambda p: skip_key(p) in recorded, may_join)
    for run in runs:
        taken = (piece for piece, where in every if takes_part(piece.block, where, run.context))
        pieces = plan.main if run is first else list(taken)
        if any(kind_of(piece.block) for piece in pieces):
            sessions = build_sessions(
                [*pieces, *hidden], template(pieces, run.context), run.context
            )
            yield from (_under(run, session) for session in sessions)
    for group in plan.groups:
        plain = context.once(_for_plain_scripts, None)
        yield from build_sessions(group, template(group, plain), plain)
    yield from plan.fragments


def _without_cells(
    every: Sequence[tuple[Piece, Where]], context: Context
) -> tuple[list[Piece], list[tuple[Piece, Where]]]:
    """The cells that run, and the other blocks. A plot's prompts are both, if a tool runs them."""
    has_tool = context.settings.like not in (None, "sphinx-doctest")
    cells, others = [], []
    for piece, where in every:
        block = piece.block
        is_cell = runs_as_a_cell(block, where, context) or block.directive == "jupyter-kernel"
        cells += [piece] * is_cell
        others += [(piece, where)] * (not is_cell or (has_tool and kind_of(block) == "text"))
    return cells, others


def _for_plain_scripts(_: None, context: Context) -> Context:
    return context.with_settings(without_a_tool(context.settings))


def _under(run: Run, session: Session) -> Session:
    example, settings = session.example, run.context.settings
    if not run.item:
        return replace(session, example=replace(example, skip=example.skip or run.skip))
    holder = next((piece.holder for piece in session.pieces if piece.holder), None)
    item = run.item._replace(
        docstring=(holder.docstring.text or "") if holder else "",
        line=session.location.line if settings.like in _BY_LINE else 0,
    )
    package = pytest_package(settings) if example.package == "builtins" else example.package
    return replace(session, example=replace(example, item=item, package=package))
