"""The commands that edit files: `fix`, `migrate`, `update` and `expand`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import CheckError
from ..core.location import absolute_path
from ..core.wording import printable
from .options import (
    diff_option,
    docs_folder,
    docs_option,
    flag_layer,
    library_options,
    open_engine,
    running_options,
)
from .progress import progress_bar

if TYPE_CHECKING:
    from ..edits.pages import Pages
    from ..edits.plan import Plan

_paths = click.argument("paths", nargs=-1, metavar="[PATH]...")


def _sites(plan: Plan, paths: Sequence[str], config: str | None, **flags: Any) -> Iterator[Pages]:
    from ..edits.pages import Pages
    from ..engine.configuration import open_projects
    from ..engine.engine import Engine
    from ..engine.warnings import unseen_changes, unsuppressed

    projects, warnings = open_projects(paths, config, flag_layer(**flags))
    for warning in warnings:
        click.echo(f"warning: {printable(warning)}", err=True)
    with progress_bar() as progress:
        for project, settings in projects:
            configured = settings
            if "run" not in flags:  # examples run only to try dtypes, and to prove a rename
                settings = replace(settings, run=settings.run and settings.dtypes)
            with Engine(project, settings, progress) as engine:
                yield Pages(engine, plan, configured)
                for _, text in unsuppressed(project, unseen_changes(engine.unseen)):
                    click.echo(f"warning: {printable(text)}", err=True)


@click.command(short_help="Repair signatures, defaults, names and markers.")
@_paths
@click.option("--unsafe", is_flag=True, help="Also write best guesses, such as a likely name.")
@click.option(
    "--rename",
    "renames",
    multiple=True,
    metavar="OLD=NEW",
    help="Apply a rename, such as lib.Client.send=lib.Client.deliver or lib.get:timeout=deadline.",
)
@click.option(
    "--usage/--no-usage", default=None, help="Also repair names, keywords and punctuation."
)
@click.option(
    "--dtypes/--no-dtypes", default=None, help="With --unsafe, also remove refused dtypes."
)
@diff_option
@library_options
def fix(
    paths: tuple[str, ...], unsafe: bool, renames: tuple[str, ...], diff: bool, **flags: Any
) -> None:
    """Repair signatures, defaults, names and stray markers under PATH, where the repair is certain.

    PATH is as for check.

    Exits 1 if an error is left or --diff shows an edit, 2 if it could not start, and else 0.
    """
    from ..edits.fixing import plan_fixes
    from ..edits.plan import Plan
    from ..edits.stated_renames import state_rename
    from .outcome import conclude

    plan = Plan()
    flags["usage"] = True if renames else flags["usage"]
    for pages in _sites(plan, paths, claims=True, **flags):
        for rename in renames:
            state_rename(rename, pages.context)
        plan_fixes(pages, unsafe=unsafe)
    for rename in renames:
        old = re.split(r"[.:]", rename.partition("=")[0])[-1]
        said = [change.summary for change in plan.changes] + [own.text for own in plan.remarks]
        if not any(re.search(rf"\b{old}\b", text) for text in said):
            click.echo(
                f"warning: --rename {printable(rename)} matches nothing in the docs", err=True
            )
    conclude(plan, diff)


@click.command(short_help="Replace repeated examples with references.")
@_paths
@click.option("--tag", is_flag=True, help="Give each copied block a :name: in its docstring.")
@click.option(
    "--prefer-docstring",
    is_flag=True,
    help="Also replace a section's example that differs from its object's, if that one passes.",
)
@diff_option
@library_options
def migrate(
    paths: tuple[str, ...], tag: bool, prefer_docstring: bool, diff: bool, **flags: Any
) -> None:
    """Replace code blocks under PATH that equal a docstring's example with references.

    PATH is as for check. Only pages that Sphinx builds with the extension are edited.

    Exits 1 if an equal block is left in such a page, if the extension is not loaded, or if --diff
    shows an edit. Exits 2 if it could not start, and else 0.
    """
    from ..edits.migrating import plan_migration
    from ..edits.plan import Plan
    from .outcome import conclude

    plan = Plan()
    # A tagged example is run to prove the edit, unless the settings say that none may run.
    run = None if tag or prefer_docstring else False
    for pages in _sites(plan, paths, claims=True, run=run, **flags):
        if prefer_docstring and not pages.engine.settings.run:
            raise CheckError("--prefer-docstring takes only examples that pass; set run = true")
        plan_migration(pages, tag=tag, prefer_docstring=prefer_docstring)
    conclude(plan, diff)


@click.command(short_help="Rewrite stale output in docstrings and pages.")
@click.argument("subjects", nargs=-1, metavar="[PATH|TARGET]...")
@diff_option
@docs_option
@library_options
@running_options
def update(subjects: tuple[str, ...], diff: bool, docs: str | None, **flags: Any) -> None:
    """Rewrite stale expected output where it is written.

    A PATH stands for the examples that its pages copy or run, and a dotted TARGET for all that it
    holds.

    Exits 1 if a failure is left or --diff shows an edit, 2 if it could not start, and else 0.
    """
    from ..edits.plan import Plan
    from ..edits.updating import plan_page_updates, plan_updates
    from ..engine.docstrings import find_examples
    from .outcome import conclude

    plan, targets = Plan(), list(filter(_is_target, subjects))
    paths = [subject for subject in subjects if subject not in targets]
    for path in paths:
        if path.endswith(".py") or os.path.basename(os.path.normpath(path)) == "src":
            raise CheckError(f"{path} holds code; name the docs folder, or a dotted target in it")
    if paths or not targets:
        for pages in _sites(
            plan, paths or list(filter(None, [docs])), claims=False, run=True, **flags
        ):
            plan_page_updates(pages)
    if targets:
        with progress_bar() as bar, open_engine(docs, progress=bar, run=True, **flags) as engine:
            references, problems = find_examples(targets, engine.context)
            for problem in problems:
                plan.leave(problem)
            plan_updates(references, engine, plan)
    conclude(plan, diff)


def _is_target(text: str) -> bool:
    """A package's own folder is named as a target is, and means the same."""
    is_package = os.path.isfile(os.path.join(text, "__init__.py"))
    is_name = all(map(str.isidentifier, text.partition(":")[0].split(".")))
    return (
        is_name and (is_package or not os.path.exists(text)) and not text.endswith((".rst", ".md"))
    )


