"""`copyfrom update`: write an example's real output into its docstring, if that is safe to keep."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from ..checks.examples import example_findings, example_of
from ..checks.references import ResolvedReference, resolve_all
from ..core.location import Location
from ..core.settings.schema import Settings
from ..engine.engine import Engine
from ..examples.directives import Options
from ..examples.example import Example
from ..examples.judging import Outcome, judge, may_need_its_module
from ..examples.lines import Role, classify
from ..examples.statements import Statement, parse
from ..library.answers import Question
from ..library.library import Library
from ..sources.docstrings import find_blocks
from ..sources.document import CodeBlock, Document, Reference
from ..sources.source import Edit
from ..worker.protocol import Reply
from .docstrings import Docstring
from .files import Refusal
from .outputs import (
    RUNS,
    VARIES,
    fresh_pool,
    real_output,
    require_lasting,
    require_no_loss,
    with_statement,
)
from .plan import Plan
from .proving import DocstringEdit, live_twins, question_for, unproven


def plan_updates(references: Sequence[Reference], engine: Engine, plan: Plan) -> None:
    settings, origins = engine.settings, engine.library.origins
    stale: dict[tuple[object, int], ResolvedReference] = {}
    results = engine.run(engine.tasks_of(Document(references=list(references))))
    for reference, resolved in resolve_all(references, engine.context).items():
        for finding in results[reference].findings:
            if finding.rule == "example-mismatch" and isinstance(resolved, ResolvedReference):
                stale.setdefault((resolved.docstring, resolved.block.start), resolved)
            elif finding.severity != "note":
                plan.leave(finding)
    with closing(fresh_pool(settings)) as pool:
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


def _updates(
    resolved: ResolvedReference,
    docstring: Docstring,
    example: Example,
    runs: list[Reply],
    engine: Engine,
    plan: Plan,
) -> list[tuple[DocstringEdit, Location]]:
    """Each statement that one of the runs disagrees with, from the top."""
    settings, block, target = engine.settings, resolved.block, resolved.target
    edits, failing = [], frozenset[int]()
    while failure := next(_failures(example, runs, settings), None):
        problem = failure.problem
        assert problem
        if problem.rule != "example-mismatch":
            for finding in example_findings(resolved, failure, engine.library.origins):
                if finding.rule == problem.rule:
                    plan.leave(finding)
            failing = frozenset([problem.line])
            break
        (statement,) = (s for s in example.program.statements if s.line == problem.line)
        place = docstring.place(block.numbers[statement.line])
        with plan.attempt(place, f"the output of {target} is stale"):
            output = real_output(example, statement, runs[0]["events"])
            edit, written = _write(docstring, block, statement, output)
            again = _failures(with_statement(example, written), runs, settings)
            if any(other.problem and other.problem.line <= statement.line for other in again):
                raise Refusal(f"its output differs from run to run; {VARIES}")
            edits.append((edit, place))
            example = with_statement(example, written)
            continue
        example = with_statement(example, replace(statement, comparing=Options(skip="dealt with")))
    return [(DocstringEdit(docstring, edit, example, failing), place) for edit, place in edits]


def _failures(example: Example, runs: list[Reply], settings: Settings) -> Iterator[Outcome]:
    """The earliest first."""
    outcomes = [judge(example, run, settings) for run in runs]
    failed = [(outcome.problem.line, outcome) for outcome in outcomes if outcome.problem]
    return (outcome for _, outcome in sorted(failed, key=lambda pair: pair[0]))


def _write(
    docstring: Docstring, block: CodeBlock, statement: Statement, output: str
) -> tuple[Edit, Statement]:
    """The edit, and the statement as it will then be read."""
    lines = [line.rstrip() or "<BLANKLINE>" for line in output.rstrip().split("\n")]
    require_lasting(output)
    require_no_loss((statement.expected or "").split("\n"), lines)
    own = []
    for number, line in enumerate(classify(block.lines)[statement.line + 1 :], statement.line + 1):
        if line.role is Role.START:
            break
        own += [number] if line.role is Role.OUTPUT else []
    if any(
        classify(block.lines)[n].role not in (Role.OUTPUT, Role.BLANK)
        for n in range(own[0], own[-1])
    ):
        raise Refusal("a directive or a comment stands inside its output; edit it by hand")
    first, last = block.numbers[own[0]], block.numbers[own[-1]]
    edit = docstring.replace(first, last, lines, level_with=block.numbers[statement.line])
    blocks = [b for b in find_blocks(docstring.text_after([edit])) if b.start == block.start]
    before, after = parse(block).statements, parse(blocks[0]).statements if blocks else ()
    written = next((s for s in after if s.line == statement.line), None)
    is_same = written and (written.expected or "").split() == " ".join(lines).split()
    if not written or not is_same or [s.source for s in before] != [s.source for s in after]:
        raise Refusal("a docstring would read its output as something else; edit it by hand")
    return edit, written
