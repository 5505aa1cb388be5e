"""`copyfrom update`: write an example's real output where the old output stands."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from ..checks.examples import copied_session
from ..checks.references import ResolvedReference, resolve_all
from ..checks.sessions.building import Session
from ..checks.sessions.findings import session_finding
from ..checks.sessions.pieces import Holder, Place
from ..checks.sessions.rules import FAILURES
from ..core.findings import Finding
from ..core.location import Location
from ..core.settings.schema import Settings
from ..engine.engine import Engine
from ..examples.example import Example
from ..examples.judging import Outcome, Problem, judge, may_need_its_module
from ..examples.lines import Role, classify
from ..examples.output_comments import OutputComment
from ..examples.refused_writes import refusal_in
from ..examples.statements import Statement
from ..library.answers import Question
from ..library.library import Library
from ..sources.docstrings import read_docstring
from ..sources.document import Document, Reference
from ..sources.source import Edit, Source, indent_of
from ..worker.protocol import SETUP, Reply
from .docstrings import Docstring, stripped
from .failures import below_a_failure, first_failure
from .files import Refusal, refusals
from .outputs import (
    RUNS,
    VARIES,
    Printed,
    fresh_pool,
    require_lasting,
    require_no_loss,
    words_of,
)
from .pages import Pages, one_spaced
from .plan import Plan
from .proving import DocstringEdit, live_twins, question_for, unproven

_MARKUP = re.compile(r"\s*(>>>|\.\.\.( |$)|```|~~~)")
_BY_HAND = "markup runs through its output; edit it by hand"
_Stale = tuple[Session, list[Finding]]  # with its mismatches


@dataclass(frozen=True, eq=False)
class _Rewrite:
    """The lines `old` start `below` lines under `place`. `new` is indented like that line."""

    finding: Finding
    line: int  # of the problem, in the example
    place: Place
    below: int
    old: list[str]
    new: list[str]

    @property
    def anchor(self) -> Location:
        return self.place.origin or self.place.location


class _Mended(NamedTuple):
    """A session's rewrites share one example, so that the proof runs it once."""

    session: Session
    rewrites: list[_Rewrite]
    example: Example  # with the new output
    failing: frozenset[int]  # the lines that fail for other reasons


def plan_page_updates(pages: Pages) -> None:
    """For all that a check of these pages runs."""
    engine, plan = pages.engine, pages.plan
    stale = _stale_copies(pages.references, engine, plan)
    tasks = [task for task in engine.tasks(pages.documents) if isinstance(task.part, Session)]
    for part, result in engine.run(tasks + engine.library_tasks).items():
        if findings := _mismatches(engine.filter.apply(result.findings), plan):
            assert isinstance(part, Session)
            stale.append((part, findings))
    every = _mend(stale, engine, plan)
    _edit_pages([own for one in every for own in one.rewrites if not own.place.holder], pages)
    pages.verify()
    _edit_docstrings(every, engine, plan)


def plan_updates(references: Sequence[Reference], engine: Engine, plan: Plan) -> None:
    _edit_docstrings(_mend(_stale_copies(references, engine, plan), engine, plan), engine, plan)


def _mismatches(findings: Iterable[Finding], plan: Plan) -> list[Finding]:
    """Every other failure is left in the plan as a remark."""
    found = []
    for finding in findings:
        if finding.rule == "example-mismatch":
            found.append(finding)
        elif finding.rule in FAILURES:
            plan.leave(finding, f"no output below a failed statement is updated; {finding.help}")
        elif finding.severity != "note":
            plan.leave(finding)
    return found


def _stale_copies(references: Sequence[Reference], engine: Engine, plan: Plan) -> list[_Stale]:
    stale: dict[tuple[object, int], _Stale] = {}  # several pages may copy one block
    results = engine.run(engine.tasks_of(Document(references=list(references))))
    for reference, resolved in resolve_all(references, engine.context).items():
        findings = _mismatches(results[reference].findings, plan)
        if findings and isinstance(resolved, ResolvedReference):
            session = copied_session(resolved, engine.context)
            session = replace(session, example=_as_written_for(session.example, engine.library))
            stale.setdefault((resolved.docstring, resolved.block.start), (session, findings))
    return list(stale.values())


