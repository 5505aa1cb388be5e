"""What was found in a page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..model import Claim, Finding, InlineBlock, Item, Reference, Suppression

_PARTS: dict[str, Callable[..., Any]] = {
    "references": Reference,
    "findings": Finding,
    "inline": InlineBlock,
    "suppressions": lambda rules, **rest: Suppression(rules=tuple(rules), **rest),
    "claims": lambda names, items, **rest: Claim(
        names=tuple(names), items=tuple(Item(*item) for item in items), **rest
    ),
}


@dataclass(frozen=True)
class Wanted:
    """What to read from a page besides its references."""

    claims: bool = False
    inline: bool = False


@dataclass
class PageContent:
    """`included` are the other files that it was read from, or would be if they existed."""

    references: list[Reference] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    suppressions: list[Suppression] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    inline: list[InlineBlock] = field(default_factory=list)
    included: list[str] = field(default_factory=list)

    def to_json(self, convert: Callable[[str], str] = str) -> dict[str, Any]:
        """`convert` is applied to each path."""
        data: dict[str, Any] = {"included": [convert(path) for path in self.included]}
        for part in _PARTS:
            data[part] = [
                {**vars(item), "path": convert(item.path)} for item in getattr(self, part)
            ]
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any], convert: Callable[[str], str] = str) -> PageContent:
        parts = {
            part: [make(**{**item, "path": convert(item["path"])}) for item in data[part]]
            for part, make in _PARTS.items()
        }
        return cls(**parts, included=[convert(path) for path in data["included"]])


def unreadable(path: str, problem: str, encoding: str, line: int = 1) -> Finding:
    hint = f"save it as {encoding.removesuffix('-sig')}, or set source_encoding in conf.py"
    return Finding(rule="unreadable-page", path=path, line=line, message=problem, help=hint)
