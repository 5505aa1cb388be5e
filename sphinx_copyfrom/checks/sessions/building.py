"""Turn blocks into sessions: examples whose blocks share names.

A page, a docstring and a reference all come through here. A reference is its docstring's session,
cut off at the block that it copies.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, reduce

from ...core.location import NOWHERE, Location
from ...core.settings.schema import Settings
from ...examples.directives import BadDirective
from ...examples.example import Example
from ...examples.output_comments import find_output_comments
from ...examples.problems import Problem
from ...examples.remarks import find_remarks
from ...examples.scripts import Names, names_of
from ...examples.statements import Program, Role, Statement
from ...library.answers import DocstringInfo
from ...library.cache.store import digest
from ...sources.document import TEST_DIRECTIVES, CodeBlock
from ..base import Context
from .kinds import paragraph_group
from .pieces import Holder, Piece, Place, docstring_pieces
from .programs import is_script, program_of, whole, with_outputs
from .skipping import skipped_program, skips_of, sybil_condition, with_marker

_SKIP_MARKER = re.compile(r"(next|start|end)\b\s*(.*)")
_ROLES: dict[str, Role] = {"testsetup": "setup", "testcleanup": "cleanup"}
_NEEDS_A_SKIPPED_ONE = "it needs a name from a statement that the skip setting names"
_ORDER = ("setup", "earlier", "test", "cleanup")


@dataclass(frozen=True)
class Session:
    example: Example
    target: str
    subject: str = ""  # starts the subject of each finding
    code: str = ""
    location: Location = NOWHERE
    # The example's lines are those of these pieces, one after another.
    pieces: tuple[Piece, ...] = field(default=(), compare=False)
    # By the line of each testcode block, its testoutput.
    outputs: tuple[tuple[int, Piece], ...] = field(default=(), compare=False)
    name: str = field(default="", compare=False)  # of its page or docstring in the `skip` setting
    # By `skip_key`, the reasons that the setting gives for single statements.
    recorded: Mapping[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def places(self) -> list[Place]:
        return [place for piece in self.pieces for place in piece.places]

    @property
    def docstrings(self) -> frozenset[str]:
        """The texts of those whose examples it runs."""
        own = (p.holder for p in self.pieces if p.holder and p.block.directive != "testsetup")
        return frozenset(holder.docstring.text or "" for holder in own)


@dataclass
class Unit:
    """One block, as statements whose lines count from its own first."""

    piece: Piece
    program: Program
    role: Role = "test"
    outputs: list[Piece] = field(default_factory=list)  # of a testcode block


def session_template(
    target: str, package: str, module: str, names: Iterable[str], context: Context
) -> Session:
    """A session with no code yet. The `skip` setting may match any of its `names`."""
    settings, names, is_page = context.settings, list(names), module == "builtins"
    reasons = (
        why for glob, why in settings.skip.items() if any(fnmatchcase(name, glob) for name in names)
    )
    keys = ((key.rpartition("#"), why) for key, why in settings.skip.items())
    recorded = {hashed: why for (name, _, hashed), why in keys if name in names}
    example = Example(
        package,
        module,
        skip=next(reasons, None),
        written_in="page" if is_page else "docstring",
        flags=settings.doctest_flags,
        tool=settings.tool,
        name=settings.module_name if is_page else "__main__",
        prompt_name=settings.prompt_module_name,
        # A block that shares its names with no other is meant to stand alone.
        with_module_names=not is_page and settings.share_names != "block",
        watch_prints=settings.strict_prompts or settings.output_comments,
        path=target if settings.like == "doctestplus" and not is_page else "",
    )
    return Session(example, target, name="".join(names[:1]), recorded=recorded)


def skip_key(piece: Piece, source: str | None = None) -> str:
    """Of a script, or of one statement in a block. It changes with the code, but not the output."""
    lines = [line.strip() for line in piece.block.lines]
    if source is None:
        return digest(lines)[:8]
    return digest([line for line in lines if line.startswith(">>>")], source.split())[:8]


def module_setup(module: str, pieces: Sequence[Piece], context: Context) -> list[Piece]:
    """A `testsetup` in a module's docstring serves all the docstrings of that module."""
    own = context.library.docstring(module)
    texts = {piece.holder.docstring.text for piece in pieces if piece.holder}
    if not isinstance(own, DocstringInfo) or own.text in texts:
        return []
    of_module = docstring_pieces(Holder(module, own, context.library.origins), pieces[0].shown_at)
    return [piece for piece in of_module if piece.block.directive == "testsetup"]


