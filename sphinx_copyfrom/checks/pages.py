"""Could all of a page be read, and is each marker in it a reference?"""

from functools import partial

from ..core.findings import Finding, Rule
from ..sources.document import Document, ReadFailure, StrayMarker
from .base import Check, Context
from .fixes.making import with_fixes
from .fixes.markers import stray_fixes

STRAY_MARKER = Rule(
    name="stray-marker",
    summary="A line looks like a reference, but cannot be read as one.",
    bad="See COPY-FROM: lib.scale",
    good="See:\n\nCOPY-FROM: lib.scale",
)
UNREADABLE_PAGE = Rule(
    name="unreadable-page",
    summary="A page cannot be opened, decoded or parsed.",
    bad='source_encoding = "utf-16"',
    good='source_encoding = "utf-8"',
    file="conf.py",
)


def unread_parts(document: Document, context: Context) -> list[StrayMarker | ReadFailure]:
    return [*document.failures, *document.stray_markers]


def page_finding(part: StrayMarker | ReadFailure) -> Finding:
    if isinstance(part, ReadFailure):
        return UNREADABLE_PAGE.at(part.location, part.problem, help=part.help, subject=part.kind)
    stray = part.stray
    spelling = f"COPY-FROM: {stray.meant or 'package.object'}"
    return STRAY_MARKER.at(
        part.location,
        stray.problem,
        subject=stray.kind,
        suggestion=spelling if stray.meant else None,
        help=stray.help or f"write {spelling} on a line of its own",
    )


def _run(part: StrayMarker | ReadFailure, context: Context) -> list[Finding]:
    finding = page_finding(part)
    if isinstance(part, StrayMarker) and part.stray.meant:
        return [with_fixes(finding, context, partial(stray_fixes, finding, part.stray.meant))]
    return [finding]


CHECK = Check[StrayMarker | ReadFailure](
    name="page",
    rules=(STRAY_MARKER, UNREADABLE_PAGE),
    parts=unread_parts,
    run=_run,
    label=lambda part: page_finding(part).rule,
    needs_whole_page=False,
)
