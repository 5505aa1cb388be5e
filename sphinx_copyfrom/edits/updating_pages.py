"""`copyfrom update`, for sessions: the examples in pages, and docstrings that run whole."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from ..checks.sessions.building import Place, Session
from ..checks.sessions.running import session_finding
from ..core.findings import Finding
from ..core.location import NOWHERE, Location
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.judging import Problem, judge
from ..examples.lines import Role, classify
from ..examples.output_comments import OutputComment
from ..examples.statements import Statement
from ..sources.scanning import scan_blocks
from ..sources.source import Edit, Source, indent_of
from ..worker.protocol import Reply
from .docstrings import Docstring, stripped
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
    words_of,
)
from .pages import Pages, one_spaced
from .plan import Plan
from .proving import DocstringEdit, live_twins, unproven
from .session_docstrings import SessionDocstrings

_MARKUP = re.compile(r"\s*(>>>|\.\.\.( |$)|```|~~~)")
_BY_HAND = "markup runs through its output; edit it by hand"


@dataclass(frozen=True, eq=False)
class _Rewrite:
    """The lines `old` start `below` lines under `anchor`. `new` is indented like `anchor`."""

    finding: Finding
    line: int  # of the problem, in the example
    anchor: Location
    below: int
    old: list[str]
    new: list[str]
    is_in_page: bool


class _Mended(NamedTuple):
    """A session's rewrites share one example, so that the proof runs it once."""

    session: Session
    rewrites: list[_Rewrite]
    example: Example  # with the new output
    failing: frozenset[int]  # the lines that fail for other reasons


def plan_page_updates(pages: Pages) -> None:
    every = list(_mended_sessions(pages))
    _edit_pages([own for mended in every for own in mended.rewrites if own.is_in_page], pages)
    pages.verify()
    _edit_docstrings(every, pages)


def _mended_sessions(pages: Pages) -> Iterator[_Mended]:
    """Every other failure is left in the plan as a remark."""
    engine, plan = pages.engine, pages.plan
    tasks = [task for task in engine.tasks(pages.documents) if isinstance(task.part, Session)]
    with closing(fresh_pool(engine.settings, engine.project.root)) as pool:
        for session, result in engine.run(tasks + engine.library_tasks).items():
            stale = []
            for finding in (
                f for f in engine.filter.apply(result.findings) if f.severity != "note"
            ):
                if isinstance(session, Session) and finding.rule == "example-mismatch":
                    stale.append(finding)
                else:
                    plan.leave(finding)
            if isinstance(session, Session) and stale:
                runs = list(pool.executor.map(pool.run, [session.example] * RUNS))
                yield _Mender(session, runs, engine.settings).mend(stale, plan)


def _where(finding: Finding) -> object:
    return finding.rule, finding.location, finding.origin


