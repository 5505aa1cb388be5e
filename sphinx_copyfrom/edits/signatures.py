"""Rewrite one written signature from the live object."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..checks.claims import Question
from ..claims.comparing import Callee, compare
from ..claims.signatures import parse_signature, trailing_slip
from .files import Edit, Refusal, SourceFile
from .layout import lay_out, locate
from .parameters import from_library, without_repeats


def rewrite(
    file: SourceFile,
    question: Question,
    choices: Sequence[Callee],
    may_omit: Collection[str],
    *,
    guess: bool,
) -> Edit:
    """With no `choices`, only its punctuation is mended."""
    claim, signature = question.claim, question.signature
    assert signature
    is_call = question.is_a_call(choices, may_omit)
    callee = None
    if choices and not (is_call or question.is_overload):
        callee, faults = compare(signature, choices, may_omit, partial=False)
        if faults and not guess and (len(choices) > 1 or callee.from_docstring):
            cause = "has overloads" if len(choices) > 1 else "gives it only in a docstring"
            raise Refusal(f"the library {cause}; --unsafe takes the nearest")
        needs_library = faults or any("quotation" in s or "no value" in s for s in signature.slips)
        if needs_library or signature.repeated:
            pieces = from_library(signature, callee, faults, may_omit)
        else:
            pieces = signature.pieces
    elif signature.slips or trailing_slip(signature):
        pieces = without_repeats(signature)
    else:
        kind = "a call" if is_call else "one of several signatures"
        raise Refusal(f"it is {kind}, so the library cannot tell what it should be")
    span = locate(file, claim)
    text = lay_out(file, claim, span, signature, pieces)
    if "`" in text and "`" in file.line(claim.line).partition("(")[0]:
        raise Refusal("a backquote in it would end the markup around it; correct it by hand")
    result = parse_signature(text)
    is_wrong = callee and compare(result, [callee], may_omit, partial=False)[1]
    if result.slips or is_wrong or text == file.text[span.start : span.end]:
        raise Refusal("no rewriting of it is certain; correct it by hand")
    return Edit(span.start, span.end, text)
