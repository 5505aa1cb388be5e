"""What a project's `conf.py` says, found by running it in a child process."""

from __future__ import annotations

import codecs
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..model import CheckError, display_path
from ..processes import portable_environment
from ..wording import first_line, how_it_ended

_SECONDS = 300
_MARKDOWN_EXTENSIONS = {"myst_parser", "myst_nb"}


@dataclass(frozen=True)
class Conf:
    """`path` and `env` are what it added to `sys.path` and to the environment."""

    names: Mapping[str, Any] = field(default_factory=dict)
    path: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def strings(self, name: str, default: tuple[str, ...] = ()) -> list[str]:
        value = self.names.get(name, default)
        if isinstance(value, str):
            return [value]
        return [str(item) for item in value] if isinstance(value, list | tuple | dict) else []

    @property
    def encoding(self) -> str:
        return str(self.names.get("source_encoding", "utf-8-sig"))

    @property
    def markups(self) -> dict[str, str]:
        """Each suffix of a page, with `rst` or `markdown`."""
        has_markdown = _MARKDOWN_EXTENSIONS.intersection(self.strings("extensions"))
        kinds = self.names.get("source_suffix")
        if not isinstance(kinds, dict):
            kinds = dict.fromkeys(self.strings("source_suffix", (".rst",)))
        markups = {".md": "markdown"} if has_markdown else {}
        for suffix, kind in kinds.items():
            if kind in ("markdown", "myst", "myst-nb") and suffix != ".ipynb":
                markups[suffix] = "markdown"
            elif kind == "restructuredtext":
                markups[suffix] = "rst"
            elif kind is None and suffix != ".ipynb":
                markups.setdefault(suffix, "rst")
        return markups


WITHOUT_SPHINX = Conf(
    {
        "extensions": ["myst_parser"],
        "myst_enable_extensions": ["colon_fence"],
        "exclude_patterns": [
            f"{where}{name}"
            for name in (".*", "_build", "node_modules", "site-packages")
            for where in ("", "**/")
        ],
    }
)
"""Stands in for the `conf.py` of a folder that has none."""


def run_conf(folder: Path) -> Conf:
    file, child = folder / "conf.py", Path(__file__).with_name("conf_child.py")
    place = display_path(file)
    with tempfile.TemporaryDirectory(prefix="copyfrom-") as scratch:
        answer = Path(scratch, "conf.json")
        try:
            status = subprocess.run(
                [sys.executable, "-P", child, file, answer],
                cwd=folder,
                env=portable_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_SECONDS,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            raise CheckError(f"{place} did not finish within {_SECONDS} s") from None
        if not answer.exists():
            raise CheckError(f"{place} could not be run: its process {how_it_ended(status)}")
        result = json.loads(answer.read_text(encoding="utf-8"))
    if "error" in result:
        raise CheckError(f"{place}:{result['line']}: {first_line(result['error'])}")
    path = tuple(os.path.abspath(folder / entry) for entry in result["path"])
    conf = Conf(result["names"], path, result["env"])
    try:
        codecs.lookup(conf.encoding)
    except LookupError:
        raise CheckError(f"{place}: source_encoding {conf.encoding!r} is unknown") from None
    return conf
