"""What a project's `conf.py` says."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

EXTENSION, MARKDOWN_EXTENSION = "sphinx_copyfrom", "copyfrom"
FORMAT_NAMES = ("nb_custom_formats", "nbsphinx_custom_formats")  # the suffixes of text notebooks
# These decide what a page's text means.
SYNTAX_NAMES = (
    *FORMAT_NAMES,
    "myst_commonmark_only",
    "myst_disable_syntax",
    "myst_enable_extensions",
    "myst_fence_as_directive",
    "myst_gfm_only",
    "plot_basedir",
    "primary_domain",
    "source_encoding",
    "suppress_warnings",  # MyST leaves a suppressed warning out of the doctree
)
EXCLUDING_NAMES = ("exclude_patterns", "templates_path", "html_static_path", "html_extra_path")
# Those of sphinx.ext.doctest. Only what conf.py sets counts; `like` supplies their defaults.
DOCTEST_NAMES = (
    "doctest_default_flags",
    "doctest_global_cleanup",
    "doctest_global_setup",
    "doctest_path",
    "doctest_test_doctest_blocks",
)
# Those of the extensions that run notebooks, galleries and plots.
_CELL_NAMES = (
    "ipython_execlines",
    "nb_execution_allow_errors",
    "nb_execution_excludepatterns",
    "nb_execution_mode",
    "nbsphinx_allow_errors",
    "nbsphinx_execute",
    "plot_pre_code",
    "plot_working_directory",
    "sphinx_gallery_conf",
)
CONF_NAMES = (
    *_CELL_NAMES,
    *SYNTAX_NAMES,
    *EXCLUDING_NAMES,
    *DOCTEST_NAMES,
    "autoclass_content",
    "autodoc_default_options",
    "autodoc_inherit_docstrings",
    "autodoc_member_order",
    "extensions",
    "include_patterns",
    "rst_epilog",
    "rst_prolog",
    "source_suffix",
)
_EXAMPLE = re.compile(r">>>|copy-from|\.\. +(test\w+|doctest|code\S*|include) ?::", re.IGNORECASE)
_LOADS_AUTODOC = re.compile(r"sphinx\.ext\.(apidoc|autodoc|autosummary|napoleon)")
_MARKDOWN_EXTENSIONS = {"myst_parser", "myst_nb"}


@dataclass(frozen=True)
class SphinxOptions:
    """What `sphinx-build` takes as -b, -D and -t."""

    builder: str = "html"
    overrides: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Site:
    """The settings of MkDocs, ProperDocs or Zensical. Its paths start at the docs folder."""

    file: str
    builder: str
    output: str
    extensions: tuple[str, ...]
    left_out: str  # patterns of pages, as in .gitignore
    snippet_bases: tuple[str, ...]  # where `--8<--` looks for files; nowhere if it is off
    include_bases: tuple[str, ...]  # the same for `{! file !}`
    watched: tuple[str, ...]


@dataclass(frozen=True)
class Conf:
    """`path` and `env` are what `conf.py` did to `sys.path` and to the environment."""

    names: Mapping[str, Any] = field(default_factory=dict)
    path: tuple[str, ...] = ()
    env: Mapping[str, str | None] = field(default_factory=dict)
    tags: tuple[str, ...] = ()  # those that it was given
    problem: str | None = None  # the first statement that failed, as "docs/conf.py:3: Error: ..."
    lost: tuple[str, ...] = ()  # those of `names` that may be wrong or missing for that reason
    site: Site | None = None  # if another builder than Sphinx makes the pages

    @property
    def is_sphinx(self) -> bool:
        return self is not WITHOUT_SPHINX and self.site is None

    def strings(self, name: str, default: tuple[str, ...] = ()) -> list[str]:
        value = self.names.get(name, default)
        if isinstance(value, str):
            return [value]
        return [str(item) for item in value] if isinstance(value, list | tuple | dict) else []

    def suppresses(self, warning: str) -> bool:
        spellings = {"copyfrom", "copyfrom.*", f"copyfrom.{warning}"}
        return not spellings.isdisjoint(self.strings("suppress_warnings"))

    @property
    def loads_us(self) -> bool:
        if self.site:
            return MARKDOWN_EXTENSION in self.site.extensions
        return EXTENSION in self.strings("extensions")

    @property
    def adds_examples(self) -> bool:
        """Whether the text that it adds to each page may hold code or a reference."""
        return any(map(_EXAMPLE.search, self.strings("rst_prolog") + self.strings("rst_epilog")))

    @property
    def may_change_pages(self) -> bool:
        has_others = not all(map(is_followed, self.strings("extensions")))
        return has_others or "setup" in self.names or self.adds_examples

    @property
    def may_load_autodoc(self) -> bool:
        return self.may_change_pages or any(map(_LOADS_AUTODOC.match, self.strings("extensions")))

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


def is_followed(module: str) -> bool:
    """Whether our own reader knows what this extension does to a page."""
    return module.partition(".")[0] in ("sphinx", "myst_parser", EXTENSION)


def plain_names(names: Mapping[str, Any]) -> dict[str, Any]:
    """As plain data, which another process can take without importing what `conf.py` did."""

    def plain(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, re.Pattern):
            return value.pattern
        return sorted(value, key=str) if isinstance(value, set | frozenset) else repr(value)

    return dict(json.loads(json.dumps(names, default=plain, skipkeys=True)))
