"""What a measurement of coverage finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from ..core.findings import Finding

ExampleState = Literal["passed", "failed", "skipped", "not-run", "none"]


@dataclass(frozen=True)
class CoveredObject:
    name: str
    module: str
    kind: Literal["function", "class"]
    aliases: tuple[str, ...]  # its other public names
    pages: tuple[str, ...]
    example: ExampleState | None  # of its best example; None if examples were not run


@dataclass(frozen=True)
class Totals:
    objects: int
    with_page: int
    with_example: int | None

    @classmethod
    def of(cls, objects: Sequence[CoveredObject]) -> "Totals":
        states = [own.example for own in objects]
        passed = None if None in states else states.count("passed")
        return cls(len(objects), sum(bool(own.pages) for own in objects), passed)


@dataclass(frozen=True)
class Coverage:
    packages: tuple[str, ...]
    objects: tuple[CoveredObject, ...]  # sorted by module
    errors: tuple[Finding, ...]  # modules and pages that could not be read
    warnings: tuple[str, ...]

    @property
    def totals(self) -> Totals:
        return Totals.of(self.objects)

    @property
    def modules(self) -> dict[str, list[CoveredObject]]:
        return {name: list(own) for name, own in groupby(self.objects, lambda own: own.module)}
