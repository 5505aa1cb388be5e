"""Find settings that would be silently ignored because of a typo or a wrong place."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..core.settings.schema import SETTINGS

_NAMES = {field.name for field in SETTINGS}
_OURS = r"(?i)(?:sphinx.)?copy.?from"
_ANY_NAME = "|".join(name.replace("_", "[-_]") for name in _NAMES)
_BARE_SETTING = re.compile(rf"^[ \t]*(?:{_ANY_NAME})(?=[ \t]*=)", re.MULTILINE)
_MARK = "--written-bare"
_ANY_CASE = "[Cc][Oo][Pp][Yy][Ff][Rr][Oo][Mm].[Tt][Oo][Mm][Ll]"


def misnamed_files(folder: Path) -> list[Path]:
    return [*folder.glob(_ANY_CASE), *folder.glob(f".{_ANY_CASE}")]


def misnamed_tables(data: Mapping[str, Any]) -> Iterator[str]:
    for outer, table in data.items():
        if re.fullmatch(_OURS, outer):
            yield outer
        elif outer.lower() in ("tool", "tools") and isinstance(table, dict):
            names = (f"{outer}.{name}" for name in table if re.fullmatch(_OURS, name))
            yield from (name for name in names if name != "tool.copyfrom")


def misnamed_values(names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each misspelt setting in a `conf.py`, with the setting that was meant."""
    for name in names:
        match = re.fullmatch(rf"{_OURS}_(\w+)", name)
        if name == "copy_from_path" or not match:  # probably the project's own variable
            continue
        if (setting := match[1].lower()) in _NAMES and f"copyfrom_{setting}" not in names:
            yield name, setting


def swallowed_keys(text: str, in_tool_table: bool) -> Iterator[tuple[str, str]]:
    """Find settings that ended up in a subtable by mistake. Quoted keys are taken as intended."""
    # Headers have many spellings, so let the parser say where each marked key ends up.
    data = tomllib.loads(_BARE_SETTING.sub(rf"\g<0>{_MARK}", text))
    for table, keys in (data["tool"]["copyfrom"] if in_tool_table else data).items():
        if isinstance(keys, dict) and not table.endswith(_MARK):
            yield from ((table, key.removesuffix(_MARK)) for key in keys if key.endswith(_MARK))
