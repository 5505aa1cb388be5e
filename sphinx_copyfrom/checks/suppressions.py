"""Does each `copyfrom: ignore` comment name known rules and give a reason?"""

from collections.abc import Collection, Iterator

from ..core.findings import Finding, Rule
from ..core.wording import did_you_mean
from ..sources.document import Document, Suppression
from .base import Check, Context

BAD_SUPPRESSION = Rule(
    name="bad-suppression",
    summary="A `copyfrom: ignore` comment lacks a known rule or a reason.",
    bad=".. copyfrom: ignore[missing-target]\n\nCOPY-FROM: lib.scale",
    good=".. copyfrom: ignore[missing-target] comes with the next release\n\nCOPY-FROM: lib.shift",
)
# The engine raises this one itself, once it knows what the other checks found.
UNUSED_SUPPRESSION = Rule(
    name="unused-suppression",
    severity="warning",
    summary="A `copyfrom: ignore` comment names a rule that is not broken there.",
    bad=".. copyfrom: ignore[missing-target] comes with the next release\n\nCOPY-FROM: lib.scale",
    good="COPY-FROM: lib.scale",
)


def suppression_problem(comment: Suppression, rules: Collection[str]) -> str | None:
    if unknown := [rule for rule in comment.rules if rule not in rules]:
        return f"names the unknown rule {unknown[0]!r}"
    if not comment.rules:
        return "names no rule"
    return None if comment.reason else "gives no reason"


def _bad_suppressions(document: Document, context: Context) -> list[Suppression]:
    return [s for s in document.suppressions if suppression_problem(s, context.rules)]


def suppression_findings(comment: Suppression, context: Context) -> Iterator[Finding]:
    message = f"this comment {suppression_problem(comment, context.rules)}"
    hint = "write copyfrom: ignore[rule-name] and then the reason"
    subject = "reason" if comment.rules else "rule"
    if unknown := [rule for rule in comment.rules if rule not in context.rules]:
        message += f"; {did_you_mean(unknown[0], context.rules)}"
        subject = f"rule:{unknown[0]!r}"
    yield BAD_SUPPRESSION.at(comment.location, message, help=hint, subject=subject)


CHECK = Check[Suppression](
    name=BAD_SUPPRESSION.name,
    rules=(BAD_SUPPRESSION,),
    parts=_bad_suppressions,
    run=suppression_findings,
    needs_whole_page=False,
)
