"""Find the places that hold settings, and read each as a layer of values."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import CheckError
from ..core.location import absolute_path, display_path
from . import ignored_settings

CONF_PREFIX = "copyfrom_"
FORMAT_VERSION = 1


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
    for name, setting in ignored_settings.misnamed_values(given):
        raise CheckError(f"{place}: {name} would be ignored; write {CONF_PREFIX}{setting}")
    values = {
        name.removeprefix(CONF_PREFIX): value
        for name, value in given.items()
        if name.startswith(CONF_PREFIX)
    }
    return Layer(values, place, folder, CONF_PREFIX)


def file_layer(folder: Path, file: Path | None = None) -> Layer | None:
    return _nearest(folder) if file is None else _named(Path(absolute_path(file)))


def _nearest(folder: Path) -> Layer | None:
    for parent in (folder, *folder.parents):
        if not (parent / "copyfrom.toml").is_file():
            for file in ignored_settings.misnamed_files(parent):
                raise CheckError(f"{display_path(file)} would be ignored; name it copyfrom.toml")
        for file in (parent / "copyfrom.toml", parent / "pyproject.toml"):
            if file.is_file() and (layer := _read(file)):
                return layer
    return None


def settings_files(folder: Path) -> Iterator[Path]:
    """The settings file of this folder, and then the others of its repository or package."""
    found = False
    for parent in (folder, *folder.parents):
        for file in filter(_holds_settings, (parent / "copyfrom.toml", parent / "pyproject.toml")):
            found = True
            yield file
        if found and any((parent / name).exists() for name in (".git", "pyproject.toml")):
            return


def _holds_settings(file: Path) -> bool:
    try:
        return file.is_file() and (file.name == "copyfrom.toml" or _read(file) is not None)
    except CheckError:  # a mistake matters only in a file that is used
        return False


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
        for name in ignored_settings.misnamed_tables(data):
            raise CheckError(f"{place}: [{name}] would be ignored; write [tool.copyfrom]")
        if not isinstance(tools, dict) or "copyfrom" not in tools:
            return None
        data = tools["copyfrom"]
        if not isinstance(data, dict):
            raise CheckError(f"{place}: tool.copyfrom must be a table")
    for table, key in ignored_settings.swallowed_keys(text, in_tool_table):
        raise CheckError(
            f"{place}: {key} stands in the table {table}, so it is no setting; "
            "move it above the first table, or put it in quotes if it belongs there"
        )
    version = data.pop("version", FORMAT_VERSION)
    if not isinstance(version, int | float) or version < FORMAT_VERSION:
        raise CheckError(
            f"{place}: version must be the number of the settings format, not {version!r}; "
            f"write version = {FORMAT_VERSION}"
        )
    if version != FORMAT_VERSION:
        raise CheckError(
            f"{place}: has settings of version {version!r}, and this release reads version "
            f"{FORMAT_VERSION}; upgrade sphinx-copyfrom"
        )
    return Layer(data, place, file.parent)
