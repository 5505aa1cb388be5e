"""Compare one use with the library."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ...library.answers import Question, UseInfo
from ...worker.protocol import STEPS, SUBCLASS
from ..base import Context, Tally
from ..changes import change_at, history_of, renamed_path
from ..sessions.rules import DEPRECATED_USE
from ..targets import respelled
from .arguments import argument_faults, handed_to
from .uses import UNKNOWN_NAME, Fault, Use, Word, plain_path, removed, word_at

# `lib.xxx`, `lib.ConvND` and `lib.your_model` stand for any name.
_PLACEHOLDER = re.compile(
    r"(?i:.*(xx|yyy|zzz).*|(.*_)?(foo|bar|baz)|(your|my|some|any)(_.*|thing)|whatever"
    r"|(api|attr|attribute|class|func|function|method|module|op)_?name)"
    r"|attribute|func|function|method|module|name|submodule|subpackage"
    r"|[A-Z]|(Your|My|Some)[A-Z].*|.*[a-z][NX][dD]([A-Z].*)?"
)
_HINT = "correct the name; if the page means an old one, add it to ignore-names"
# `lib.toml` and `lib.example.org` are no Python names.
FILE_ENDINGS = frozenset(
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


def later_questions(use: Use | Fault, context: Context) -> Iterator[Question]:
    yield from _corrected_questions(use, context)
    if isinstance(use, Use) and use.call and use.call.first:
        infos = map(context.library.answer, use_questions(use))
        targets = (handed_to(use, info) for info in infos if isinstance(info, UseInfo))
        yield from (Question("use", target) for target in targets if target)


def _corrected_questions(use: Use | Fault, context: Context) -> Iterator[Question]:
    """The likely spelling of a name that is missing before its last part, such as `lib.NN.fit`."""
    for question in use_questions(use):
        info = context.library.answer(question)
        if isinstance(info, UseInfo) and info.similar and info.depth < question.path.count("."):
            yield Question("use", respelled(question.path, info.depth, info.similar))


def stays_missing(use: Use | Fault, context: Context) -> bool:
    """A likely module is no repair if it lacks the rest of the name."""
    answers = map(context.library.answer, _corrected_questions(use, context))
    return any(isinstance(info, UseInfo) and info.outcome == "missing" for info in answers)


def is_ignored(use: Use | Fault, context: Context) -> bool:
    """A glob of `ignore-names` also covers all that lies under a name."""
    globs = context.settings.ignore_names
    names = map(plain_path, use.paths if globs and isinstance(use, Use) else ())
    return any(fnmatchcase(n, g) or fnmatchcase(n, f"{g}.*") for n in names for g in globs)


def judge(use: Use | Fault, context: Context) -> Iterator[Fault | Tally]:
    """A name with several meanings is wrong only if it is wrong in each."""
    if isinstance(use, Fault):
        yield use
        return
    questions = use_questions(use)
    questions[1:] = [own for own in questions[1:] if not _is_broken_earlier(use, own, context)]
    verdicts = [_faults(use, question, context) for question in questions]
    is_wrong = bool(verdicts) and all(verdicts)
    is_checked = [] in verdicts if use.may_fail else is_wrong or verdicts[:1] == [[]]
    # These only might be uses of the library, or repeat an import.
    if not (use.is_guess or use.is_override or not (use.attributes or use.call)):
        yield Tally.USE_CHECKED if is_checked else Tally.USE_UNVERIFIABLE
    if is_wrong and not use.may_fail:
        yield from verdicts[0] or ()
        yield from _under_its_new_name(use, verdicts[0] or [], context)
    elif verdicts and not (use.may_fail or use.is_override) and all(v == [] for v in verdicts):
        yield from _deprecations(use, context)


def _under_its_new_name(use: Use, faults: list[Fault], context: Context) -> list[Fault]:
    """A function and its parameter may both have been renamed, and one `fix` should mend both."""
    change = faults[0].change
    if not (use.call and change and change.new and faults[0].word not in use.call.keywords):
        return []
    info = context.library.answer(Question("use", path := renamed_path(use.paths[0], change)))
    found = argument_faults(use, path, info, context) if isinstance(info, UseInfo) else None
    return [fault for fault in found or () if fault.change]


def _is_broken_earlier(use: Use, question: Question, context: Context) -> bool:
    """A meaning that an earlier line gave with a wrong name says nothing about this line."""
    info = context.library.answer(question)
    is_missing = isinstance(info, UseInfo) and info.outcome == "missing" and "(" in question.path
    return is_missing and isinstance(info, UseInfo) and not word_at(use, question.path, info.depth)


def _faults(use: Use, question: Question, context: Context) -> list[Fault] | None:
    """None if it cannot be told."""
    info, path = context.library.answer(question), question.path
    if not isinstance(info, UseInfo):
        return _in_a_module_that_fails(use, path, context)
    parts, history = path.split("."), history_of(context)
    stated = [depth for depth in range(1, info.depth) if history.stated(parts[depth])]
    faults = [_changed(use, path, depth, info, context) for depth in stated]
    if found := [fault for fault in faults if fault]:
        return found
    # What the page's own subclass defines need not be like its base's.
    own = parts[parts.index(SUBCLASS) :] if SUBCLASS in parts else []
    constructor = ["__init__", "__new__"] * (own == [SUBCLASS])
    is_own = not set(use.defined).isdisjoint([*own, *constructor])
    if info.outcome == "found":
        return None if is_own else argument_faults(use, path, info, context)
    if not (word := word_at(use, path, info.depth)) or info.depth >= len(info.holders):
        return None
    name = parts[info.depth]
    is_own |= use.is_override or (name in use.defined and bool(info.inferred_class))
    is_key = use.is_mention and path in history.vocabulary.strings
    if is_key or _may_be_no_name(use, parts, info.depth, info):
        return None
    changed = _changed(use, path, info.depth, info, context)
    if is_own:
        return [changed] if changed and changed.change and changed.change.new else None
    if info.outcome == "unknown" or (use.is_guess and not history.lacks(use.package, name)):
        return [changed] if changed else None
    return [replace(_missing(use, word, parts, info), change=changed.change if changed else None)]


def _changed(use: Use, path: str, depth: int, info: UseInfo, context: Context) -> Fault | None:
    word = word_at(use, path, depth)
    if (
        word
        and history_of(context).knows_anything
        and (change := change_at(path, depth, info, context))
    ):
        return removed(word, change)
    return None


def _in_a_module_that_fails(use: Use, path: str, context: Context) -> list[Fault] | None:
    """The module may lack an optional dependency here. Its source still shows what it has not."""
    parts, history = path.split("."), history_of(context)
    depth = next((n for n, part in enumerate(parts) if part not in history.vocabulary.modules), 0)
    word, name, holder = word_at(use, path, depth), parts[depth], ".".join(parts[:depth])
    if not (depth > 1 and word and history.lacks(use.package, name)) or _may_be_no_name(
        use, parts, depth
    ):
        return None
    if holder in history.vocabulary.open_modules or name in history.suspects:
        return None
    return [
        Fault(UNKNOWN_NAME, word, f"{holder} has no attribute {name!r}", _HINT, f"{holder}.{name}")
    ]


def _may_be_no_name(use: Use, parts: list[str], depth: int, info: UseInfo | None = None) -> bool:
    name = parts[depth]
    if name in use.registered or (_PLACEHOLDER.fullmatch(name) and not (info and info.is_slip)):
        return True
    is_file = FILE_ENDINGS & {name.lower(), parts[-1].lower()}
    return use.is_mention and bool(is_file or (info and info.is_key))


def _missing(use: Use, word: Word, parts: list[str], info: UseInfo) -> Fault:
    name, written = parts[info.depth], plain_path(".".join(parts[: info.depth]))
    holder, rest = info.inferred_class or written, parts[info.depth + 1 :]
    suggestion = info.similar and plain_path(".".join([holder, info.similar, *rest]))
    is_instance = info.inferred_class or parts[info.depth - 1] in set(STEPS) - {SUBCLASS}
    return Fault(
        UNKNOWN_NAME,
        word,
        f"{'an instance of ' if is_instance else ''}{holder} has no attribute {name!r}",
        f"did you mean {suggestion}?" if suggestion else _HINT,
        f"{holder}.{name}",
        suggestion,
        info.similar,
    )


def _deprecations(use: Use, context: Context) -> Iterator[Fault]:
    infos = [context.library.answer(question) for question in use_questions(use)]
    first = infos[0]
    if not all(isinstance(info, UseInfo) and info.deprecations for info in infos):
        return
    assert isinstance(first, UseInfo)
    for mark in first.deprecations:
        # A name of the docstring's module has no import line at which it would be reported.
        is_named = use.meanings[0].endswith(f".{use.word.text}")
        if word := word_at(replace(use, is_bound=is_named), use.paths[0], mark["depth"]):
            name = plain_path(".".join(use.paths[0].split(".")[: mark["depth"] + 1]))
            name = mark["name"] if "." in mark["name"] and "<" not in mark["name"] else name
            hint = (
                f'the library says: "{mark["advice"]}"' if mark["advice"] else "use its successor"
            )
            yield Fault(DEPRECATED_USE, word, f"{name} is deprecated", hint, name)
