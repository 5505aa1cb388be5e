"""`copyfrom update`: write an example's real output into its docstring, if that is safe to keep."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from ..checks.examples import example_findings, example_of
from ..checks.references import ResolvedReference, resolve_all
from ..core.findings import Finding
from ..core.location import Location
from ..core.settings.schema import Settings
from ..engine.engine import Engine
from ..examples.directives import Options
from ..examples.example import Example
from ..examples.judging import Outcome, Problem, judge, may_need_its_module
from ..examples.lines import Role, classify
from ..examples.statements import Statement, parse
from ..library.answers import Question
from ..library.library import Library
from ..sources.docstrings import find_blocks
from ..sources.document import CodeBlock, Document, Reference
from ..sources.source import Edit
from ..worker.protocol import Reply
from .docstrings import Docstring
from .failures import BEFORE_ALL, below_a_failure, first_failure
from .files import Refusal, refusals
from .outputs import (
    RUNS,
    VARIES,
    Printed,
    fresh_pool,
    require_lasting,
    require_no_loss,
    with_statements,
)
from .plan import Plan
from .proving import DocstringEdit, live_twins, question_for, unproven

_IN_A_COMMENT = "it shows its output in a #> comment; edit it by hand"


def plan_updates(references: Sequence[Reference], engine: Engine, plan: Plan) -> None:
    settings, origins = engine.settings, engine.library.origins
    stale: dict[tuple[object, int], ResolvedReference] = {}
    results = engine.run(engine.tasks_of(Document(references=list(references))))
    for reference, resolved in resolve_all(references, engine.context).items():
        for finding in results[reference].findings:
            if finding.rule == "example-mismatch" and isinstance(resolved, ResolvedReference):
                stale.setdefault((resolved.docstring, resolved.block.start), resolved)
            elif finding.severity != "note":
                _leave(finding, plan)
    with closing(fresh_pool(settings, engine.project.root)) as pool:
        started = []
        engine.library.ask(Question("docstring", own.object_path) for own in stale.values())
        for resolved in stale.values():
            with plan.attempt(resolved.location, f"the output of {resolved.target} is stale"):
                question = question_for(resolved.object_path, resolved.docstring, engine.library)
                docstring = Docstring(
                    resolved.docstring, origins, plan, resolved.object_path, question
                )
                example = _as_written_for(example_of(resolved, settings), engine.library)
                runs = [pool.executor.submit(pool.run, example) for _ in range(RUNS)]
                started.append((resolved, docstring, example, runs))
        live = live_twins((docstring for _, docstring, _, _ in started), engine)
        proposed: dict[DocstringEdit, tuple[Location, str]] = {}
        for done, (resolved, docstring, example, runs) in enumerate(started):
            engine.progress("Running stale examples again", done, len(started))
            replies = [run.result() for run in runs]
            for own, place in _updates(resolved, live[docstring], example, replies, engine, plan):
                proposed[own] = place, resolved.target
    refused = unproven(proposed, engine, plan)
    for own, (place, target) in proposed.items():
        with plan.attempt(place, f"the output of {target} is stale"):
            if own in refused:
                raise Refusal(refused[own])
            plan.add(place, f"updated the output of {target}", {own.docstring.file: [own.edit]})


def _as_written_for(example: Example, library: Library) -> Example:
    """An example that gets further inside its module, as doctest runs it, is updated there."""
    in_module, alone = replace(example, with_module_names=True), library.outcome(example)
    if isinstance(alone, Outcome) and alone.problem and may_need_its_module(example, alone):
        inside = library.outcome(in_module)
        if (
            isinstance(inside, Outcome)
            and inside.problem
            and inside.problem.line > alone.problem.line
        ):
            return in_module
    return example


def _leave(finding: Finding, plan: Plan) -> None:
    stops = finding.rule in ("example-failed", "example-timeout", "example-crashed")
    why = f"no output below a failed statement is updated; {finding.help}"
    plan.leave(finding, why if stops else None)


class _Rewrite(NamedTuple):
    statement: Statement
    lines: list[str]  # its new output
    edit: Edit


def _updates(
    resolved: ResolvedReference,
    docstring: Docstring,
    example: Example,
    runs: list[Reply],
    engine: Engine,
    plan: Plan,
) -> list[tuple[DocstringEdit, Location]]:
    """Each statement that one of the runs disagrees with."""
    block, statements = resolved.block, {s.line: s for s in example.program.statements}

    def place(line: int) -> Location:
        return docstring.place(block.numbers[line])

    def attempt(line: int) -> AbstractContextManager[None]:
        return plan.attempt(place(line), f"the output of {resolved.target} is stale")

    problems, stale, failing = _problems(example, runs, engine.settings), [], frozenset[int]()
    for problem in problems:
        if problem.line not in statements and problem.rule == "example-mismatch":
            with attempt(problem.line):
                raise Refusal(_IN_A_COMMENT)
            continue
        if problem.rule != "example-mismatch":
            outcome = Outcome("failed", problems=(problem,))
            for finding in example_findings(resolved, outcome, engine.library.origins):
                _leave(finding, plan)
            failing = frozenset([problem.line])
            break
        stale.append(problem.line)
    printed, failure = Printed(example, runs[0]), first_failure(example, runs)
    roles, rewrites = [line.role for line in classify(block.lines)], []
    for line in dict.fromkeys(stale):
        with attempt(line):
            if failure is not None and failure < line:
                raise Refusal(below_a_failure(failure != BEFORE_ALL and place(failure)))
            if statements[line].shows_prints:
                raise Refusal(_IN_A_COMMENT)
            output = printed.by_statement(statements[line])
            rewrites.append(_rewrite(docstring, block, roles, statements[line], output))
    read_back = partial(_read_back, docstring, block)
    left = {own.statement.line: why for own, why in refusals(rewrites, read_back)}
    written = read_back([own for own in rewrites if own.statement.line not in left])
    again = _problems(with_statements(example, written), runs, engine.settings)
    for line in {s.line for s in written}.intersection(problem.line for problem in again):
        left[line] = f"its output differs from run to run; {VARIES}"
    for line, why in left.items():
        with attempt(line):
            raise Refusal(why)
    unjudged = (
        replace(statements[line], comparing=Options(skip="dealt with"), shows_prints=False)
        for line in stale
    )
    example = with_statements(example, [*unjudged, *(s for s in written if s.line not in left)])
    return [
        (DocstringEdit(docstring, own.edit, example, failing), place(own.statement.line))
        for own in rewrites
        if own.statement.line not in left
    ]


def _problems(example: Example, runs: list[Reply], settings: Settings) -> list[Problem]:
    """Of all runs, the earliest first. Judged as a session, a run shows all its wrong outputs."""
    session = replace(example, is_session=True)
    found = (problem for run in runs for problem in judge(session, run, settings).problems)
    return sorted(found, key=lambda problem: (problem.block, problem.line))


def _rewrite(
    docstring: Docstring, block: CodeBlock, roles: list[Role], statement: Statement, output: str
) -> _Rewrite:
    lines = [line.rstrip() or "<BLANKLINE>" for line in output.rstrip().split("\n")]
    require_lasting(output)
    require_no_loss(statement.expected.split("\n") if statement.expected else [], lines)
    below = takewhile(lambda n: roles[n] is not Role.START, range(statement.line + 1, len(roles)))
    own = [number for number in below if roles[number] is Role.OUTPUT]
    if own and any(role not in (Role.OUTPUT, Role.BLANK) for role in roles[own[0] : own[-1]]):
        raise Refusal("a directive or a comment stands inside its output; edit it by hand")
    last = block.numbers[own[-1] if own else statement.line + statement.source.count("\n")]
    first = block.numbers[own[0]] if own else last + 1
    edit = docstring.replace(first, last, lines, level_with=block.numbers[statement.line])
    return _Rewrite(statement, lines, edit)


def _read_back(docstring: Docstring, block: CodeBlock, rewrites: list[_Rewrite]) -> list[Statement]:
    """The rewritten statements, as the edited docstring has them but on their old lines."""
    if not rewrites:
        return []
    text = docstring.text_after(own.edit for own in rewrites)
    blocks = [other for other in find_blocks(text) if other.start == block.start]
    before, after = parse(block).statements, parse(blocks[0]).statements if blocks else ()
    if [s.source for s in before] == [s.source for s in after]:
        now = {old.line: new for old, new in zip(before, after, strict=True)}
        written = [
            replace(own.statement, expected=now[own.statement.line].expected) for own in rewrites
        ]
        outputs = [(statement.expected or "").split() for statement in written]
        if outputs == [" ".join(own.lines).split() for own in rewrites]:
            return written
    raise Refusal("a docstring would read its output as something else; edit it by hand")
