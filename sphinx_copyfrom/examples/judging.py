"""Turn the journal of a run into a verdict."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..core.report import Verdict
from ..core.settings.schema import Settings
from ..core.wording import first_line
from ..worker.protocol import (
    ASKED_TO_SKIP,
    SETUP,
    Ending,
    Event,
    Finished,
    Planned,
    Printed,
    Reply,
    Warned,
    WriteRefused,
    needs_the_network,
)
from .comparing import Comparer
from .directives import Options
from .example import Example
from .exceptions import expected_error
from .problems import FIX_CODE, raised, unfinished
from .problems import Problem as Problem
from .refused_writes import with_advice
from .remarks import is_announced
from .statements import Statement

_VERDICTS: dict[str, Verdict] = {"example-timeout": "timeout", "example-crashed": "crashed"}
_USES_ITS_MODULE = re.compile(r"__\w+__|\b(eval|exec|class|def)\b|from \.")
# Python prints these exceptions, and goes on.
_LOST_ASSERTION = re.compile(
    r"^(Process \S+:|Task exception was never retrieved\n.*|Exception ignored .*)\n"
    r"Traceback .*\n( .*\n)+AssertionError\b.*",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str | None = None
    problems: tuple[Problem, ...] = ()
    statements_run: int = 0
    statements_skipped: int = 0
    from_blocks: tuple[str, ...] = ()
    from_module: tuple[str, ...] = ()
    seconds: float = 0.0
    cached: bool = False
    notes: tuple[Problem, ...] = ()  # differences that a flag of the project forgave
    is_flaky: bool = False  # it has both passed and failed, with nothing changed
    as_script: Problem | None = None  # how it failed, if it then passed inside its module
    stopped_at: int | None = None  # the line of a statement that hung or ended the process
    refused: tuple[int, str] | None = None  # the line and host, if the network guard ended it
    ran: tuple[int, ...] = ()  # the lines of the statements that ran, and did not fail
    excused: tuple[tuple[int, str], ...] = ()  # by line, why others proved nothing

    @property
    def ran_in_module(self) -> bool:
        return self.as_script is not None

    @property
    def problem(self) -> Problem | None:
        return self.problems[0] if self.problems else None


def without_running(example: Example) -> Outcome | None:
    """The outcome, where the text alone decides it."""
    tests = example.tests
    if example.skip:
        return Outcome("skipped", example.skip, statements_skipped=len(tests))
    if all(
        statement.options.skip for statement in (tests if example.is_copied else example.statements)
    ):
        if example.faults:
            return Outcome("failed", problems=example.faults)
        reason = tests[0].options.skip if tests else "the block holds no statement"
        return Outcome("skipped", reason, statements_skipped=len(tests))
    return None


def may_need_its_module(example: Example, outcome: Outcome) -> bool:
    """Whether a failed example may pass as doctest runs it: inside its module, and not as a script.

    There a class prints as `lib.A`, and `from .other import X` and `eval(repr(x))` work.
    """
    if not outcome.problem or outcome.verdict != "failed" or not any(s.echo for s in example.tests):
        return False
    if example.with_module_names or not example.is_copied or example.prepares_its_import:
        return False
    code = "\n".join(statement.source for statement in example.statements)
    # Code that is meant for a script would pass there by doing nothing.
    return bool(_USES_ITS_MODULE.search(code)) and not re.search(r"__main__|\.main\(", code)


def judge(example: Example, reply: Reply, settings: Settings) -> Outcome:
    return _Judge(example, settings).outcome(reply)


class _Judge:
    def __init__(self, example: Example, settings: Settings) -> None:
        self._example, self._settings = example, settings
        self._plan = Planned(event="plan", unmet=[], from_blocks=[], from_module=[])
        self._statement: Statement | None = None  # None during the setup setting
        self._run = 0
        self._ran: set[int] = set()
        self._warnings: dict[tuple[int, bool], Warned] = {}  # the first of each line and kind
        self._skip_reason: str | None = None
        self._excused: dict[int, str] = {}  # by line, why a statement that failed is not to blame
        self._doubted: dict[int, str] = {}  # by line, why it would not be
        self._in_part: dict[int, str] = {}  # by line, why not all of a statement was tried
        self._refused: tuple[int, str] | None = None
        self._refused_writes: list[WriteRefused] = []  # of the statement that is running
        self._uncompared: list[Finished] = []
        self._problems: list[Problem] = []
        self._comparer = Comparer(example, settings)
        self._causes: dict[str, int] = {}  # by name, the problem that left it undefined
        self._printed: dict[int, list[Printed]] = defaultdict(list)  # by line

    def outcome(self, reply: Reply) -> Outcome:
        ending, stopped_at = reply["ending"], None
        state = self._follow(reply["events"], ending)
        if state == "unfinished":
            self._add(unfinished(ending))
            stopped_at = self._statement.line if self._statement else None
        if state == "done" and (lost := _LOST_ASSERTION.search(ending["stderr"])):
            message = "failed an assertion in another process, a task or a finalizer"
            self._add(Problem("example-failed", message, FIX_CODE, detail=lost[0]))
        if self._example.watch_prints and state == "done":
            self._compare_comments()
        tests = self._example.tests
        self._problems += self._example.faults
        skips = [why for statement in tests if (why := self._why_not(statement.options))]
        verdict: Verdict = "passed"
        if self._problems:
            verdict = _VERDICTS.get(self._problems[0].rule, "failed")
        elif state == "skipped" or self._excused or not self._run:
            verdict = "skipped"
        reasons = [*self._excused.values(), self._skip_reason, *skips, "it has only setup code"]
        reason = next(filter(None, reasons))
        counts_the_rest = verdict == "skipped" or not self._example.is_copied
        return Outcome(
            verdict,
            reason if verdict == "skipped" else None,
            tuple(self._problems),
            self._run,
            len(tests) - self._run if counts_the_rest else len(skips),
            tuple(self._plan["from_blocks"]),
            tuple(self._plan["from_module"]),
            ending["elapsed"],
            notes=(*self._comparer.notes, *self._unshown_warnings()),
            is_flaky=any(event["event"] == "flaky" for event in reply["events"]),
            stopped_at=stopped_at,
            refused=self._refused,
            ran=tuple(sorted(self._ran - self._excused.keys())),
            excused=tuple((self._why_each_is_skipped() | self._in_part | self._excused).items()),
        )

    def _why_each_is_skipped(self) -> dict[int, str]:
        return {s.line: why for s in self._example.tests if (why := self._why_not(s.options))}

    def _unshown_warnings(self) -> Iterator[Problem]:
        """An example that speaks of a warning is there to show it."""
        for warning in self._warnings.values():
            line, text = warning["line"], first_line(warning["text"], 300)
            statement = self._example.statement_at(line)
            written = f"{statement.source}{statement.expected}".lower() if statement else ""
            if not statement or statement.role != "test" or "warn" in written:
                continue
            if not (names := tuple(warning["deprecated"] or ())):
                if line >= min(self._excused, default=line + 1):  # it may only lack its data
                    continue
                hint = "correct the example, or name the warning in a comment if it is meant"
                yield Problem(
                    "example-warning", f"made Python warn: {first_line(text)}", hint, line
                )
            elif "deprecat" not in written:
                message, hint = (
                    f"uses {names[0]} in a way that is deprecated",
                    f'the library says: "{text}"',
                )
                yield Problem("deprecated-use", message, hint, line, deprecated=names)

    def _follow(
        self, events: list[Event], ending: Ending
    ) -> Literal["done", "failed", "skipped", "unfinished"]:
        for event in events:
            if event["event"] == "plan":
                self._plan = event
            elif event["event"] == "start":
                index, self._refused_writes = event["index"], []
                self._statement = None if index == SETUP else self._example.statements[index]
            elif event["event"] == "skip" and self._statement:
                reason = self._in_part.get(self._statement.line)
                self._skip_reason = reason or "its condition for skipping holds"
                if event["excuse"]:
                    self._excused[self._statement.line] = first_line(event["excuse"])
            elif event["event"] == "left-out" and self._statement:
                self._in_part[self._statement.line] = event["reason"]
            elif event["event"] == "print":
                self._printed[event["line"]].append(event)
            elif event["event"] == "warning":
                self._warnings.setdefault((event["line"], not event["deprecated"]), event)
            elif event["event"] == "refused":
                self._refused_writes.append(event)
            elif event["event"] == "network":
                self._skip_reason = needs_the_network(event["host"])
                if self._statement and self._statement.role != "setup":
                    self._refused = self._statement.line, event["host"]
                return "skipped"
            elif event["event"] == "done":
                return "done"
            elif event["event"] == "finish" and (end := self._finish(event, ending)):
                return end
        return "unfinished"

    def _finish(self, event: Finished, ending: Ending) -> Literal["failed", "skipped"] | None:
        """How the example ends, if it ends with this statement."""
        statement, error, excuse = self._statement, event["error"], event["excuse"]
        role, line = (statement.role, statement.line) if statement else ("setup", SETUP)
        is_expected = statement and expected_error(statement.expected)
        if error and error["skips"] and not is_expected and not excuse:
            self._skip_reason = first_line(error["message"]) or ASKED_TO_SKIP
            return "skipped"
        problem = self._check(event)
        if problem and excuse:
            self._excused[line] = first_line(excuse)
            return "skipped" if role == "setup" else None
        if excuse:
            self._doubted[line] = first_line(excuse)
        self._run += role == "test"
        if problem is None:
            self._ran.add(line)
            return None
        if event["exiting"] and problem.error:  # its last words say why
            problem = replace(problem, detail=ending["stderr"].strip() or None)
        problem = with_advice(problem, self._refused_writes, ending["stderr"], self._settings)
        self._add(problem, event["unbound"])
        return "failed" if self._example.is_copied or role == "setup" else None

    def _add(self, problem: Problem, unbound: Sequence[str] = ()) -> None:
        """A failure for want of a name that an earlier failure left undefined joins that one."""
        missing = problem.error["name"] if problem.error else None
        if missing in self._causes:
            index = self._causes[missing]
            cause = self._problems[index]
            is_alike = self._statement and cause.error and cause.error["name"] == missing
            alike = (self._statement.line,) if self._statement and is_alike else ()
            self._problems[index] = replace(
                cause, followers=cause.followers + 1, alike=cause.alike + alike
            )
        else:
            index, line = len(self._problems), self._statement.line if self._statement else SETUP
            self._problems.append(replace(problem, line=line))
        self._causes |= dict.fromkeys([*unbound, *filter(None, [missing])], index)

    def _why_not(self, options: Options) -> str | None:
        unmet = [condition for condition in options.requires if condition in self._plan["unmet"]]
        names = ", ".join(condition.removeprefix("installed:") for condition in unmet)
        return options.skip or (f"requires {names}" if unmet else None)

    def _check(self, finish: Finished) -> Problem | None:
        statement, error = self._statement, finish["error"]
        wanted_error = expected_error(statement.expected) if statement else None
        is_missing_name = error and error["name"] in self._causes
        if error and (not wanted_error or (is_missing_name and wanted_error.type != "NameError")):
            self._uncompared = []
            if (
                statement
                and statement.is_plain
                and is_announced(statement.source, statement.line, error)
            ):
                return None
            name = error["type"].rpartition(".")[2]
            if statement and not {"*", name}.isdisjoint(statement.may_fail):
                self._in_part[statement.line] = f"it is allowed to fail, and raised {name}"
                return None
            return raised(error, finish["exiting"])
        if statement is None or statement.role == "earlier":
            return None
        self._uncompared = [finish] if statement.is_whole else [*self._uncompared, finish]
        if statement.expected is None:
            self._uncompared = [] if statement.is_whole else self._uncompared
            return None
        since, self._uncompared = self._uncompared, []
        if self._why_not(statement.comparing):
            return None
        problem = self._comparer.check(statement, since)
        if problem and statement.cell == "ipython":  # `update` would drop the prompt of its output
            return replace(problem, is_in_remark=True, help="correct the output, or the library")
        return problem

    def _compare_comments(self) -> None:
        """Only at the end, since a later block may call a function that an earlier one defined."""
        failed = {*self._excused, *(problem.line for problem in self._problems)}
        for statement in self._example.statements:
            if statement.role == "earlier" or statement.line in self._excused:
                continue
            problems = list(self._comparer.wrong_remarks(statement, self._printed))
            if statement.shows_prints:
                has_failed = statement.line in failed
                problems += self._comparer.wrong_comments(statement, self._printed, has_failed)
            if problems and statement.line in self._doubted:
                self._excused[statement.line] = self._doubted[statement.line]
                self._run -= 1
            else:
                self._problems += problems
