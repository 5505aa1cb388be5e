"""The examples of one docstring, with the reference that picks each."""

from dataclasses import dataclass, replace

from ..checks.references import missing_example, pick_block
from ..checks.targets import refusal, unavailable
from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..examples.display import show
from ..library.answers import DocstringInfo
from ..library.library import Library
from ..sources.docstrings import copyable_blocks, name_to_write
from ..sources.document import Reference
from ..sources.markers import Stray, parse_line, parse_target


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
    return Reference(Location(target.object_path, 0), target.object_path, target.name)


def list_examples(text: str, library: Library) -> list[Entry] | Finding:
    reference = read_target(text)
    if refused := refusal(reference, library.settings):
        return refused
    docstring = library.docstring(reference.object_path)
    if not isinstance(docstring, DocstringInfo):
        return unavailable(reference.location, reference.target, docstring, library)
    origin = library.origins.of(docstring)
    listed = blocks = copyable_blocks(docstring.text or "")
    if not blocks:
        return missing_example(reference, docstring, blocks, origin)
    if reference.name:
        resolved = pick_block(reference, docstring, library.origins)
        if isinstance(resolved, Finding):
            return resolved
        listed = [resolved.block]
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
