"""The examples of one docstring, with the reference that picks each."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..checks.references import missing_example, refusal, resolve, unavailable
from ..examples.blocks import find_blocks, name_to_write
from ..examples.display import show
from ..library.objects import Broken, Found, Missing
from ..model import CheckError, Finding, Location, Reference
from ..pages.markers import Stray, parse_line, parse_target
from .checker import Checker


@dataclass(frozen=True)
class Entry:
    """`target` is None for a block that no reference can pick."""

    target: str | None
    code: str
    language: str
    origin: Location | None


def read_target(text: str) -> Reference:
    """A target from the command line. It stands in no file, so its path is its own name."""
    target = parse_line(text) or parse_target(text)
    if isinstance(target, Stray):
        raise CheckError(f"{target.problem}; write a target such as package.Class.method")
    return Reference(target.object_path, 0, target.object_path, target.name)


def list_examples(text: str, checker: Checker) -> list[Entry] | Finding:
    reference, settings, origins = read_target(text), checker.settings, checker.origins
    if refused := refusal(reference, settings):
        return refused
    found = checker.describe([reference.object_path])[reference.object_path]
    if isinstance(found, Missing | Broken):
        return unavailable(reference, found, settings, origins)
    assert isinstance(found, Found)
    origin = origins.find(found.sources, found.docstring)
    listed = blocks = find_blocks(found.docstring or "")
    if not blocks:
        return missing_example(reference, found, blocks, origin)
    if reference.name:
        resolved = resolve(reference, found, settings, origins)
        if isinstance(resolved, Finding):
            return resolved
        listed = [resolved.blocks[-1]]
    return [
        Entry(
            _target_of(reference, name_to_write(blocks, block)),
            show(block).code,
            show(block).language,
            origin.at(block.numbers[0]) if origin else None,
        )
        for block in listed
    ]


def _target_of(reference: Reference, name: str | None) -> str | None:
    return None if name is None else replace(reference, name=name).target
