"""Find where a run went wrong. What it printed from there on says nothing about the page."""

from collections.abc import Iterable

from ..examples.example import Example
from ..examples.exceptions import expected_error
from ..examples.statements import Statement
from ..worker.protocol import SETUP, Error, Reply


def first_failure(example: Example, runs: Iterable[Reply]) -> int | None:
    """The first line on which, in any run, a statement raised, hung or ended the process.

    It is `SETUP` for the `setup` setting. An exception that the example shows is no failure,
    but its absence is.
    """
    return min((n for run in runs if (n := _failure(example, run)) is not None), default=None)


def _failure(example: Example, run: Reply) -> int | None:
    statement: Statement | None = None
    running: int | None = None
    for event in run["events"]:
        if event["event"] == "start":
            if running is not None:
                break
            statement = None if event["index"] == SETUP else example.statements[event["index"]]
            running = statement.line if statement else SETUP
        elif event["event"] == "finish" and not _ends_as_shown(statement, event["error"]):
            break
        elif event["event"] in ("finish", "skip"):
            running = None
    return running


def _ends_as_shown(statement: Statement | None, error: Error | None) -> bool:
    shown = expected_error(statement.expected) if statement else None
    if not (shown and error):
        return not (shown or error)
    return shown.type.rpartition(".")[2] in ("", error["type"].rpartition(".")[2])


def below_a_failure(where: object = None) -> str:
    """Why an output is left."""
    culprit = f"the statement at {where}" if where else "a statement before it"
    return f"{culprit} failed, so this output may be right; mend that, and update again"
