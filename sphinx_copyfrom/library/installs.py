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
    """Prefer the interpreter's installed packages to the `path` setting. Also returns them."""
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
    """Such as "numpy 2.1.0", or "lib in /src" for a package that is not installed."""
    place = Path(places[0] if places else package)
    line_start = f"\n{place.name}{'/' if place.is_dir() else ','}"
    for distribution in distributions(path=[str(place.parent)]):
        if line_start in f"\n{distribution.read_text('RECORD')}":
            return f"{distribution.name} {distribution.version}"
    return f"{package} in {place.parent}" if places else package
