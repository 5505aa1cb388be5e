"""Which tool runs a page or a module. Each example keeps the meaning of its own tool."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...core.settings.presets import PRESETS
from ...core.settings.schema import SETTINGS, Settings
from ...core.settings.values import DOCTEST_FLAGS
from ...examples.example import Item
from ...library.answers import Collected, Unavailable
from ..base import Context

_NOTHING = Collected({}, (), (), False)
# The settings that make up a tool's meaning.
_MEANING = {key.replace("-", "_") for preset in PRESETS.values() for key in preset} - {
    "run_autodoc",
    "run_docstrings",
    "run_inline",
    "source_docstrings",
}


class Run(NamedTuple):
    context: Context  # with the tool's settings
    item: Item | None = None  # if pytest collects the file
    skip: str | None = None


def ask_pytest(context: Context) -> Collected | Unavailable:
    settings = context.settings
    if settings.pytest is None or not settings.run:
        return _NOTHING
    return context.library.collected(pytest_package(settings))


def pytest_package(settings: Settings) -> str:
    """pytest is loaded once, beside this package."""
    return (*settings.own_packages, "builtins")[0]


def collected(context: Context) -> Collected:
    answer = ask_pytest(context)
    return answer if isinstance(answer, Collected) else _NOTHING


def runs_of_page(page: str, is_in_docs: bool, context: Context) -> list[Run]:
    """Sphinx and pytest may both run a page, each its own blocks."""
    found, settings = collected(context), context.settings
    file = os.path.relpath(page, settings.pytest[0]) if settings.pytest and page else ""
    if file not in found.files:
        own = context.once(_outside_the_tool, None)
        return [Run(own, skip="pytest ignores this page" if file in found.ignored else None)]
    is_sphinx_too = is_in_docs and settings.like == "sphinx-doctest"
    return [_under_pytest(file, context), *[Run(context)] * is_sphinx_too]


def run_of_module(module: str, context: Context) -> Run:
    file = context.once(_files_by_module, None).get(module)
    return _under_pytest(file, context) if file else Run(context.once(_outside_the_tool, None))


def is_ignored_by_pytest(module: str, context: Context) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in context.once(_ignored, None))


def _files_by_module(_: None, context: Context) -> dict[str, str]:
    return dict(_with_module_names(collected(context).files, context.settings))


def _ignored(_: None, context: Context) -> list[str]:
    return [name for name, _ in _with_module_names(collected(context).ignored, context.settings)]


def _with_module_names(files: Iterable[str], settings: Settings) -> Iterator[tuple[str, str]]:
    """Names are compared, since pytest may read a checkout while we import an installed copy."""
    for file in (file for file in files if Path(file).suffix in ("", ".py")):
        parts = [part for part in Path(file).with_suffix("").parts if part != "__init__"]
        starts = (at for at, part in enumerate(parts) if part in settings.own_packages)
        yield from ((".".join(parts[at:]), file) for at in starts)


def _outside_the_tool(_: None, context: Context) -> Context:
    """A file that pytest's plugin passes over was not written for it, so ours is its meaning."""
    settings = context.settings
    if settings.like not in {found["tool"] for found in collected(context).files.values()}:
        return context
    kinds = settings.run_blocks or ()
    if "scripts" in kinds:
        kinds = ("doctest", "prompts", "text", "whole-scripts", *_beside_any_tool(settings))
    own = replace(without_a_tool(settings), run_blocks=kinds, doctest_flags=settings.doctest_flags)
    return context.with_settings(own)


def without_a_tool(settings: Settings) -> Settings:
    return replace(_with_meaning_of(None, settings), share_names="page")


def _under_pytest(file: str, context: Context) -> Run:
    found = collected(context).files[file]
    return Run(context.once(_with_tool, found["tool"]), Item(file, found["test_file"], "", 0))


def _with_tool(tool: str, context: Context) -> Context:
    settings, like = context.settings, "doctest" if tool == "xdoctest" else tool
    if tool == "doctest" and settings.like in ("doctestplus", "scipy-doctest"):
        tool = like = settings.like  # its plugin is not installed, or no longer
    if like != settings.like:
        settings = _with_meaning_of(like, settings)
    if like in ("doctest", "doctestplus"):
        flags = (
            *filter(DOCTEST_FLAGS.__contains__, collected(context).flags),
            *settings.doctest_flags,
        )
        settings = replace(settings, doctest_flags=tuple(dict.fromkeys(flags)))
    return context.with_settings(
        replace(settings, strict_prompts=False) if tool != like else settings
    )


def _with_meaning_of(like: str | None, settings: Settings) -> Settings:
    """As if `like` had this value, and the user had changed nothing that it brings."""
    defaults = Settings()
    values: dict[str, Any] = {name: getattr(defaults, name) for name in _MEANING}
    preset = {key.replace("-", "_"): value for key, value in PRESETS.get(like or "", {}).items()}
    for setting in (s for s in SETTINGS if s.name in _MEANING & preset.keys()):
        values[setting.name] = setting.metadata["read"](preset[setting.name], Path())
    if like and "whole-scripts" in (settings.run_blocks or ()):
        values["run_blocks"] += ("whole-scripts",)
    if cells := _beside_any_tool(settings):
        values["run_blocks"] = (*(values["run_blocks"] or ("doctest", "prompts")), *cells)
    return replace(settings, like=like, **values)


def _beside_any_tool(settings: Settings) -> tuple[str, ...]:
    """The kinds that a build runs, whichever tool runs the other examples."""
    return tuple(kind for kind in settings.run_blocks or () if kind in ("cells", "files"))
