"""Compare what one statement did with what is written below it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..core.settings.schema import Settings
from ..core.wording import first_line
from ..worker.processes.folder import KEPT_OUTPUT_BYTES
from ..worker.protocol import Error, Finished, Printed
from .difference import draw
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
from .problems import Problem, raised
from .remarks import compare_remark
from .rules import Difference, Rules
from .statements import Statement

_TOOL_FLAGS = {
    "xdoctest": ("ELLIPSIS", "NORMALIZE_WHITESPACE", "DONT_ACCEPT_TRUE_FOR_1"),
    "pytest-examples": ("DONT_ACCEPT_BLANKLINE", "DONT_ACCEPT_TRUE_FOR_1"),
}
# These stand in for scipy-doctest's checker where that is not installed.
_SCIPY_TOLERANCE = 1e-2
_VARIES = re.compile(r"# ?([rR]andom|may vary)")
_PLOTS = re.compile(
    r"plt\.|imshow|\.(axis|bar|hist|plot|show|text|title|(set_)?[xyz](lim|label))|\bax\.set"
)


def _is_never_compared(statement: Statement, output: str) -> bool:
    source, written = statement.source, statement.expected or ""
    has_address = re.search(r"at 0x[0-9a-fA-F]+>", output)
    is_marked = _VARIES.search(source + written) or written.lstrip().startswith("#")
    return bool(has_address or is_marked or _PLOTS.search(source))


class Comparer:
    def __init__(self, example: Example, settings: Settings) -> None:
        self._example, self._settings = example, settings
        self._written_in = example.written_in  # of the statement that is being compared
        self.notes: list[Problem] = []  # differences that were forgiven

    def check(self, statement: Statement, since: list[Finished]) -> Problem | None:
        """`since` ends with this statement, and starts after the last one that was compared."""
        self._turn_to(statement)
        error, wanted_error = since[-1]["error"], expected_error(statement.expected)
        if error and wanted_error:
            return self._check_error(statement, wanted_error, error, since)
        message = f"printed other output than {self._holder} shows"
        if wanted_error:
            message = f"did not raise {wanted_error.type or 'an exception'}"
        rules, accepted = self._rules(statement), since[-1]["accepted"]
        if accepted and not wanted_error:
            return None
        if accepted is False:  # the tool's own checker has had its say on floats
            rules = replace(rules, flags=[flag for flag in rules.flags if flag != "+FLOAT_CMP"])
        elif rules.tool == "scipy-doctest" and not wanted_error:
            if _is_never_compared(statement, since[-1]["output"]):
                return None
            rules = replace(rules, tool=None, tolerance=rules.tolerance or _SCIPY_TOLERANCE)
        return self._check_output(statement.expected or "", since, rules, message)

    def _turn_to(self, statement: Statement) -> None:
        self._written_in = "docstring" if statement.in_docstring else self._example.written_in

    def _check_error(
        self, statement: Statement, wanted: ExpectedError, error: Error, since: list[Finished]
    ) -> Problem | None:
        rules, written_in = self._rules(statement), self._written_in
        last_lines = as_doctest_expects(statement.expected or "") if rules.is_doctest else None
        if rules.is_doctest and last_lines is None:
            hint = (
                "doctest needs the output to start with 'Traceback (most recent call last):', "
                "and the exception's name to be level with that line"
            )
            return replace(raised(error, exiting=False), help=hint)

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
        hint = mismatch_hint(nearest, rules, self._written_in)
        if rules.is_doctest and compare(expected, last["output"], rules) is None:
            hint = "doctest sees only what goes through sys.stdout; capture the output and print it"
        return self._mismatch(message, nearest, hint)

    def _mismatch(self, message: str, difference: Difference, hint: str) -> Problem:
        detail = draw(difference, self._written_in)
        return Problem("example-mismatch", message, hint, detail=detail)

    @property
    def _holder(self) -> str:
        return "its docstring" if self._written_in == "docstring" else "the page"

    def _note(self, line: int, message: str, hint: str, detail: str | None = None) -> None:
        self.notes.append(Problem("forgiven-difference", message, hint, line, None, detail))

    def wrong_comments(
        self, statement: Statement, calls: Mapping[int, list[Printed]], has_failed: bool
    ) -> Iterator[Problem]:
        """`calls` has the example's calls of `print`, by line."""
        self._turn_to(statement)
        rules, start = self._rules(statement, for_comments=True), statement.line
        is_idle = has_failed or statement.options.skip or statement.skip_if
        unshown = set(range(start, start + statement.source.count("\n") + 1))
        for comment in statement.comments:
            lines = range(start + comment.first, start + comment.line)
            unshown.difference_update(lines)
            printed = [call for line in lines for call in calls.get(line, [])]
            if not printed and not is_idle:
                hint = "call the code that prints it, or remove the comment"
                self._note(lines.stop, "shows output that no print call above it gave", hint)
            elif printed and (difference := compare_comment(comment, printed, rules)):
                message = f"printed other output than {self._holder} shows"
                hint = comment_hint(difference, rules, self._written_in)
                problem = self._mismatch(message, difference, hint)
                yield replace(problem, line=lines.stop)
        for line in sorted(unshown) if rules.tool else ():
            if printed := calls.get(line, []):
                text = "\n".join(call["text"] for call in printed)
                problem = self._mismatch(
                    f"printed output that {self._holder} does not show",
                    Difference("", text, (0, 0), (0, len(text))),
                    "write it in a #> comment below the print call, or remove the call",
                )
                yield replace(problem, line=line)

    def wrong_remarks(
        self, statement: Statement, calls: Mapping[int, list[Printed]]
    ) -> Iterator[Problem]:
        rules, start = replace(self._rules(statement), tool=None), statement.line
        for remark in statement.remarks:
            lines = range(start + remark.first, start + remark.last + 1)
            printed = [call["text"] for line in lines for call in calls.get(line, [])]
            if printed and (difference := compare_remark(remark.text, printed, rules)):
                verb = "gave another value" if remark.is_value else "printed other output"
                hint = "correct the comment or the code; write ... for output that varies"
                problem = self._mismatch(f"{verb} than its comment shows", difference, hint)
                yield replace(problem, line=start + remark.line, is_in_remark=True)

    def _rules(
        self, statement: Statement, forgiving: bool = True, for_comments: bool = False
    ) -> Rules:
        own, settings, tool = statement.comparing, self._settings, self._example.tool
        # pytest-examples has a way of matching only for comments, and the others only for prompts.
        if for_comments != (tool == "pytest-examples"):
            tool = None
        defaults = [
            f"+{name}"
            for name in (*_TOOL_FLAGS.get(tool or "", ()), *self._example.flags)
            if forgiving or name != "IGNORE_EXCEPTION_DETAIL"
        ]
        flags = {flag[1:]: flag for flag in (*defaults, *own.flags)}
        tolerance = settings.tolerance if own.tolerance is None else own.tolerance
        return Rules(tolerance, settings.rewrite, tuple(flags.values()), tool)
