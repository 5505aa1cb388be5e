"""Rewrite one written signature from the live object."""

from collections.abc import Collection, Sequence

from ...core.findings import Refusal
from ...sources.source import Edit, Source
from .claim import SignatureClaim
from .comparing import CallForm, compare
from .layout import lay_out, locate
from .parameters import from_library, without_repeats
from .parsing import parse_signature, trailing_typo


def rewrite(
    file: Source, claim: SignatureClaim, forms: Sequence[CallForm], may_omit: Collection[str]
) -> Edit:
    """With no `forms`, only the signature's punctuation is fixed."""
    signature = claim.parsed
    assert signature
    is_call = claim.is_a_call(forms, may_omit)
    form = None
    if forms and not (is_call or claim.is_overload):
        form, faults = compare(signature, forms, may_omit, partial=False)
        if faults or signature.has_broken_default or signature.repeated:
            pieces = from_library(signature, form, faults, may_omit)
        else:
            pieces = signature.pieces
    elif signature.typos or trailing_typo(signature):
        pieces = without_repeats(signature)
    else:
        kind = "a call" if is_call else "one of several signatures"
        raise Refusal(f"it is {kind}, so the library cannot tell what it should be")
    span = locate(file, claim.signature)
    text = lay_out(file, claim.signature, span, signature, pieces)
    if "`" in text and "`" in file.line(claim.location.line).partition("(")[0]:
        raise Refusal("a backquote in it would end the markup around it; correct it by hand")
    result = parse_signature(text)
    is_wrong = form and compare(result, [form], may_omit, partial=False)[1]
    if result.typos or is_wrong or text == file.text[span.start : span.end]:
        raise Refusal("no rewriting of it is certain; correct it by hand")
    return Edit(span.start, span.end, text)
