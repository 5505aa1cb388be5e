"""Fill the settings from a TOML file, then from later layers."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ..model import CheckError, display_path
from ..rules import RULES
from ..wording import did_you_mean
from . import slips
from .schema import Settings
from .values import BadValue

CONF_PREFIX = "copyfrom_"
FORMAT_VERSION = 1
_READERS = {field.name: field.metadata["read"] for field in fields(Settings)}


@dataclass(frozen=True)
class Layer:
    """Values from one place. `base` is where its relative paths start."""

    values: Mapping[str, Any]
    place: str
    base: Path
    prefix: str = ""

    def spelling(self, name: str) -> str:
        return self.prefix + (name if self.prefix == CONF_PREFIX else name.replace("_", "-"))


def conf_layer(names: Mapping[str, Any], folder: Path) -> Layer:
    """The `copyfrom_*` values among the names of a `conf.py`."""
    place = display_path(folder / "conf.py")
    given = {name: value for name, value in names.items() if value is not None}
    for name, setting in slips.misnamed_values(given):
        raise CheckError(f"{place}: {name} would be ignored; write {CONF_PREFIX}{setting}")
    values = {
        name.removeprefix(CONF_PREFIX): value
        for name, value in given.items()
        if name.startswith(CONF_PREFIX)
    }
    return Layer(values, place, folder, CONF_PREFIX)


def load_settings(folder: Path, layers: Iterable[Layer] = (), file: Path | None = None) -> Settings:
    """Start from `file`, or the nearest one at or above `folder`. A later layer's key wins."""
    first = file_layer(folder, file)
    return merge_layers([first, *layers] if first else layers, first.base if first else folder)


def file_layer(folder: Path, file: Path | None = None) -> Layer | None:
    return _nearest(folder) if file is None else _named(Path(os.path.abspath(file)))


def merge_layers(layers: Iterable[Layer], home: Path) -> Settings:
    """`home` is the folder in which the cache lies by default."""
    raw: dict[str, tuple[Any, Layer]] = {}
    for layer in layers:
        for key, value in layer.values.items():
            name = key.replace("-", "_")
            if name not in _READERS:
                written = layer.prefix + key
                hint = did_you_mean(written, map(layer.spelling, _READERS))
                raise CheckError(f"{layer.place}: unknown setting {written!r}; {hint}")
            raw[name] = (value, layer)
    # Only the winning value is checked, so that a flag can replace a path from another machine.
    values: dict[str, Any] = {"cache_dir": str(home / ".copyfrom_cache")}
    for name, (value, layer) in raw.items():
        try:
            values[name] = _READERS[name](value, layer.base)
        except BadValue as problem:
            raise CheckError(f"{layer.place}: {layer.spelling(name)} {problem}") from None
    settings = Settings(**values)
    for header, package in settings.parameter_columns.items():
        if settings.packages is not None and package not in settings.packages:
            place = raw["parameter_columns"][1].place
            raise CheckError(
                f"{place}: the column {header!r} is tied to {package!r}; add that to packages"
            )
    return settings


def with_conf_additions(
    settings: Settings, path: Iterable[str], env: Mapping[str, str], suppressed: Collection[str]
) -> Settings:
    """Add what `conf.py` does to `sys.path` and the environment, and its `suppress_warnings`."""
    off = {rule: "off" for rule in RULES if is_suppressed(rule, suppressed)}
    return replace(
        settings,
        path=(*settings.path, *path),
        env={**env, **settings.env},
        severity={**settings.severity, **off},
    )


def is_suppressed(warning: str, suppress_warnings: Collection[str]) -> bool:
    return not {"copyfrom", "copyfrom.*", f"copyfrom.{warning}"}.isdisjoint(suppress_warnings)


def _nearest(folder: Path) -> Layer | None:
    for parent in (folder, *folder.parents):
        if not (parent / "copyfrom.toml").is_file():
            for file in slips.misnamed_files(parent):
                raise CheckError(f"{display_path(file)} would be ignored; name it copyfrom.toml")
        for file in (parent / "copyfrom.toml", parent / "pyproject.toml"):
            if file.is_file() and (layer := _read(file)):
                return layer
    return None


def _named(file: Path) -> Layer:
    layer = _read(file)
    if layer is None:
        raise CheckError(f"{display_path(file)} has no [tool.copyfrom] table")
    return layer


def _read(file: Path) -> Layer | None:
    place = display_path(file)
    try:
        text = file.read_text(encoding="utf-8-sig")
        data = tomllib.loads(text)
    except OSError as error:
        raise CheckError(f"{place}: cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise CheckError(f"{place}: is not UTF-8; save it in that encoding") from None
    except tomllib.TOMLDecodeError as error:
        raise CheckError(f"{place}: is not valid TOML: {error}") from None
    tools = data.get("tool")
    in_tool_table = file.name == "pyproject.toml" or (isinstance(tools, dict) and len(data) == 1)
    if in_tool_table:
        for name in slips.misnamed_tables(data):
            raise CheckError(f"{place}: [{name}] would be ignored; write [tool.copyfrom]")
        if not isinstance(tools, dict) or "copyfrom" not in tools:
            return None
        data = tools["copyfrom"]
        if not isinstance(data, dict):
            raise CheckError(f"{place}: tool.copyfrom must be a table")
    for table, key in slips.swallowed_keys(text, in_tool_table):
        raise CheckError(
            f"{place}: {key} stands in the table {table}, so it is no setting; "
            "move it above the first table, or put it in quotes if it belongs there"
        )
    version = data.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise CheckError(
            f"{place}: has settings of version {version!r}, and this release reads version "
            f"{FORMAT_VERSION}; upgrade sphinx-copyfrom"
        )
    return Layer(data, place, file.parent)
