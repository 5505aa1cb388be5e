"""Compare one use with the library."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ...library.answers import Question, UseInfo
from ...worker.protocol import CALLED
from ..base import Context, Tally
from ..targets import respelled
from .calls import call_faults
from .uses import UNKNOWN_NAME, Fault, Use

# `lib.xxx`, `lib.ConvND` and `lib.your_model` stand for any name.
_PLACEHOLDER = re.compile(
    r"(?i:.*(xx|yyy|zzz).*|(.*_)?(foo|bar|baz)|(your|my|some|any)(_.*|thing)|whatever"
    r"|(api|attr|attribute|class|func|function|method|module|op)_?name)"
    r"|attribute|func|function|method|module|name|submodule|subpackage"
    r"|[A-Z]|(Your|My|Some)[A-Z].*|.*[a-z][NX][dD]([A-Z].*)?"
)
# `lib.toml` and `lib.example.org` are no Python names.
_ENDINGS = frozenset(
    """
    ai app bak bat bin c cc cfg cmake cn co com conf cpp css csv cu dat db de dev dll dylib edu egg
    env exe gif gov gz h hpp htm html ico in info ini io ipynb jar jpeg jpg js json lib lock log md
    mo pot net npy npz org pdf pem pickle pid pkl png po proto pth pxd py pyc pyd pyi pyx rs rst
    service sh so sock sql sqlite svg tar tgz toml ts txt typed uk whl xml yaml yml zip
    """.split()  # noqa: SIM905
)


def use_questions(use: Use | Fault) -> list[Question]:
    paths = use.paths if isinstance(use, Use) else ()
    return [Question("use", path) for path in paths if "__main__" not in path]


def corrected_questions(use: Use | Fault, context: Context) -> Iterator[Question]:
    """The likely spelling of a name that is missing before its last part, such as `lib.NN.fit`."""
    for question in use_questions(use):
        info = context.library.answer(question)
        if isinstance(info, UseInfo) and info.similar and info.depth < question.path.count("."):
            yield Question("use", respelled(question.path, info.depth, info.similar))


def stays_missing(use: Use | Fault, context: Context) -> bool:
    """A likely module is no repair if it lacks the rest of the name."""
    answers = map(context.library.answer, corrected_questions(use, context))
    return any(isinstance(info, UseInfo) and info.outcome == "missing" for info in answers)


def is_ignored(use: Use | Fault, context: Context) -> bool:
    """A glob of `ignore-names` also covers all that lies under a name."""
    globs = context.settings.ignore_names
    names = map(_plain, use.paths if globs and isinstance(use, Use) else ())
    return any(fnmatchcase(n, g) or fnmatchcase(n, f"{g}.*") for n in names for g in globs)


def judge(use: Use | Fault, context: Context) -> Iterator[Fault | Tally]:
    """A name with several meanings is wrong only if it is wrong in each."""
    if isinstance(use, Fault):
        yield use
        return
    verdicts = [_faults(use, question, context) for question in use_questions(use)]
    if use.may_fail and [] not in verdicts:
        yield Tally.USE_UNVERIFIABLE
    elif verdicts and all(verdicts):
        yield Tally.USE_CHECKED
        yield from verdicts[0] or ()
    else:
        yield Tally.USE_CHECKED if verdicts[:1] == [[]] else Tally.USE_UNVERIFIABLE


def _plain(path: str) -> str:
    return path.replace(f".{CALLED}", "")


def _faults(use: Use, question: Question, context: Context) -> list[Fault] | None:
    """None if it cannot be told."""
    info, parts = context.library.answer(question), question.path.split(".")
    if not isinstance(info, UseInfo):
        return None
    if info.outcome == "found":
        return _call_faults(use, question.path, info)
    index = info.depth - len(parts) + len(use.attributes)
    if info.outcome != "missing" or index < 0:  # the line that bound the root has that fault
        return None
    name, holder = parts[info.depth], _plain(".".join(parts[: info.depth]))
    if name in use.registered or (_PLACEHOLDER.fullmatch(name) and not info.is_slip):
        return None
    if use.is_mention and (info.is_key or _ENDINGS.intersection([name.lower(), parts[-1].lower()])):
        return None
    rest = parts[info.depth + 1 :]
    suggestion = info.similar and _plain(".".join([holder, info.similar, *rest]))
    hint = "correct the name; if the page means an old one, add it to ignore-names"
    owner = f"an instance of {holder}" if parts[info.depth - 1] == CALLED else holder
    fault = Fault(
        UNKNOWN_NAME,
        use.attributes[index],
        f"{owner} has no attribute {name!r}",
        f"did you mean {suggestion}?" if suggestion else hint,
        f"{holder}.{name}",
        suggestion,
    )
    is_bound = use.is_import and not rest  # renaming it would break the lines that use it
    return [fault if is_bound else replace(fault, replacement=info.similar)]


def _call_faults(use: Use, path: str, info: UseInfo) -> list[Fault] | None:
    if not use.call:
        return []
    if not info.calls:
        return None
    name = _plain(path) + ".__call__" * path.endswith(CALLED)
    at = use.attributes[-1] if use.attributes else use.word
    for spec in info.calls:
        faults = call_faults(use.call, spec, name, at)
        if faults and info.has_receiver:  # `Tensor.add(y)` is a usual way to write `x.add(y)`
            unbound = call_faults(
                use.call, {**spec, "parameters": spec["parameters"][1:]}, name, at
            )
            faults = unbound and faults
        if faults:
            return faults
    return []
