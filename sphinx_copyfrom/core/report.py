"""The result of a check."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import reduce
from operator import add
from typing import Any, ClassVar, Literal, Self, get_args

from .findings import Finding

Verdict = Literal["passed", "failed", "timeout", "crashed", "skipped"]
# From the one that says least to the one that says most.
BlockStatus = Literal["unchecked", "read", "skipped", "passed", "failed"]


@dataclass(frozen=True, kw_only=True)
class CheckedReference:
    """A reference, or the blocks of a page or a docstring, with the code and how it ran."""

    path: str
    line: int
    target: str
    status: str
    code: str | None = None
    language: str | None = None
    verdict: Verdict | None = None
    reason: str | None = None
    cached: bool | None = None
    seconds: float | None = None
    statements_run: int | None = None
    statements_skipped: int | None = None
    kind: Literal["reference", "page", "docstring"] = "reference"


class Record:
    """Something that a check yields beside its findings, for the report to count or to list."""

    @property
    def is_unverifiable(self) -> bool:
        return False


@dataclass(frozen=True)
class Tally(Record):
    """One thing that a check looked at. The summary counts them by noun: "3 claims checked"."""

    noun: str
    checked: bool = True  # False if there was nothing to compare it with

    CHECKED: ClassVar["Tally"]
    UNVERIFIABLE: ClassVar["Tally"]
    USE_CHECKED: ClassVar["Tally"]
    USE_UNVERIFIABLE: ClassVar["Tally"]

    @property
    def is_unverifiable(self) -> bool:
        return not self.checked


# Several checks share these, and the report has keys of its own for them.
Tally.CHECKED, Tally.UNVERIFIABLE = Tally("claim"), Tally("claim", checked=False)
Tally.USE_CHECKED, Tally.USE_UNVERIFIABLE = Tally("name"), Tally("name", checked=False)


@dataclass(frozen=True)
class Count:
    """The sum of the tallies that have one noun."""

    noun: str
    checked: int
    unverifiable: int


@dataclass(frozen=True, kw_only=True)
class Block(Record):
    """One block of code, and what became of it. "read" means that its names were checked."""

    path: str
    line: int
    end_line: int
    language: str
    status: BlockStatus
    reason: str | None  # why it did not run, or not all of it
    setting: str | None = None  # that would run it
    is_python: bool = field(default=False, compare=False)  # of one that did not run


@dataclass(frozen=True, kw_only=True)
class NotRun:
    """How many Python blocks were not run for one reason, and the setting that would run them."""

    reason: str
    setting: str | None
    count: int


@dataclass(frozen=True, kw_only=True)
class PromisedDtype(Record):
    """One dtype that the description of one parameter lists, and what became of it."""

    path: str
    line: int
    target: str
    parameter: str
    dtype: str
    status: Literal["works", "refused", "imprecise", "exempt", "unverifiable"]
    reason: str | None = None
    exemption: str | None = None  # its key in `skip-dtypes`

    @property
    def is_unverifiable(self) -> bool:
        return self.status == "unverifiable"


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a check. `warnings` concern the run as a whole."""

    references: tuple[CheckedReference, ...] = ()
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    claims_checked: int = 0
    claims_unverifiable: int = 0
    suppressed: int = 0
    baselined: int = 0
    not_run: tuple[NotRun, ...] = ()
    uses_checked: int = 0  # names and calls in text that does not run
    uses_unverifiable: int = 0
    dtypes: tuple[PromisedDtype, ...] = ()
    counts: tuple[Count, ...] = ()
    blocks: tuple[Block, ...] = ()
    limits: tuple[str, ...] = ()  # what could not be looked at, and why; they fail nothing

    @classmethod
    def of(cls, records: Sequence[Record], **others: Any) -> Self:
        tallies = Counter(record for record in records if isinstance(record, Tally))
        blocks = _each_once(record for record in records if isinstance(record, Block))
        return cls(
            blocks=blocks,
            claims_checked=tallies[Tally.CHECKED],
            claims_unverifiable=tallies[Tally.UNVERIFIABLE],
            uses_checked=tallies[Tally.USE_CHECKED],
            uses_unverifiable=tallies[Tally.USE_UNVERIFIABLE],
            counts=_by_noun(
                Count(tally.noun, number * tally.checked, number * tally.is_unverifiable)
                for tally, number in tallies.items()
            ),
            not_run=_not_run(blocks),
            dtypes=tuple(record for record in records if isinstance(record, PromisedDtype)),
            **others,
        )

    @property
    def ok(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)


def merged(reports: Sequence[Report]) -> Report:
    """One report for several projects. A docstring that two of them show is reported once."""
    names = [own.name for own in fields(Report)]
    total = Report(**{name: reduce(add, (getattr(r, name) for r in reports)) for name in names})
    blocks = _each_once(total.blocks)
    return replace(
        total,
        blocks=blocks,
        findings=tuple(dict.fromkeys(total.findings)),
        limits=tuple(dict.fromkeys(total.limits)),
        dtypes=tuple(dict.fromkeys(total.dtypes)),
        not_run=_not_run(blocks),
        counts=_by_noun(total.counts),
    )


def _by_noun(counts: Iterable[Count]) -> tuple[Count, ...]:
    checked, unverifiable = Counter[str](), Counter[str]()
    for item in counts:
        checked[item.noun] += item.checked
        unverifiable[item.noun] += item.unverifiable
    return tuple(Count(noun, checked[noun], unverifiable[noun]) for noun in sorted(checked))


def _each_once(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Several pages may show one block. The entry that says most is kept."""
    ranks = {status: rank for rank, status in enumerate(get_args(BlockStatus))}
    ordered = sorted(blocks, key=lambda block: (block.path, block.line, ranks[block.status]))
    return tuple({(block.path, block.line): block for block in ordered}.values())


def _not_run(blocks: Iterable[Block]) -> tuple[NotRun, ...]:
    totals = Counter((b.reason or "", b.setting) for b in blocks if b.is_python)
    return tuple(NotRun(reason=r, setting=s, count=n) for (r, s), n in totals.most_common())
