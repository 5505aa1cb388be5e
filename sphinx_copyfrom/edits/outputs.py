"""Get an example's real output, and decide whether it is safe to write down."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path

from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.exceptions import expected_error
from ..examples.printed import real_outputs
from ..examples.statements import Statement
from ..library.pool import Pool
from ..worker.protocol import SETUP, Finished, Reply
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


class RunOutput:
    """What the statements of an example printed in one run."""

    def __init__(self, example: Example, run: Reply) -> None:
        self._outputs: dict[int, slice] = {}  # from the last comparison to that line
        self._all: list[Finished] = []
        self._prints: dict[int, list[tuple[int, str, int]]] = defaultdict(list)
        statements, since, current = example.statements, 0, None
        for order, event in enumerate(run["events"]):
            if event["event"] == "start":
                current = None if event["index"] == SETUP else statements[event["index"]]
            elif event["event"] == "print":
                caller = current.line if current else 0
                self._prints[event["line"]].append((order, event["text"], caller))
            elif event["event"] == "finish" and current and current.role != "earlier":
                self._all.append(event)
                self._outputs[current.line] = slice(since, len(self._all))
                since = since if current.expected is None else len(self._all)

    def by_statement(self, statement: Statement) -> str:
        """Its own, or that of all since the last comparison if the example meant that."""
        if expected_error(statement.expected):
            raise Refusal("it shows an exception, and none is ever recorded or removed")
        if statement.line not in self._outputs:
            raise Refusal(f"it does not get that far in every run; {VARIES}")
        since = self._all[self._outputs[statement.line]]
        outputs = filter(str.strip, real_outputs(since, as_doctest=statement.is_single))
        return max(outputs, key=lambda new: _likeness(statement.expected or "", new), default="")

    def by_calls(self, lines: range) -> str:
        """That of the `print` calls on these lines."""
        return "\n".join(text for _, text, _ in sorted(p for n in lines for p in self._prints[n]))

    def last_caller(self, lines: range) -> int:
        """The line of the last statement that ran one of those calls, perhaps in a function."""
        return max((caller for n in lines for *_, caller in self._prints[n]), default=0)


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


def words_of(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in text.split())


def fresh_pool(settings: Settings, root: Path) -> Pool:
    """Each run gets a fresh interpreter, so that addresses and the order of sets differ."""
    variables = {"PYTHONHASHSEED": "random", **settings.env}
    return Pool(replace(settings, isolation="spawn", env=variables), root)
