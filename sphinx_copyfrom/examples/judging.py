"""Turn the journal of a run into a verdict."""

from dataclasses import dataclass, replace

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
from .statements import Statement

_VERDICTS: dict[str, Verdict] = {"example-timeout": "timeout", "example-crashed": "crashed"}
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


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str | None = None
    problem: Problem | None = None
    statements_run: int = 0
    statements_skipped: int = 0
    from_blocks: tuple[str, ...] = ()
    from_module: tuple[str, ...] = ()
    seconds: float = 0.0
    cached: bool = False


def without_running(example: Example) -> Outcome | None:
    """The outcome, where the text alone decides it."""
    if example.skip:
        return Outcome("skipped", example.skip)
    statements = example.program.statements
    if fault := example.program.fault:
        hint = f"correct that line of the {example.written_in}"
        block = len(example.programs) - 1
        problem = Problem("example-failed", f"cannot be run: {fault[1]}", hint, block, fault[0])
        return Outcome("failed", problem=problem)
    if all(statement.options.skip for statement in statements):
        reason = statements[0].options.skip if statements else "the block holds no statement"
        return Outcome("skipped", reason, statements_skipped=len(statements))
    return None


def judge(example: Example, reply: Reply, settings: Settings) -> Outcome:
    return _Judge(example, settings).outcome(reply)


class _Judge:
    def __init__(self, example: Example, settings: Settings) -> None:
        self._programs, self._written_in = example.programs, example.written_in
        self._own = len(example.programs) - 1
        self._tolerance, self._rewrite = settings.tolerance, settings.rewrite
        self._plan = Planned(event="plan", unmet=[], from_blocks=[], from_module=[])
        self._block = self._own
        self._statement: Statement | None = None
        self._run = 0
        self._uncompared: list[Finished] = []

    def outcome(self, reply: Reply) -> Outcome:
        verdict, reason, problem = self._follow(reply["events"], reply["ending"])
        statements = self._programs[-1].statements
        skips = [why for statement in statements if (why := self._why_not(statement.options))]
        if verdict == "passed" and not self._run:
            verdict, reason = "skipped", skips[0]
        return Outcome(
            verdict,
            reason,
            problem,
            self._run,
            len(statements) - self._run if verdict == "skipped" else len(skips),
            tuple(self._plan["from_blocks"]),
            tuple(self._plan["from_module"]),
            reply["ending"]["elapsed"],
        )

    def _follow(
        self, events: list[Event], ending: Ending
    ) -> tuple[Verdict, str | None, Problem | None]:
        problem = None
        for event in events:
            if event["event"] == "plan":
                self._plan, self._block = event, self._own
            elif event["event"] == "start":
                self._block = event["block"]
                if self._block != SETUP:
                    self._statement = self._programs[self._block].statements[event["index"]]
            elif event["event"] == "network":
                return "skipped", f"needs the network ({event['host']})", None
            elif event["event"] == "done":
                return "passed", None, None
            elif event["event"] == "finish":
                self._run += self._block == self._own
                if problem := self._check(event):
                    break
        problem = problem or _ending(ending)
        if problem.error and problem.error["type"] == "SystemExit":  # its last words say why
            problem = replace(problem, detail=ending["stderr"].strip() or None)
        line = self._statement.line if self._statement else 0
        problem = replace(problem, block=self._block, line=line)
        return _VERDICTS.get(problem.rule, "failed"), None, problem

    def _why_not(self, options: Options) -> str | None:
        unmet = [condition for condition in options.requires if condition in self._plan["unmet"]]
        return options.skip or (f"requires {', '.join(unmet)}" if unmet else None)

    def _check(self, finish: Finished) -> Problem | None:
        statement, error = self._statement, finish["error"]
        wanted_error = expected_error(statement.expected) if statement else None
        if error and not wanted_error:
            return _raised(error, finish["exiting"])
        if statement is None or self._block != self._own:
            return None
        self._uncompared.append(finish)
        if statement.expected is None:
            return None
        since, self._uncompared = self._uncompared, []
        if self._why_not(statement.comparing):
            return None
        rules, written_in = self._rules(statement), self._written_in
        holder = "its docstring" if written_in == "docstring" else f"the {written_in}"
        if not (error and wanted_error):
            message = f"printed other output than {holder} shows"
            if wanted_error:
                message = f"did not raise {wanted_error.type or 'an exception'}"
            return _compare_output(statement.expected, since, rules, message, written_in)
        if difference := compare_error(wanted_error, error, rules):
            message = f"raised {first_line(summary(error))}, not the exception in the {written_in}"
            return _mismatch(message, difference, written_in)
        if wanted_error.output_before.strip():
            message = f"printed other output before the exception than {holder} shows"
            return _compare_output(wanted_error.output_before, since, rules, message, written_in)
        return None

    def _rules(self, statement: Statement) -> Rules:
        own = statement.comparing.tolerance
        return Rules(
            self._tolerance if own is None else own, self._rewrite, statement.comparing.flags
        )


def _compare_output(
    expected: str, since: list[Finished], rules: Rules, message: str, written_in: str
) -> Problem | None:
    """The last statement's output may match, or all output since the last comparison."""
    last = since[-1]["output"]
    everything = "".join(finish["output"] for finish in since)
    cut = any(finish["cut"] for finish in since) or len(everything) > KEPT_OUTPUT_BYTES
    candidates = [] if since[-1]["cut"] else [last]
    candidates += [] if cut or everything == last else [everything]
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
