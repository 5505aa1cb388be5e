"""The result of a comparison."""

from dataclasses import dataclass, field
from typing import Literal

from ..core.location import Location

Kind = Literal["gone", "moved", "signature", "verdict", "result", "new"]
KINDS: dict[Kind, str] = {
    "gone": "Targets that are gone",
    "moved": "Positional parameters that moved",
    "signature": "Other changes of signature",
    "verdict": "Verdicts that changed",
    "result": "Results that changed",
    "new": "Targets that are new",
}


@dataclass(frozen=True)
class ChangedValue:
    name: str
    old: str
    new: str
    error: float | None = None  # the largest relative error, if only numbers differ


@dataclass(frozen=True)
class ApiChange:
    kind: Kind
    target: str
    message: str
    places: tuple[Location, ...]  # where the pages document the target
    values: tuple[ChangedValue, ...] = ()
    error: float | None = None

    @property
    def rank(self) -> tuple[int, float, str]:
        return list(KINDS).index(self.kind), 1 if self.error is None else -self.error, self.target


@dataclass
class Comparison:
    old: str = ""
    new: str = ""
    changes: list[ApiChange] = field(default_factory=list)
    unstable: list[str] = field(default_factory=list)  # examples whose output varies between runs
    warnings: list[str] = field(default_factory=list)
    objects: int = 0
    examples: int = 0
    not_compared: int = 0
