"""A module that lacks an optional dependency does not import, but its source can still be read."""

from collections.abc import Iterator

from ...core.findings import Finding
from ..base import Context
from ..changes import history_of
from .claim import SignatureClaim
from .rules import MISSING_OBJECT, SIGNATURE_MISMATCH


def absent_from_source(claim: SignatureClaim, name: str, context: Context) -> Iterator[Finding]:
    """Only names that stand nowhere in the library's code. The history explains its own."""
    history, (holder, _, last) = history_of(context), name.rpartition(".")
    vocabulary, package = history.vocabulary, name.partition(".")[0]

    def is_absent(word: str) -> bool:
        return history.lacks(package, word) and word not in history.suspects

    if holder.rpartition(".")[2] not in vocabulary.modules or holder in vocabulary.open_modules:
        return
    if is_absent(last):
        hint = "correct the path, or remove this part of the page if the object is gone"
        yield MISSING_OBJECT.at(
            claim.location, f"{holder} has no attribute {last!r}", subject=name, help=hint
        )
    # A class with no `__init__` of its own may take any parameters of another library's class.
    elif claim.parsed and (last.islower() or f"{last}.__init__" in vocabulary.defined):
        written = [p.name for p in claim.parsed.parameters if p.is_named and p.default]
        for parameter in filter(is_absent, written):
            yield SIGNATURE_MISMATCH.at(
                claim.location,
                f"the signature of {name} is wrong: there is no parameter {parameter!r}",
                subject=f"{name}(+{parameter})",
                help="write it as the library has it",
            )
