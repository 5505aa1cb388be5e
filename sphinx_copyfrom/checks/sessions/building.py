"""Turn the blocks of a page or a docstring into sessions: examples whose blocks share names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, NamedTuple

from ...core.location import NOWHERE, Location
from ...core.settings.schema import Settings
from ...examples.directives import BadDirective, Options, read_directives
from ...examples.doctest_lines import without_prose
from ...examples.example import Example
from ...examples.judging import Problem
from ...examples.output_comments import find_output_comments
from ...examples.statements import Program, Statement, parse, parse_as_doctest
from ...projects.conf import Conf
from ...sources.document import CodeBlock
from ...sources.scanning import TEST_DIRECTIVES
from ..base import Context
from .kinds import kind_of, paragraph_group
from .skipping import skipped_program, skips_of, sphinx_condition, sybil_condition

_SKIP_MARKER = re.compile(r"(next|start|end)\b\s*(.*)")
_Role = Literal["test", "setup", "cleanup"]
_ROLES: dict[str, _Role] = {"testsetup": "setup", "testcleanup": "cleanup"}


class Place(NamedTuple):
    """Where a line is reported, and where it is written if that is somewhere else."""

    location: Location
    origin: Location | None = None
    setting: str = ""  # if a setting holds it


class Piece(NamedTuple):
    block: CodeBlock
    places: Sequence[Place]  # of each line


@dataclass(frozen=True)
class Session:
    example: Example
    target: str
    code: str
    places: tuple[Place, ...]  # of each line of the example
    location: Location
    faults: tuple[Problem, ...] = ()  # of blocks that could not be read, and are left out
    outputs: tuple[tuple[int, Place], ...] = ()  # by line of a testcode block, its testoutput
    docstrings: frozenset[str] = frozenset()  # the texts of those that it holds


@dataclass
class _Unit:
    """One block, as statements whose lines count from its own first."""

    piece: Piece
    program: Program
    role: _Role = "test"
    outputs: list[Piece] = field(default_factory=list)  # of a testcode block


def build_sessions(
    pieces: Iterable[Piece], template: Session, context: Context
) -> Iterator[Session]:
    """`template` has all but the code. Each group of blocks becomes one session."""
    settings, conf = context.settings, context.conf
    groups: dict[str, list[_Unit]] = defaultdict(list)
    generation = 0
    flags: tuple[str, ...] = ()
    skip: tuple[str, str] | None = None  # a marker's action and its condition
    for number, piece in enumerate(pieces):
        block = piece.block
        if block.directive == "skip":
            marker = _SKIP_MARKER.match(block.argument)
            skip = (
                (marker[1], sybil_condition(marker[2], number))
                if marker and marker[1] != "end"
                else None
            )
        elif block.directive == "clear-namespace":
            generation += 1
        elif block.directive == "testoutput":
            for name in _groups(block, number, context):
                tests = [unit for unit in groups[f"{generation} {name}"] if unit.role == "test"]
                if tests and tests[-1].piece.block.directive == "testcode":
                    tests[-1].outputs.append(piece)
        else:
            program = _program(block, flags, settings)
            flags = flags if block.attribute("options") or not program.echo else program.last_flags
            for reason, condition in skips_of(block):
                program = skipped_program(program, reason, condition)
            if skip:
                count = 1 if skip[0] == "next" else None  # for Sybil, each prompt is an example
                program = skipped_program(program, "a skip comment says so", skip[1], count)
                skip = None if count else skip
            role: _Role = _ROLES.get(block.directive, "test")
            for name in _groups(block, number, context):
                groups[f"{generation} {name}"].append(_Unit(piece, program, role))

    in_all = [unit for key, units in groups.items() if key.endswith(" *") for unit in units]
    for key, units in groups.items():
        if units and not key.endswith(" *"):
            start = next((u for u in units if u.role == "test"), units[0]).piece.places[0].location
            fixtures = [
                _fixture(
                    conf.names.get("doctest_global_setup"),
                    "setup",
                    Place(start, None, "doctest_global_setup"),
                ),
                _fixture(
                    conf.names.get("doctest_global_cleanup"),
                    "cleanup",
                    Place(start, None, "doctest_global_cleanup"),
                ),
                _fixture(settings.cleanup, "cleanup", Place(start, None, "the cleanup setting")),
            ]
            every = [*fixtures[0], *units, *in_all, *fixtures[1], *fixtures[2]]
            ordered = sorted(every, key=lambda unit: ("setup", "test", "cleanup").index(unit.role))
            session = _session(ordered, replace(template, location=start), settings)
            yield _with_skipifs(session, ordered, conf)


def _groups(block: CodeBlock, number: int, context: Context) -> list[str]:
    sharing = context.settings.share_names
    if sharing == "block":
        return [block.attribute("group") or str(number)]
    if sharing == "group" and block.directive in TEST_DIRECTIVES and block.argument:
        return [name.strip() for name in block.argument.split(",")]
    is_paragraph = sharing == "group" and block.origin == "paragraph"
    return [paragraph_group(context.conf) if is_paragraph else "default"]


def _program(block: CodeBlock, flags: Sequence[str], settings: Settings) -> Program:
    lines, kind = block.dedented, kind_of(block)
    if kind in ("scripts", "testcode") or block.directive in _ROLES:
        is_compared = settings.output_comments and block.attribute("test") != "no-print-intercept"
        comments = tuple(find_output_comments(lines)) if is_compared else ()
        statement = Statement(
            0,
            "\n".join(lines),
            Options(),
            is_whole=True,
            comments=comments,
            shows_prints=is_compared,
        )
        return Program((statement,), echo=False)
    options = " ".join([*flags, block.attribute("options") or ""])
    if not settings.strict_prompts:
        return parse(
            CodeBlock(lines=without_prose(lines) if kind == "text" else lines, options=options)
        )
    # Sphinx gets a reST page from docutils, which strips the end of each line.
    is_rest_page = block.location != NOWHERE and not block.location.path.endswith(".md")
    ends = () if is_rest_page and settings.like in (None, "sphinx-doctest") else block.line_ends
    return parse_as_doctest(CodeBlock(lines=lines, line_ends=ends, options=options))


def _fixture(code: object, role: _Role, place: Place) -> list[_Unit]:
    if not isinstance(code, str) or not code.strip():
        return []
    block = CodeBlock(lines=tuple(code.split("\n")))
    program = Program((Statement(0, code, Options(), is_whole=True),), echo=False)
    return [_Unit(Piece(block, [place] * len(block.lines)), program, role)]


def _with_outputs(unit: _Unit) -> Iterator[Statement]:
    """A testcode block, once for each testoutput that may apply. The last one not skipped wins."""
    (code,) = unit.program.statements
    taken = [code.skip_if] if code.skip_if else []
    for output, _ in reversed(unit.outputs):
        flags = f"{output.attribute('options') or ''} +DONT_ACCEPT_BLANKLINE"
        options = reduce(Options.after, read_directives(f"# doctest: {flags}"), code.options)
        skipif = output.attribute("skipif")
        condition = sphinx_condition(skipif) if skipif else ""
        skip_if = " or ".join([*taken, *filter(None, [condition])])
        yield replace(
            code, expected=output.text, options=options, comparing=options, skip_if=skip_if
        )
        if not condition:
            return
        taken.append(f"not {condition}")
    yield replace(code, expected="", skip_if=" or ".join(taken))


def _with_skipifs(session: Session, units: Sequence[_Unit], conf: Conf) -> Session:
    blocks = (piece.block for unit in units for piece in (unit.piece, *unit.outputs))
    skipifs = tuple(dict.fromkeys(filter(None, (block.attribute("skipif") for block in blocks))))
    if not skipifs:
        return session
    before, after = (str(conf.names.get(f"doctest_global_{n}") or "") for n in ("setup", "cleanup"))
    example = replace(session.example, skipifs=skipifs, around_skipifs=(before, after))
    return replace(session, example=example)


def _placed(statement: Statement, unit: _Unit, start: int, settings: Settings) -> Statement:
    """A request to skip ends what the project's tool runs as one test, or else the block."""
    line, reach = start + statement.line, start + len(unit.piece.places)
    if settings.like == "sybil":
        reach = line + 1
    if settings.like == "doctest" or unit.role == "setup":
        reach = 0
    return replace(statement, line=line, role=unit.role, skip_reach=reach)


