"""Turn the journal of a run into a verdict."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..core.report import Verdict
from ..core.settings.schema import Settings
from ..core.wording import first_line, how_it_ended
from ..worker.processes.folder import KEPT_OUTPUT_BYTES
from ..worker.protocol import (
    ASKED_TO_SKIP,
    SETUP,
    Ending,
    Error,
    Event,
    Finished,
    Planned,
    Printed,
    Reply,
    needs_the_network,
)
from .difference import draw
from .directives import Options
from .example import Example
from .exceptions import (
    ExpectedError,
    as_doctest_expects,
    compare_error,
    compare_error_as_doctest,
    expected_error,
    summary,
)
from .hints import comment_hint, mismatch_hint
from .matching import compare
from .output_comments import compare_comment
from .printed import is_cut, real_outputs
from .rules import Difference, Rules
from .statements import Statement

_VERDICTS: dict[str, Verdict] = {"example-timeout": "timeout", "example-crashed": "crashed"}
_TOOL_FLAGS = {
    "xdoctest": ("ELLIPSIS", "NORMALIZE_WHITESPACE", "DONT_ACCEPT_TRUE_FOR_1"),
    "pytest-examples": ("DONT_ACCEPT_BLANKLINE", "DONT_ACCEPT_TRUE_FOR_1"),
}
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
    as_script: Problem | None = None  # how it failed, if it then passed inside its module
    stopped_at: int | None = None  # the line of a statement that hung or ended the process
    refused: tuple[int, str] | None = None  # the line and host, if the network guard ended it

    @property
    def ran_in_module(self) -> bool:
        return self.as_script is not None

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
        self._excused: dict[int, str] = {}  # by line, why a statement that failed is not to blame
        self._doubted: dict[int, str] = {}  # by line, why it would not be
        self._refused: tuple[int, str] | None = None
        self._uncompared: list[Finished] = []
        self._problems: list[Problem] = []
        self._notes: list[Problem] = []
        self._causes: dict[str, int] = {}  # by name, the problem that left it undefined
        self._printed: dict[int, list[Printed]] = defaultdict(list)  # by line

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
        elif state == "skipped" or self._excused or not self._run:
            verdict = "skipped"
        reasons = [*self._excused.values(), self._skip_reason, *skips, "it has only setup code"]
        reason = next(filter(None, reasons))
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
            is_flaky=any(event["event"] == "flaky" for event in reply["events"]),
            stopped_at=stopped_at,
            refused=self._refused,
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
                if event["excuse"]:
                    self._excused[self._statement.line] = first_line(event["excuse"])
            elif event["event"] == "print":
                self._printed[event["line"]].append(event)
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
        self._run += self._block == self._own and role == "test"
        if problem is None:
            return None
        if event["exiting"] and problem.error:  # its last words say why
            problem = replace(problem, detail=ending["stderr"].strip() or None)
        self._add(problem, event["unbound"])
        return "failed" if not self._example.is_session or role == "setup" else None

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
        if error and wanted_error:
            return self._check_error(statement, wanted_error, error, since)
        message = f"printed other output than {self._holder} shows"
        if wanted_error:
            message = f"did not raise {wanted_error.type or 'an exception'}"
        return self._check_output(statement.expected, since, self._rules(statement), message)

    def _check_error(
        self, statement: Statement, wanted: ExpectedError, error: Error, since: list[Finished]
    ) -> Problem | None:
        rules, written_in = self._rules(statement), self._example.written_in
        last_lines = as_doctest_expects(statement.expected or "") if rules.is_doctest else None
        if rules.is_doctest and last_lines is None:
            hint = (
                "doctest needs the output to start with 'Traceback (most recent call last):', "
                "and the exception's name to be level with that line"
            )
            return replace(_raised(error, exiting=False), help=hint)

        def differs(rules: Rules) -> Difference | None:
            if last_lines is None:
                return compare_error(wanted, error, rules)
            return compare_error_as_doctest(last_lines, error, rules)

        message = f"raised {first_line(summary(error))}, not the exception in the {written_in}"
        if difference := differs(rules):
            return self._mismatch(message, difference, mismatch_hint(difference, rules, written_in))
        if difference := differs(self._rules(statement, forgiving=False)):
            hint = "correct the message; IGNORE_EXCEPTION_DETAIL lets it pass"
            self._note(statement.line, message, hint, draw(difference, written_in))
        if wanted.output_before.strip():
            message = f"printed other output before the exception than {self._holder} shows"
            return self._check_output(wanted.output_before, since, rules, message)
        return None

    def _check_output(
        self, expected: str, since: list[Finished], rules: Rules, message: str
    ) -> Problem | None:
        differences = []
        for actual in real_outputs(since, as_doctest=rules.is_doctest):
            difference = compare(expected, actual, rules)
            if difference is None:
                return None
            differences.append(difference)
        last = since[-1]
        if last["cut"] or (is_cut(since) and not last["output"]):
            limit = f"{KEPT_OUTPUT_BYTES // 10**6} MB"
            message = f"printed too much to compare: output is cut off at {limit}"
            return Problem("example-failed", message, "make the example print less")
        nearest = max(
            differences, key=lambda d: (d.expected_span, -abs(len(d.actual) - len(d.expected)))
        )
        hint = mismatch_hint(nearest, rules, self._example.written_in)
        if rules.is_doctest and compare(expected, last["output"], rules) is None:
            hint = "doctest sees only what goes through sys.stdout; capture the output and print it"
        return self._mismatch(message, nearest, hint)

    def _mismatch(self, message: str, difference: Difference, hint: str) -> Problem:
        detail = draw(difference, self._example.written_in)
        return Problem("example-mismatch", message, hint, detail=detail)

    @property
    def _holder(self) -> str:
        return "its docstring" if self._example.written_in == "docstring" else "the page"

    def _note(self, line: int, message: str, hint: str, detail: str | None = None) -> None:
        self._notes.append(
            Problem("forgiven-difference", message, hint, self._own, line, None, detail)
        )

    def _compare_comments(self) -> None:
        """Only at the end, since a later block may call a function that an earlier one defined."""
        failed = {*self._excused, *(problem.line for problem in self._problems)}
        for statement in self._example.program.statements:
            if statement.shows_prints and statement.line not in self._excused:
                problems = list(self._wrong_comments(statement, statement.line in failed))
                if problems and statement.line in self._doubted:
                    self._excused[statement.line] = self._doubted[statement.line]
                    self._run -= 1
                else:
                    self._problems += problems

    def _wrong_comments(self, statement: Statement, has_failed: bool) -> Iterator[Problem]:
        rules, start = self._rules(statement, for_comments=True), statement.line
        is_idle = has_failed or statement.options.skip or statement.skip_if
        unshown = set(range(start, start + statement.source.count("\n") + 1))
        for comment in statement.comments:
            lines = range(start + comment.first, start + comment.line)
            unshown.difference_update(lines)
            printed = [call for line in lines for call in self._printed[line]]
            if not printed and not is_idle:
                hint = "call the code that prints it, or remove the comment"
                self._note(lines.stop, "shows output that no print call above it gave", hint)
            elif printed and (difference := compare_comment(comment, printed, rules)):
                message = f"printed other output than {self._holder} shows"
                hint = comment_hint(difference, rules, self._example.written_in)
                problem = self._mismatch(message, difference, hint)
                yield replace(problem, block=self._own, line=lines.stop)
        for line in sorted(unshown) if rules.tool else ():
            if printed := self._printed[line]:
                text = "\n".join(call["text"] for call in printed)
                problem = self._mismatch(
                    f"printed output that {self._holder} does not show",
                    Difference("", text, (0, 0), (0, len(text))),
                    "write it in a #> comment below the print call, or remove the call",
                )
                yield replace(problem, block=self._own, line=line)

    def _rules(
        self, statement: Statement, forgiving: bool = True, for_comments: bool = False
    ) -> Rules:
        own, settings, tool = statement.comparing, self._settings, self._example.tool
        if for_comments != (
            tool == "pytest-examples"
        ):  # it compares comments, and the rest prompts
            tool = None
        defaults = [
            f"+{name}"
            for name in (*_TOOL_FLAGS.get(tool or "", ()), *self._example.flags)
            if forgiving or name != "IGNORE_EXCEPTION_DETAIL"
        ]
        flags = {flag[1:]: flag for flag in (*defaults, *own.flags)}
        tolerance = settings.tolerance if own.tolerance is None else own.tolerance
        return Rules(tolerance, settings.rewrite, tuple(flags.values()), tool)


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
