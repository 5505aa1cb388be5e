"""A signature as a page writes it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ...core.location import Location
from ...sources.document import Signature
from .comparing import CallForm, looks_like_call
from .defaults import is_symbol
from .parsing import ParsedSignature


@dataclass(frozen=True)
class SignatureClaim:
    signature: Signature
    parsed: ParsedSignature | None = field(compare=False)  # None for a name with no brackets
    is_overload: bool = field(default=False, compare=False)  # the page shows others too

    @property
    def location(self) -> Location:
        return self.signature.location

    @property
    def symbols(self) -> tuple[str, ...]:
        """The names that it gives as defaults, or as its value."""
        parameters = self.parsed.parameters if self.parsed else []
        texts = {parameter.default["text"] for parameter in parameters if parameter.default}
        return tuple(sorted(filter(is_symbol, {*texts, self.signature.value})))

    def is_a_call(self, forms: Sequence[CallForm], may_omit: Collection[str]) -> bool:
        """`lib.f(x, axis=0)` in a fence may be a signature or a call."""
        signature, parsed = self.signature, self.parsed
        if signature.origin != "fence" or signature.is_definition or not parsed:
            return False
        return not parsed.is_annotated and any(looks_like_call(parsed, f, may_omit) for f in forms)
