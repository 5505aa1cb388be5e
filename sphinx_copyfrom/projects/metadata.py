"""The name, the scripts and the extras that a project declares. No build is run."""

import configparser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from .layout import pyproject


@dataclass(frozen=True)
class Metadata:
    name: str
    scripts: tuple[tuple[str, str], ...]  # each command, with its `module:function`
    extras: tuple[str, ...] | None  # None if only a build would tell


def read_metadata(root: Path, search_path: Callable[[], list[str]]) -> Metadata:
    """What only `setup.py` says is taken from the installed distribution, if there is one."""
    file = pyproject(root)
    project, poetry = file.get("project", {}), file.get("tool", {}).get("poetry", {})
    name = project.get("name") or poetry.get("name") or ""
    scripts = {**poetry.get("scripts", {}), **project.get("scripts", {})}
    extras = [*project.get("optional-dependencies", {}), *poetry.get("extras", {})]
    dynamic = set(project.get("dynamic", ()) if name else ("scripts", "optional-dependencies"))
    knows_extras = "optional-dependencies" not in dynamic or bool(poetry)
    setup = configparser.ConfigParser(interpolation=None)
    with suppress(configparser.Error, ValueError):
        setup.read(root / "setup.cfg", "utf-8-sig")
    name = name or setup.get("metadata", "name", fallback="") or root.name
    for line in setup.get("options.entry_points", "console_scripts", fallback="").split("\n"):
        command, _, entry = line.partition("=")
        scripts |= {command.strip(): entry.strip()} if entry else {}
    if not knows_extras and setup.has_section("options.extras_require"):
        extras, knows_extras = list(setup["options.extras_require"]), True
    for installed in distributions(name=name, path=search_path()) if dynamic else ():
        if "scripts" in dynamic:
            points = installed.entry_points.select(group="console_scripts")
            scripts = {point.name: point.value for point in points} | scripts
        if not knows_extras:
            extras, knows_extras = installed.metadata.get_all("Provides-Extra") or [], True
    entries = {
        command: own for command, own in scripts.items() if isinstance(own, str) and ":" in own
    }
    return Metadata(
        canonicalize_name(name),
        tuple(sorted(entries.items())),
        tuple(sorted(map(canonicalize_name, extras))) if knows_extras else None,
    )