def build_sessions(
    pieces: Iterable[Piece], template: Session, context: Context, copied: Piece | None = None
) -> Iterator[Session]:
    """One for each group of blocks. With `copied`, the other examples only lend it their names."""
    groups = _grouped_units(pieces, context, is_copied=copied is not None)
    in_all = [unit for key, units in groups.items() if key.endswith(" *") for unit in units]
    for key, units in groups.items():
        if key.endswith(" *") and not (copied and any(unit.piece is copied for unit in units)):
            continue
        if copied and not any(unit.piece is copied for unit in units):
            continue
        every = units + [unit for unit in in_all if not key.endswith(" *")]
        for unit in every if copied else ():
            unit.role = "earlier" if unit.role == "test" and unit.piece is not copied else unit.role
        if units:
            first = next((unit for unit in units if unit.role == "test"), units[0]).piece
            start = first.shown_at or first.places[0].location
            before, after = _fixtures(start, context)
            ordered = sorted(before + every + after, key=lambda unit: _ORDER.index(unit.role))
            yield session_of(ordered, replace(template, location=start), context)


def _grouped_units(
    pieces: Iterable[Piece], context: Context, is_copied: bool
) -> dict[str, list[Unit]]:
    groups: dict[str, list[Unit]] = defaultdict(list)
    generation = 0
    flags: tuple[str, ...] = ()
    skip: tuple[str, str] | None = None  # a marker's action and its condition
    markers: list[CodeBlock] = []  # those of pytest's plugins that are in force
    keys: list[str] = []
    goes_on = False  # whether the next block shares the names of the last
    for number, piece in enumerate(pieces):
        block = piece.block
        if block.directive == "cont" or (
            block.directive.startswith("doctest-") and not block.lines
        ):
            goes_on |= block.directive == "cont"
            markers += [block] * (block.directive != "cont")
            continue
        is_output = block.directive == "testoutput" and context.settings.share_names == "block"
        if not (keys and (goes_on or is_output or block.attribute("continuation") is not None)):
            keys = [f"{generation} {name}" for name in _groups(block, number, context)]
        goes_on = False
        if block.directive == "skip" and (marker := _SKIP_MARKER.match(block.argument)):
            skip = None if marker[1] == "end" else (marker[1], sybil_condition(marker[2], number))
        elif block.directive == "skip":
            fault = 0, f"'skip: {block.argument}' is not 'skip: next', 'skip: start' or 'skip: end'"
            groups[keys[0]].append(Unit(piece, Program((), fault=fault)))
        elif block.directive == "clear-namespace":
            generation += 1
        elif block.directive == "testoutput":
            for key in keys:
                tests = [unit for unit in groups[key] if unit.role == "test"]
                if tests and tests[-1].piece.block.directive == "testcode":
                    tests[-1].outputs.append(piece)
        else:
            is_plain = is_script(block, context.settings)
            role = _ROLES.get(block.directive, "test")
            program = program_of(block, flags, context.settings, is_copied=is_copied)
            program = _as_plain(program, block) if piece.is_plain else program
            program = reduce(with_marker, markers, program)
            markers = [marker for marker in markers if marker.directive.endswith("-all")]
            flags = flags if block.attribute("options") or is_plain else program.last_flags
            for reason, condition in skips_of(block):
                program = skipped_program(program, reason, condition)
            if skip:
                count = 1 if skip[0] == "next" and not is_plain else None  # Sybil counts prompts
                program = skipped_program(program, "a skip comment says so", skip[1], count)
                skip = None if skip[0] == "next" else skip
            # Prompts in a page run where they stand, whatever directive holds them.
            role = role if is_plain or piece.holder else "test"
            for key in keys:
                groups[key].append(Unit(piece, program, role))
    return groups


def _as_plain(program: Program, block: CodeBlock) -> Program:
    lines, statements = block.dedented, []
    comments = tuple(c for c in find_output_comments(lines) if "print(" in lines[c.first])
    for statement in program.statements:
        if statement.is_whole:
            remarks = tuple(find_remarks(lines))
            statement = replace(
                statement, remarks=remarks, comments=comments, shows_prints=bool(comments)
            )
        statements.append(replace(statement, is_plain=True))
    return replace(program, statements=tuple(statements))


def _groups(block: CodeBlock, number: int, context: Context) -> list[str]:
    sharing = context.settings.share_names
    if sharing == "block":
        return [block.attribute("group") or str(number)]
    if sharing == "group" and block.directive in TEST_DIRECTIVES and block.argument:
        return [name.strip() for name in block.argument.split(",")]
    is_paragraph = sharing == "group" and block.origin == "paragraph"
    return [(is_paragraph and paragraph_group(context.conf)) or "default"]


