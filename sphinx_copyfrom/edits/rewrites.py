"""Work out the new output of a stale example from its runs, and whether it is safe to write."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from ..checks.sessions.building import Session
from ..checks.sessions.findings import session_finding
from ..checks.sessions.pieces import Place
from ..checks.sessions.rules import FAILURES
from ..core.findings import Finding
from ..core.location import Location
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.judging import Problem, judge
from ..examples.lines import Role, classify
from ..examples.output_comments import OutputComment
from ..examples.refused_writes import refusal_in
from ..examples.statements import Statement
from ..worker.protocol import SETUP, Reply
from .failures import below_a_failure, first_failure
from .files import Refusal
from .outputs import VARIES, RunOutput, require_lasting, require_no_loss
from .plan import Plan

_MARKUP = re.compile(r"\s*(>>>|\.\.\.( |$)|```|~~~)")


@dataclass(frozen=True, eq=False)
class Rewrite:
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


class Mended(NamedTuple):
    """A session's rewrites share one example, so that the proof runs it once."""

    session: Session
    rewrites: list[Rewrite]
    example: Example  # with the new output
    failing: frozenset[int]  # the lines that fail for other reasons


def mismatches(findings: Iterable[Finding], plan: Plan) -> list[Finding]:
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


def _where(finding: Finding) -> object:
    return finding.rule, finding.location, finding.origin


class Mender:
    """Works out the new output of one session from its runs."""

    def __init__(self, session: Session, runs: Sequence[Reply], settings: Settings) -> None:
        self._session, self._runs, self._settings = session, runs, settings
        self._statements, self._outputs = session.example.statements, dict(session.outputs)
        self._printed = [RunOutput(session.example, run) for run in runs]
        # A block that cannot be read did not run, which is as bad as one that raised.
        lines = [first_failure(session.example, runs), *(f.line for f in session.example.faults)]
        self._failure = min((line for line in lines if line is not None), default=None)

    def mend(self, findings: Sequence[Finding], plan: Plan) -> Mended:
        session, waiting, rewrites = self._session, defaultdict(list), []
        for finding in findings:
            waiting[_where(finding)].append(finding)
        for problem in self._problems(session.example):
            finding = session_finding(session, problem)
            alike = waiting[_where(finding)]
            # A reference reports only its first failure, so the others are not among the findings.
            if alike or (session.example.is_copied and mismatches([finding], plan)):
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
        return Mended(session, rewrites, example, failing)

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

    def _rewrite(self, problem: Problem, finding: Finding) -> Rewrite:
        if problem.is_in_remark:
            raise Refusal("its output stands in an ordinary comment; edit that by hand")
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
        return Rewrite(finding, problem.line, place, below, old, new)

    def _with(self, rewrites: Sequence[Rewrite]) -> tuple[Example, frozenset[int]]:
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
