"""Does a reference name an object, and a block of its docstring?"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from ..core import limits
from ..core.findings import Finding, Rule
from ..core.location import Location
from ..core.report import CheckedReference
from ..core.wording import count
from ..examples.display import show
from ..library.answers import DocstringInfo, Question
from ..library.origins import Origin, Origins
from ..sources.docstrings import copyable_blocks, name_for, pick, read_docstring
from ..sources.document import Document, Reference, TextBlock
from ..sources.markers import MENTION, Target, parse_line
from ..worker.inspection.spelling import likely_meant
from .base import Check, Context
from .changes import change_of_path, renamed_path, told
from .fixes.markers import with_nearest_target
from .sessions.pieces import Holder
from .sessions.shown import shown_by_autodoc
from .targets import IMPORT_ERROR, MISSING_TARGET, refusal, unavailable

MISSING_EXAMPLE = Rule(
    name="missing-example",
    summary="The object's docstring has no example.",
    bad="Add one.",
    good="Add one.\n\n>>> 1 + 1\n2",
    file="docstring",
)
MISSING_NAME = Rule(
    name="missing-name",
    summary="No block of the docstring has that name or number.",
    bad="COPY-FROM: lib.scale:simple",
    good="COPY-FROM: lib.scale:basic",
)
_NAMED = ".. code-block:: python\n   :name: {}\n\n   pass"
AMBIGUOUS_NAME = Rule(
    name="ambiguous-name",
    summary="Two blocks of the docstring have that name.",
    bad="\n\n".join(map(_NAMED.format, "11")),
    good="\n\n".join(map(_NAMED.format, "12")),
    file="docstring",
)


@dataclass(frozen=True, kw_only=True)
class ResolvedReference(Reference):
    docstring: DocstringInfo
    blocks: tuple[TextBlock, ...]  # the docstring's earlier Python blocks, and then the copied one

    @property
    def block(self) -> TextBlock:
        return self.blocks[-1]


Resolutions = Mapping[Reference, ResolvedReference | Finding]


def references_of(document: Document, context: Context) -> list[Reference]:
    """With those in the docstrings that it shows, unless Sphinx has found them already."""
    settings, found = context.settings, list(document.references)
    reads_docstrings = settings.claims or settings.usage or (settings.run and settings.run_autodoc)
    if not reads_docstrings:
        return found
    for block, holders in shown_by_autodoc(document, context).items():
        if block.docstrings is None:
            found += (reference for holder in holders for reference in _references_in(holder))
    return found


def _references_in(holder: Holder) -> Iterator[Reference]:
    text = holder.docstring.text or ""
    if not MENTION.search(text) or not (origin := holder.origins.of(holder.docstring)):
        return
    code = {number for block in read_docstring(text) for number in block.numbers}
    for index, line in enumerate(text.split("\n")):
        target = parse_line(re.sub(r"^\s*\.\. (?=copy-from::)", "", line))
        if isinstance(target, Target) and index not in code:
            yield Reference(origin.at(index), target.object_path, target.name)


def docstring_questions(reference: Reference, context: Context) -> Iterator[Question]:
    if not isinstance(reference, ResolvedReference) and not refusal(reference, context.settings):
        yield Question("docstring", reference.object_path)


def resolve(reference: Reference, context: Context) -> ResolvedReference | Finding:
    if isinstance(reference, ResolvedReference):
        return reference
    if refused := refusal(reference, context.settings):
        return refused
    answer = context.library.docstring(reference.object_path)
    if isinstance(answer, DocstringInfo):
        return pick_block(reference, answer, context.library.origins)
    return unavailable(reference.location, reference.target, answer, context.library)


def resolve_all(references: Iterable[Reference], context: Context) -> Resolutions:
    distinct = sorted(set(references))  # a file that several pages include repeats its own
    context.library.ask(
        q for reference in distinct for q in docstring_questions(reference, context)
    )
    return {reference: context.once(resolve, reference) for reference in distinct}


def pick_block(
    reference: Reference, docstring: DocstringInfo, origins: Origins
) -> ResolvedReference | Finding:
    if len(docstring.text or "") > limits.DOCSTRING_CHARACTERS:
        return too_long(reference)
    blocks = copyable_blocks(docstring.text or "")
    picked = pick(blocks, reference.name)
    if len(picked) == 1:
        return with_block(reference, docstring, blocks, picked[0])
    origin = origins.of(docstring)
    if picked:
        return _ambiguous_name(reference, picked, origin)
    if blocks and reference.name:
        return _missing_name(reference, blocks, origin)
    return missing_example(reference, docstring, blocks, origin)


def with_block(
    reference: Reference, docstring: DocstringInfo, blocks: list[TextBlock], block: TextBlock
) -> ResolvedReference:
    earlier = [other for other in blocks if other.is_python and other.start < block.start]
    return ResolvedReference(**vars(reference), docstring=docstring, blocks=(*earlier, block))


def report_entry(reference: Reference, resolution: ResolvedReference | Finding) -> CheckedReference:
    location, target = reference.location, reference.target
    entry = partial(CheckedReference, path=location.path, line=location.line, target=target)
    if isinstance(resolution, Finding):
        return entry(status=resolution.rule)
    shown = show(resolution.block, script=reference.script)
    return entry(status="resolved", code=shown.code, language=shown.language)


def _run(reference: Reference, context: Context) -> Iterator[CheckedReference | Finding]:
    resolution = context.once(resolve, reference)
    yield report_entry(reference, resolution)
    if isinstance(resolution, Finding):
        is_missing = resolution.rule == MISSING_TARGET.name and not refusal(
            reference, context.settings
        )
        change = change_of_path(reference.object_path, context) if is_missing else None
        if change and change.new:
            path = renamed_path(reference.object_path, change)
            finding = told(resolution, change, context)
            finding = replace(finding, suggestion=str(Target(path, reference.name)))
            yield with_nearest_target(finding, reference, context, is_proved=True)
        else:
            yield (
                told(resolution, change, context)
                if change
                else with_nearest_target(resolution, reference, context)
            )


def too_long(reference: Reference) -> Finding:
    most = f"{limits.DOCSTRING_CHARACTERS:,} characters"
    return MISSING_EXAMPLE.at(
        reference.location,
        f"the docstring of {reference.object_path} is not read, being over {most}",
        help="move its data to a file",
        subject=reference.target,
    )


def missing_example(
    reference: Reference, docstring: DocstringInfo, blocks: list[TextBlock], origin: Origin | None
) -> Finding:
    lack = "no example in its docstring" if docstring.text else "no docstring, so no example"
    if blocks:
        languages = ", ".join(dict.fromkeys(block.language for block in blocks))
        lack = f"no Python example in its docstring, only {languages}"
    where = f" at {origin.definition}" if origin else ""
    tagged = f" with :name: {reference.name}" if reference.name else ""
    hint = (
        f"add a '.. code-block:: python'{tagged} to the docstring{where}, or remove the reference"
    )
    if docstring.value_type:
        lack = f"no docstring of its own: it is a value of type {docstring.value_type}"
        hint = "Python keeps no docstring for a value; copy from its class or module instead"
    elif re.search(r"::$|\.\. +(code|test)", docstring.text or "", re.MULTILINE) and not blocks:
        hint += "; only code-block, doctest, fences, >>> lines and Python below :: are examples"
    if named := [block.name for block in blocks if block.name]:
        hint += f"; a block in another language needs its name, as in :{named[0]}"
    return MISSING_EXAMPLE.at(
        reference.location,
        f"{reference.object_path} has {lack}",
        help=hint,
        origin=origin.definition if origin else None,
        subject=reference.target,
    )


def _missing_name(reference: Reference, blocks: list[TextBlock], origin: Origin | None) -> Finding:
    named = {block.name: block for block in blocks if block.name}
    unnamed = [block for block in blocks if not block.name]
    offer = [", ".join(map(repr, named))] if named else []
    offer += [count(len(unnamed), "block") + " with no name"] if unnamed else []
    similar = likely_meant(reference.name, named)
    block = named[similar] if similar else (unnamed or blocks)[0]
    place = _name_line(block, origin)
    where = f" at {place}" if place else ""
    written = similar or (name_for(blocks, block) if len(blocks) == 1 else None)
    suggestion = f"{reference.object_path}:{written}" if written else None
    if similar:
        hint = f"did you mean {suggestion}? If not, correct the :name:{where}"
    elif reference.name.isdigit():
        hint = f"Python blocks count from 1; 'copyfrom show {reference.object_path}' lists them"
    else:
        other = f"write {suggestion}" if suggestion else "pick one by its name or number"
        hint = f"add ':name: {reference.name}' to a block of the docstring{where}, or {other}"
    return MISSING_NAME.at(
        reference.location,
        (
            f"the docstring of {reference.object_path} has no block {reference.name!r}; "
            f"it has {' and '.join(offer)}"
        ),
        suggestion=suggestion,
        help=hint,
        origin=place,
        subject=reference.target,
    )


def _ambiguous_name(
    reference: Reference, picked: list[TextBlock], origin: Origin | None
) -> Finding:
    return AMBIGUOUS_NAME.at(
        reference.location,
        f"{len(picked)} blocks of {reference.object_path} are named {reference.name!r}",
        help="give each block a :name: of its own",
        origin=_name_line(picked[1], origin),
        subject=reference.target,
    )


def _name_line(block: TextBlock, origin: Origin | None) -> Location | None:
    return origin.at(block.name_line or block.start) if origin else None


CHECK = Check[Reference](
    name="references",
    rules=(MISSING_TARGET, IMPORT_ERROR, MISSING_EXAMPLE, MISSING_NAME, AMBIGUOUS_NAME),
    parts=references_of,
    questions=docstring_questions,
    run=_run,
    label=lambda reference: reference.target,
    needs_whole_page=False,
)
