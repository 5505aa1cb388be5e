"""`copyfrom update`, for the examples that are written in pages."""

import re
from collections.abc import Sequence
from contextlib import closing

from ..checks.sessions.building import Session
from ..checks.sessions.running import session_finding
from ..core.location import NOWHERE, Location
from ..examples.judging import Problem, judge
from ..sources.source import Edit, indent_of
from ..worker.protocol import Reply
from .files import Refusal
from .outputs import RUNS, VARIES, fresh_pool, real_output, require_lasting, require_no_loss
from .pages import Pages

_IN_A_DOCSTRING = "its output is in a docstring; give 'copyfrom update' that object's dotted name"
_MARKUP = re.compile(r"\s*(>>>|\.\.\.( |$)|```|~~~)")


def plan_page_updates(pages: Pages) -> None:
    engine, plan = pages.engine, pages.plan
    tasks = [task for task in engine.tasks(pages.documents) if isinstance(task.part, Session)]
    with closing(fresh_pool(engine.settings)) as pool:
        for session, result in engine.run(tasks + engine.library_tasks).items():
            left = [f for f in engine.filter.apply(result.findings) if f.severity != "note"]
            stale = [finding for finding in left if finding.rule == "example-mismatch"]
            in_docstring = result.entry and result.entry.kind == "docstring"
            if stale and isinstance(session, Session) and not in_docstring:
                runs = list(pool.executor.map(pool.run, [session.example] * RUNS))
                for problem in judge(session.example, runs[0], engine.settings).problems:
                    finding = session_finding(session, problem, session.target)
                    alike = [
                        f for f in left if (f.location, f.rule) == (finding.location, finding.rule)
                    ]
                    if alike and problem.rule == "example-mismatch":
                        left.remove(alike[0])
                        with plan.fixing(finding):
                            edit = _edit(session, problem, runs, pages)
                            plan.add(
                                finding.location,
                                "updated the output",
                                {pages.file(finding.path): [edit]},
                            )
            for finding in left:
                plan.leave(finding, _IN_A_DOCSTRING if finding in stale and in_docstring else None)


def _edit(session: Session, problem: Problem, runs: Sequence[Reply], pages: Pages) -> Edit:
    example, place = session.example, session.places[problem.line]
    statement = next(s for s in reversed(example.program.statements) if s.line <= problem.line)
    comment = next((c for c in statement.comments if statement.line + c.line == problem.line), None)
    if comment:
        lines = range(statement.line + comment.first, problem.line)
        outputs = {_printed(run, lines) for run in runs}
    else:
        outputs = {real_output(example, statement, run["events"]) for run in runs}
    if len(outputs) > 1:
        raise Refusal(f"its output differs from run to run; {VARIES}")
    require_lasting(output := outputs.pop())
    new, first = [line.rstrip() for line in output.rstrip().split("\n")], place.location.line
    if comment:
        old, new = (
            [f"#> {line}".rstrip() for line in side] for side in (comment.text.split("\n"), new)
        )
    else:
        old = statement.expected.split("\n") if statement.expected else []
        if statement.is_whole:
            place = dict(session.outputs).get(statement.line) or place._replace(location=NOWHERE)
            first = place.location.line
        else:
            new, first = (
                [line or "<BLANKLINE>" for line in new],
                first + statement.source.count("\n") + 1,
            )
        require_no_loss(old, new)
    if place.origin:
        raise Refusal(_IN_A_DOCSTRING)
    if not place.location.line:
        raise Refusal("it has no testoutput block of its own; write one by hand")
    return _replace(place.location, first, old, new, pages)


def _printed(run: Reply, lines: range) -> str:
    return "\n".join(
        e["text"] for e in run["events"] if e["event"] == "print" and e["line"] in lines
    )


def _replace(anchor: Location, first: int, old: list[str], new: list[str], pages: Pages) -> Edit:
    """The new lines are indented like the line of `anchor`."""
    file, last = pages.file(anchor.path), first + len(old) - 1
    margin = indent_of(file.line(anchor.line))
    is_plain = file.line(anchor.line).lstrip().startswith(">>>") or anchor.line == first
    if not is_plain or [t.split() for t in file.lines[first - 1 : last]] != [
        t.split() for t in old
    ]:
        raise Refusal("markup runs through its output; edit it by hand")
    if any(map(_MARKUP.match, new)) or not "".join(new).replace("\t", " ").isprintable():
        raise Refusal("a page would read its output as something else; edit it by hand")
    lines = [(margin + line).rstrip() for line in new]
    if old:
        edit = file.replace_lines(first, last, lines)
    else:
        edit = file.replace_lines(last, last, [file.line(last), *lines])
    before, after = pages.parse(anchor.path), pages.parse(anchor.path, [edit])
    if after.errors > before.errors or after.code.total() != before.code.total():
        raise Refusal("its output would break the markup around it; edit it by hand")
    return edit
