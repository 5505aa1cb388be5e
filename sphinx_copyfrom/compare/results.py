"""Run the same examples with two libraries, and keep the differences that come every time."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import CheckError
from ..core.progress import Progress
from ..core.settings.schema import Settings
from ..core.wording import first_line
from ..examples.example import Example
from ..examples.exceptions import summary
from ..examples.judging import Outcome, judge, without_running
from ..examples.matching import compare
from ..examples.rules import Rules
from ..examples.tokens import tokenize
from ..library.describing import import_failure
from ..library.pool import Pool
from ..worker.protocol import SETUP, Reply
from .changes import ChangedValue

VERDICT = "verdict"
_REPEATS = 4  # a random two-valued output then looks like a stable change under 1 time in 500
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{7,}|\b0x[0-9a-fA-F]{10,16}\b")
_EXACT_FLAGS = ("-ELLIPSIS", "+DONT_ACCEPT_TRUE_FOR_1", "+DONT_ACCEPT_BLANKLINE")


@dataclass
class Run:
    outcome: Outcome
    seen: dict[str, str] = field(default_factory=dict)  # outputs and variables, by label
    tolerances: dict[str, float] = field(default_factory=dict)


@dataclass
class Pair:
    old: Run
    new: Run
    differing: list[str]  # labels whose values differ, and have not varied between repeats
    is_unstable: bool = False


def run_pairs(
    examples: Collection[Example], old: Settings, new: Settings, root: Path, progress: Progress
) -> dict[Example, Pair]:
    before, after = (run_all(examples, side, root, progress) for side in (old, new))
    pairs = {e: Pair(before[e], after[e], _differing(before[e], after[e], new)) for e in examples}
    for _ in range(_REPEATS):
        for side, first in ((old, before), (new, after)):
            suspects = [example for example, pair in pairs.items() if pair.differing]
            for example, again in run_all(suspects, side, root, progress).items():
                pair, run = pairs[example], first[example]
                varying = {*_differing(run, again, side), *(run.seen.keys() - again.seen.keys())}
                pair.is_unstable |= not varying.isdisjoint(pair.differing)
                pair.differing = [name for name in pair.differing if name not in varying]
    return pairs


def run_all(
    examples: Collection[Example], settings: Settings, root: Path, progress: Progress
) -> dict[Example, Run]:
    """Each call uses a fresh interpreter, so that values that vary by process show as unstable."""
    with closing(Pool(settings, root)) as pool:

        def run(example: Example) -> Run:
            if outcome := without_running(example):
                return Run(outcome, {VERDICT: outcome.verdict})
            reply = pool.run(example, observe=True)
            if import_failure(reply, example.package):
                hint = f"see why with 'copyfrom check --python {settings.python}'"
                raise CheckError(f"{settings.python} cannot import {example.package}; {hint}")
            return _observed(example, reply, settings)

        runs = {}
        for example, result in zip(examples, pool.executor.map(run, examples), strict=True):
            runs[example] = result
            progress("Running examples", len(runs), len(examples))
        return runs


def _observed(example: Example, reply: Reply, settings: Settings) -> Run:
    outcome = judge(example, reply, settings)
    run, statement = Run(outcome, {VERDICT: outcome.verdict}), None
    places: Mapping[str, str] = {}

    def masked(text: str) -> str:
        for path, name in places.items():
            text = text.replace(path, name)
        return _ADDRESS.sub("0x…", text).rstrip()

    for event in reply["events"]:
        if event["event"] == "paths":
            places = event["names"]
        elif event["event"] == "start":
            statement = None if event["index"] == SETUP else example.statements[event["index"]]
        elif event["event"] == "finish" and statement and statement.role == "test":
            line = statement.line - example.first_test_line + 1
            name = f"line {line}, {first_line(statement.source, 60)}"
            raised = first_line(summary(event["error"])) if event["error"] else ""
            run.seen[name] = masked(event["output"] + raised)
            if statement.comparing.tolerance is not None:
                run.tolerances[name] = statement.comparing.tolerance
        elif event["event"] == "variable":
            run.seen[f"the variable {event['name']}"] = masked(event["text"])
    return run


def _differing(one: Run, other: Run, settings: Settings) -> list[str]:
    def differs(name: str) -> bool:
        rules = Rules(one.tolerances.get(name, settings.tolerance), settings.rewrite, _EXACT_FLAGS)
        return compare(one.seen[name], other.seen[name], rules) is not None

    return [name for name in one.seen if name in other.seen and differs(name)]


def values_of(pair: Pair, settings: Settings) -> Iterator[ChangedValue]:
    for name in pair.differing:
        if name != VERDICT:
            old, new = pair.old.seen[name], pair.new.seen[name]
            yield ChangedValue(name, old, new, _relative_error(old, new, settings))


def _relative_error(old: str, new: str, settings: Settings) -> float | None:
    for pattern, replacement in settings.rewrite.items():
        old, new = (re.sub(pattern, replacement, text) for text in (old, new))
    before, after, errors = list(tokenize(old)), list(tokenize(new)), []
    for a, b in zip(before, after, strict=False):
        if a.text == b.text:
            continue
        if not {a.kind, b.kind} <= {"integer", "float"}:
            return None
        x, y = float(a.text), float(b.text)
        errors.append(abs(x - y) / max(abs(x), abs(y)) if x != y and math.isfinite(x - y) else 0.0)
    return max(errors, default=None) if len(before) == len(after) else None