def _session(units: Sequence[_Unit], template: Session, settings: Settings) -> Session:
    statements: list[Statement] = []
    places: list[Place] = []
    faults, outputs = [], []
    for unit in units:
        fault, is_testcode = unit.program.fault, unit.piece.block.directive == "testcode"
        try:
            own = list(_with_outputs(unit) if is_testcode else unit.program.statements)
        except BadDirective as problem:
            own, fault = [], (0, str(problem))
        if fault:
            hint = f"correct that line of the {template.example.written_in}"
            faults.append(
                Problem(
                    "example-failed", f"cannot be run: {fault[1]}", hint, 0, len(places) + fault[0]
                )
            )
        if unit.outputs:  # the first statement is the one with the last output
            outputs.append((len(places), unit.outputs[-1].places[0]))
        for group in [[statement] for statement in own] if len(own) > 1 and is_testcode else [own]:
            statements += [_placed(s, unit, len(places), settings) for s in group if not fault]
            places += unit.piece.places
    programs = [unit.program for unit in units]
    timeout = max((program.timeout or 0 for program in programs), default=0) or None
    program = Program(tuple(statements), True, timeout, any(program.solo for program in programs))
    code = "\n\n".join(unit.piece.block.text for unit in units if not unit.piece.places[0].setting)
    example = replace(template.example, programs=(program,))
    return replace(
        template,
        example=example,
        code=code,
        places=tuple(places),
        faults=tuple(faults),
        outputs=tuple(outputs),
    )
