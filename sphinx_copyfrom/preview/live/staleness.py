"""Decide which file changes need a restart of Sphinx."""

import os
import re
import sys
from collections.abc import Collection, Container, Iterable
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
        with suppress(AttributeError, TypeError):  # `getattr` would import a lazy module
            if isinstance(file := object.__getattribute__(module, "__dict__").get("__file__"), str):
                files[_real(file)] = name
    return files


def own_modules() -> list[str]:
    """The files of imported modules, except ours, the standard library's and installed ones."""
    elsewhere = (_OURS + os.sep, _real(os.path.dirname(os.__file__)) + os.sep)
    return [
        file for file in _modules() if not file.startswith(elsewhere) and not is_installed(file)
    ]


class RestartDetector:
    def __init__(self) -> None:
        self.folders: list[str] = []  # templates and static files, which Sphinx reads once
        self.inputs: set[str] = set()  # files that pages depend on
        self._assets: set[str] = set()
        self._extensions: set[str] = set()
        self._generates_pages = False
        self._root = ""

    def update(self, app: Sphinx) -> None:
        config, root = app.config, str(app.srcdir)
        entries = [entry for name in _FOLDER_SETTINGS for entry in config[name]]
        self.folders = [_real(os.path.join(root, entry)) for entry in entries]
        pictures = filter(None, (config.html_logo, config.html_favicon))
        self._assets = {_real(os.path.join(root, picture)) for picture in pictures}
        files = {str(file) for files in app.env.dependencies.values() for file in files}
        self.inputs = {_real(os.path.join(root, file)) for file in files} | self._assets
        self._root, self._extensions = _real(root), set(app.extensions)
        self._generates_pages = "sphinx.ext.autosummary" in app.extensions

    def setup_files(self) -> list[str]:
        """The files and folders that may bear on any page."""
        own, names = own_modules(), _modules()
        modules = (file for file in own if self._bears_on_all(file, names.get(file, "")))
        return [*modules, *self.folders, *self._assets]

    def _bears_on_all(self, file: str, module: str) -> bool:
        # Only autodoc tells Sphinx which pages depend on a module.
        is_extension = any(f"{module}.".startswith(f"{name}.") for name in self._extensions)
        return is_extension or file not in self.inputs

    def restart_kind(self, changed: Iterable[str]) -> Literal["fresh", "warm"] | None:
        """None if no restart is needed. "fresh" rereads all pages, "warm" only changed ones."""
        modules, how = _modules(), None
        for path in changed:
            if name := modules.get(path):
                if self._bears_on_all(path, name):
                    return "fresh"
                how = "warm"
            elif path in self._assets or any(map(Path(path).is_relative_to, self.folders)):
                if not os.path.exists(path):
                    return "fresh"
                how = how if path.endswith(".mo") else "warm"
            elif (
                self._may_add_stubs(path)
                or self._may_bear_on_a_package(path, modules)
                or _is_in_a_half_imported_package(path, modules)
            ):
                how = "warm"
        return "warm" if how else None

    def _may_add_stubs(self, path: str) -> bool:
        return self._generates_pages and not is_module(path) and _generates_stubs(path)

    def _may_bear_on_a_package(self, path: str, modules: Container[str]) -> bool:
        """Whether it is a data file of a package that Sphinx has imported, or a module to list.

        A package reads its data at import, and autosummary looks for modules only at start-up.
        """
        if Path(path).is_relative_to(self._root) or path in self.inputs:
            return False
        is_inside = any(str(folder / "__init__.py") in modules for folder in Path(path).parents)
        return is_inside and (self._generates_pages or not is_module(path))


def _is_in_a_half_imported_package(path: str, modules: Collection[str]) -> bool:
    """A failed import leaves some submodules loaded, and they would spoil the next try."""
    packages = (own for own in Path(path).parents if (own / "__init__.py").exists())
    failed = tuple(f"{own}{os.sep}" for own in packages if str(own / "__init__.py") not in modules)
    return any(file.startswith(failed) for file in modules)


def _generates_stubs(page: str) -> bool:
    """Whether a page makes autosummary generate stubs, which it does only at start-up."""
    with suppress(OSError):
        text = Path(page).read_bytes()
        return b"autosummary" in text and bool(re.search(rb"^\s*:toctree:", text, re.MULTILINE))
    return False
