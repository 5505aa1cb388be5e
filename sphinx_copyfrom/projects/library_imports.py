"""Let `conf.py` and Sphinx import what only the `path` and `python` settings lead to."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, Self

from ..core.errors import CheckError
from ..core.processes import portable_environment
from ..core.settings import values
from ..worker import BOOT_SCRIPT
from .conf_syntax import literal_values
from .settings_files import CONF_PREFIX, Layer, file_layer

_SECONDS = 30


@dataclass(frozen=True)
class LibraryFinder:
    """Put it last in `sys.meta_path`, so that Sphinx keeps the packages installed beside it."""

    python: str = sys.executable
    path: tuple[str, ...] = ()

    @classmethod
    def of(cls, docs: Path, config: Path | None, flags: Layer | None) -> Self:
        """From the settings as far as they are known before `conf.py` has run."""
        written = literal_values(docs / "conf.py")
        own = {name: written.get(CONF_PREFIX + name) for name in ("python", "path")}
        layers = [Layer(own, "", docs), flags]
        with suppress(CheckError):  # mistakes are reported when the settings are loaded
            layers.insert(0, file_layer(docs, config))
        found: dict[str, Any] = {}
        for layer in filter(None, layers):
            for name, read in (("python", values.interpreter), ("path", values.folders)):
                with suppress(values.BadValue):
                    if layer.values.get(name) is not None:
                        found[name] = read(layer.values[name], layer.base)
        return cls(**found)

    @cached_property
    def folders(self) -> list[str]:
        return [*self.path, *(() if self.python == sys.executable else _search_path(self.python))]

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self.folders) if path is None else None

    def find_distributions(self, context: Any) -> Iterable[Any]:
        """For `importlib.metadata`."""
        if "path" in vars(context):
            return ()
        # Not through `PathFinder`, from which the backport of that module removes the method.
        from importlib.metadata import MetadataPathFinder

        own = type(context)(name=context.name, path=self.folders)
        return MetadataPathFinder.find_distributions(own)


def _search_path(python: str) -> list[str]:
    """Without its standard library, which may be of another version."""
    with suppress(OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        answer = subprocess.run(
            [python, BOOT_SCRIPT, "inspection.probe"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=portable_environment(),
            timeout=_SECONDS,
            check=False,
        )
        return [
            entry
            for entry in json.loads(answer.stdout.splitlines()[-1])["path"]
            if os.path.basename(entry) not in ("lib-dynload", "DLLs")
            and not os.path.isfile(os.path.join(entry, "os.py"))
        ]
    return []
