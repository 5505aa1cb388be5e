"""The renames that `copyfrom fix --rename` is told of."""

import re

from ..checks.base import Context
from ..checks.changes import history_of
from ..core.errors import CheckError
from ..library.answers import Question, UseInfo
from ..library.changes.commits import Change
from ..sources.names import NAME
from ..worker.protocol import A_MODULE

_FORMS = "write it as lib.Client.send=lib.Client.deliver, or as lib.get:timeout=deadline"
_OBJECT = re.compile(rf"(?P<old>{NAME})=(?P<new>{NAME})")
_PARAMETER = re.compile(rf"(?P<function>{NAME}):(?P<old>\w+)=(?:(?P=function):)?(?P<new>\w+)")


def state_rename(text: str, context: Context) -> None:
    """The new name must exist. The old one may, as an alias."""
    match = _PARAMETER.fullmatch(text) or _OBJECT.fullmatch(text)
    if not match or match["old"] == match["new"] or "." not in text.partition("=")[0]:
        raise CheckError(f"--rename {text} is not understood; {_FORMS}")
    if (package := text.partition(".")[0]) not in context.packages:
        raise CheckError(f"--rename {text}: {package} is not among the packages; {_FORMS}")
    read = _of_parameter if match.re is _PARAMETER else _of_object
    history_of(context).state(read(match, context))


def _of_object(match: re.Match[str], context: Context) -> Change:
    holder, _, old = match["old"].rpartition(".")
    new_holder, _, new = match["new"].rpartition(".")
    new_holder = new_holder or holder
    classes = _found(f"{new_holder}.{new}", match[0], context).holders[-1]
    if new_holder != holder:
        before = context.library.answer(Question("use", match["old"]))
        is_reached = isinstance(before, UseInfo) and len(before.holders) > holder.count(".") + 1
        classes = before.holders[-1] if is_reached and isinstance(before, UseInfo) else [A_MODULE]
    moved = new_holder if new_holder != holder else ""
    if classes == [A_MODULE]:
        return Change("function", holder, "", old, new, None, moved)
    # The class that defines it stands for its subclasses too.
    defined = history_of(context).vocabulary.defined
    owner = next((own for own in classes if f"{own}.{new}" in defined), holder.rpartition(".")[2])
    return Change("function", holder.rpartition(".")[0], owner, old, new, None, moved)


def _of_parameter(match: re.Match[str], context: Context) -> Change:
    function, new = match["function"], match["new"]
    calls = _found(function.removesuffix(".__init__"), match[0], context).calls
    if not any(
        p["name"] == new or p["kind"] == "VAR_KEYWORD" for c in calls for p in c["parameters"]
    ):
        raise CheckError(
            f"--rename {match[0]}: {function} has no parameter {new!r}; rename it there first"
        )
    owners = [own for call in calls for own in call["functions"]] or [function]
    defined = history_of(context).vocabulary.defined
    owner = next((own for own in owners if f"{own}.{new}" in defined), owners[0])
    return Change("parameter", function.rpartition(".")[0], owner, match["old"], new, None)


def _found(path: str, text: str, context: Context) -> UseInfo:
    info = context.library.answer(Question("use", path))
    if not isinstance(info, UseInfo):
        raise CheckError(f"--rename {text}: {path} cannot be imported; 'copyfrom check' says why")
    is_last = len(info.holders) > path.count(".")
    if info.outcome == "missing" or not is_last:
        hint = f"did you mean {info.similar}?" if info.similar else "rename it there first"
        raise CheckError(f"--rename {text}: the library has no {path}; {hint}")
    return info
