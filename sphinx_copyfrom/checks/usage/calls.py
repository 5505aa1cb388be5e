"""Does a call fit a signature?"""

from collections.abc import Iterator

from ...core.wording import count
from ...worker.inspection.spelling import likely_meant
from ...worker.protocol import CallParameter, CallSpec
from ..signatures.drawing import one_line
from ..signatures.parsing import ARGS, KEYWORD_ONLY, KWARGS, POSITIONAL, POSITIONAL_ONLY, Parameter
from .uses import BAD_CALL, Call, Fault, Word

_POSITIONAL = (POSITIONAL_ONLY, POSITIONAL)
_NAMED = (POSITIONAL, KEYWORD_ONLY)


def call_faults(call: Call, spec: CallSpec, name: str, at: Word) -> list[Fault]:
    """`name` is what is called, and `at` is where the page says so."""
    parameters = spec["parameters"]
    kinds = {parameter["kind"] for parameter in parameters}
    positional = [p["name"] for p in parameters if p["kind"] in _POSITIONAL]
    named = [p["name"] for p in parameters if p["kind"] in _NAMED]
    keywords = [word.text for word in call.keywords]
    given = [*positional[: len(call.positional)], *(k for k in keywords if k in named)]
    hint = "the library has " + one_line(name.rpartition(".")[2], list(map(_shown, parameters)))

    def fault(problem: str, subject: str, word: Word = at) -> list[Fault]:
        return [Fault(BAD_CALL, word, f"{name}() {problem}", hint, f"{name}({subject})")]

    if _is_signature(call, parameters):
        return []
    if unknown := [word for word in call.keywords if word.text not in named]:
        if spec["may_rename"]:
            return []
        if KWARGS not in kinds:
            free = [other for other in named if other not in given]
            return list(_unknown_keywords(unknown, free, positional, name, hint))
    if len(call.positional) > len(positional) and ARGS not in kinds:
        most = count(len(positional), "positional argument")
        return fault(f"takes at most {most}, but is given {len(call.positional)}", "*")
    for word in call.keywords:
        if word.text in named and given.count(word.text) > 1:
            return fault(f"is given {word.text!r} twice", f"{word.text}=", word)
    missing = [
        p["name"]
        for p in parameters
        if p["is_required"]
        and p["name"] not in given
        and not (call.has_more_positional and p["kind"] in _POSITIONAL)
        and not (call.has_more_keywords and p["kind"] in _NAMED)
    ]
    if missing:
        return fault(f"needs {' and '.join(map(repr, missing))}", ", ".join(missing))
    return []


def _is_signature(call: Call, parameters: list[CallParameter]) -> bool:
    """`f(x, key, base=10)` on a line of its own lists the parameters, whatever their kinds."""
    written = [*call.positional, *(word.text for word in call.keywords)]
    names = {parameter["name"] for parameter in parameters}
    required = {parameter["name"] for parameter in parameters if parameter["is_required"]}
    is_each_once = len(written) == len(set(written))
    is_in_order = written == [p["name"] for p in parameters if p["name"] in written]
    return call.stands_alone and is_each_once and is_in_order and required <= set(written) <= names


def _unknown_keywords(
    words: list[Word], free: list[str], positional: list[str], name: str, hint: str
) -> Iterator[Fault]:
    for word in words:
        if word.text in positional:
            message = f"{name}() takes {word.text!r} only by position"
            yield Fault(BAD_CALL, word, message, hint, f"{name}({word.text}=)")
            continue
        similar = likely_meant(word.text, free)
        free = [other for other in free if other != similar]
        yield Fault(
            BAD_CALL,
            word,
            f"{name}() has no parameter {word.text!r}",
            f"did you mean {similar}?" if similar else hint,
            f"{name}({word.text}=)",
            suggestion=similar,
            replacement=similar,
        )


def _shown(parameter: CallParameter) -> Parameter:
    """Without its default, which may be a secret."""
    has_default = not parameter["is_required"] and parameter["kind"] not in (ARGS, KWARGS)
    return Parameter(parameter["name"], parameter["kind"], {"text": "..."} if has_default else None)
