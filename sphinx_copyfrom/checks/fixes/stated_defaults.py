"""Rewrite the default that a description states, in a page or in a docstring."""

import re

from ...core.findings import Finding, Fix, Refusal
from ...sources.source import Edit, Source
from ...sources.stated_defaults import StatedDefault
from ..signatures.parameters import written_default
from ..signatures.parsing import Parameter
from .making import fix_of

_QUOTES = "'\"“”‘’"
_MARKUP = re.compile(r"[`\\<|$]|\*(?!\d)|(?<![\w'\"])_|_(?!\w)")


def default_fix(
    file: Source, finding: Finding, statements: list[StatedDefault], reals: list[Parameter]
) -> Fix:
    """`reals` are the parameters that the description is of."""
    stated, real = statements[0], reals[0]
    if real.default is None:
        raise Refusal("only a value is rewritten; remove the sentence by hand")
    if statements[1:] or not stated.before or any(p.default != real.default for p in reals):
        raise Refusal("more than one value would have to change; correct it by hand")
    before, value = (
        r"\s*".join(map(re.escape, text.split())) for text in (stated.before, stated.value)
    )
    lines = file.offsets(finding.location)
    found = list(re.compile(rf"{before}\s*({value})").finditer(file.text, *lines))
    if len(found) != 1:
        raise Refusal("its value cannot be told from the text around it; correct it by hand")
    edit = Edit(*found[0].span(1), _spelt_like(stated, real))
    doubt = "the sentence goes on, and may explain the old value; --unsafe writes it"
    return fix_of(file, [edit], finding.message, doubt=doubt if stated.is_explained else None)


def _spelt_like(stated: StatedDefault, real: Parameter) -> str:
    """The real default, in the quotation marks that the description uses."""
    old = stated.value
    new = written_default(real, "'")
    if string := re.fullmatch(r"'([^'\"\\]*)'", new):
        if quoted := re.fullmatch(rf"([{_QUOTES}]`*).*?(`*[{_QUOTES}])", old, re.DOTALL):
            new = quoted[1] + string[1] + quoted[2]
        elif (
            old.isidentifier() and string[1].isidentifier() and old not in ("None", "True", "False")
        ):
            new = string[1]
    body = string[1] if string else new
    if (
        re.search(r"[`\\]", body)
        or not body.isprintable()
        or (stated.form != "code" and _MARKUP.search(body))
    ):
        raise Refusal(f"{new} might be read as markup there; correct it by hand")
    return new
