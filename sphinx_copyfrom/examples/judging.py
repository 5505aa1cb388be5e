"""Turn the journal of a run into a verdict."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..core.report import Verdict
from ..core.settings.schema import Settings
from ..core.wording import first_line, how_it_ended
from ..worker.processes.folder import KEPT_OUTPUT_BYTES
from ..worker.protocol import SETUP, Ending, Error, Event, Finished, Planned, Reply
from .difference import draw
from .directives import Options
from .example import Example
from .exceptions import compare_error, expected_error, summary
from .matching import Difference, Rules, compare
from .output_comments import compare_comment
from .statements import Statement

_VERDICTS: dict[str, Verdict] = {"example-timeout": "timeout", "example-crashed": "crashed"}
_MAX_STARTS = 20
_USES_ITS_MODULE = re.compile(r"__\w+__|\b(eval|exec|class|def)\b|from \.")
# Python prints these exceptions, and goes on.
_LOST_ASSERTION = re.compile(
    r"^(Process \S+:|Task exception was never retrieved\n.*|Exception ignored .*)\n"
    r"Traceback .*\n( .*\n)+AssertionError\b.*",
    re.MULTILINE,
)
_FIX_CODE = "correct the example or the library, or mark the statement # doctest: +SKIP(reason)"


@dataclass(frozen=True)
class Problem:
    """`block` indexes the example's programs, and `line` that block; `SETUP` is no block.

    The message is the predicate of a sentence about the example.
    """

    rule: str
    message: str
    help: str
    block: int = SETUP
    line: int = 0
    error: Error | None = None
    detail: str | None = None
    followers: int = 0  # later statements that failed only because this one did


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
    ran_in_module: bool = False  # it passed only with all the names of its module
    stopped_at: int | None = None  # the line of a statement that hung or ended the process

    @property
    def problem(self) -> Problem | None:
        return self.problems[0] if self.problems else None


def without_running(example: Example) -> Outcome | None:
    """The outcome, where the text alone decides it."""
    statements = example.program.statements
    if example.skip:
        tests = sum(s.role == "test" for s in statements) if example.is_session else 0
        return Outcome("skipped", example.skip, statements_skipped=tests)
    if fault := example.program.fault:
        hint = f"correct that line of the {example.written_in}"
        block = len(example.programs) - 1
        problem = Problem("example-failed", f"cannot be run: {fault[1]}", hint, block, fault[0])
        return Outcome("failed", problems=(problem,))
    if all(statement.options.skip for statement in statements):
        reason = statements[0].options.skip if statements else "the block holds no statement"
        return Outcome("skipped", reason, statements_skipped=len(statements))
    return None


def may_need_its_module(example: Example, outcome: Outcome) -> bool:
    """Whether a failed example may pass as doctest runs it: inside its module, and not as a script.

    There a class prints as `lib.A`, and `from .other import X` and `eval(repr(x))` work.
    """
    if not outcome.problem or outcome.verdict != "failed" or not example.program.echo:
        return False
    if example.with_module_names or example.is_session or example.prepares_its_import:
        return False
    code = "\n".join(s.source for program in example.programs for s in program.statements)
    # Code that is meant for a script would pass there by doing nothing.
    return bool(_USES_ITS_MODULE.search(code)) and not re.search(r"__main__|\.main\(", code)


def judge(example: Example, reply: Reply, settings: Settings) -> Outcome:
    return _Judge(example, settings).outcome(reply)


class _Judge:
    def __init__(self, example: Example, settings: Settings) -> None:
        self._example, self._settings = example, settings
        self._own = len(example.programs) - 1
        self._plan = Planned(event="plan", unmet=[], from_blocks=[], from_module=[])
        self._block = self._own
        self._statement: Statement | None = None
        self._run = 0
        self._skip_reason: str | None = None
        self._uncompared: list[Finished] = []
        self._problems: list[Problem] = []
        self._notes: list[Problem] = []
        self._causes: dict[str, int] = {}  # by name, the problem that left it undefined
        self._printed: dict[int, list[str]] = defaultdict(list)  # by line

    def outcome(self, reply: Reply) -> Outcome:
        ending, stopped_at = reply["ending"], None
        state = self._follow(reply["events"], ending)
        if state == "unfinished":
            self._add(_ending(ending))
            stopped_at = self._problems[-1].line if self._block != SETUP else None
        if state == "done" and (lost := _LOST_ASSERTION.search(ending["stderr"])):
            message = "failed an assertion in another process, a task or a finalizer"
            self._add(Problem("example-failed", message, _FIX_CODE, detail=lost[0]))
        if self._example.watch_prints and state == "done":
            self._compare_comments()
        tests = [s for s in self._example.program.statements if s.role == "test"]
        skips = [why for statement in tests if (why := self._why_not(statement.options))]
        verdict: Verdict = "passed"
        if self._problems:
            verdict = _VERDICTS.get(self._problems[0].rule, "failed")
        elif state == "skipped" or not self._run:
            verdict = "skipped"
        reason = self._skip_reason or next(iter(skips), "it has only setup code")
        counts_the_rest = verdict == "skipped" or self._example.is_session
        return Outcome(
            verdict,
            reason if verdict == "skipped" else None,
            tuple(self._problems),
            self._run,
            len(tests) - self._run if counts_the_rest else len(skips),
            tuple(self._plan["from_blocks"]),
            tuple(self._plan["from_module"]),
            ending["elapsed"],
            notes=tuple(self._notes),
            stopped_at=stopped_at,
        )

    def _follow(
        self, events: list[Event], ending: Ending
    ) -> Literal["done", "failed", "skipped", "unfinished"]:
        for event in events:
            if event["event"] == "plan":
                self._plan, self._block = event, self._own
            elif event["event"] == "start":
                self._block = event["block"]
                if self._block != SETUP:
                    self._statement = self._example.programs[self._block].statements[event["index"]]
            elif event["event"] == "skip" and self._statement:
                self._skip_reason = "its condition for skipping holds"
            elif event["event"] == "print":
                self._printed[event["line"]].append(event["text"])
            elif event["event"] == "network":
                self._skip_reason = f"needs the network ({event['host']})"
                return "skipped"
            elif event["event"] == "done":
                return "done"
            elif event["event"] == "finish":
                statement, error = self._statement, event["error"]
                if (
                    error
                    and error["skips"]
                    and not (statement and expected_error(statement.expected))
                ):
                    self._skip_reason = first_line(error["message"]) or "it asked to be skipped"
                    return "skipped"
                role = statement.role if statement else "setup"
                self._run += self._block == self._own and role == "test"
                if problem := self._check(event):
                    if event["exiting"] and problem.error:  # its last words say why
                        problem = replace(problem, detail=ending["stderr"].strip() or None)
                    self._add(problem, event["unbound"])
                    if not self._example.is_session or role == "setup":
                        return "failed"
        return "unfinished"

    def _add(self, problem: Problem, unbound: Sequence[str] = ()) -> None:
        """A failure for want of a name that an earlier failure left undefined joins that one."""
        missing = problem.error["name"] if problem.error else None
        if missing in self._causes:
            index = self._causes[missing]
            cause = self._problems[index]
            self._problems[index] = replace(cause, followers=cause.followers + 1)
        else:
            index, line = len(self._problems), self._statement.line if self._statement else 0
            self._problems.append(replace(problem, block=self._block, line=line))
        self._causes |= dict.fromkeys([*unbound, *filter(None, [missing])], index)

    def _why_not(self, options: Options) -> str | None:
        unmet = [condition for condition in options.requires if condition in self._plan["unmet"]]
        return options.skip or (f"requires {', '.join(unmet)}" if unmet else None)

    def _check(self, finish: Finished) -> Problem | None:
        statement, error = self._statement, finish["error"]
        wanted_error = expected_error(statement.expected) if statement else None
        is_missing_name = error and error["name"] in self._causes
        if error and (not wanted_error or (is_missing_name and wanted_error.type != "NameError")):
            self._uncompared = []
            return _raised(error, finish["exiting"])
        if statement is None or self._block != self._own:
            return None
        self._uncompared = [finish] if statement.is_whole else [*self._uncompared, finish]
        if statement.expected is None:
            self._uncompared = [] if statement.is_whole else self._uncompared
            return None
        since, self._uncompared = self._uncompared, []
        if self._why_not(statement.comparing):
            return None
        rules, written_in = self._rules(statement), self._example.written_in
        if not (error and wanted_error):
            message = f"printed other output than {self._holder} shows"
            if wanted_error:
                message = f"did not raise {wanted_error.type or 'an exception'}"
            return _compare_output(statement.expected, since, rules, message, written_in)
        message = f"raised {first_line(summary(error))}, not the exception in the {written_in}"
        if difference := compare_error(wanted_error, error, rules):
            return _mismatch(message, difference, written_in)
        if difference := compare_error(
            wanted_error, error, self._rules(statement, forgiving=False)
        ):
            hint = "correct the message; IGNORE_EXCEPTION_DETAIL lets it pass"
            self._note(statement.line, message, hint, draw(difference, written_in))
        if wanted_error.output_before.strip():
            message = f"printed other output before the exception than {self._holder} shows"
            return _compare_output(wanted_error.output_before, since, rules, message, written_in)
        return None

    @property
    def _holder(self) -> str:
        return "its docstring" if self._example.written_in == "docstring" else "the page"

    def _note(self, line: int, message: str, hint: str, detail: str | None = None) -> None:
        self._notes.append(
            Problem("forgiven-difference", message, hint, self._own, line, None, detail)
        )

    def _compare_comments(self) -> None:
        """Only at the end, since a later block may call a function that an earlier one defined."""
        failed = {problem.line for problem in self._problems}
        for statement in self._example.program.statements:
            is_idle = statement.line in failed or statement.options.skip or statement.skip_if
            for comment in statement.comments:
                first, line = statement.line + comment.first, statement.line + comment.line
                printed = [text for at in range(first, line) for text in self._printed[at]]
                if not printed and not is_idle:
                    hint = "call the code that prints it, or remove the comment"
                    self._note(line, "shows output that no print call above it gave", hint)
                elif printed and (
                    difference := compare_comment(comment, printed, self._rules(statement))
                ):
                    message = f"printed other output than {self._holder} shows"
                    problem = _mismatch(message, difference, self._example.written_in)
                    self._problems.append(replace(problem, block=self._own, line=line))

    def _rules(self, statement: Statement, forgiving: bool = True) -> Rules:
        own, settings = statement.comparing, self._settings
        defaults = [
            f"+{name}"
            for name in self._example.flags
            if forgiving or name != "IGNORE_EXCEPTION_DETAIL"
        ]
        flags = {flag[1:]: flag for flag in (*defaults, *own.flags)}
        tolerance = settings.tolerance if own.tolerance is None else own.tolerance
        return Rules(tolerance, settings.rewrite, tuple(flags.values()))


def _compare_output(
    expected: str, since: list[Finished], rules: Rules, message: str, written_in: str
) -> Problem | None:
    """The last statement's output may match, alone or with that of the statements before it."""
    last = since[-1]["output"]
    everything = "".join(finish["output"] for finish in since)
    cut = any(finish["cut"] for finish in since) or len(everything) > KEPT_OUTPUT_BYTES
    candidates = [] if since[-1]["cut"] else [last]
    # The first of those statements may echo a value that nobody meant to show.
    starts = [] if cut else [0, *range(max(len(since) - _MAX_STARTS, 1), len(since) - 1)]
    joined = ("".join(finish["output"] for finish in since[start:]) for start in starts)
    candidates = list(dict.fromkeys([*candidates, *joined]))
    # doctest would not have seen what a subprocess or an early handle on stdout wrote.
    if (through_python := since[-1]["stdout"]) is not None and through_python != last and not cut:
        candidates.append(through_python)
    differences = []
    for actual in candidates:
        difference = compare(expected, actual, rules)
        if difference is None:
            return None
        differences.append(difference)
    if since[-1]["cut"] or (cut and not last):
        message = (
            f"printed too much to compare: output is cut off at {KEPT_OUTPUT_BYTES // 10**6} MB"
        )
        return Problem("example-failed", message, "make the example print less")
    nearest = max(
        differences, key=lambda d: (d.expected_span, -abs(len(d.actual) - len(d.expected)))
    )
    return _mismatch(message, nearest, written_in)


