"""What can go wrong with an example, in words."""

from dataclasses import dataclass

from ..core.wording import first_line, how_it_ended
from ..worker.protocol import SETUP, Ending, Error
from .exceptions import summary

FIX_CODE = "correct the example or the library, or mark the statement # doctest: +SKIP(reason)"
MISSING_MODULE = "correct the import, or install that module where the library is"


@dataclass(frozen=True)
class Problem:
    """`line` is one of the example's, or `SETUP`.

    The message is the predicate of a sentence about the example.
    """

    rule: str
    message: str
    help: str
    line: int = SETUP
    error: Error | None = None
    detail: str | None = None
    followers: int = 0  # later statements that failed only because this one did
    alike: tuple[int, ...] = ()  # the lines of those that lack the very name that this one does
    is_in_remark: bool = False  # output in a plain comment, which `update` does not rewrite
    deprecated: tuple[str, ...] = ()  # the names of what it called, if that warned of its end


def raised(error: Error, exiting: bool) -> Problem:
    if exiting:
        verb = "left early" if error["message"] in ("", "0", "None", "False") else "exited"
        message = f"{verb} with {first_line(summary(error))}"
        hint = "only the last statement may exit, and only with status 0"
        return Problem("example-failed", message, hint, error=error)
    trimmed: Error = {**error, "message": error["message"].lstrip()}
    hint = "an example has no standard input" if error["type"] == "EOFError" else FIX_CODE
    if error["type"] == "ModuleNotFoundError":
        hint = MISSING_MODULE
    if error["name"] == "getfixture":
        hint = "only an example that pytest collects has its fixtures; see the pytest setting"
    return Problem("example-failed", f"raised {first_line(summary(trimmed))}", hint, error=error)


def unfinished(event: Ending) -> Problem:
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
