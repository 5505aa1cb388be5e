"""What was found in a page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..model import Finding, Reference


@dataclass
class PageContent:
    """`included` are the other files that it was read from, or would be if they existed."""

    references: list[Reference] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    included: list[str] = field(default_factory=list)

    def to_json(self, convert: Callable[[str], str] = str) -> dict[str, Any]:
        """`convert` is applied to each path."""
        return {
            "references": [{**vars(r), "path": convert(r.path)} for r in self.references],
            "findings": [{**vars(f), "path": convert(f.path)} for f in self.findings],
            "included": [convert(path) for path in self.included],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], convert: Callable[[str], str] = str) -> PageContent:
        return cls(
            [Reference(**{**r, "path": convert(r["path"])}) for r in data["references"]],
            [Finding(**{**f, "path": convert(f["path"])}) for f in data["findings"]],
            [convert(path) for path in data["included"]],
        )


def unreadable(path: str, problem: str, encoding: str, line: int = 1) -> Finding:
    hint = f"save it as {encoding.removesuffix('-sig')}, or set source_encoding in conf.py"
    return Finding(rule="unreadable-page", path=path, line=line, message=problem, help=hint)
