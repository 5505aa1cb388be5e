"""Brackets after a name that hold something other than the object's parameters."""

import re

from ...library.answers import SignatureInfo
from .claim import SignatureClaim
from .comparing import CallForm

_BASE = re.compile(r"~?((?:\w+\.)*)(\w+)(?:\[.*\])?", re.DOTALL)
_CLASS_NAME = re.compile(r"_?[A-Z]\w*[a-z]\w*|ABC")


def written_bases(
    claim: SignatureClaim, info: SignatureInfo | None, forms: list[CallForm]
) -> list[str]:
    """The base classes, if the page writes `Node(Base)` as a class statement does."""
    if not claim.parsed or claim.signature.role not in ("", "class", "exception"):
        return []
    if info and info.kind not in ("class", "enum"):
        return []
    parameters = {name for form in forms for name in form.names}
    bases = []
    for piece in claim.parsed.pieces:
        if re.match(r"(metaclass|total)\s*=", piece):
            continue
        if not (match := _BASE.fullmatch(piece)):
            return []
        module, name = match.groups()
        is_base = info and name in info.bases and name not in parameters
        # An alias, or a base such as `TypedDict`, is not among the real ones.
        may_be_base = module or (
            _CLASS_NAME.fullmatch(name) and parameters.isdisjoint([name, name.lower()])
        )
        if not (is_base or may_be_base):
            return []
        bases.append(name)
    return bases


def hides_constructor(claim: SignatureClaim) -> bool:
    """`.. autoclass:: Session()` is how a page says that users do not make one themselves."""
    signature = claim.signature
    return (
        signature.is_autodoc and signature.role in ("class", "exception") and signature.text == "()"
    )


def lists_only_arguments(claim: SignatureClaim) -> bool:
    """Whether it is a `function` directive with parameters, none of which has a default."""
    parameters = claim.parsed.parameters if claim.parsed else []
    is_plain = bool(parameters) and all(parameter.is_required for parameter in parameters)
    return claim.signature.role == "function" and is_plain
