"""The Python files that belong to the docs: galleries, examples, and notebooks saved as scripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .conf import FORMAT_NAMES, Conf

_HEADER = re.compile(r"\ufeff?(#.*\r?\n)*?(# )?---\s*\n(.+\n)*?(# )?jupyter:\s*\n")
_HEADER_BYTES = 2_000
_USUAL_FOLDERS = ("example", "examples", "notebooks", "tutorials")
_NO_DOCS = ("_build", "build", "dist", "node_modules", "site-packages", "test", "tests")


def has_jupytext_header(text: str) -> bool:
    return bool(_HEADER.match(text[:_HEADER_BYTES]))


def is_notebook_script(file: Path, conf: Conf) -> bool:
    if file.suffix != ".py":
        return False
    formats = tuple(suffix for name in FORMAT_NAMES for suffix in conf.strings(name))
    with suppress(OSError), file.open(encoding="utf-8", errors="replace") as stream:
        is_named = file.name.endswith(formats) and file.name != "conf.py"
        return is_named or has_jupytext_header(stream.read(_HEADER_BYTES))
    return False


class Gallery(NamedTuple):
    """Its patterns are searched for in a script's whole path, as sphinx-gallery does."""

    folders: list[Path]
    runs: str = ""
    ignores: str = r"__init__\.py"
    failing: tuple[Path, ...] = ()  # the scripts that are meant to fail
    outputs: tuple[Path, ...] = ()  # the folders that a build fills with pages

    def why_not_run(self, script: Path) -> str | None:
        if not {script.parent, script.parent.parent}.intersection(self.folders):
            return "scripts that no gallery runs"
        headers = (script.parent.glob(name) for name in ("[Rr][Ee][Aa][Dd][Mm][Ee].*", "GALLERY_*"))
        is_listed = script.parent in self.folders or any(map(any, headers))
        if not is_listed or _matches(self.ignores, script):
            return "scripts that the gallery leaves out"
        return None if _matches(self.runs, script) else "scripts that filename_pattern leaves out"


def _matches(pattern: str, script: Path) -> bool:
    with suppress(re.error):  # sphinx-gallery reports it
        return bool(re.search(pattern, str(script)))
    return True


def gallery_of(docs: Path, conf: Conf) -> Gallery:
    """A project's own gallery extension is taken to run every script of the usual folder."""
    extensions = conf.strings("extensions")
    if "sphinx_gallery.gen_gallery" not in extensions:
        has_own = any("gallery" in name and "sphinx_gallery." not in name for name in extensions)
        return Gallery([docs.parent / "examples"] * has_own)
    given: dict[str, Any] = conf.names.get("sphinx_gallery_conf") or {}

    def paths(key: str, *default: str) -> list[Path]:
        return [Path(os.path.abspath(docs / name)) for name in Conf(given).strings(key, default)]

    return Gallery(
        paths("examples_dirs", "../examples"),
        str(given.get("filename_pattern", re.escape(os.sep) + "plot")),
        str(given.get("ignore_pattern", r"__init__\.py")),
        tuple(paths("expected_failing_examples")),
        tuple(paths("gallery_dirs", "auto_examples")),
    )


def is_notebook_page(page: Path) -> bool:
    """Whether a Markdown page has cells."""
    with suppress(OSError):
        text = page.read_text("utf-8", "replace")
        return "{code-cell}" in text or has_jupytext_header(text)
    return False


def example_folders(root: Path, gallery: Gallery) -> list[Path]:
    return list(dict.fromkeys([*gallery.folders, *(root / name for name in _USUAL_FOLDERS)]))


def example_files(root: Path, gallery: Gallery) -> Iterator[Path]:
    """The scripts and notebooks of the gallery, and of the usual folders at a project's root."""
    for top in example_folders(root, gallery):
        files = set(code_files(top))
        # Of a notebook that is paired with a script, one is made from the other.
        yield from (
            file
            for file in files
            if file.suffix == ".py" or not is_notebook_script(file.with_suffix(".py"), Conf())
        )


def code_files(top: Path) -> Iterator[Path]:
    """Scripts and notebooks, but none that a tool generated or installed."""
    for folder, children, files in os.walk(top):
        children[:] = [name for name in children if name[0] != "." and name not in _NO_DOCS]
        if "pyvenv.cfg" in files or "conda-meta" in children:
            children.clear()
        else:
            names = (name for name in files if name.endswith((".py", ".ipynb")) and name[0] != ".")
            yield from (Path(folder, name) for name in names)
