"""What a comparison of output is given, and what it gives back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True)
class Rules:
    tolerance: float | None = None  # if the project or the example sets one
    rewrite: Mapping[str, str] = field(default_factory=dict)
    flags: Collection[str] = ()  # each as `+NAME` or `-NAME`
    tool: str | None = None  # the one whose matching is used in place of ours

    @property
    def is_doctest(self) -> bool:
        """Whether the tool runs prompts with the standard library's doctest."""
        return self.tool in ("doctest", "doctestplus", "scipy-doctest", "sphinx-doctest", "sybil")

    @property
    def has_wildcards(self) -> bool:
        return "+ELLIPSIS" in self.flags if self.tool else "-ELLIPSIS" not in self.flags

    def with_flag(self, name: str) -> Self:
        return replace(self, flags=(*(f for f in self.flags if f[1:] != name), f"+{name}"))


@dataclass(frozen=True)
class Difference:
    """Both texts as they were compared, and the span in each where they part."""

    expected: str
    actual: str
    expected_span: tuple[int, int]
    actual_span: tuple[int, int]
