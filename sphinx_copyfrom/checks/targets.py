"""Findings about an object that cannot be had. Several checks share them."""

from functools import partial

from ..core.findings import Finding, Rule
from ..core.location import Location
from ..core.settings.schema import Settings
from ..core.wording import first_line, how_it_ended
from ..examples.exceptions import summary
from ..library.answers import ImportFailure, Unavailable
from ..library.library import Library
from ..sources.document import Reference
from ..worker.inspection.spelling import closest
from .tracebacks import cause_of, deepest_frame, draw_traceback

MISSING_TARGET = Rule(
    name="missing-target",
    summary="The object does not exist, or lies outside `packages`.",
    bad="COPY-FROM: lib.rescale",
    good="COPY-FROM: lib.scale",
)
IMPORT_ERROR = Rule(
    name="import-error",
    summary="A module raised, exited, crashed or hung on import.",
    bad="import not_installed",
    good="def load():\n    import not_installed",
    file="module",
)


def refusal(reference: Reference, settings: Settings) -> Finding | None:
    """Why a reference must not be imported at all."""
    parts = reference.object_path.split(".")
    finding = partial(MISSING_TARGET.at, reference.location, subject=reference.target)
    if "__main__" in parts:
        message = f"{reference.object_path} is in a __main__ module, which is never imported"
        return finding(message, help="move the example to a module that can be imported")
    if settings.packages is None or parts[0] in settings.packages:
        return None
    message = f"{parts[0]!r} is not among the packages that pages may name"
    if similar := closest(parts[0], settings.packages):
        suggestion = respelled(reference.target, 0, similar)
        hint = f"did you mean {suggestion}?"
        return finding(message, suggestion=suggestion, help=hint)
    listed = ", ".join(settings.packages) or "empty"
    return finding(message, help=f"add it to the packages setting, now {listed}")


def unavailable(
    location: Location,
    target: str,
    answer: Unavailable,
    library: Library,
    rule: Rule = MISSING_TARGET,
    removable: str = "the reference",
) -> Finding:
    """If the object is missing, it breaks `rule`, and the help offers to remove `removable`."""
    if isinstance(answer, ImportFailure):
        return _import_error(location, target, answer)
    parts, depth = target.partition(":")[0].split("."), answer.depth
    if depth:
        message = f"{'.'.join(parts[:depth])} has no attribute {parts[depth]!r}"
        hint = f"correct the path, or remove {removable} if the object is gone"
    else:
        message = f"there is no package {parts[0]!r} for {library.settings.python}"
        hint = "install it there, or point the python or path setting at it"
    suggestion = answer.similar and respelled(target, depth, answer.similar)
    if suggestion:
        hint = f"did you mean {suggestion}?" if depth else f"{hint}; or did you mean {suggestion}?"
    origin = library.origins.definition(answer.definitions)
    return rule.at(
        location,
        message,
        subject=target,
        suggestion=suggestion,
        help=hint,
        origin=origin,
        cause=".".join(parts[: depth + 1]),
    )


def respelled(target: str, depth: int, part: str) -> str:
    path, colon, name = target.partition(":")
    parts = path.split(".")
    parts[depth] = part
    return ".".join(parts) + colon + name


def _import_error(location: Location, target: str, failure: ImportFailure) -> Finding:
    hint = "make it import, or point the python setting at an interpreter where it does"
    if error := failure.error:
        cause = f"raised {first_line(summary(error))}"
        detail, origin = draw_traceback(error), deepest_frame(error)
    else:
        ending = failure.ending
        assert ending
        detail, origin = ending["stderr"].strip(), None
        if ending["event"] == "timeout":
            cause = f"did not finish within {ending['limit']:g} s"
            hint = "find what it waits for, or raise the timeout setting"
        elif ending["event"] == "flood":
            cause = f"printed more than {ending['limit'] / 10**6:g} MB"
        else:
            cause = f"ended its process, which {how_it_ended(ending['status'])}"
    message = f"importing {failure.subject} {cause}"
    return IMPORT_ERROR.at(
        location,
        message,
        subject=target,
        help=hint,
        origin=origin,
        detail=detail or None,
        cause=cause_of(failure.error) or failure.subject,
    )
