"""Do a list or a table name the parameters that an object has?"""

from __future__ import annotations

from collections.abc import Iterator

from ..claims.comparing import RECEIVERS, Callee
from ..claims.drawing import marked
from ..claims.signatures import ARGS, KWARGS, POSITIONAL_ONLY
from ..library.objects import Live
from ..model import Claim, Finding, Item
from ..settings import Settings
from ..worker.spelling import closest


def list_findings(
    claim: Claim, name: str, choices: list[Callee], live: Live, settings: Settings
) -> Iterator[Finding]:
    listed = {item.name for item in claim.items}
    unlisted = [p for p in choices[0].parameters if p.is_named and p.name not in listed]
    for item, meant in _unknown(claim, choices, live):
        unlisted = [parameter for parameter in unlisted if parameter.name != meant]
        yield _no_such(claim, "parameter-list", item, name, meant, choices[0])
    required = [
        p.name for p in unlisted if p.is_required and p.name not in settings.ignore_parameters
    ]
    if required and claim.whole and len(choices) == 1 and not _names_are_free(choices):
        yield Finding(
            rule="parameter-list",
            path=claim.path,
            line=claim.line,
            message=f"the parameters of {name} omit the required {', '.join(map(repr, required))}",
            help="describe each required parameter",
            detail=_live_signature(name, choices[0], required),
        )


def table_findings(
    claim: Claim, name: str, choices: list[Callee], live: Live, settings: Settings
) -> Iterator[Finding]:
    for item, meant in _unknown(claim, choices, live):
        if item.name[0].isupper() and not closest(item.name, choices[0].names):
            continue  # a type, as in a row about what is returned
        yield _no_such(claim, "parameter-table", item, name, meant, choices[0])
    # A name that another row maps to means something else in this library.
    mapped = {item.name for item in claim.items if not item.denied} | set(
        settings.ignore_parameters
    )
    for item in claim.items:
        has_it = all(
            any(p.name == item.name and p.is_named for p in callee.parameters) for callee in choices
        )
        if item.denied and has_it and item.name not in mapped:
            yield Finding(
                rule="parameter-table",
                path=claim.path,
                line=item.line,
                message=f"the table says that {name} has no {item.name!r}, but it has",
                suggestion=item.name,
                help=f"write {item.name} in the {claim.text} column",
                detail=_live_signature(name, choices[0], [item.name]),
            )


def _names_are_free(choices: list[Callee]) -> bool:
    """Whether a page may call some parameter what it likes."""
    return any(callee.takes(POSITIONAL_ONLY) or callee.from_docstring for callee in choices)


def _unknown(claim: Claim, choices: list[Callee], live: Live) -> Iterator[tuple[Item, str | None]]:
    if _names_are_free(choices) or any(c.takes(KWARGS) or c.takes(ARGS) for c in choices):
        return
    known = {*RECEIVERS, *(name for callee in choices for name in (*callee.names, callee.receiver))}
    items = [
        item for item in claim.items if item.line and not item.denied and item.name not in known
    ]
    members = set(live.facts["members"])
    listed = {item.name for item in claim.items if not item.denied}
    if claim.form == "table" and listed <= members:  # a table of members, not of parameters
        return
    spare = [name for name in choices[0].names if name not in listed]
    for item in items:
        only = spare[0] if len(spare) == len(items) == 1 and claim.whole else None
        yield item, closest(item.name, spare) or only


def _no_such(
    claim: Claim, rule: str, item: Item, name: str, meant: str | None, callee: Callee
) -> Finding:
    return Finding(
        rule=rule,
        path=claim.path,
        line=item.line,
        message=f"{name} has no parameter {item.name!r}",
        suggestion=meant,
        help=f"did you mean {meant}?" if meant else "correct the name, or remove the entry",
        detail=_live_signature(name, callee, [meant or ""]),
    )


def _live_signature(name: str, callee: Callee, names: list[str]) -> str:
    return "\n".join(marked("+", name.rpartition(".")[2], callee.parameters, set(names) - {""}))
