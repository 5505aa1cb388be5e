"""Our places, findings and edits in the protocol's terms."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from ..core.findings import Finding, Replacement
from ..core.location import Location
from ..sources.source import Source

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


@dataclass(frozen=True)
class Translator:
    """We count characters from 1. A client counts from 0, and mostly in units of UTF-16."""

    codec: PositionCodec
    file: Callable[[str], tuple[str, Source]]  # the address and the present text of a path

    def column(self, position: types.Position, source: Source) -> int:
        line, units = source.line(position.line + 1), 0
        for column, character in enumerate(line, 1):
            if units >= position.character:
                return column
            units += self.codec.client_num_units(character)
        return len(line) + 1

    def range(self, at: Location) -> types.Range:
        """A place with no columns is the text of its lines."""
        source, first = self.file(at.path)[1], max(at.line, 1)
        last = max(at.end_line, first)

        def position(line: int, column: int) -> types.Position:
            before = source.line(line)[: column - 1]
            return types.Position(line - 1, self.codec.client_num_units(before))

        start = position(first, at.column or source.span(first).column)
        return types.Range(start, position(last, at.end_column or source.span(last).end_column))

    def location(self, at: Location) -> types.Location:
        return types.Location(self.file(at.path)[0], self.range(at))

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        cause = finding.origin if finding.origin and Path(finding.origin.path).is_file() else None
        related = (
            [types.DiagnosticRelatedInformation(self.location(cause), "in the library")]
            if cause
            else None
        )
        return types.Diagnostic(
            self.range(finding.location),
            "\n".join(filter(None, (finding.message, finding.help, finding.detail))),
            _SEVERITIES[finding.severity],
            code=finding.rule,
            source="copyfrom",
            related_information=related,
        )

    def edit(self, replacements: Iterable[Replacement]) -> types.WorkspaceEdit | None:
        """None if a file no longer holds the text that is to be replaced."""
        changes: dict[str, list[types.TextEdit]] = {}
        for own in replacements:
            (uri, source), at = self.file(own.location.path), own.location
            if not source.text.startswith(own.old, source.offset(at.line) + at.column - 1):
                return None
            changes.setdefault(uri, []).append(types.TextEdit(self.range(at), own.new))
        return types.WorkspaceEdit(changes)


def fenced(code: str, language: str = "") -> str:
    """The fence is longer than any in the code, so that the code stays text."""
    marks = "`" * max((len(run) + 1 for run in re.findall("``+", code)), default=3)
    return f"{marks}{re.sub(r'[^a-z0-9+-]', '', language.lower())}\n{code}\n{marks}"