class _Mender:
    """Works out the new output of one session from its runs."""

    def __init__(self, session: Session, runs: Sequence[Reply], settings: Settings) -> None:
        self._session, self._runs, self._settings = session, runs, settings
        self._statements, self._outputs = session.example.program.statements, dict(session.outputs)
        self._printed = [Printed(session.example, run) for run in runs]
        # A block that cannot be read did not run, which is as bad as one that raised.
        lines = [first_failure(session.example, runs), *(fault.line for fault in session.faults)]
        self._failure = min((line for line in lines if line is not None), default=None)

    def mend(self, findings: Sequence[Finding], plan: Plan) -> _Mended:
        session, waiting, rewrites = self._session, defaultdict(list), []
        for finding in findings:
            waiting[_where(finding)].append(finding)
        for problem in judge(session.example, self._runs[0], self._settings).problems:
            if alike := waiting[_where(session_finding(session, problem, session.target))]:
                with plan.fixing(finding := alike.pop(0)):
                    rewrites.append(self._rewrite(problem, finding))
        for finding in chain.from_iterable(waiting.values()):  # as below a statement that hangs
            plan.leave(finding, None if self._failure is None else self._blame())
        example, failing = self._with(rewrites)
        if misread := [own for own in rewrites if own.line in failing]:
            for own in misread:
                plan.leave(own.finding, self._misread(own.is_in_page))
            rewrites = [own for own in rewrites if own.line not in failing]
            example, failing = self._with(rewrites)
        return _Mended(session, rewrites, example, failing)

    def _blame(self) -> str:
        if self._failure is None or self._failure == BEFORE_ALL:
            return below_a_failure()
        place = self._session.places[self._failure]
        return below_a_failure(place.setting or place.origin or place.location)

    def _misread(self, is_in_page: bool) -> str:
        holder = "page" if is_in_page else "docstring"
        return f"a {holder} would read its output as something else; edit it by hand"

    def _at(self, line: int) -> tuple[Statement, OutputComment | None]:
        """The statement that holds a line, and the `#>` comment that starts there."""
        statement = self._statements[bisect_right(self._statements, line, key=lambda s: s.line) - 1]
        at = bisect_left(statement.comments, line - statement.line, key=lambda c: c.line)
        found = (c for c in statement.comments[at : at + 1] if statement.line + c.line == line)
        return statement, next(found, None)

    def _output(self, statement: Statement, comment: OutputComment | None) -> str:
        if comment:
            lines = range(statement.line + comment.first, statement.line + comment.line)
            # The statement that failed may have printed it on its way out.
            depends_on = max(statement.line, *(run.last_caller(lines) for run in self._printed))
        else:
            depends_on = statement.line - 1
        if self._failure is not None and self._failure <= depends_on:
            raise Refusal(self._blame())
        outputs = {
            run.by_calls(lines) if comment else run.by_statement(statement) for run in self._printed
        }
        if len(outputs) > 1:
            raise Refusal(f"its output differs from run to run; {VARIES}")
        require_lasting(output := outputs.pop())
        return output

    def _rewrite(self, problem: Problem, finding: Finding) -> _Rewrite:
        statement, comment = self._at(problem.line)
        new = [line.rstrip() for line in self._output(statement, comment).rstrip().split("\n")]
        place, below = self._session.places[problem.line], 0
        if comment:
            old, new = (
                [f"#> {line}".rstrip() for line in side] for side in (comment.text.split("\n"), new)
            )
        else:
            old = statement.expected.split("\n") if statement.expected else []
            if statement.is_whole:
                place = self._outputs.get(statement.line) or Place(NOWHERE)
            else:
                new = [line or "<BLANKLINE>" for line in new]
                below = statement.source.count("\n") + 1
            require_no_loss(old, new, is_delimited=statement.is_whole)
        if place.location == NOWHERE:
            raise Refusal("it has no testoutput block of its own; write one by hand")
        is_in_page = self._session.example.written_in == "page" and not place.origin
        roles = {line.role for line in classify((">>> 0", *new))[1:]} if below else set()
        is_misread = roles - {Role.OUTPUT} or any(map(_MARKUP.match, new))
        if is_misread or not "".join(new).replace("\t", " ").isprintable():
            raise Refusal(self._misread(is_in_page))
        anchor = place.origin or place.location
        return _Rewrite(finding, problem.line, anchor, below, old, new, is_in_page)

    def _with(self, rewrites: Sequence[_Rewrite]) -> tuple[Example, frozenset[int]]:
        """The example with this output, and the lines on which it still fails in some run."""
        new, written = {own.line: own.new for own in rewrites}, []
        for statement in self._statements:
            comments = tuple(
                c._replace(text="\n".join(line.removeprefix("#>")[1:] for line in lines))
                if (lines := new.pop(statement.line + c.line, None))
                else c
                for c in statement.comments
            )
            lines = new.get(statement.line)
            expected = "\n".join(lines) if lines else statement.expected
            written.append(replace(statement, expected=expected, comments=comments))
        example = with_statements(self._session.example, written)
        outcomes = (judge(example, run, self._settings) for run in self._runs)
        return example, frozenset(p.line for outcome in outcomes for p in outcome.problems)


def _require_plain(rewrite: _Rewrite, lines: Sequence[str]) -> None:
    """`lines` start at the anchor. In a table or a quotation, other marks stand among them."""
    found = lines[rewrite.below : rewrite.below + len(rewrite.old)]
    is_plain = not rewrite.below or "".join(lines[:1]).lstrip().startswith(">>>")
    if not is_plain or list(map(one_spaced, found)) != list(map(one_spaced, rewrite.old)):
        raise Refusal(_BY_HAND)


def _holds_the_new_output(
    before: Iterable[str], after: Iterable[str], rewrites: Sequence[_Rewrite]
) -> bool:
    """Whether the code blocks lose the words of the old output, and gain those of the new."""
    old = words_of(line for own in rewrites for line in own.old)
    new = words_of(line for own in rewrites for line in own.new)
    return words_of(before) + new == words_of(after) + old


