"""One commit in a folder of its own, with the settings and the library that it is built with."""

import json
import os
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.errors import CheckError
from ...core.git import git
from ...core.settings.schema import Settings
from ...engine.configuration import merge_layers, with_conf_additions
from ...engine.engine import Engine
from ...library.installs import label, own_copy_first
from ...library.interpreter import locate
from ...projects.discovery import Project, all_pages, open_project
from ...projects.settings_files import Layer, conf_layer, file_layer
from .environments import PairedLibrary
from .repository import Repository

_TRUSTED = ("packages", "pair_pattern", "pair_library")


@dataclass(frozen=True)
class ChosenLibrary:
    settings: Settings
    package_folders: dict[str, list[str]]  # where each package must be imported from
    description: str


@dataclass(frozen=True)
class Checkout:
    repository: Repository
    commit: str
    folder: Path
    docs: Path  # relative to the folder
    config: Path | None

    @property
    def root(self) -> Path:
        return self.folder / self.docs

    @cached_property
    def project(self) -> Project:
        if not (self.root / "conf.py").is_file():
            raise CheckError(f"commit {self.commit[:10]} has no {self.docs / 'conf.py'}")
        project = open_project(self.root)
        if project.conf.problem:  # Sphinx needs all of it
            raise CheckError(project.conf.problem)
        return project

    def strip_folder(self, text: str) -> str:
        return text.replace(f"{self.folder}{os.sep}", "")

    def strip_folder_in_json(self, data: object) -> object:
        folder = json.dumps(f"{self.folder}{os.sep}")[1:-1]
        return json.loads(json.dumps(data).replace(folder, ""))

    def trusted_settings(self) -> Settings:
        """The settings that a pull request may not change. Works even if `conf.py` is broken."""
        layers = self._file_layers()
        with suppress(CheckError):
            layers.append(self._relocated(conf_layer(self.project.conf.names, self.root)))
        return merge_layers([_subset(layer, _TRUSTED, True) for layer in layers], self.root)

    def settings(self, trusted: Settings, flags: Layer) -> Settings:
        conf = self.project.conf
        own = [*self._file_layers(), self._relocated(conf_layer(conf.names, self.root))]
        layers = [_subset(layer, _TRUSTED, False) for layer in own]
        settings = replace(merge_layers([*layers, flags], self.root), packages=trusted.packages)
        return with_conf_additions(settings, conf, self.root)

    def _file_layers(self) -> list[Layer]:
        layer = file_layer(self.root, self.config)
        if not self.config and not (layer and layer.base.is_relative_to(self.folder)):
            layer = file_layer(self.repository.top.parent)
        return [self._relocated(layer)] if layer else []

    def _relocated(self, layer: Layer) -> Layer:
        """Point paths at the checkout. Untracked ones, such as a venv, point at the work tree."""
        top, base = self.repository.top, layer.base
        base = top / base.relative_to(self.folder) if base.is_relative_to(self.folder) else base

        def place(entry: Any) -> Any:
            if isinstance(entry, list | tuple):
                return list(map(place, entry))
            if not isinstance(entry, str):
                return entry
            there = Path(os.path.abspath(base / os.path.expanduser(entry)))
            return str(self._path_in_checkout(there) or there)

        values = dict(layer.values)
        for key, value in values.items():
            is_program = key == "python" and os.path.dirname(str(value))
            is_folder = key.replace("-", "_") == "pair_library" and str(value).startswith(".")
            if key == "path" or is_program or is_folder:
                values[key] = place(value)
        return replace(layer, values=values)

    def _path_in_checkout(self, path: Path) -> Path | None:
        """The same path inside the checkout; None if it is neither there nor tracked by git."""
        if not path.is_relative_to(self.repository.top):
            return None
        here = self.folder / path.relative_to(self.repository.top)
        return here if here.exists() or self.repository.is_tracked(path) else None

    def library(self, settings: Settings, paired: PairedLibrary | None = None) -> ChosenLibrary:
        packages = self._packages(settings)
        package_folders, descriptions = {}, []
        if paired:
            settings = replace(settings, python=paired.python)
            _, supplied = own_copy_first(settings, packages, paired.folder)
            if not supplied.keys() - sys.stdlib_module_names:  # the pairing would have no effect
                raise CheckError(
                    f"{paired.description} has none of the packages that the pages name "
                    f"({', '.join(packages) or 'none'}), so nothing was built"
                )
            package_folders = {
                name: list(map(os.path.dirname, own)) for name, own in supplied.items()
            }
            packages = [package for package in packages if package not in supplied]
            versions = ", ".join(label(package, places) for package, places in supplied.items())
            also = "" if paired.folder else f" ({versions})"
            descriptions.append(f"paired with {paired.description}{also}")
        located = locate(settings, packages)
        for package in packages:
            places = [Path(place).resolve() for place in located.get(package, ())]
            moved = [here for place in places if (here := self._package_in_checkout(place))]
            package_folders |= {package: [str(place.parent) for place in moved]} if moved else {}
            if moved:
                descriptions.append(f"{package} as this repository has it at {self.commit[:10]}")
            elif places:
                descriptions.append(f"{label(package, located[package])}, as installed")
            else:
                descriptions.append(f"{package} was not found")
        folders = dict.fromkeys(folder for own in package_folders.values() for folder in own)
        settings = replace(settings, path=(*folders, *settings.path))
        return ChosenLibrary(
            settings, package_folders, "; ".join(descriptions) or "none, since no page names one"
        )

    def _packages(self, settings: Settings) -> list[str]:
        if settings.packages is not None:
            return list(settings.packages)
        project = replace(self.project, pages=tuple(all_pages(self.project)))
        with Engine(project, replace(settings, claims=False, run_inline=False)) as engine:
            engine.read()
        pages = engine.documents.values()
        return sorted({r.object_path.partition(".")[0] for page in pages for r in page.references})

    def _package_in_checkout(self, place: Path) -> Path | None:
        """Find a package of this repository in the checkout, and copy its build outputs there."""
        if place.is_relative_to(self.folder):  # it was found through `path`
            place = self.repository.top / place.relative_to(self.folder)
        here = self._path_in_checkout(place)
        if here and not here.exists():
            tracked = git(self.folder, "ls-files", "-z", f":(glob)**/{place.name}/__init__.py")
            if not (moved := sorted(filter(None, tracked.split("\0")), key=len)):
                raise CheckError(
                    f"commit {self.commit[:10]} has no {here}, and the work tree's copy would be "
                    "used in its place; check that commit out and install it, then try again"
                )
            here = (self.folder / moved[0]).parent
        if here and here.is_dir() and place.is_dir():
            for file in self.repository.ignored_files(place):
                target = here / file.relative_to(place)
                if "__pycache__" not in file.parts and file.is_file() and not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, target)
        return here


def _subset(layer: Layer, names: Collection[str], wanted: bool) -> Layer:
    values = {k: v for k, v in layer.values.items() if (k.replace("-", "_") in names) == wanted}
    return replace(layer, values=values)
