"""Does a function take the dtypes that its page promises, and is it precise in them?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.findings import Finding, Rule
from ...core.report import PromisedDtype
from ...core.wording import first_line
from ...examples.example import Example
from ...examples.judging import Outcome
from ...library.answers import SignatureInfo
from ...library.replaying import Attempt, Trial
from ...library.trials import Trials
from ...worker.replaying.precision import allowed_error
from ..base import Check, Context
from ..claims import is_about_an_object, look_up
from .promises import (
    Promise,
    Promises,
    candidate_examples,
    exemptions_of,
    function_of,
    page_promises,
    positional_names,
    promise_questions,
    unmatched_exemptions,
)
from .removing import with_removals

_HALVE = ".. py:function:: lib.halve\n\n   :param x: An array of {}."
UNSUPPORTED_DTYPE = Rule(
    name="unsupported-dtype",
    summary="A parameter's description promises a dtype that the library refuses.",
    bad=_HALVE.format("float32 or int64"),
    good=_HALVE.format("float32 or float64"),
)
IMPRECISE_DTYPE = Rule(
    name="imprecise-dtype",
    severity="warning",
    summary="In a promised float16 or bfloat16, the result is too far from the one in float32.",
    bad=_HALVE.format("float32 or float16"),
    good=_HALVE.format("float32 or float64"),
)


def _wanted(part: Promises, context: Context) -> list[Promise]:
    return [promise for promise in part.promises if not exemptions_of(promise, context.settings)]


def _examples(part: Promises, context: Context) -> list[Example]:
    is_needed = _wanted(part, context) and is_about_an_object(part.subject, context.library)
    return candidate_examples(part, context) if is_needed else []


def _trials(part: Promises, context: Context) -> list[Trial]:
    outcomes = {e: context.library.outcome(e) for e in context.once(_examples, part)}
    passing = tuple(
        replace(example, with_module_names=example.with_module_names or outcome.ran_in_module)
        for example, outcome in outcomes.items()
        if isinstance(outcome, Outcome) and outcome.verdict == "passed"
    )
    listed = {
        name: tuple(promise.dtype for promise in part.promises if promise.parameter == name)
        for description in part.descriptions
        for name in description.names
    }
    wanted = tuple(dict.fromkeys((p.parameter, p.dtype) for p in _wanted(part, context)))
    function, positional = function_of(part, context), positional_names(part, context)
    trial = Trial(function, passing, tuple(listed.items()), wanted, positional)
    return [trial] if passing else []


def _run_trials(parts: Sequence[Promises], context: Context) -> None:
    trials = [trial for part in parts for trial in context.once(_trials, part)]
    context.library.helper(Trials).run(trials)


def judge_promises(
    part: Promises, context: Context
) -> Iterator[tuple[Promise, PromisedDtype, Finding | None]]:
    function, settings = function_of(part, context), context.settings
    attempts: dict[tuple[str, str], Attempt] = {}
    for trial in context.once(_trials, part):
        attempts.update(
            zip(trial.wanted, context.library.helper(Trials).attempts(trial), strict=True)
        )
    exists = isinstance(look_up(part.subject, context.library)[1], SignatureInfo)
    lack = "it has no example that passes" if exists else "it cannot be found in the library"
    for promise in part.promises:
        attempt = attempts.get((promise.parameter, promise.dtype))
        attempt = attempt or Attempt("unverifiable", lack)
        if attempt.status == "refused" and promise.has_condition:
            attempt = Attempt("unverifiable", "it is refused, but promised only under a condition")
        entry = PromisedDtype(
            path=promise.description.location.path,
            line=promise.description.location.line,
            target=function,
            parameter=promise.parameter,
            dtype=promise.dtype,
            status=attempt.status,
            reason=_off_by(attempt)
            if attempt.status == "imprecise"
            else first_line(attempt.reason) or None,
        )
        if keys := exemptions_of(promise, settings):
            reason = settings.skip_dtypes[keys[0]]
            yield promise, replace(entry, status="exempt", reason=reason, exemption=keys[0]), None
        elif attempt.status in ("refused", "imprecise"):
            yield promise, entry, _finding(part, promise, attempt, context)
        else:
            yield promise, entry, None


def _off_by(attempt: Attempt) -> str:
    if math.isinf(error := float(attempt.error)):
        return "is infinite or NaN where float32 gives a number that fits"
    return f"is off from float32 by {error:.1%} of its largest value"


def _finding(part: Promises, promise: Promise, attempt: Attempt, context: Context) -> Finding:
    function, name, dtype = function_of(part, context), promise.parameter, promise.dtype
    _, info = look_up(part.subject, context.library)
    definitions = info.definitions if isinstance(info, SignatureInfo) else ()
    exempt = f'add "{function}:{dtype}" to skip-dtypes'
    detail = attempt.snippet
    if attempt.status == "refused":
        rule, hint = UNSUPPORTED_DTYPE, f"remove {dtype} from the list, or {exempt}"
        message = f"{function} refuses {dtype} for {name!r}: {first_line(attempt.reason)}"
        detail += "".join(f"\n# {line}" for line in attempt.reason.splitlines() if line.strip())
    else:
        rule, hint = IMPRECISE_DTYPE, f"compute in float32 inside the function, or {exempt}"
        message = f"with {name!r} in {dtype}, the result of {function} {_off_by(attempt)}"
        message += f"; {dtype} allows an error of {allowed_error(dtype):.1%}"
    return rule.at(
        promise.description.location,
        message,
        help=hint,
        origin=context.library.origins.definition(definitions),
        detail=detail,
        subject=f"{part.docstring.name if part.docstring else function}({name}):{dtype}",
    )


def _run(part: Promises, context: Context) -> Iterator[PromisedDtype | Finding]:
    judged = list(judge_promises(part, context))
    refused = [(p, f) for p, entry, f in judged if f and entry.status == "refused"]
    fixable = {finding: finding for finding in with_removals(refused, context)}
    for _, entry, finding in judged:
        yield entry
        if finding:
            yield fixable.get(finding, finding)


CHECK = Check[Promises](
    name="dtypes",
    rules=(UNSUPPORTED_DTYPE, IMPRECISE_DTYPE),
    switches=("run", "dtypes"),
    parts=page_promises,
    questions=promise_questions,
    examples=lambda part, context: context.once(_examples, part),
    prepare=_run_trials,
    run=_run,
    unmatched=unmatched_exemptions,
    needs_packages=True,
)
