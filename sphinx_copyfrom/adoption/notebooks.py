"""Whether a project's build or tests run its notebooks, its galleries and its plots."""

import glob
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..core.project_folder import skip_names
from ..projects.discovery import NOTEBOOK, Project, all_pages, notebooks_of
from ..projects.scripts import code_files, gallery_of, is_notebook_page, is_notebook_script
from .commands import command_lines, pytest_options

_DIRECTIVES = {
    "IPython.sphinxext.ipython_directive": ["cells"],
    "jupyter_sphinx": ["cells"],
    "jupyter_sphinx.execute": ["cells"],
    "matplotlib.sphinxext.plot_directive": ["cells", "files"],
}
_RUNS_NOTEBOOKS = re.compile(
    r"--nb(val|make)\b|\b(nbconvert|jupytext)\b.* --execute|\bjupyter.execute\b|^papermill\b"
)
_NOT_RUN = "neither the build nor the tests run it"


class Notebooks(NamedTuple):
    kinds: list[str]  # for `run-blocks`
    skip: dict[str, str]


def find_notebooks(root: Path, docs: Project) -> Notebooks:
    conf = docs.conf
    kinds = [kind for name in conf.strings("extensions") for kind in _DIRECTIVES.get(name, ())]
    is_drawn = (conf.names.get("sphinx_gallery_conf") or {}).get("plot_gallery", True)
    if gallery_of(docs.root, conf).folders and str(is_drawn) not in ("False", "0"):
        kinds.append("files")
    lines = [*command_lines(root), pytest_options(root).get("addopts", [])]
    is_tested = any(_RUNS_NOTEBOOKS.search(" ".join(own)) for own in lines if "install" not in own)
    in_docs = [*notebooks_of(Project(docs.root, conf, parts=(docs.root,))), *_text_notebooks(docs)]
    outside = (f for f in code_files(root) if f.suffix == NOTEBOOK or is_notebook_script(f, conf))
    every = sorted({*in_docs, *(file for file in outside if not file.is_relative_to(docs.root))})
    run = [file for file in every if is_tested or (file in in_docs and _is_built(file, docs))]
    kinds += ["cells"] * bool(run)
    idle = [file for file in every if file not in run and "cells" in kinds]
    names = (min(skip_names([str(file)], docs.root), key=_goes_up) for file in idle)
    return Notebooks(sorted(set(kinds)), dict.fromkeys(map(glob.escape, names), _NOT_RUN))


def _goes_up(name: str) -> bool:
    return name.startswith("..")


def _text_notebooks(docs: Project) -> Iterable[Path]:
    pages = (page for page in all_pages(docs) if docs.markup(page) == "markdown")
    return filter(is_notebook_page, pages)


def _is_built(notebook: Path, docs: Project) -> bool:
    """By default, a build runs the notebooks that store no output."""
    names = docs.conf.names
    mode = names.get("nb_execution_mode") or names.get("nbsphinx_execute") or "auto"
    if mode == "auto":
        has_sphinx = (docs.root / "conf.py").is_file()
        return has_sphinx and not _stores_output(notebook)
    return mode not in ("off", "never")


def _stores_output(notebook: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return any(cell.get("outputs") for cell in json.loads(notebook.read_bytes())["cells"])
    return False
