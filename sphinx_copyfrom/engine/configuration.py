"""Combine a settings file, `conf.py` and flags into the settings of one project."""

import glob
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..checks.registry import RULES
from ..core.errors import CheckError
from ..core.settings.presets import PRESETS, SPHINX_FLAGS
from ..core.settings.schema import SETTINGS, Settings
from ..core.settings.values import DOCTEST_FLAGS, BadValue
from ..core.wording import did_you_mean
from ..projects.conf import Conf
from ..projects.discovery import Project, all_pages, find_projects
from ..projects.layout import builds_a_package, project_root
from ..projects.scripts import gallery_of
from ..projects.settings_files import Layer, conf_layer, file_layer
from .found_settings import found_settings
from .warnings import partial_conf, shadowed_settings

StrPath = str | os.PathLike[str]
_READERS = {field.name: field.metadata["read"] for field in SETTINGS}


def load_settings(folder: Path, layers: Iterable[Layer] = (), file: Path | None = None) -> Settings:
    """Start from `file`, or the nearest one at or above `folder`. A later layer's key wins."""
    first = file_layer(folder, file)
    return merge_layers([first, *layers] if first else layers, first.base if first else folder)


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
    if "like" in raw:
        tool, layer = raw["like"]
        preset = PRESETS.get(str(tool).lower(), {})
        raw = {key.replace("-", "_"): (value, layer) for key, value in preset.items()} | raw
    # Only the winning value is checked, so that a flag can replace a path from another machine.
    values: dict[str, Any] = {"cache_dir": str(home / ".copyfrom_cache")}
    for name, (value, layer) in raw.items():
        try:
            values[name] = _READERS[name](value, layer.base)
        except BadValue as problem:
            raise CheckError(f"{layer.place}: {layer.spelling(name)} {problem}") from None
    settings = Settings(**values, given=frozenset(raw))
    if settings.working_copy and settings.working_dir:
        layer = raw["working_dir"][1]
        both = f"{layer.spelling('working_dir')} and {layer.spelling('working_copy')}"
        raise CheckError(f"{layer.place}: {both} are both set; remove one")
    for rule in sorted(settings.severity.keys() - RULES.keys()):
        layer = raw["severity"][1]
        mistake = f"names the unknown rule {rule!r}; {did_you_mean(rule, RULES)}"
        raise CheckError(f"{layer.place}: {layer.spelling('severity')} {mistake}")
    for header, package in settings.parameter_columns.items():
        if settings.packages is not None and package not in settings.packages:
            place = raw["parameter_columns"][1].place
            raise CheckError(
                f"{place}: the column {header!r} is tied to {package!r}; add that to packages"
            )
    return settings


def with_conf_additions(settings: Settings, conf: Conf, root: Path) -> Settings:
    """Add what `conf.py` does to `sys.path` and the environment, its flags and its suppressions.

    The pages that a gallery generates are left out, since its scripts are checked themselves.
    """
    return replace(
        settings,
        path=(
            *settings.path,
            *(os.path.abspath(root / entry) for entry in conf.strings("doctest_path")),
            *conf.path,
        ),
        cache_dir=_cache_dir(settings, conf, root),
        doctest_flags=_doctest_flags(settings, conf),
        exclude=(*settings.exclude, *map(glob.escape, map(str, gallery_of(root, conf).outputs))),
        env={**conf.env, **settings.env},
        severity={**settings.severity, **dict.fromkeys(filter(conf.suppresses, RULES), "off")},
    )


def _cache_dir(settings: Settings, conf: Conf, root: Path) -> str | None:
    """`mkdocs serve` would build again after each write to a cache among its pages."""
    folder = settings.cache_dir
    if conf.site and folder and "cache_dir" not in settings.given and Path(folder).parent == root:
        return os.path.normpath(root / conf.site.file / ".." / Path(folder).name)
    return folder


def _doctest_flags(settings: Settings, conf: Conf) -> tuple[str, ...]:
    """`doctest_default_flags` replaces Sphinx's own, and the project's setting adds to it."""
    bits, own = conf.names.get("doctest_default_flags"), settings.doctest_flags
    is_sphinx = settings.like == "sphinx-doctest"
    if not isinstance(bits, int):
        # A project that asks for one more flag does not mean to give up `...`.
        return (*own, "ELLIPSIS") if is_sphinx and "ELLIPSIS" not in own else own
    import doctest  # slow, and seldom needed

    named = [name for name in DOCTEST_FLAGS if bits & doctest.OPTIONFLAGS_BY_NAME.get(name, 0)]
    return (*named, *(() if is_sphinx and own == SPHINX_FLAGS else own))


def project_settings(project: Project, config: StrPath | None, flags: Layer) -> Settings:
    layers = [conf_layer(project.conf.names, project.root), flags]
    settings = load_settings(project.root, layers, Path(config) if config else None)
    if not (config or file_layer(project.root) or layers[0].values):
        settings = _with_found_settings(project, flags)
    return with_conf_additions(settings, project.conf, project.root)


def _with_found_settings(project: Project, flags: Layer) -> Settings:
    """The packages that are found limit no reference, as the `packages` setting would."""
    root = project_root(project.root)

    def load(values: dict[str, Any]) -> Settings:
        return merge_layers([Layer(values, "the project's layout", root), flags], project.root)

    if project.root != root and not all_pages(project):  # more likely a slip than a docs folder
        return load({})
    found = found_settings(root, project, load)
    packages = tuple(found.pop("packages", ()))
    return replace(load(found), found_packages=packages)


def open_projects(
    paths: Sequence[StrPath], config: StrPath | None, flags: Layer, tags: Collection[str] = ()
) -> tuple[list[tuple[Project, Settings]], list[str]]:
    """The projects under these paths with their settings, and warnings about the search.

    Every command and pytest start here, so they all find the same projects.
    """

    def has_other_sources(project: Project) -> bool:
        """Whether a project with no page under the paths has anything else to check."""
        if project.other_pages and not project.notebooks:
            return False
        own = project_settings(project, config, flags)
        # A folder with no pages is more likely a mistyped path, unless it is the project itself.
        is_project = project.root == Path.cwd() or builds_a_package(project.root)
        has_more = not project.other_pages and (
            own.extra_pages or own.run_docstrings or (own.found_packages and is_project)
        )
        return bool(has_more or (project.notebooks and own.reads_programs))

    file = Path(config) if config else None
    projects, warnings = find_projects(paths, tags, has_other_sources, file, flags)
    warnings += (warning.text for project in projects for warning in partial_conf(project))
    found = [(project, project_settings(project, config, flags)) for project in projects]
    if config is None:
        warnings += dict.fromkeys(w.text for p in projects for w in shadowed_settings(p))
    return _without_repeats(found), warnings


def _without_repeats(found: list[tuple[Project, Settings]]) -> list[tuple[Project, Settings]]:
    """Drop a folder with no pages, such as `tests`, if another project has all its sources."""

    def sources(settings: Settings) -> object:
        return settings.packages, settings.run_docstrings, settings.extra_pages

    covered = [sources(own) for project, own in found if project.pages and project.is_whole]
    kept = []
    for project, own in found:
        if project.pages or project.notebooks or sources(own) not in covered:
            kept.append((project, own))
            covered += [] if project.pages else [sources(own)]
    return kept
