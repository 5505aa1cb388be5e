"""`copyfrom migrate`: replace code that pages repeat from docstrings with references."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from ..checks.copies import Copy, copy_questions, nearest_copy, possible_copies
from ..checks.sessions.kinds import kind_of
from ..core.location import Location, display_path
from ..examples.display import show
from ..examples.lines import has_prompts
from ..projects.publishing import Publishing
from ..sources.docstrings import find_blocks, pick
from ..sources.fences import read_fence
from ..sources.source import Edit, Source, indent_of
from .borrowing import later_uses
from .differing import choose_differing, difference_message, example_to_run
from .docstrings import Docstring
from .files import Refusal
from .pages import Pages, ParseSummary, one_spaced
from .plan import PlannedEdit, Remark
from .proving import DocstringEdit, failure_of, live_twins, unproven

_DIRECTIVE = re.compile(r"([\s*+-]*?)\.\.\s+(?:code-block|code|sourcecode|doctest)\s?::.*", re.I)
_OPTION = re.compile(r"\s*:([\w-]+):.*")
_ATTRIBUTES = re.compile(r"\s*\{.*\}\s*$")
_KEPT_OPTIONS = {"caption", "class", "emphasize-lines", "lineno-start", "linenos", "name"}


def plan_migration(pages: Pages, *, tag: bool, prefer_docstring: bool = False) -> None:
    plan, blocks = pages.plan, pages.parts(possible_copies)
    pages.library.ask(q for block in blocks for q in copy_questions(block, pages.context))
    nearest = list(filter(None, (nearest_copy(block, pages.library) for block in blocks)))
    equal = [copy for copy in nearest if copy.is_equal]
    differing, reasons = choose_differing(pages, equal) if prefer_docstring else ([], {})
    plan.remarks += reasons.values()
    explained = {*reasons, *(copy.page_block.location for copy in differing)}
    chosen = list(differing)
    needed = later_uses(pages.documents.values(), lambda b: kind_of(b) in ("doctest", "prompts"))
    for copy in nearest:
        place, target = copy.page_block.location, str(copy.target)
        if pages.engine.filter.is_suppressed(copy.finding()):
            continue
        if copy.is_equal:
            with plan.attempt(place, copy.finding().message):
                if place in needed:
                    raise Refusal(needed[place])
                chosen.append(copy)
        elif place not in explained:
            text = f"this code is near the example of {target}, and is left alone"
            plan.remarks.append(Remark(place, text, _difference(copy), fails=False))
    chosen = list(_where_expanded(chosen, pages))
    tags = _tags([copy for copy in chosen if not copy.block.name], pages) if tag else {}
    for copy in chosen:
        place, differs = copy.page_block.location, not copy.is_equal
        with plan.attempt(place, _problem(copy), fails=not differs):
            target, edits = tags.get(copy, (str(copy.target), {}))
            edits = {**edits, pages.file(place.path): [_replacement(pages, copy, target)]}
            summary = f"replaced with COPY-FROM: {target}"
            summary += "; the page's code differed, and is dropped" if differs else ""
            dropped = _difference(copy) if differs else None
            plan.add(
                PlannedEdit(place, summary, edits, in_code=True, dropped=dropped, new_target=target)
            )
    pages.verify()


def _problem(copy: Copy) -> str:
    return copy.finding().message if copy.is_equal else difference_message(str(copy.target))


def _where_expanded(copies: Sequence[Copy], pages: Pages) -> Iterator[Copy]:
    """The copies in files where a reference is always expanded. The others become remarks."""
    publishing, unexpanded = Publishing(pages.project.root, pages.project.conf), _unexpanded(pages)
    for copy in copies:
        place = copy.page_block.location
        raw = publishing.shown_raw(place.path) or unexpanded.get(os.path.realpath(place.path))
        if why := f"{raw}; keep the code, and let run-inline check it" if raw else publishing.lack:
            fails = copy.is_equal and not raw  # a README is right as it is
            pages.plan.remarks.append(Remark(place, _problem(copy), f"left alone: {why}", fails))
        else:
            yield copy


def _unexpanded(pages: Pages) -> dict[str, str]:
    """By real path, the files that the project shows without expanding them, and how."""
    found, root, site = {}, pages.project.root, pages.project.conf.site
    builder = site.builder if site else "Sphinx"
    for page, document in pages.documents.items():
        for file in (str(page), *document.included) if document.is_extra else ():
            found[os.path.realpath(file)] = f"{builder} does not build {display_path(page)}"
        names = (b.shown_name for b in document.code_blocks if b.directive == "literalinclude")
        shown = [root / name[1:] if name.startswith("/") else page.parent / name for name in names]
        for path in document.included:
            if any(inclusion.markup == "literal" for _, inclusion in pages.readings(path)):
                shown.append(Path(path))
        found |= {os.path.realpath(own): "a page shows this file's source" for own in shown}
    return found


def _difference(copy: Copy) -> str:
    ours = copy.page_block.dedented
    theirs = show(copy.block, script=not has_prompts(ours)).code.split("\n")
    old, new = ([line for line in side if line] for side in (ours, theirs))
    return "\n".join(difflib.unified_diff(old, new, "page", "docstring", lineterm="", n=1))


def _tags(copies: Sequence[Copy], pages: Pages) -> dict[Copy, tuple[str, dict[Source, list[Edit]]]]:
    """The named target of each copy whose block can be given a name, and the edit that gives it."""
    plan, engine = pages.plan, pages.engine

    def attempt(copy: Copy) -> AbstractContextManager[None]:
        return plan.attempt(Location(str(copy.target), 0), "its example has no :name:", fails=False)

    opened, proposed, tags = {}, {}, {}
    for copy in copies:
        with attempt(copy):
            path = copy.target.object_path
            opened[copy] = Docstring(copy.docstring, pages.library.origins, plan, path)
    live = live_twins(opened.values(), engine)
    examples = {copy: example_to_run(copy, pages.context) for copy in opened if engine.settings.run}
    pages.library.run(examples.values())
    for copy, docstring in opened.items():
        with attempt(copy):
            target, edit = _tag(copy, live[docstring])
            # A name is not to blame if the example fails already.
            passes = copy in examples and not failure_of(pages.library.outcome(examples[copy]))
            own = DocstringEdit(live[docstring], edit, examples[copy] if passes else None)
            proposed[own] = copy, target
    refused = unproven(proposed, engine, plan)
    for own, (copy, target) in proposed.items():
        with attempt(copy):
            if own in refused:
                raise Refusal(refused[own])
            tags[copy] = target, {own.docstring.file: [own.edit]}
    return tags


def _tag(copy: Copy, docstring: Docstring) -> tuple[str, Edit]:
    block = copy.block
    opener, blocks = docstring.written(block.start), find_blocks(copy.docstring.text or "")
    if block.directive in ("", "doctest"):
        raise Refusal("only a code-block directive can take one, so its position is used")
    # Under autodoc a name becomes a label, so it should be unique in the whole site.
    source = copy.docstring.definitions[0].name.rpartition(".")[2]
    owner = copy.target.object_path.removesuffix(f".{source}").rpartition(".")[2]
    name = re.sub(r"[\W_]+", "-", f"{owner} {source} {blocks.index(block) + 1}").lower()
    body = indent_of(docstring.written(block.numbers[0]))
    above = docstring.written(block.start + 1)
    edit = docstring.insert_after(
        block.start, f":name: {name}", indent_of(above) if _OPTION.fullmatch(above) else body
    )
    if ".. " in opener and above.strip() and not _OPTION.fullmatch(above):
        edit = Edit(edit.start, edit.end, f"{edit.text}\n")  # or the code would be an option
    picked = pick(find_blocks(docstring.text_after([edit])), name)
    if [other.lines for other in picked] != [block.lines]:
        raise Refusal(f"the name {name} would not pick it, so its position is used")
    return f"{copy.target.object_path}:{name}", edit


def _replacement(pages: Pages, copy: Copy, target: str) -> Edit:
    path, own = copy.page_block.location.path, copy.page_block.lines
    file, first = pages.file(path), copy.page_block.location.line
    last = first + len(own) - 1
    if [line.split() for line in file.lines[first - 1 : last]] != [line.split() for line in own]:
        raise Refusal("it stands in a table or a quotation; replace it by hand")
    top = first - 1
    while top > 0 and (not file.line(top).strip() or _OPTION.fullmatch(file.line(top))):
        top -= 1
    options = _options(file.lines[top : first - 1], copy)
    is_rest, opener = pages.is_rest_at(path, first), file.line(top)
    if is_rest and (directive := _DIRECTIVE.fullmatch(opener)):
        lines = [f"{directive[1]}COPY-FROM: {target}"]
        lines = [f"{directive[1]}.. copy-from:: {target}", *options] if options else lines
    elif not is_rest and (fence := read_fence(opener)) and ">" not in fence.prefix:
        if len(fence.info.split()) > 1 + fence.info.startswith("{") or _ATTRIBUTES.match(
            file.line(top - 1)
        ):
            raise Refusal("a reference would lose its attributes; replace it by hand")
        last = next((n for n in range(last + 1, len(file.lines) + 1) if file.line(n).strip()), last)
        if not file.line(last).strip().startswith(fence.marks):
            raise Refusal("its fence is not closed")
        lines = [f"{fence.prefix}COPY-FROM: {target}"]
        if options:
            opening = f"{fence.prefix}{fence.marks}{{copy-from}} {target}"
            lines = [opening, *options, file.line(last)]
    elif is_rest and opener.rstrip().endswith("::") and not opener.lstrip().startswith(".."):
        text = re.sub(r"(?<=\S):$", "", re.sub(r"(^|\s+)::$", "", opener.rstrip()))
        margin = re.sub(r"\S", " ", (re.match(r"\s*([-*+] +)?", opener) or [""])[0])
        lines = [*([text, ""] if text else []), f"{margin}COPY-FROM: {target}"]
    else:
        top, margin = first, indent_of(file.line(first))
        lines = [f"{margin if is_rest else margin[:-4]}COPY-FROM: {target}"]

    def fits(before: ParseSummary, after: ParseSummary) -> bool:
        return (
            after.targets == before.targets + Counter([target])
            and after.code == before.code - Counter([one_spaced(copy.page_block.text)])
            and after.strays <= before.strays
            and after.errors <= before.errors
        )

    spacings = ([""] * above + lines + [""] * below for above, below in ((0, 0), (0, 1), (1, 1)))
    if edit := pages.first_that_fits(
        path, (file.replace_lines(top, last, s) for s in spacings), fits
    ):
        return edit
    raise Refusal("a reference cannot stand in its place; replace it by hand")


def _options(lines: Sequence[str], copy: Copy) -> list[str]:
    options = {match[1]: line for line in lines if (match := _OPTION.fullmatch(line))}
    options.pop("force", None)
    if others := options.keys() - _KEPT_OPTIONS:
        raise Refusal(f"a reference has no option :{min(others)}:")
    if "emphasize-lines" in options and show(copy.block).code != copy.page_block.text:
        raise Refusal("its :emphasize-lines: would mark other lines")
    return list(options.values())
