"""Write the new name of something that the library has renamed."""

import re
from collections.abc import Collection, Iterator, Sequence

from ...core.findings import Fix, Refusal
from ...core.location import Location
from ...library.changes.commits import Change
from ...sources.source import Edit, Source
from .making import fix_of
from .old_names import require_not_meant


def renaming(
    place: Location, changes: Sequence[Change], in_code: bool, taken: Collection[str], file: Source
) -> Iterator[Fix]:
    """Each old name is replaced where it first stands in the place."""
    edits = []
    for change in changes:
        if change.new in taken:
            raise Refusal(f"this code has a {change.new} of its own; rename both by hand")
        edit = _move(place, change, file) if change.new_holder else _word(place, change, file)
        require_not_meant(file, file.line_at(edit.start), change.new, change.name, in_code=in_code)
        edits.append(edit)
    summary = "; ".join(f"{change.name} is now {change.new}" for change in changes)
    yield fix_of(file, edits, summary, in_code=in_code)


def _word(place: Location, change: Change, file: Source) -> Edit:
    start, end = file.offsets(place)
    start += max(place.column - 1, 0)
    word = re.escape(change.name).replace("_", r"\\?_")
    # In a signature, a type or a default may be spelt like a parameter.
    before = r"(?<![\w.='\"])(?<![:=] )" if change.kind == "parameter" else r"(?<!\w)"
    patterns = (re.compile(rf"{own}{word}(?!\w)", re.ASCII) for own in (before, r"(?<!\w)"))
    found = next(filter(None, (own.search(file.text, start, end) for own in patterns)), None)
    if not found:
        raise Refusal(f"{change.name} is not written there as it is; correct it by hand")
    return Edit(*found.span(), change.new.replace("_", "\\_") if "\\" in found[0] else change.new)


def _move(place: Location, change: Change, file: Source) -> Edit:
    """Of a name that has another holder now. That must be written out beside it."""
    start, end = file.offsets(place)
    holder = re.escape(".".join(filter(None, (change.module, change.owner))))
    full = rf"(?<![\w.]){holder}(\.| import (?=\w+( as \w+)?\s*(#.*)?$)){change.name}(?!\w)"
    if found := re.compile(full, re.MULTILINE).search(file.text, start, end):
        return Edit(*found.span(), change.new_holder + found[1] + change.new)
    raise Refusal(f"{change.name} has moved to {change.new_holder}; correct this by hand")
