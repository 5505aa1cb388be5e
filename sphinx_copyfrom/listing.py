"""The examples of one docstring, with the reference that picks each."""

from __future__ import annotations

from dataclasses import dataclass

from .checks.references import missing_example, refusal, resolve, unavailable
from .examples.blocks import Block, find_blocks, name_for, pick
from .examples.display import show
from .library.objects import Found, describe
from .library.origins import Origins
from .library.pool import Pool
from .model import CheckError, Finding, Location, Reference
from .pages.markers import Stray, parse_line, parse_target
from .settings import Settings


@dataclass(frozen=True)
class Entry:
    """`target` is None for a block that no reference can pick."""

    target: str | None
    code: str
    language: str
    origin: Location | None


def list_examples(text: str, settings: Settings) -> list[Entry] | Finding:
    target = parse_line(text) or parse_target(text)
    if isinstance(target, Stray):
        raise CheckError(f"{target.problem}; write a target such as package.Class.method")
    reference = Reference("", 0, target.object_path, target.name)
    if refused := refusal(reference, settings):
        return refused
    with Pool(settings) as pool:
        found = describe(pool, [target.object_path])[target.object_path]
    origins = Origins()
    if not isinstance(found, Found):
        return unavailable(reference, found, settings, origins)
    origin = origins.find(found.sources, found.docstring)
    listed = blocks = find_blocks(found.docstring or "")
    if not blocks:
        return missing_example(reference, found, blocks, origin)
    if target.name:
        resolved = resolve(reference, found, settings, origins)
        if isinstance(resolved, Finding):
            return resolved
        listed = [resolved.blocks[-1]]
    return [
        Entry(
            _target_of(target.object_path, blocks, block),
            show(block).code,
            show(block).language,
            origin.at(block.numbers[0]) if origin else None,
        )
        for block in listed
    ]


def _target_of(path: str, blocks: list[Block], block: Block) -> str | None:
    name = name_for(blocks, block)
    if name != block.name and pick(blocks, "") == [block]:
        return path
    return name and f"{path}:{name}"