def _as_written_for(example: Example, library: Library) -> Example:
    """An example that gets further inside its module, as doctest runs it, is updated there."""
    in_module, alone = replace(example, with_module_names=True), library.outcome(example)
    if isinstance(alone, Outcome) and alone.problem and may_need_its_module(example, alone):
        inside = library.outcome(in_module)
        problem = inside.problem if isinstance(inside, Outcome) else None
        if problem and problem.line > alone.problem.line:
            return in_module
    return example


def _mend(stale: Sequence[_Stale], engine: Engine, plan: Plan) -> list[_Mended]:
    mended: list[_Mended] = []
    with closing(fresh_pool(engine.settings, engine.project.root)) as pool:
        started = [
            [pool.executor.submit(pool.run, session.example) for _ in range(RUNS)]
            for session, _ in stale
        ]
        for (session, findings), runs in zip(stale, started, strict=True):
            engine.progress("Running stale examples again", len(mended), len(stale))
            mender = _Mender(session, [run.result() for run in runs], engine.settings)
            mended.append(mender.mend(findings, plan))
    return mended


def _where(finding: Finding) -> object:
    return finding.rule, finding.location, finding.origin


class _Mender:
    """Works out the new output of one session from its runs."""

    def __init__(self, session: Session, runs: Sequence[Reply], settings: Settings) -> None:
        self._session, self._runs, self._settings = session, runs, settings
        self._statements, self._outputs = session.example.statements, dict(session.outputs)
        self._printed = [Printed(session.example, run) for run in runs]
        # A block that cannot be read did not run, which is as bad as one that raised.
        lines = [first_failure(session.example, runs), *(f.line for f in session.example.faults)]
        self._failure = min((line for line in lines if line is not None), default=None)

    def mend(self, findings: Sequence[Finding], plan: Plan) -> _Mended:
        session, waiting, rewrites = self._session, defaultdict(list), []
        for finding in findings:
            waiting[_where(finding)].append(finding)
        for problem in self._problems(session.example):
            finding = session_finding(session, problem)
            alike = waiting[_where(finding)]
            # A reference reports only its first failure, so the others are not among the findings.
            if alike or (session.example.is_copied and _mismatches([finding], plan)):
                with plan.fixing(finding := alike.pop(0) if alike else finding):
                    rewrites.append(self._rewrite(problem, finding))
        if session.example.is_copied and session.example.with_module_names:
            waiting.clear()  # these findings came from a run outside its module
        for finding in chain.from_iterable(waiting.values()):  # as below a statement that hangs
            plan.leave(finding, None if self._failure is None else self._blame())
        example, failing = self._with(rewrites)
        if misread := [own for own in rewrites if own.line in failing]:
            for own in misread:
                plan.leave(own.finding, _misread(own.place))
            rewrites = [own for own in rewrites if own.line not in failing]
            example, failing = self._with(rewrites)
        return _Mended(session, rewrites, example, failing)

    def _blame(self) -> str:
        if self._failure is None or self._failure == SETUP:
            return below_a_failure()
        place = self._session.places[self._failure]
        return below_a_failure(place.setting or place.origin or place.location)

    def _problems(self, example: Example) -> list[Problem]:
        """Those of any run. A run goes on after wrong output, even if its verdict does not."""
        whole = replace(example, is_copied=False)
        found = (one for run in self._runs for one in judge(whole, run, self._settings).problems)
        return sorted({(one.line, one.rule): one for one in found}.values(), key=lambda p: p.line)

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
        if why := next(filter(None, (refusal_in(run, self._settings) for run in self._runs)), None):
            raise Refusal(why)
        outputs = {
            run.by_calls(lines) if comment else run.by_statement(statement) for run in self._printed
        }
        require_lasting(output := max(outputs))
        if len(outputs) > 1:
            raise Refusal(f"its output differs from run to run; {VARIES}")
        return output

    def _rewrite(self, problem: Problem, finding: Finding) -> _Rewrite:
        statement, comment = self._at(problem.line)
        new = [line.rstrip() for line in self._output(statement, comment).rstrip().split("\n")]
        place, below = self._session.places[problem.line], 0
        if place.setting:
            raise Refusal(f"it is part of {place.setting}; edit what makes it")
        if comment:
            old, new = (
                [f"#> {line}".rstrip() for line in side] for side in (comment.text.split("\n"), new)
            )
        else:
            old = statement.expected.split("\n") if statement.expected else []
            if statement.is_whole:
                if statement.line not in self._outputs:
                    raise Refusal("it has no testoutput block of its own; write one by hand")
                place = self._outputs[statement.line].places[0]
            else:
                new = [line or "<BLANKLINE>" for line in new]
                below = statement.output_offset or statement.source.count("\n") + 1
            require_no_loss(old, new, is_delimited=statement.is_whole)
        if new == old:
            raise Refusal("editors remove white space at a line's end; add +NORMALIZE_WHITESPACE")
        roles = {line.role for line in classify((">>> 0", *new))[1:]} if below else set()
        is_misread = roles - {Role.OUTPUT} or any(map(_MARKUP.match, new))
        # A docstring can hold any character as an escape.
        if is_misread or not (place.holder or "".join(new).replace("\t", " ").isprintable()):
            raise Refusal(_misread(place))
        return _Rewrite(finding, problem.line, place, below, old, new)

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
        example = replace(self._session.example, statements=tuple(written))
        return example, frozenset(problem.line for problem in self._problems(example))


