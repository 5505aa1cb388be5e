"""What the library's history says of a name that is gone. Several checks share it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from ..core.findings import Finding, Rule
from ..core.location import Location
from ..library.answers import Question, UseInfo
from ..library.changes.commits import Change
from ..library.changes.diffs import TOP_LEVEL
from ..library.changes.history import History, HistoryOf
from ..worker.protocol import A_MODULE, CallSpec
from .base import Context
from .fixes.making import with_fixes
from .fixes.renames import renaming

REMOVED_NAME = Rule(
    name="removed-name",
    summary="The docs use a name that the library's git history shows it has renamed or removed. "
    "Here `scale` was once called `scale_by`.",
    bad="Pass the number to ``scale_by``.",
    good="Pass the number to ``scale``.",
)


_LACKS_A_NAME = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError", "TypeError")


def history_of(context: Context) -> History:
    return context.library.helper(HistoryOf(context.root, tuple(sorted(context.packages))))


def change_at(path: str, depth: int, info: UseInfo, context: Context) -> Change | None:
    """What became of the part of a path at `depth`. `info` must have reached its holder."""
    history, parts = history_of(context), path.split(".")
    name, holders, prefix = parts[depth], info.holders[depth], ".".join(parts[:depth])
    is_there = info.depth > depth
    # An instance may get an attribute that its class lacks.
    is_defined = any(f"{holder}.{name}" in history.vocabulary.defined for holder in holders)
    is_unsure = info.outcome == "unknown" and (is_defined or name in history.vocabulary.strings)
    is_gone = name in history.suspects and name not in history.vocabulary.names
    owners = [TOP_LEVEL] if holders == [A_MODULE] else holders
    for change in history.stated(name) if is_there or is_unsure else history.changes(name, owners):
        if change.kind == "parameter" or (holders == [A_MODULE]) == bool(change.owner):
            continue
        is_own = change.owner.rpartition(".")[2] in holders or change.module == prefix
        if change.new_holder:
            is_right = is_own
        elif change.new:
            successor = context.library.answer(Question("use", f"{prefix}.{change.new}"))
            outcome = successor.outcome if isinstance(successor, UseInfo) else "missing"
            may_be_own = is_gone or not change.owner
            is_right = outcome != "missing" if is_own else may_be_own and outcome == "found"
        else:
            is_own |= not change.owner and change.module.startswith(f"{prefix}.")
            is_right = is_own and (is_gone or info.outcome == "missing")
        if is_right:
            return change
    return None


def change_of_path(path: str, context: Context) -> Change | None:
    """What became of the first part of a path that is missing."""
    if not history_of(context).knows_anything:
        return None
    info = context.library.answer(Question("use", path))
    if isinstance(info, UseInfo) and info.outcome != "found" and info.depth < len(info.holders):
        return change_at(path, info.depth, info, context)
    return None


def renamed_path(path: str, change: Change) -> str:
    holder, _, rest = f"{path}.".partition(f".{change.name}.")
    return f"{change.new_holder or holder}.{change.new}.{rest}".removesuffix(".")


def change_of_parameter(name: str, calls: Sequence[CallSpec], context: Context) -> Change | None:
    """For a keyword that these signatures lack, or for one whose rename the user states."""
    history, functions = history_of(context), {own for call in calls for own in call["functions"]}
    named = {parameter["name"] for call in calls for parameter in call["parameters"]}
    is_open = all(any(p["kind"] == "VAR_KEYWORD" for p in call["parameters"]) for call in calls)
    may_be_taken = name in named or (is_open and name in history.vocabulary.strings)
    for change in history.stated(name) if may_be_taken else history.changes(name, functions):
        if change.kind in ("parameter", "value") and change.owner in functions:
            if change.new and (change.new in named or is_open):
                return change
            if not change.new and not (is_open and history.vocabulary.has(name)):
                return change
    return None


def parameter_change(function: str, name: str, context: Context) -> Change | None:
    """The same for a function's dotted path."""
    if not history_of(context).knows_anything:
        return None
    info = context.library.answer(Question("use", function.removesuffix(".__init__")))
    calls = info.calls if isinstance(info, UseInfo) else []
    return change_of_parameter(name, calls, context) if calls else None


def with_history_of_error(finding: Finding, context: Context) -> Finding:
    """An example may have failed since it uses an old name. `fix` finds that name by reading."""
    error = finding.error
    if not (
        error and error["type"] in _LACKS_A_NAME and (history := history_of(context)).knows_anything
    ):
        return finding
    words = re.findall(r"\w+", error["message"])
    name = "".join(
        re.findall(r"(?:attribute|name|named|argument) '(?:[\w.]*\.)?(\w+)'", error["message"])[:1]
    )
    for change in history.changes(name, [*words, TOP_LEVEL]) if name else ():
        is_own = set(change.owner.split(".")) <= {"", *words} and (
            change.owner or change.module.partition(".")[0] in words
        )
        if (is_own or name in history.suspects) and (change.kind == "parameter") == (
            error["type"] == "TypeError"
        ):
            hint = f"{change}; {advice_on(change, context)}"
            return replace(finding, help=hint, repair="fix" if change.new else None)
    return finding


def advice_on(change: Change, context: Context) -> str:
    if change.new:
        return f"write {f'{change.new_holder}.{change.new}'.lstrip('.')}"
    homes = history_of(context).vocabulary.defined.get(change.name, [])
    if not change.owner and len(homes) == 1:
        return f"correct the name; {homes[0]} has a {change.name} now"
    return "rewrite or remove this; if it is about an old version, say so in its sentence"


def told(finding: Finding, change: Change, context: Context) -> Finding:
    """The finding with what happened to its name, and without any guess at another."""
    return replace(
        finding,
        message=f"{finding.message}; {change}"
        if finding.rule != REMOVED_NAME.name
        else finding.message,
        help=advice_on(change, context),
        suggestion=change.new or None,
        cause=cause_of(change),
        fixes=(),
        repair=None,
    )


def cause_of(change: Change) -> str:
    return f"{change.old} is gone"


def with_renaming(
    finding: Finding,
    changes: Iterable[Change],
    context: Context,
    *,
    at: Location | None = None,
    in_code: bool = False,
    taken: Collection[str] = (),
) -> Finding:
    """Its fix replaces each old name at `at`, or else in the finding's own text.

    `taken` are names that the code has bound to something else.
    """
    place, renames = at or finding.location, [change for change in changes if change.new]
    make = partial(renaming, place, renames, in_code, taken)
    return with_fixes(finding, context, make, place.path) if renames else finding


def explained(
    finding: Finding, change: Change | None, context: Context, *, in_code: bool = False
) -> Finding:
    if not change:
        return finding
    return with_renaming(told(finding, change, context), [change], context, in_code=in_code)