def _edit_pages(rewrites: Iterable[_Rewrite], pages: Pages) -> None:
    """The edits of a file are tried together, so that it is parsed once and not once for each."""
    plan = pages.plan
    by_file: dict[str, dict[int, tuple[_Rewrite, Edit]]] = defaultdict(dict)
    for rewrite in rewrites:
        with plan.fixing(rewrite.finding):
            edit = _page_edit(rewrite, pages.file(rewrite.anchor.path))
            # Each page that includes a file runs its examples again.
            if by_file[rewrite.anchor.path].setdefault(edit.start, (rewrite, edit))[1] != edit:
                raise Refusal("another edit touches the same text; run the command again")
    unmarked = {
        (block.location.path, block.location.line + number)
        for document in pages.documents.values()
        for block in document.code_blocks
        if block.origin in ("comment", "text")
        for number in range(len(block.lines))
    }
    for path, by_start in by_file.items():
        edits = dict(by_start.values())
        attempt = partial(_require_same_markup, pages, path, edits)
        refused: dict[_Rewrite, str] = {}
        for is_unmarked in (False, True):  # the parser sees edits only of those in code blocks
            batch = [own for own in edits if ((path, own.anchor.line) in unmarked) == is_unmarked]
            refused.update(refusals(batch, attempt, together=False))
        for own, edit in edits.items():
            with plan.fixing(own.finding):
                if own in refused:
                    raise Refusal(refused[own])
                changes = {pages.file(path): [edit]}
                plan.add(own.finding.location, "updated the output", changes, in_code=True)


def _page_edit(rewrite: _Rewrite, file: Source) -> Edit:
    top = rewrite.anchor.line
    first = top + rewrite.below
    last = first + len(rewrite.old) - 1
    _require_plain(rewrite, file.lines[top - 1 : last])
    lines = [(indent_of(file.line(top)) + line).rstrip() for line in rewrite.new]
    if rewrite.old:
        return file.replace_lines(first, last, lines)
    return file.replace_lines(last, last, [file.line(last), *lines])


def _require_same_markup(
    pages: Pages, path: str, edits: Mapping[_Rewrite, Edit], batch: list[_Rewrite]
) -> None:
    before, after = pages.parse(path), pages.parse(path, [edits[own] for own in batch])
    # No block changes if the example is one that only a reading of the plain lines finds.
    is_whole = after.code == before.code or _holds_the_new_output(
        before.code.elements(), after.code.elements(), batch
    )
    is_same = (after.code.total(), after.targets) == (before.code.total(), before.targets)
    if after.errors > before.errors or after.strays > before.strays or not (is_whole and is_same):
        raise Refusal("its output would break the markup around it; edit it by hand")


def _edit_docstrings(every: Sequence[_Mended], pages: Pages) -> None:
    plan, docstrings = pages.plan, SessionDocstrings(pages)
    found: dict[tuple[Docstring, int], list[tuple[_Rewrite, int]]] = defaultdict(list)
    for number, mended in enumerate(every):
        for rewrite in (own for own in mended.rewrites if not own.is_in_page):
            with plan.fixing(rewrite.finding):
                docstring, top = docstrings.at(rewrite.anchor, mended.session)
                found[docstring, number].append((rewrite, top))
    live = live_twins((docstring for docstring, _ in found), pages.engine)
    proposed: dict[DocstringEdit, tuple[Finding, Location]] = {}
    for (guess, number), tops in found.items():
        docstring, mended = live[guess], every[number]
        edits = _docstring_edits(docstring, dict(tops), plan)
        for rewrite, top in tops:
            if rewrite in edits:
                own = DocstringEdit(docstring, edits[rewrite], mended.example, mended.failing)
                proposed[own] = rewrite.finding, docstring.place(top)
    refused = unproven(proposed, pages.engine, plan)
    for own, (finding, place) in proposed.items():
        with plan.fixing(finding):
            if own in refused:
                raise Refusal(refused[own])
            plan.add(place, "updated the output", {own.docstring.file: [own.edit]})


def _docstring_edits(
    docstring: Docstring, tops: Mapping[_Rewrite, int], plan: Plan
) -> dict[_Rewrite, Edit]:
    """`tops` has the line of each anchor in the docstring."""
    lines, edits = docstring.text_after([]).split("\n"), {}
    spans: dict[_Rewrite, slice] = {}
    taken = set()  # a page may show one docstring twice
    for own, top in tops.items():
        with plan.fixing(own.finding):
            first = top + own.below
            last = first + len(own.old) - 1
            _require_plain(own, lines[top : last + 1])
            if first not in taken:
                edits[own] = docstring.replace(first, last, own.new, level_with=top)
                spans[own] = slice(first, last + 1)
                taken.add(first)
    before = [block.text for block in scan_blocks(lines, "docstring")]

    def attempt(batch: list[_Rewrite]) -> None:
        edited, meant = docstring.text_after(edits[own] for own in batch), list(lines)
        for own in sorted(batch, key=lambda own: -spans[own].start):
            meant[spans[own]] = own.new
        after = [block.text for block in scan_blocks(edited.split("\n"), "docstring")]
        is_whole = len(before) == len(after) and _holds_the_new_output(before, after, batch)
        if not is_whole or stripped(edited) != stripped("\n".join(meant)):
            raise Refusal("a docstring would read its output as something else; edit it by hand")

    for own, why in list(refusals(list(edits), attempt)):
        plan.leave(own.finding, why)
        del edits[own]
    return edits
