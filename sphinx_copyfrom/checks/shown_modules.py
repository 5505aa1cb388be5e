"""Is a library so broken that autodoc would leave its page empty?"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeGuard

from ..core.findings import Finding
from ..core.location import Location
from ..library.answers import ImportFailure, Unavailable
from ..sources.document import Document
from .base import Check, Context
from .sessions.shown import unimported
from .targets import IMPORT_ERROR, unavailable


@dataclass(frozen=True)
class BrokenImport:
    location: Location
    name: str
    failure: ImportFailure = field(compare=False)


def is_broken(answer: Unavailable) -> TypeGuard[ImportFailure]:
    """A dependency that is not installed may be optional, or one that autodoc mocks."""
    if not isinstance(answer, ImportFailure):
        return False
    return not (answer.error and answer.error["type"] == "ModuleNotFoundError")


def _parts(document: Document, context: Context) -> Iterator[BrokenImport]:
    for block, name, answer in unimported(document, context):
        package, dot, _ = name.partition(".")
        is_a_use = dot and package in context.packages  # the check of names reports those
        if is_broken(answer) and not is_a_use:
            yield BrokenImport(block.location, name, answer)


def _run(part: BrokenImport, context: Context) -> list[Finding]:
    return [unavailable(part.location, part.name, part.failure, context.library)]


CHECK = Check[BrokenImport](
    name="usage", rules=(IMPORT_ERROR,), switches=("usage",), parts=_parts, run=_run
)
