"""Which changes a living Sphinx application cannot take in."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from sphinx.application import Sphinx

from ...library.cache.files import is_module
from ...worker.tracing.traces import is_installed

_FOLDER_SETTINGS = (
    "html_extra_path",
    "html_static_path",
    "html_theme_path",
    "locale_dirs",
    "templates_path",
)
_OURS = str(Path(__file__).parents[2])
_real = lru_cache(maxsize=50_000)(os.path.realpath)


def _modules() -> dict[str, str]:
    """The name of each imported module, by its file."""
    files = {}
    for name, module in sys.modules.copy().items():
        with suppress(AttributeError, TypeError):  # `getattr` would wake a lazy module
            if isinstance(file := object.__getattribute__(module, "__dict__").get("__file__"), str):
                files[_real(file)] = name
    return files


def own_modules() -> list[str]:
    """Those that a project's author may edit."""
    elsewhere = (_OURS + os.sep, _real(os.path.dirname(os.__file__)) + os.sep)
    return [
        file for file in _modules() if not file.startswith(elsewhere) and not is_installed(file)
    ]


class Staleness:
    """`folders` hold assets, which Sphinx reads once. `inputs` are what pages were read from."""

    def __init__(self) -> None:
        self.folders: list[str] = []
        self.inputs: set[str] = set()
        self._assets: set[str] = set()
        self._extensions: set[str] = set()
        self._generates_pages = False

    def note(self, app: Sphinx) -> None:
        config, root = app.config, str(app.srcdir)
        entries = [entry for name in _FOLDER_SETTINGS for entry in config[name]]
        self.folders = [_real(os.path.join(root, entry)) for entry in entries]
        pictures = filter(None, (config.html_logo, config.html_favicon))
        self._assets = {_real(os.path.join(root, picture)) for picture in pictures}
        files = {str(file) for files in app.env.dependencies.values() for file in files}
        self.inputs = {_real(os.path.join(root, file)) for file in files} | self._assets
        self._extensions = set(app.extensions)
        self._generates_pages = "sphinx.ext.autosummary" in app.extensions

    def after(self, changed: Iterable[str]) -> Literal["fresh", "warm"] | None:
        """How to start again, if at all. After a warm start, only changed pages are read."""
        modules, how = _modules(), None
        for path in changed:
            if name := modules.get(path):
                # Only autodoc tells Sphinx which pages depend on a module.
                is_extension = any(f"{name}.".startswith(f"{e}.") for e in self._extensions)
                if is_extension or path not in self.inputs:
                    return "fresh"
                how = "warm"
            elif path in self._assets or any(map(Path(path).is_relative_to, self.folders)):
                if not os.path.exists(path):
                    return "fresh"
                how = how if path.endswith(".mo") else "warm"
            elif self._generates_pages and not is_module(path) and _lists_objects(path):
                how = "warm"
        return "warm" if how else None


def _lists_objects(page: str) -> bool:
    """autosummary writes their pages only as Sphinx starts."""
    with suppress(OSError):
        text = Path(page).read_bytes()
        return b"autosummary" in text and bool(re.search(rb"^\s*:toctree:", text, re.MULTILINE))
    return False