def _mismatch(message: str, difference: Difference, written_in: str) -> Problem:
    expected, actual = difference.expected, difference.actual
    hint = f"correct the {written_in} or the code; write ... for output that varies"
    if expected[difference.expected_span[0] :].startswith("#"):
        hint = "a line without a prompt is output; start a comment with >>>"
    elif not expected:
        hint = "write the output below the statement, or assign its value to a name"
    elif not actual:
        hint = "nothing was printed to standard output; standard error and logging are not compared"
    elif actual.startswith(expected + "\n\n"):
        hint = "the real output goes on after a blank line; write <BLANKLINE> for that line"
    return Problem("example-mismatch", message, hint, detail=draw(difference, written_in))


def _raised(error: Error, exiting: bool) -> Problem:
    if exiting:
        verb = "left early" if error["message"] in ("", "0", "None", "False") else "exited"
        message = f"{verb} with {first_line(summary(error))}"
        hint = "only the last statement may exit, and only with status 0"
        return Problem("example-failed", message, hint, error=error)
    hint = "an example has no standard input" if error["type"] == "EOFError" else _FIX_CODE
    if error["name"] == "getfixture":
        hint = "pytest's fixtures are out of reach; make the object in the setup setting"
    return Problem("example-failed", f"raised {first_line(summary(error))}", hint, error=error)


def _ending(event: Ending) -> Problem:
    """Why a run stopped before its last statement was done."""
    if event["event"] == "timeout":
        hint = "raise the limit with # doctest: +TIMEOUT(seconds) or the timeout setting"
        return Problem("example-timeout", f"did not finish within {event['limit']:g} s", hint)
    if event["event"] == "flood":
        message = f"was cut off after more than {event['limit'] / 10**6:g} MB of output"
        return Problem("example-failed", message, "make the example print less")
    message = f"{how_it_ended(event['status'])} before it was done"
    hint = "if it works in a fresh interpreter, mark the example # doctest: +SOLO"
    return Problem("example-crashed", message, hint, detail=event["stderr"].strip() or None)
