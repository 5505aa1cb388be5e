"""Give a finding its fixes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from ...core.findings import Finding, Fix, Refusal, Replacement
from ...projects.discovery import NOTEBOOK
from ...sources.notebooks.editing import NotebookFile
from ...sources.notebooks.ipynb import Notebook, open_notebook
from ...sources.source import Edit, Source
from ..base import Context
from .tables import with_padding
from .titles import with_underlines


def with_fixes(
    finding: Finding, context: Context, make: Callable[[Source], Iterable[Fix]], path: str = ""
) -> Finding:
    """`make` gives the fixes, the best first, or raises `Refusal`.

    It gets the finding's file, or the one at `path` if the page only shows the text.
    """
    try:
        fixes = tuple(make(source_of(path := path or finding.path, context)))
        if path.endswith(NOTEBOOK) and (notebook := context.once(_notebook, path)):
            in_file = notebook.replacement
            fixes = tuple(replace(fix, edits=tuple(map(in_file, fix.edits))) for fix in fixes)
    except Refusal as refusal:
        return replace(finding, why_no_fix=str(refusal) or None)
    if not fixes:
        return finding
    return replace(finding, fixes=fixes, repair="fix" if fixes[0].is_certain else "unsafe")


def source_of(path: str, context: Context) -> Source:
    """For a notebook, its cells as a page."""
    return context.once(read_source, path)


def _notebook(path: str, _: Context) -> NotebookFile | None:
    notebook = open_notebook(Path(path))
    return NotebookFile(notebook) if isinstance(notebook, Notebook) else None


def read_source(path: str, context: Context) -> Source:
    if path.endswith((".py", ".pyi")):
        return Source.module(path)
    if path.endswith(NOTEBOOK) and (notebook := context.once(_notebook, path)):
        return notebook.page
    return Source.for_display(path, context.conf.encoding)


def fix_of(
    file: Source,
    edits: Iterable[Edit],
    summary: str,
    *,
    doubt: str | None = None,
    in_code: bool = False,
    also_mends: tuple[str, ...] = (),
    new_target: str | None = None,
) -> Fix:
    """Add the edits that keep titles underlined and tables in line. `Fix` explains the rest."""
    whole = with_padding(file, list(edits) if in_code else with_underlines(file, edits))
    replacements = tuple(
        Replacement(file.location_of(edit), file.text[edit.start : edit.end], edit.text)
        for edit in sorted(whole)
    )
    return Fix(summary, replacements, doubt, in_code, also_mends, new_target)


def only_a_guess(name: str | None) -> str:
    return f"{name} is only a guess; --unsafe writes it"
