"""Which copy of a library an interpreter has."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

from ..core.settings.schema import Settings
from .interpreter import locate


def own_copy_first(
    settings: Settings, packages: Iterable[str], within: Path | None = None
) -> tuple[Settings, dict[str, list[str]]]:
    """Let the interpreter's own packages win over `path`, and say which those are."""
    own = {
        package: places
        for package, places in locate(replace(settings, path=()), packages).items()
        if places and (within is None or Path(places[0]).is_relative_to(within))
    }
    usual = locate(settings, own) if settings.path else own
    hidden = (
        place for name, places in own.items() if usual.get(name) != places for place in places
    )
    first = dict.fromkeys(map(os.path.dirname, hidden))
    return replace(settings, path=(*first, *settings.path)), own


def label(package: str, places: Sequence[str]) -> str:
    """Its distribution and version, or else its name and folder."""
    place = Path(places[0] if places else package)
    for distribution in distributions(path=[str(place.parent)]):
        if (
            f"\n{place.name}{'/' if place.is_dir() else ','}"
            in f"\n{distribution.read_text('RECORD')}"
        ):
            return f"{distribution.name} {distribution.version}"
    return f"{package} in {place.parent}" if places else package