def _misread(place: Place) -> str:
    holder = "docstring" if place.holder else "page"
    return f"a {holder} would read its output as something else; edit it by hand"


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


def _edit_docstrings(every: Sequence[_Mended], engine: Engine, plan: Plan) -> None:
    opened = cache(partial(_open, engine=engine, plan=plan))
    holders = (own.place.holder for mended in every for own in mended.rewrites)
    engine.library.ask(Question("docstring", holder.path) for holder in holders if holder)
    found: dict[tuple[Docstring, int], list[_Rewrite]] = defaultdict(list)
    for number, mended in enumerate(every):
        for rewrite in (own for own in mended.rewrites if own.place.holder):
            with plan.fixing(rewrite.finding):
                found[opened(rewrite.place.holder), number].append(rewrite)
    live = live_twins((docstring for docstring, _ in found), engine)
    proposed: dict[DocstringEdit, _Rewrite] = {}
    for (guess, number), rewrites in found.items():
        docstring, mended = live[guess], every[number]
        for rewrite, edit in _docstring_edits(docstring, rewrites, plan).items():
            proposed[DocstringEdit(docstring, edit, mended.example, mended.failing)] = rewrite
    refused, made = unproven(proposed, engine, plan), set()
    for own, rewrite in proposed.items():
        with plan.fixing(rewrite.finding):
            if own in refused:
                raise Refusal(refused[own])
            if (change := (own.docstring.file, own.edit)) not in made:  # if two sessions run it
                made.add(change)
                text = f"updated the output of {own.docstring.path}".removesuffix(" of ")
                place = own.docstring.place(rewrite.place.offset)
                plan.add(place, text, {own.docstring.file: [own.edit]})


def _open(holder: Holder, engine: Engine, plan: Plan) -> Docstring:
    docstring = holder.docstring
    if question := question_for(holder.path, docstring, engine.library):
        return Docstring(docstring, holder.origins, plan, holder.path, question)
    return Docstring(docstring, holder.origins, plan, "", Question("module", docstring.module))


def _docstring_edits(
    docstring: Docstring, rewrites: Sequence[_Rewrite], plan: Plan
) -> dict[_Rewrite, Edit]:
    lines, edits = docstring.text_after([]).split("\n"), {}
    spans: dict[_Rewrite, slice] = {}
    taken = set()  # a page may show one docstring twice
    for own in rewrites:
        with plan.fixing(own.finding):
            top = own.place.offset
            first = top + own.below
            last = first + len(own.old) - 1
            _require_plain(own, lines[top : last + 1])
            if first not in taken:
                edits[own] = docstring.replace(first, last, own.new, level_with=top)
                spans[own] = slice(first, last + 1)
                taken.add(first)
    before = [block.text for block in read_docstring("\n".join(lines))]

    def attempt(batch: list[_Rewrite]) -> None:
        edited, meant = docstring.text_after(edits[own] for own in batch), list(lines)
        for own in sorted(batch, key=lambda own: -spans[own].start):
            meant[spans[own]] = own.new
        after = [block.text for block in read_docstring(edited)]
        is_whole = len(before) == len(after) and _holds_the_new_output(before, after, batch)
        if not is_whole or stripped(edited) != stripped("\n".join(meant)):
            raise Refusal("a docstring would read its output as something else; edit it by hand")

    for own, why in list(refusals(list(edits), attempt)):
        plan.leave(own.finding, why)
        del edits[own]
    return edits
