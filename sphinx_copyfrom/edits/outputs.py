"""Get an example's real output, and decide whether it is safe to write down."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path

from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.exceptions import expected_error
from ..examples.statements import Statement
from ..library.pool import Pool
from ..worker.protocol import Event
from .files import Refusal
from .prose import drops_prose

RUNS = 3  # each in a fresh interpreter; two would agree on a coin's toss half the time


# These can agree in every run here, and still differ on the next machine or day.
_VOLATILE = re.compile(
    r" at 0x[0-9a-fA-F]{4,}|\{'[^'\n]*', '[^'\n]*'[,}]|/(bin/python|site-packages|tmp/)"
)


_SECRET = re.compile(r"(?i)auth|credential|key|pass|secret|token|url|dsn")  # in a variable's name
_MIN_SECRET_LENGTH = 8
VARIES = "write ... for the part that varies"


def real_output(example: Example, statement: Statement, events: Sequence[Event]) -> str:
    """That of the statement, or of all since the last comparison if the docstring meant that."""
    if expected_error(statement.expected):
        raise Refusal("it shows an exception, and none is ever recorded or removed")
    statements, since, current = example.program.statements, "", None
    for event in events:
        if event["event"] == "start":
            is_own = event["block"] == len(example.programs) - 1
            current = statements[event["index"]] if is_own else None
        elif event["event"] == "finish" and current:
            since += event["output"]
            if current.line == statement.line:
                old = statement.expected or ""
                outputs = filter(str.strip, (event["output"], since))
                return max(outputs, key=lambda new: _likeness(old, new), default="")
            since = "" if current.expected is not None else since
    raise Refusal(f"it does not get that far in every run; {VARIES}")


def _likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, old.split(), new.split()).quick_ratio()


def require_lasting(output: str) -> None:
    if not output.strip():
        raise Refusal("it now prints nothing; correct the code, or remove the output by hand")
    today = date.today()
    days = today.isoformat(), f"({today.year}, {today.month}, {today.day}"
    folders = (str(folder) for folder in (Path.home(), Path.cwd()) if folder.name)
    if _VOLATILE.search(output) or any(text in output for text in (*days, *folders)):
        raise Refusal(f"its output holds an address, a set, a path or today's date; {VARIES}")
    secrets = (value for name, value in os.environ.items() if _SECRET.search(name))
    if any(len(value) >= _MIN_SECRET_LENGTH and value in output for value in secrets):
        raise Refusal(f"its output holds a secret from the environment; {VARIES}")


def require_no_loss(old: list[str], new: list[str], *, is_delimited: bool = False) -> None:
    """`is_delimited` says that markup sets the output apart, so no prose can be among it."""
    text = "\n".join(new)
    if not is_delimited and drops_prose(old, new):
        raise Refusal("a comment or a sentence is read as its output, and would be lost")
    if "..." in "".join(old) and len(text) > 3 * len("".join(old)) + 80:
        raise Refusal("its ... stands for much output, which would be spelt out; edit it by hand")


def with_statement(example: Example, new: Statement) -> Example:
    statements = tuple(new if s.line == new.line else s for s in example.program.statements)
    program = replace(example.program, statements=statements)
    return replace(example, programs=(*example.programs[:-1], program))


def fresh_pool(settings: Settings) -> Pool:
    """Each run gets a fresh interpreter, so that addresses and the order of sets differ."""
    variables = {"PYTHONHASHSEED": "random", **settings.env}
    return Pool(replace(settings, isolation="spawn", env=variables))
