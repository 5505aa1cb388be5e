"""Does a reference name an object, and a block of its docstring?"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from .. import limits
from ..examples.blocks import Block, find_blocks, name_for, pick
from ..examples.exceptions import summary
from ..library.objects import Broken, Description, Found, Missing
from ..library.origins import Origin, Origins
from ..model import Finding, Location, Reference
from ..settings import Settings
from ..wording import count, first_line, how_it_ended
from ..worker.spelling import closest
from .tracebacks import deepest_frame, draw_traceback


@dataclass(frozen=True)
class Resolved:
    """`blocks` ends with the one that is copied, after the Python blocks that precede it."""

    reference: Reference
    found: Found
    blocks: tuple[Block, ...]


def refusal(reference: Reference, settings: Settings) -> Finding | None:
    """Why a reference must not be imported at all."""
    parts = reference.object_path.split(".")
    finding = partial(Finding, rule="missing-target", path=reference.path, line=reference.line)
    if "__main__" in parts:
        message = f"{reference.object_path} is in a __main__ module, which is never imported"
        return finding(message=message, help="move the example to a module that can be imported")
    if settings.packages is None or parts[0] in settings.packages:
        return None
    message = f"{parts[0]!r} is not among the packages that pages may name"
    if similar := closest(parts[0], settings.packages):
        suggestion = _respelled(reference, 0, similar)
        return finding(message=message, suggestion=suggestion, help=f"did you mean {suggestion}?")
    listed = ", ".join(settings.packages) or "empty"
    return finding(message=message, help=f"add it to the packages setting, now {listed}")


def resolve(
    reference: Reference, description: Description, settings: Settings, origins: Origins
) -> Resolved | Finding:
    if isinstance(description, Missing | Broken):
        return unavailable(reference, description, settings, origins)
    assert isinstance(description, Found)
    if len(description.docstring or "") > limits.DOCSTRING_CHARACTERS:
        return too_long(reference)
    blocks = find_blocks(description.docstring or "")
    picked = pick(blocks, reference.name)
    if len(picked) == 1:
        earlier = [block for block in blocks[: blocks.index(picked[0])] if block.is_python]
        return Resolved(reference, description, (*earlier, picked[0]))
    origin = origins.find(description.sources, description.docstring)
    if picked:
        return _ambiguous_name(reference, picked, origin)
    if blocks and reference.name:
        return _missing_name(reference, blocks, origin)
    return missing_example(reference, description, blocks, origin)


def too_long(reference: Reference) -> Finding:
    most = f"{limits.DOCSTRING_CHARACTERS:,} characters"
    return Finding(
        rule="missing-example",
        path=reference.path,
        line=reference.line,
        message=f"the docstring of {reference.object_path} is not read, being over {most}",
        help="move its data to a file",
    )


def unavailable(
    reference: Reference, description: Missing | Broken, settings: Settings, origins: Origins
) -> Finding:
    if isinstance(description, Broken):
        return _import_error(reference, description)
    parts, depth = reference.object_path.split("."), description.depth
    if depth:
        message = f"{'.'.join(parts[:depth])} has no attribute {parts[depth]!r}"
        hint = "correct the path, or remove the reference if the object is gone"
    else:
        message = f"there is no package {parts[0]!r} for {settings.python}"
        hint = "install it there, or point the python or path setting at it"
    suggestion = description.similar and _respelled(reference, depth, description.similar)
    if suggestion:
        hint = f"did you mean {suggestion}?" if depth else f"{hint}; or did you mean {suggestion}?"
    return Finding(
        rule="missing-target",
        path=reference.path,
        line=reference.line,
        message=message,
        suggestion=suggestion,
        help=hint,
        origin=origins.definition(description.sources),
    )


def _respelled(reference: Reference, depth: int, part: str) -> str:
    parts = reference.object_path.split(".")
    parts[depth] = part
    return ".".join(parts) + reference.target.removeprefix(reference.object_path)


def _import_error(reference: Reference, broken: Broken) -> Finding:
    hint = "make it import, or point the python setting at an interpreter where it does"
    ending = broken.ending or {}
    detail, origin = ending.get("stderr", "").strip() or None, None
    if broken.error:
        cause = f"raised {first_line(summary(broken.error))}"
        detail, origin = draw_traceback(broken.error), deepest_frame(broken.error)
    elif ending["event"] == "timeout":
        cause = f"did not finish within {ending['seconds']:g} s"
        hint = "find what it waits for, or raise the timeout setting"
    elif ending["event"] == "flood":
        cause = f"printed more than {ending['bytes'] // 10**6} MB"
    else:
        cause = f"ended its process, which {how_it_ended(ending['status'])}"
    return Finding(
        rule="import-error",
        path=reference.path,
        line=reference.line,
        message=f"importing {broken.subject} {cause}",
        help=hint,
        origin=origin,
        detail=detail,
    )


def missing_example(
    reference: Reference, found: Found, blocks: list[Block], origin: Origin | None
) -> Finding:
    lack = "no example in its docstring" if found.docstring else "no docstring, so no example"
    if blocks:
        languages = ", ".join(dict.fromkeys(block.language for block in blocks))
        lack = f"no Python example in its docstring, only {languages}"
    where = f" at {origin.definition}" if origin else ""
    tagged = f" with :name: {reference.name}" if reference.name else ""
    hint = (
        f"add a '.. code-block:: python'{tagged} to the docstring{where}, or remove the reference"
    )
    if found.value_of:
        lack = f"no docstring of its own: it is a value of type {found.value_of}"
        hint = "Python keeps no docstring for a value; copy from its class or module instead"
    elif re.search(r"::$|\.\. +(code|test)", found.docstring or "", re.MULTILINE) and not blocks:
        hint += "; only code-block, code, sourcecode, doctest, fences and >>> lines are examples"
    if named := [block.name for block in blocks if block.name]:
        hint += f"; a block in another language needs its name, as in :{named[0]}"
    return Finding(
        rule="missing-example",
        path=reference.path,
        line=reference.line,
        message=f"{reference.object_path} has {lack}",
        help=hint,
        origin=origin.definition if origin else None,
    )


def _missing_name(reference: Reference, blocks: list[Block], origin: Origin | None) -> Finding:
    named = {block.name: block for block in blocks if block.name}
    unnamed = [block for block in blocks if not block.name]
    offer = [", ".join(map(repr, named))] if named else []
    offer += [count(len(unnamed), "block") + " with no name"] if unnamed else []
    similar = closest(reference.name, named)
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
    return Finding(
        rule="missing-name",
        path=reference.path,
        line=reference.line,
        message=(
            f"the docstring of {reference.object_path} has no block {reference.name!r}; "
            f"it has {' and '.join(offer)}"
        ),
        suggestion=suggestion,
        help=hint,
        origin=place,
    )


def _ambiguous_name(reference: Reference, picked: list[Block], origin: Origin | None) -> Finding:
    return Finding(
        rule="ambiguous-name",
        path=reference.path,
        line=reference.line,
        message=f"{len(picked)} blocks of {reference.object_path} are named {reference.name!r}",
        help="give each block a :name: of its own",
        origin=_name_line(picked[1], origin),
    )


def _name_line(block: Block, origin: Origin | None) -> Location | None:
    return origin.at(block.name_line or block.start) if origin else None
