"""The settings dataclass. The manual's table of settings is generated from it."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..globs import matches_path
from . import values
from .presets import PRESETS


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _setting(default: Any, read: values.Reader, shown: str, meaning: str) -> Any:
    about = {"read": read, "default": shown, "meaning": meaning}
    return field(default_factory=lambda: default, metadata=about)


def _switch(default: bool, meaning: str) -> Any:
    """Turns checks on. The commands that check pages get the flags --NAME and --no-NAME for it."""
    about = {"read": values.switch, "default": f"`{str(default).lower()}`", "meaning": meaning}
    return field(default=default, metadata={**about, "is_switch": True})


@dataclass(frozen=True, kw_only=True)
class Settings:
    like: str | None = _setting(
        None,
        values.one_of(*PRESETS),
        "none",
        "Run and match as this tool does: `sphinx-doctest`, `doctest`, `doctestplus`, "
        "`scipy-doctest`, `sybil`, `pytest-examples` or `markdown`.",
    )
    pytest: tuple[str, ...] | None = _setting(
        None,
        values.command,
        "none",
        "The arguments with which pytest runs examples. Those that it collects get its fixtures, "
        "flags and filters.",
    )
    python: str = _setting(
        sys.executable,
        values.interpreter,
        "this interpreter",
        "The interpreter that has the library: 3.9 or newer, with nothing of ours installed.",
    )
    path: tuple[str, ...] = _setting(
        (),
        values.folders,
        "none",
        "Folders put on its `sys.path`, before those that `conf.py` adds.",
    )
    packages: tuple[str, ...] | None = _setting(
        None,
        values.packages,
        "those that references name",
        "The only top-level packages that a page may name.",
    )
    exclude: tuple[str, ...] = _setting(
        (), values.globs_left_out, "none", "Globs of pages, modules and folders that are left out."
    )
    extra_pages: tuple[str, ...] = _setting(
        (), values.globs, "none", "Globs of pages outside the docs folder, such as the README."
    )
    run: bool = _switch(True, "Run the examples.")
    setup: str = _setting("", values.text, "none", "Python code run before each example.")
    env: Mapping[str, str | None] = _setting(
        {}, values.variables, "none", "Table of environment variables, set before the import."
    )
    timeout: float = _setting(
        60.0,
        values.seconds,
        "`60`",
        "Seconds for each example. An import gets as long, and at least 15.",
    )
    jobs: int = _setting(usable_cores(), values.job_count, "the usable cores", "Examples at once.")
    isolation: str = _setting(
        "auto",
        values.one_of("auto", "fork", "spawn"),
        "`auto`",
        "`fork` imports once and forks for each example; `spawn` starts an interpreter for each. "
        "`auto` is `fork` on Linux and `spawn` elsewhere.",
    )
    network: bool = _setting(
        False, values.switch, "`false`", "Let examples connect beyond loopback."
    )
    tolerance: float | None = _setting(
        None,
        values.tolerance,
        "the last digits of a float; none with `like`",
        "The relative difference that floats may have. 0 compares numbers as text.",
    )
    rewrite: Mapping[str, str] = _setting(
        {},
        values.rewrites,
        "none",
        "Table of regular expression to replacement, applied to written and real output alike.",
    )
    skip: Mapping[str, str] = _setting(
        {},
        values.skips,
        "none",
        "Table of glob to reason. Examples whose target or page matches are shown and not run. "
        "A key that ends in `#` and a hash skips one script or statement.",
    )
    severity: Mapping[str, str] = _setting(
        {}, values.severities, "per rule", "Table of rule to `error`, `warning`, `note` or `off`."
    )
    cache_dir: str | None = _setting(
        None,
        values.folder_or_off,
        "`.copyfrom_cache`",
        "Where results are kept, or `false`. The default lies beside the settings file, "
        "or else in the docs folder.",
    )
    strict_cache: bool = _setting(
        False,
        values.switch,
        "`false`",
        "Reuse no result once any file of the library has changed. This suits release builds.",
    )
    repeat: int = _setting(
        1, values.job_count, "`1`", "Run each example this many times, to find flaky ones."
    )
    baseline: str | None = _setting(
        None, values.file_or_off, "none", "A file of known findings, which then fail nothing."
    )
    claims: bool = _switch(True, "Check signatures, lists, tables and stated defaults.")
    ignore_parameters: tuple[str, ...] = _setting(
        (), values.words, "none", "Parameters that pages may omit."
    )
    parameter_columns: Mapping[str, str] = _setting(
        {},
        values.text_table,
        "none",
        "Table of column header to the package whose parameters it lists.",
    )
    usage: bool = _switch(True, "Check the names and calls in prose and in code, by reading them.")
    ignore_names: tuple[str, ...] = _setting(
        (), values.words, "none", "Globs of dotted names that pages mention on purpose."
    )
    usage_exclude: tuple[str, ...] = _setting(
        (),
        values.globs_left_out,
        "none",
        "Globs of pages that `usage` leaves out, such as a changelog.",
    )
    dtypes: bool = _switch(False, "Also try the dtypes that descriptions of parameters promise.")
    skip_dtypes: Mapping[str, str] = _setting(
        {},
        values.dtype_skips,
        "none",
        'Table of `"target glob:dtype"` to reason. Those promises are not tried.',
    )
    dtype_cast: str = _setting(
        "",
        values.cast_expression,
        "`astype` or `to`",
        "A Python expression that casts the array `x` to the dtype whose name is `dtype`.",
    )
    run_inline: bool = _switch(False, "Also run the examples that are written in pages.")
    run_autodoc: bool = _switch(
        False,
        "With `run-inline`, also run the docstrings that autodoc shows, as part of their page.",
    )
    run_docstrings: bool = _switch(False, "Also run every docstring of `packages`.")
    source_docstrings: bool = _setting(
        False,
        values.switch,
        "`false`",
        "With `run-docstrings`, also run those that only the source has, such as an attribute's.",
    )
    run_blocks: tuple[str, ...] | None = _setting(
        None,
        values.some_of(
            "doctest", "testcode", "prompts", "scripts", "whole-scripts", "text", "cells", "files"
        ),
        "`doctest` and `prompts`",
        "The kinds of block that run: `doctest`, `testcode`, `prompts`, `scripts`, "
        "`whole-scripts`, `text`, `cells` and `files`.",
    )
    script_languages: tuple[str, ...] = _setting(
        (), values.words, "every name of Python", "The only languages whose `scripts` run."
    )
    share_names: str = _setting(
        "group",
        values.one_of("group", "page", "file", "block"),
        "`group`",
        "Where names are shared: in a `group`, a `page`, a `file` of any kind, or a `block`.",
    )
    strict_prompts: bool = _setting(
        False,
        values.switch,
        "`false`",
        "Read prompts as doctest does: output ends at a blank line, and all of it must be written.",
    )
    output_comments: bool = _setting(
        False, values.switch, "`false`", "Compare what a script prints with its `#>` comments."
    )
    doctest_flags: tuple[str, ...] = _setting(
        (),
        values.some_of(*values.DOCTEST_FLAGS),
        "none",
        "Flags for every example, such as `NUMBER`.",
    )
    module_name: str = _setting(
        "__main__",
        values.text,
        "`__main__`",
        'The `__name__` that a page\'s code sees, or `""` for none.',
    )
    prompt_module_name: str = _setting(
        "", values.text, "none", "Where a page has no `__name__`, the one that its prompts see."
    )
    cleanup: str = _setting(
        "", values.text, "none", "Python code run after the blocks of each page or docstring."
    )
    working_copy: str | None = _setting(
        None,
        values.folder,
        "none",
        "Each example starts in a copy of this folder, and not in an empty one.",
    )
    working_dir: str | None = _setting(
        None,
        values.folder,
        "none",
        "Examples start in this folder itself, and may change and delete its files.",
    )
    pair_pattern: str | None = _setting(
        None,
        values.pattern_with_a_group,
        "none",
        "A regular expression whose one group finds a library change in a pull request's text.",
    )
    pair_library: str | None = _setting(
        None,
        values.template,
        "none",
        "The requirement that installs that change, with `{}` for what the group found.",
    )

    # These two are no settings.
    given: frozenset[str] = frozenset()  # the names of those that the user has set
    found_packages: tuple[str, ...] = ()  # in a project with no settings, those that it holds

    @property
    def own_packages(self) -> tuple[str, ...]:
        """Those whose docstrings are checked, whether or not a page shows them."""
        return self.found_packages if self.packages is None else self.packages

    @property
    def tool(self) -> str | None:
        """The one whose matching is used. Of doctest's kin, only xdoctest reads prompts loosely."""
        return "xdoctest" if self.like == "doctest" and not self.strict_prompts else self.like

    @property
    def reads_programs(self) -> bool:
        """Whether notebooks and scripts are opened."""
        is_run = self.run and not {"cells", "files"}.isdisjoint(self.run_blocks or ())
        return self.usage or is_run

    def excludes(self, path: Path) -> bool:
        return matches_path(path, self.exclude)


SETTINGS = [setting for setting in fields(Settings) if setting.metadata]
