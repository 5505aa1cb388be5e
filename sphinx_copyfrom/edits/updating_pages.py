"""`copyfrom update`, for sessions: the examples in pages, and docstrings that run whole."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ..checks.sessions.building import Place, Session
from ..checks.sessions.running import session_finding
from ..core.findings import Finding
from ..core.location import NOWHERE, Location
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.judging import Problem, judge
from ..examples.lines import Role, classify
from ..sources.scanning import scan_blocks
from ..sources.source import Edit, indent_of
from ..worker.protocol import Reply
from .docstrings import Docstring, stripped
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
from .pages import Pages, one_spaced
from .proving import DocstringEdit, live_twins, unproven
from .session_docstrings import SessionDocstrings

_MARKUP = re.compile(r"\s*(>>>|\.\.\.( |$)|```|~~~)")
_BY_HAND = "markup runs through its output; edit it by hand"


@dataclass(frozen=True)
class _Rewrite:
    """The lines `old` start `below` lines under `anchor`. `new` is indented like `anchor`."""

    finding: Finding
    session: Session
    anchor: Location
    below: int
    old: list[str]
    new: list[str]
    example: Example  # with the new output
    failing: frozenset[int]  # the lines that failed for other reasons


def plan_page_updates(pages: Pages) -> None:
    plan, docstrings = pages.plan, SessionDocstrings(pages)
    in_docstrings: list[tuple[_Rewrite, Docstring, int]] = []
    for rewrite in _rewrites(pages):
        with plan.fixing(rewrite.finding):
            if found := docstrings.at(rewrite.anchor, rewrite.session):
                in_docstrings.append((rewrite, *found))
            else:
                edits = {pages.file(rewrite.anchor.path): [_page_edit(rewrite, pages)]}
                plan.add(rewrite.finding.location, "updated the output", edits, in_code=True)
    pages.verify()
    live = live_twins((docstring for _, docstring, _ in in_docstrings), pages.engine)
    proposed: dict[DocstringEdit, tuple[Finding, Location]] = {}
    for rewrite, guess, line in in_docstrings:
        with plan.fixing(rewrite.finding):
            edit = _docstring_edit(rewrite, live[guess], line)
            own = DocstringEdit(live[guess], edit, rewrite.example, rewrite.failing)
            proposed[own] = rewrite.finding, live[guess].place(line)
    refused = unproven(proposed, pages.engine, plan)
    for own, (finding, place) in proposed.items():
        with plan.fixing(finding):
            if own in refused:
                raise Refusal(refused[own])
            plan.add(place, "updated the output", {own.docstring.file: [own.edit]})


def _rewrites(pages: Pages) -> Iterator[_Rewrite]:
    """Every other failure is left in the plan as a remark."""
    engine, plan = pages.engine, pages.plan
    tasks = [task for task in engine.tasks(pages.documents) if isinstance(task.part, Session)]
    with closing(fresh_pool(engine.settings)) as pool:
        for session, result in engine.run(tasks + engine.library_tasks).items():
            left = [f for f in engine.filter.apply(result.findings) if f.severity != "note"]
            if isinstance(session, Session) and any(f.rule == "example-mismatch" for f in left):
                runs = list(pool.executor.map(pool.run, [session.example] * RUNS))
                stale = {}
                for problem in judge(session.example, runs[0], engine.settings).problems:
                    own = session_finding(session, problem, session.target)
                    alike = [f for f in left if _where(f) == _where(own)]
                    if alike and problem.rule == "example-mismatch":
                        left.remove(alike[0])
                        stale[problem.line] = problem, alike[0]
                example = session.example
                mended: list[_Rewrite] = []
                for problem, finding in stale.values():
                    with plan.fixing(finding):
                        rewrite = _rewrite(
                            session, example, problem, finding, runs, engine.settings
                        )
                        example, mended = rewrite.example, [*mended, rewrite]
                if mended:  # they share one example, so that the proof runs it once
                    failing = mended[-1].failing
                    yield from (replace(r, example=example, failing=failing) for r in mended)
            for finding in left:
                plan.leave(finding)


def _where(finding: Finding) -> object:
    return finding.rule, finding.location, finding.origin


def _rewrite(
    session: Session,
    example: Example,
    problem: Problem,
    finding: Finding,
    runs: Sequence[Reply],
    settings: Settings,
) -> _Rewrite:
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
    new = [line.rstrip() for line in output.rstrip().split("\n")]
    place, below = session.places[problem.line], 0
    if comment:
        comments = [
            c._replace(text="\n".join(new)) if c is comment else c for c in statement.comments
        ]
        written = replace(statement, comments=tuple(comments))
        old, new = (
            [f"#> {line}".rstrip() for line in side] for side in (comment.text.split("\n"), new)
        )
    else:
        old = statement.expected.split("\n") if statement.expected else []
        if statement.is_whole:
            place = dict(session.outputs).get(statement.line) or Place(NOWHERE)
        else:
            new, below = [line or "<BLANKLINE>" for line in new], statement.source.count("\n") + 1
        require_no_loss(old, new, is_delimited=statement.is_whole)
        written = replace(statement, expected="\n".join(new))
    if place.location == NOWHERE:
        raise Refusal("it has no testoutput block of its own; write one by hand")
    example = with_statement(example, written)
    failing = frozenset(p.line for run in runs for p in judge(example, run, settings).problems)
    roles = {line.role for line in classify((">>> 0", *new))[1:]} if below else set()
    is_misread = problem.line in failing or roles - {Role.OUTPUT} or any(map(_MARKUP.match, new))
    if is_misread or not "".join(new).replace("\t", " ").isprintable():
        holder = "docstring" if place.origin else example.written_in
        raise Refusal(f"a {holder} would read its output as something else; edit it by hand")
    anchor = place.origin or place.location
    return _Rewrite(finding, session, anchor, below, old, new, example, failing)


def _printed(run: Reply, lines: range) -> str:
    return "\n".join(
        e["text"] for e in run["events"] if e["event"] == "print" and e["line"] in lines
    )


def _require_plain(rewrite: _Rewrite, lines: Sequence[str]) -> None:
    """`lines` start at the anchor. In a table or a quotation, other marks stand among them."""
    found = lines[rewrite.below : rewrite.below + len(rewrite.old)]
    is_plain = not rewrite.below or "".join(lines[:1]).lstrip().startswith(">>>")
    if not is_plain or list(map(one_spaced, found)) != list(map(one_spaced, rewrite.old)):
        raise Refusal(_BY_HAND)


def _page_edit(rewrite: _Rewrite, pages: Pages) -> Edit:
    path, top = rewrite.anchor.path, rewrite.anchor.line
    file, first = pages.file(path), top + rewrite.below
    last = first + len(rewrite.old) - 1
    _require_plain(rewrite, file.lines[top - 1 : last])
    lines = [(indent_of(file.line(top)) + line).rstrip() for line in rewrite.new]
    if rewrite.old:
        edit = file.replace_lines(first, last, lines)
    else:
        edit = file.replace_lines(last, last, [file.line(last), *lines])
    before, after = pages.parse(path), pages.parse(path, [edit])
    # No block changes if the example is one that only a reading of the plain lines finds.
    is_whole = all(one_spaced("\n".join(lines)) in block for block in after.code - before.code)
    is_same = (after.code.total(), after.targets) == (before.code.total(), before.targets)
    if after.errors > before.errors or after.strays > before.strays or not (is_whole and is_same):
        raise Refusal("its output would break the markup around it; edit it by hand")
    return edit


def _docstring_edit(rewrite: _Rewrite, docstring: Docstring, top: int) -> Edit:
    text, first = docstring.text_after([]), top + rewrite.below
    lines, last = text.split("\n"), first + len(rewrite.old) - 1
    _require_plain(rewrite, lines[top : last + 1])
    edit = docstring.replace(first, last, rewrite.new, level_with=top)
    edited = docstring.text_after([edit])
    before, after = (scan_blocks(side.split("\n"), "docstring") for side in (text, edited))
    is_whole = any(one_spaced("\n".join(rewrite.new)) in one_spaced(b.text) for b in after)
    meant = "\n".join([*lines[:first], *rewrite.new, *lines[last + 1 :]])
    if len(before) != len(after) or not is_whole or stripped(edited) != stripped(meant):
        raise Refusal("a docstring would read its output as something else; edit it by hand")
    return edit
