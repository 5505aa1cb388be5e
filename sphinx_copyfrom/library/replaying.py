"""Find out whether a function takes each dtype, by replaying a call from its example."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from ..core.wording import first_line, how_it_ended
from ..examples.example import Example
from ..examples.exceptions import summary
from ..worker.protocol import Caught, Compared, Replay, ReplayStep, Reply
from ..worker.replaying.precision import LOW_PRECISIONS, allowed_error
from .pool import Pool

_MOST_PARTNERS_TO_COMBINE = 3


@dataclass(frozen=True)
class Trial:
    """All that decides how one function's dtypes are tried."""

    function: str
    examples: tuple[Example, ...]  # those that pass, the likeliest to call it first
    listed: tuple[tuple[str, tuple[str, ...]], ...]  # each described parameter, with its dtypes
    wanted: tuple[tuple[str, str], ...]  # the parameters and dtypes to try
    positional: tuple[str, ...]  # its parameters in their order, as far as the docs show them


@dataclass(frozen=True)
class Attempt:
    status: Literal["works", "refused", "imprecise", "unverifiable"]
    reason: str = ""  # the library's message, or why it is not certain
    snippet: str = ""
    error: str = ""  # against float32, as text, since JSON has no infinity


class Replayer:
    """Serves one trial. Each replay is a job of its own, and `replies` has them all."""

    def __init__(self, trial: Trial, pool: Pool) -> None:
        self._trial, self._pool, self._listed = trial, pool, dict(trial.listed)
        self.replies: list[Reply] = []
        self._calls: dict[str, tuple[Example, Caught]] = {}
        self._is_called = self._has_unnamed_array = False
        self._attempts: dict[tuple[Example, int, frozenset[str], str], Attempt] = {}

    def attempts(self) -> list[Attempt]:
        """One for each of the trial's `wanted`."""
        for example in self._trial.examples:
            if wanted := sorted({name for name, _ in self._trial.wanted} - self._calls.keys()):
                for event in self._run(example, wanted=wanted)["events"]:
                    if event["event"] == "caught":
                        self._is_called = True
                        self._has_unnamed_array |= any(map(str.isdigit, event["arrays"]))
                        self._calls = dict.fromkeys(event["arrays"], (example, event)) | self._calls
        return [self._try(name, dtype) for name, dtype in self._trial.wanted]

    def _try(self, name: str, dtype: str) -> Attempt:
        if name not in self._calls and self._has_unnamed_array:
            return Attempt(
                "unverifiable", f"no signature says which argument is {name}; write one in the page"
            )
        if name not in self._calls:
            lack = f"passes an array as {name}" if self._is_called else "calls it"
            return Attempt("unverifiable", f"no passing example {lack}")
        example, call = self._calls[name]
        if call["arrays"][name] == dtype and dtype not in LOW_PRECISIONS:
            return Attempt("works")
        # An index lists only integers. It is cast with the data as a last resort, and a doubt
        # that this raises counts for nothing.
        unwilling = {n for n, dtypes in self._listed.items() if dtypes and dtype not in dtypes}
        failures = []
        for partners in self._ways(name, dtype, call, unwilling):
            key = example, call["number"], partners | {name}, dtype
            if key not in self._attempts:
                self._attempts[key] = self._replay(*key)
            attempt = self._attempts[key]
            if attempt.status in ("works", "imprecise"):
                return attempt
            if attempt.status == "refused" or not partners & unwilling:
                failures.append(attempt)
        if doubt := next((a for a in failures if a.status == "unverifiable"), None):
            return doubt
        if call["objects"]:
            reason = f"{call['objects'][0]} may hold arrays that have to be cast too"
            return Attempt("unverifiable", reason)
        if listers := [n for n in call["numbers"] if dtype in self._listed.get(n, ())]:
            return Attempt("unverifiable", f"{listers[0]} may need that dtype too, but is no array")
        return failures[0]

    def _ways(
        self, name: str, dtype: str, call: Caught, unwilling: set[str]
    ) -> Iterator[frozenset[str]]:
        """The other arguments to cast with this one. The set most likely to work comes first."""
        arrays, own = call["arrays"], call["arrays"][name]
        sharers = frozenset(n for n, d in (arrays | call["dtypes"]).items() if d == own) - {name}
        if own == dtype:  # the call is replayed only to measure its precision
            yield sharers
            return
        listers = frozenset(
            n for n in arrays if dtype in self._listed.get(n, ()) and arrays[n] != dtype
        )
        listers -= {name}
        partners = sharers | listers
        ways = [sharers - unwilling, frozenset(), sharers & listers, listers, sharers, partners]
        if len(partners) <= _MOST_PARTNERS_TO_COMBINE:
            sizes = range(1, len(partners))
            ways += [frozenset(some) for n in sizes for some in combinations(sorted(partners), n)]
        else:
            ways += [partners - {other} for other in sorted(partners)]
        yield from dict.fromkeys(ways)

    def _replay(self, example: Example, call: int, cast: frozenset[str], dtype: str) -> Attempt:
        reply = self._run(example, call=call, cast=sorted(cast), dtype=dtype)
        steps = _steps(reply)
        snippet = next((step["snippet"] for step in steps if step["snippet"]), "")
        stages = [step["stage"] for step in steps]
        if reply["ending"]["event"] != "exit" and stages[-2:] != ["call", "done"]:
            return Attempt("unverifiable", "the replay ran past its limit of time or output")
        if stages[-2:] == ["call", "done"]:
            compared = next((e for e in reply["events"] if e["event"] == "compared"), None)
            return replace(_with_precision(compared, dtype), snippet=snippet)
        if "call" not in stages:
            cause = _failure(steps[-1], reply) if steps else "the example took another path"
            return Attempt("unverifiable", f"the cast to {dtype} failed: {first_line(cause)}")
        last = [step for step in steps if step["stage"] == "call"][-1]
        refusal = _failure(last, reply)
        if not last["error"]:  # it crashed, so the control needs a new process
            if any(event["event"] == "network" for event in reply["events"]):
                return Attempt("unverifiable", "the call needs the network")
            again = self._run(example, call=call, cast=sorted(cast), dtype=dtype, control=True)
            stages = [step["stage"] for step in _steps(again)]
        if stages[-1:] == ["unfit"]:
            return Attempt("unverifiable", f"the example's values do not fit {dtype}")
        if stages[-2:] != ["control", "done"]:
            return Attempt("unverifiable", f"the call also fails after a cast to {dtype} and back")
        return Attempt("refused", refusal, snippet)

    def _run(
        self,
        example: Example,
        *,
        wanted: list[str] | None = None,
        call: int | None = None,
        cast: list[str] | None = None,
        dtype: str = "",
        control: bool = False,
    ) -> Reply:
        settings = self._pool.settings
        work = Replay(
            kind="replay",
            example=example.work(settings, observe=False),
            function=self._trial.function,
            documented=list(self._listed),
            positional=list(self._trial.positional),
            wanted=wanted or [],
            call=call,
            cast=cast or [],
            dtype=dtype,
            cast_with=settings.dtype_cast,
            only_control=control,
        )
        self.replies.append(self._pool.replay(example, work))
        return self.replies[-1]


def _steps(reply: Reply) -> list[ReplayStep]:
    return [event for event in reply["events"] if event["event"] == "step"]


def _failure(step: ReplayStep, reply: Reply) -> str:
    if step["error"]:
        return summary(step["error"]).strip()
    return f"its process {how_it_ended(reply['ending']['status'])}"


def _with_precision(compared: Compared | None, dtype: str) -> Attempt:
    if dtype not in LOW_PRECISIONS:
        return Attempt("works")
    if compared is None or compared["obstacle"]:
        obstacle = compared["obstacle"] if compared else "its process ended"
        return Attempt("works", f"not compared with float32, since {obstacle}")
    is_imprecise = float(compared["error"]) > allowed_error(dtype)
    return Attempt("imprecise" if is_imprecise else "works", error=compared["error"])