@click.command(short_help="Write references out as plain code blocks.")
@click.argument("docs", required=False)
@click.option("--out", metavar="DIR", help="Write a copy of the docs folder there.")
@click.option("--in-place", is_flag=True, help="Rewrite the pages themselves.")
@click.option("--api-info", metavar="FILE", help="Take docstrings from this JSON; import nothing.")
@diff_option
@library_options
def expand(
    docs: str | None,
    out: str | None,
    in_place: bool,
    api_info: str | None,
    diff: bool,
    **flags: Any,
) -> None:
    """Write each reference in DOCS out as a plain code block. No example is run.

    DOCS is the docs folder. The default is ./docs, or else the working folder.
    Give --out or --in-place, or --diff to see the edits without making them.

    Exits 1 if a reference is left or --diff shows an edit, 2 if it could not start, and else 0.
    """
    from ..checks.references import resolve_all
    from ..edits.api_info import read_api_info, resolve_from
    from ..edits.copying import require_ours, write_copy
    from ..edits.expanding import plan_expansion
    from ..edits.plan import Plan
    from .outcome import conclude

    if bool(out) == in_place and (out or not diff):
        raise CheckError("give either --out DIR or --in-place")
    root = docs_folder(docs)
    if out and root.is_file():
        raise CheckError(f"--out copies a folder, and {docs} is a file; name its folder")
    if out:
        require_ours(Path(out), root)
    objects = read_api_info(Path(api_info)) if api_info else None
    if objects:  # the library's interpreter need not exist here
        flags |= {"python": sys.executable, "path": []}
    plan = Plan()
    for pages in _sites(plan, [str(root)], claims=False, run=False, **flags):
        if out:  # an earlier copy may lie among the pages
            own = pages.documents.items()
            pages.documents = {p: d for p, d in own if not p.is_relative_to(absolute_path(out))}
        if objects:
            plan_expansion(pages, resolve_from(objects, pages.references, pages.library.origins))
        else:
            plan_expansion(pages, resolve_all(pages.references, pages.context))
    conclude(plan, diff, (lambda: write_copy(plan, root, Path(out))) if out else None, quietly=True)
