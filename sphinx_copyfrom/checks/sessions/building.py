"""Turn the blocks of a page or a docstring into sessions: examples whose blocks share names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, NamedTuple

from ...core.location import Location
from ...core.settings.schema import Settings
from ...examples.directives import BadDirective, Options, read_directives
from ...examples.example import Example
from ...examples.judging import Problem
from ...examples.lines import as_doctest_reads
from ...examples.output_comments import find_output_comments
from ...examples.statements import Program, Statement, parse
from ...sources.document import CodeBlock
from ...sources.scanning import TEST_DIRECTIVES
from ..base import Context
from .kinds import kind_of, paragraph_group
from .skipping import skipped_program, skips_of, sybil_condition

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
            for reason, condition in skips_of(block, number):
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
            yield _session(ordered, replace(template, location=start))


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
        statement = Statement(0, "\n".join(lines), Options(), is_whole=True, comments=comments)
        return Program((statement,), echo=False)
    is_strict = settings.strict_prompts or kind == "text"
    options = " ".join([*flags, block.attribute("options") or ""])
    program = parse(
        CodeBlock(lines=as_doctest_reads(lines) if is_strict else lines, options=options)
    )
    if not settings.strict_prompts:
        return program
    return replace(
        program, statements=tuple(replace(s, expected=s.expected or "") for s in program.statements)
    )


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
        condition = output.attribute("skipif")
        skip_if = " or ".join([*taken, *([f"({condition})"] if condition else [])])
        yield replace(
            code, expected=output.text, options=options, comparing=options, skip_if=skip_if
        )
        if not condition:
            return
        taken.append(f"not ({condition})")
    yield replace(code, expected="", skip_if=" or ".join(taken))


def _session(units: Sequence[_Unit], template: Session) -> Session:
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
            statements += [
                replace(s, line=len(places) + s.line, role=unit.role) for s in group if not fault
            ]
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
