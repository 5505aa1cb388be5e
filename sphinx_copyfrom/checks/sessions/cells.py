"""Sessions of the code that a build runs: notebooks, galleries, and directives such as `plot`.

Each follows its own tool in which blocks share names, what runs first, and where it starts.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...examples.directives import Options
from ...examples.ipython_lines import ipython_statements
from ...examples.lines import has_prompts
from ...examples.statements import Program, Statement, parse
from ...sources.document import SCRIPT, CodeBlock, PageBlock
from ...sources.notebooks.cells import allowed_errors, skip_tag
from ...worker.protocol import CellKind
from ..base import Context
from .building import Session, Unit, session_of
from .pieces import Piece
from .programs import whole
from .status import gallery

_SECONDS = 600.0  # for each cell, unless the timeout setting is given
_NUMPY, _PYPLOT = "import numpy as np", "from matplotlib import pyplot as plt"
_CLOSE_FIGURES = "__import__('matplotlib.pyplot').pyplot.close('all')"
_KINDS: dict[str, CellKind] = {"ipython": "ipython", "plot": "script", SCRIPT: "script"}


def cell_sessions(
    pieces: Sequence[Piece],
    template: Callable[[Sequence[Piece], Context], Session],
    context: Context,
) -> Iterator[Session]:
    for group in _groups(pieces):
        first, empty = group[0], template(group, context)
        start = first.shown_at or first.places[0].location
        example = replace(
            empty.example,
            with_module_names=False,
            folder=_folder(first, context),
            is_notebook=True,
        )
        units = [*_preamble(first, context), *(u for own in group for u in _units(own, context))]
        yield session_of(units, replace(empty, example=example, location=start), context)


def _groups(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The blocks of each directive share their names. A plot does so only with `:context:`."""
    groups: list[list[Piece]] = []
    latest: dict[str, list[Piece]] = {}
    for piece in pieces:
        block, sharing = piece.block, piece.block.attribute("context")
        if block.directive == "jupyter-kernel":
            latest.pop("jupyter-execute", None)
        elif block.directive == "plot" and sharing is None:
            groups.append([piece])
        elif block.directive in latest and sharing != "reset":
            latest[block.directive].append(piece)
        else:
            groups.append(latest.setdefault(block.directive, []) if sharing != "reset" else [])
            groups[-1].append(piece)
            latest[block.directive] = groups[-1]
    return groups


def _folder(piece: Piece, context: Context) -> str | None:
    """From the docs folder, so that the cache holds if the project moves."""
    block, chosen = piece.block, context.conf.names.get("plot_working_directory")
    if block.directive == "plot" and chosen:
        return os.path.relpath(context.root / chosen, context.root)
    if block.directive in ("ipython", "jupyter-execute"):  # these start where the build does
        return "."
    if not isinstance(block, PageBlock):
        return None
    return os.path.relpath(os.path.dirname(block.location.path), context.root)


def _preamble(first: Piece, context: Context) -> Iterator[Unit]:
    conf, start = context.conf, first.shown_at or first.places[0].location
    if first.block.directive == "plot":
        name, code = "plot_pre_code", conf.names.get("plot_pre_code")
        lines = str(f"{_NUMPY}\n{_PYPLOT}" if code is None else code).split("\n")
        block = CodeBlock(lines=tuple(lines))
        statements = [replace(whole(block), options=_options(first.block))]
    elif first.block.directive == "ipython":
        name, lines = "ipython_execlines", conf.strings("ipython_execlines", (_NUMPY, _PYPLOT))
        block = CodeBlock(lines=tuple("\n".join(lines).split("\n")))
        optional = ("ModuleNotFoundError",)
        statements = [replace(s, may_fail=optional) for s in ipython_statements(block.lines)]
    else:
        return
    yield Unit(Piece(block, None, start, name), Program(tuple(statements)), "setup")


def _options(block: CodeBlock) -> Options:
    if tag := skip_tag(block):
        return Options(skip=f"it is tagged {tag}")
    return Options(requires=("installed:matplotlib",) * (block.directive == "plot"))


def _units(piece: Piece, context: Context) -> Iterator[Unit]:
    block, options = piece.block, _options(piece.block)

    def own_code(code: str) -> Unit:
        line = CodeBlock(lines=(code,))
        start = piece.shown_at or piece.places[0].location
        statement = replace(whole(line), options=options, cell="script")
        return Unit(Piece(line, None, start, "the plot directive"), Program((statement,)))

    if block.attribute("context") == "close-figs":
        yield own_code(_CLOSE_FIGURES)
    program = _program(block, options)
    errors = allowed_errors(block) or (("*",) if _may_fail(block, context) else ())
    statements = tuple(replace(s, may_fail=s.may_fail or errors) for s in program.statements)
    seconds = context.settings.timeout if "timeout" in context.settings.given else _SECONDS
    yield Unit(piece, replace(program, statements=statements, timeout=program.timeout or seconds))
    if block.directive == "plot" and (function := block.attribute("file")):
        yield own_code(f"{function}()")


def _program(block: CodeBlock, options: Options) -> Program:
    kind = _KINDS.get(block.directive, "notebook")
    kind = "context" if block.attribute("context") is not None else kind
    if kind == "ipython":
        names = (name for name, _ in block.attributes)
        return Program(tuple(ipython_statements(block.dedented, tuple(names))))
    if kind == "notebook" or not has_prompts(block.dedented) or block.attribute("file") is not None:
        source = block.text  # the white space that ends a line may be part of a string
        return Program((replace(whole(block), source=source, options=options, cell=kind),))
    program = parse(block.dedented)
    statements: list[Statement] = [
        replace(s, options=replace(s.options, requires=s.options.requires + options.requires))
        for s in program.statements
    ]
    statements[-1:] = [replace(last, cell=kind) for last in statements[-1:]]
    return replace(program, statements=tuple(statements))


def _may_fail(block: CodeBlock, context: Context) -> bool:
    """Whether its whole file may, by the notebook's metadata or by `conf.py`."""
    names = context.conf.names
    if block.directive == "code-cell":
        is_general = names.get("nb_execution_allow_errors") or names.get("nbsphinx_allow_errors")
        return bool(is_general) or block.attribute("allow-errors") is not None
    if block.directive == SCRIPT and isinstance(block, PageBlock):
        return Path(block.location.path) in context.once(gallery, None).failing
    return False