def _fixtures(start: Location, context: Context) -> tuple[list[Unit], list[Unit]]:
    """The code that `conf.py` and the settings run before and after the blocks."""

    def unit(code: object, role: Role, setting: str) -> list[Unit]:
        if not isinstance(code, str) or not code.strip():
            return []
        block = CodeBlock(lines=tuple(code.split("\n")))
        return [Unit(Piece(block, None, start, setting), Program((whole(block),)), role)]

    names = context.conf.names
    return (
        unit(names.get("doctest_global_setup"), "setup", "doctest_global_setup"),
        unit(names.get("doctest_global_cleanup"), "cleanup", "doctest_global_cleanup")
        + unit(context.settings.cleanup, "cleanup", "the cleanup setting"),
    )


def session_of(units: Sequence[Unit], template: Session, context: Context) -> Session:
    statements: list[Statement] = []
    pieces: list[Piece] = []
    faults, outputs, line, own_line = [], [], 0, None
    for number, unit in enumerate(units):
        fault, runs = unit.program.fault, [unit.program.statements]
        if unit.piece.block.directive == "testcode":
            try:
                shown = [piece.block for piece in unit.outputs]
                runs = [(one,) for one in with_outputs(unit.program.statements[0], shown)]
            except BadDirective as problem:
                fault = 0, str(problem)
        if fault and unit.role != "earlier":
            hint = f"correct that line of the {template.example.written_in}"
            message = f"cannot be run: {fault[1]}"
            faults.append(Problem("example-failed", message, hint, line + fault[0]))
        if unit.outputs:  # the first statement is the one with the last output
            outputs.append((line, unit.outputs[-1]))
        own_line = line if own_line is None and unit.role == "test" else own_line
        for run in runs:
            placed = (_placed(one, unit, number, line, context.settings) for one in run)
            if unit.piece.holder and template.example.written_in == "page":
                placed = (replace(one, in_docstring=True) for one in placed)
            keyed = (_with_skip_key(one, unit.piece, template) for one in placed)
            statements += () if fault else keyed
            pieces.append(unit.piece)
            line += len(unit.piece)
    tests = [unit.program for unit in units if unit.role != "earlier"]
    blocks = (piece.block for unit in units for piece in (unit.piece, *unit.outputs))
    skipifs = tuple(dict.fromkeys(filter(None, (block.attribute("skipif") for block in blocks))))
    around = (context.conf.names.get(f"doctest_global_{n}") for n in ("setup", "cleanup"))
    example = replace(
        template.example,
        statements=tuple(_with_recorded_skips(statements, template.recorded)),
        faults=tuple(faults),
        first_test_line=own_line or 0,
        timeout=max(program.timeout or 0 for program in tests) or None,
        solo=any(program.solo for program in tests),
        watch_prints=template.example.watch_prints
        or any(s.remarks or s.comments for s in statements),
        skipifs=skipifs,
        around_skipifs=tuple(str(code or "") for code in around) if skipifs else ("", ""),
    )
    code = "\n\n".join(
        u.piece.block.text for u in units if u.piece.block.lines and not u.piece.setting
    )
    return replace(
        template, example=example, code=code, pieces=tuple(pieces), outputs=tuple(outputs)
    )


def _with_skip_key(statement: Statement, piece: Piece, template: Session) -> Statement:
    if template.example.is_copied or piece.setting:
        return statement
    key = skip_key(piece, None if statement.is_whole else statement.source)
    return replace(statement, skip_key=key)


def _with_recorded_skips(
    statements: Iterable[Statement], recorded: Mapping[str, str]
) -> Iterator[Statement]:
    """A statement that needs a name which only a skipped one would define is skipped too."""
    bound: set[str] = set()
    lost: set[str] = set()
    for statement in statements:
        names = (names_of(statement.source) if recorded else None) or Names()
        reason = recorded.get(statement.skip_key) or (
            _NEEDS_A_SKIPPED_ONE if names.needed & lost else ""
        )
        if reason:
            statement = replace(statement, options=replace(statement.options, skip=reason))
            lost |= names.bound - bound
        elif not statement.options.skip:
            bound, lost = bound | names.bound, lost - names.bound
        yield statement


def _placed(
    statement: Statement, unit: Unit, number: int, start: int, settings: Settings
) -> Statement:
    """A request to skip ends what the project's tool runs as one test, or else the block."""
    line, reach = start + statement.line, start + len(unit.piece)
    if settings.like == "sybil":
        reach = line + 1
    if settings.like in ("doctest", "doctestplus", "scipy-doctest") or unit.role in (
        "setup",
        "earlier",
    ):
        reach = 0
    return replace(statement, line=line, block=number, role=unit.role, skip_reach=reach)
