"""Expected tracebacks."""

import re
import textwrap
from dataclasses import dataclass, replace

from ..worker.protocol import Error
from .matching import compare
from .rules import Difference, Rules

_HEADER = re.compile(
    r"^[ \t]*Traceback \((?:most recent call|innermost) last\) ?:? *$", re.MULTILINE
)
_GROUP = re.compile(r"^ *\+ Exception Group Traceback \(most recent call last\):$", re.MULTILINE)
_GROUP_LINE = re.compile(r"^ *\| (?!Traceback|Exception Group)([^\W\d].*)", re.MULTILINE)
_GUESS = re.compile(r"\. (Did you mean|Did you forget to import)\b.*\?$")  # the prompt adds these
_SYNTAX_ERROR = re.compile(r"(\s*File .*\n(\s.*\n)*)?(Syntax|Indentation|Tab)Error\b")
_AS_DOCTEST = re.compile(
    r"Traceback \((?:most recent call|innermost) last\):\s*?\n(?:.*\n)*?(?=\w)"
)
_EXCEPTION = re.compile(r"^(?P<type>[^\W\d][\w.<>]*)(?::(?P<message>.*)|$)", re.M | re.S)


@dataclass(frozen=True)
class ExpectedError:
    """`type` is empty where the traceback names no exception."""

    output_before: str
    type: str
    message: str
    text: str = ""  # all of its last lines, where `...` may stand anywhere
    members: tuple[str, ...] = ()  # of an exception group


def expected_error(expected: str | None) -> ExpectedError | None:
    if expected is None:
        return None
    headers = list(_HEADER.finditer(expected))
    members: list[str] = []
    if group := _GROUP.search(expected):
        before = expected[: group.start()]
        rest, *members = _GROUP_LINE.findall(expected, group.end()) or [""]
    elif headers:
        before, rest = expected[: headers[0].start()], expected[headers[-1].start() :]
        rest = textwrap.dedent(rest).partition("\n")[2]
    elif _SYNTAX_ERROR.match(expected):  # the prompt prints these with no header
        before, rest = "", expected
    else:
        return None
    # In a ragged traceback even the last line may be indented.
    found = _EXCEPTION.search(rest) or _EXCEPTION.search(rest.rpartition("\n")[2].lstrip())
    text = rest[start.start() :] if (start := re.search(r"^\w", rest, re.MULTILINE)) else ""
    if not found:
        return ExpectedError(before, "", "", text)
    return ExpectedError(
        before, found["type"], (found["message"] or "").strip(), text, tuple(members)
    )


def summary(error: Error) -> str:
    """An exception's last line, as Python prints it."""
    return f"{error['type']}: {error['message']}" if error["message"] else error["type"]


def as_doctest_expects(expected: str) -> str | None:
    """The last lines of a traceback, if doctest takes the written output for one."""
    above = _AS_DOCTEST.match(expected)
    return expected[above.end() :] if above else None


def compare_error_as_doctest(wanted: str, error: Error, rules: Rules) -> Difference | None:
    difference = compare(wanted, error["shown"], rules)
    if difference and "+IGNORE_EXCEPTION_DETAIL" in rules.flags:
        names = (re.split("[:\n]", text)[0].rpartition(".")[2] for text in (wanted, error["shown"]))
        return difference if compare(next(names), next(names), rules) else None
    return difference


def compare_error(wanted: ExpectedError, error: Error, rules: Rules) -> Difference | None:
    if wanted.members and (
        difference := compare("\n".join(wanted.members), "\n".join(error["members"]), rules)
    ):
        return difference
    if (
        "..." in wanted.text.partition(":")[0]
        and compare(wanted.text, summary(error), rules) is None
    ):
        return None
    if not _GUESS.search(error["message"]):
        wanted = replace(wanted, message=_GUESS.sub("", wanted.message))
    written = f"{wanted.type}: {wanted.message}".removesuffix(": ")
    ignore_detail = "+IGNORE_EXCEPTION_DETAIL" in rules.flags
    name = wanted.type.rpartition(".")[2] if ignore_detail else wanted.type
    pattern = re.escape(name).replace(re.escape("..."), r".*")
    if not name or not re.fullmatch(rf"(.*\.)?{pattern}", error["type"]):
        return Difference(written, summary(error), (0, len(wanted.type)), (0, len(error["type"])))
    if ignore_detail or (name.endswith("...") and not wanted.message):
        return None
    with_notes = "\n".join([error["message"], *error["notes"]])
    if (
        error["notes"]
        and compare(f"Error: {wanted.message}", f"Error: {with_notes}", rules) is None
    ):
        return None
    message, real = wanted.message, error["message"].strip()
    if "\n" not in real:  # a long message may be wrapped to fit the page
        message = " ".join(line.strip() for line in message.split("\n"))
    return compare(f"{wanted.type}: {message}", f"{wanted.type}: {real}", rules)
