"""How a written signature differs from a live one."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...library.answers import SignatureInfo
from ...worker.inspection.spelling import closest
from ...worker.protocol import Value
from .defaults import agrees
from .parsing import (
    ARGS,
    KEYWORD_ONLY,
    KWARGS,
    POSITIONAL,
    POSITIONAL_ONLY,
    Parameter,
    ParsedSignature,
    parse_signature,
)

RECEIVERS = ("self", "cls")
_FOR_THE_REST = re.compile(r"(kw)?args|arguments|options|opts|param(eter)?s|(same_as|see)_\w+")


@dataclass(frozen=True)
class CallForm:
    """One way to call a live object. `receiver` is a method's first parameter, left out here."""

    parameters: tuple[Parameter, ...]
    receiver: str | None = None
    symbols: Mapping[str, Value | None] = field(default_factory=dict)
    from_docstring: bool = False
    # A page may show these or leave them out, and give them any default.
    supplied: Collection[str] = ()  # by a decorator
    added: Collection[str] = ()  # to the parameters, by a decorator
    none_is_open: bool = False  # whether a page may show the value that a `None` default stands for

    def may_show_any(self, default: Value) -> bool:
        return self.none_is_open and default["text"] == "None"

    def takes(self, kind: str) -> bool:
        return any(parameter.kind == kind for parameter in self.parameters)

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def required(self) -> list[str]:
        return [p.name for p in self.parameters if p.is_required and p.name not in self.supplied]

    def as_shown(self, written: Iterable[Parameter]) -> "CallForm":
        """Without what a decorator supplies, unless the page shows that."""
        hidden = set(self.supplied).difference(parameter.name for parameter in written)
        return replace(self, parameters=tuple(p for p in self.parameters if p.name not in hidden))


@dataclass(frozen=True)
class SignatureFault:
    """One difference between a written signature and the library's."""

    wrong: bool  # True for a mismatch, False for an omission
    text: str
    names: tuple[str, ...]  # the parameters to underline
    # For baselines: `+x` is too much, `-x` is lacking, `x=` is a default, and `x<y` is an order.
    keys: tuple[str, ...]
    unknown: str | None = None  # a written parameter that the library lacks
    meant: str | None = None  # the real parameter that `unknown` probably means
    is_of_default: bool = False


def guess_in(faults: Sequence[SignatureFault], forms: Sequence[CallForm]) -> str | None:
    """What a repair of these faults would have to guess, if anything."""
    if faults and len(forms) > 1:
        return "the library has overloads; --unsafe takes the nearest"
    if faults and forms[0].from_docstring:
        return "the library gives it only in a docstring; --unsafe takes the nearest"
    renamed = (f"{fault.meant} for {fault.unknown}" for fault in faults if fault.meant)
    return next((f"{pair} is only a guess; --unsafe writes it" for pair in renamed), None)


def involves_decorator(written: ParsedSignature, form: CallForm) -> bool:
    """Whether it may show a parameter of a decorator. If so, only defaults can be repaired."""
    names = {parameter.name for parameter in written.parameters} - set(RECEIVERS)
    is_misspelt = any(closest(name, form.added) for name in names.difference(form.names))
    return is_misspelt or not names.isdisjoint((*form.supplied, *form.added))


def call_forms(info: SignatureInfo) -> list[CallForm]:
    """The ways to call an object; empty if its signature is unknown."""
    found = [[Parameter(**spec) for spec in specs] for specs in info.signatures]
    from_docstring = bool(info.docstring_signatures)
    for written in map(parse_signature, info.docstring_signatures):
        if written.typos or written.values or written.abbreviated:
            return []
        found.append([_from_docstring(parameter) for parameter in written.parameters])
    result = []
    for parameters in found:
        first = parameters[0] if parameters and parameters[0].is_named else None
        is_receiver = first and (first.name in RECEIVERS if from_docstring else info.has_receiver)
        receiver = first.name if first and is_receiver else None
        rest = tuple(parameters[bool(receiver) :])
        if [parameter.kind for parameter in rest] != [ARGS, KWARGS]:
            result.append(
                CallForm(rest, receiver, info.symbols, from_docstring, info.supplied, info.added)
            )
        elif len(found) == 1:
            return []
    return result


def _from_docstring(parameter: Parameter) -> Parameter:
    unnamed = re.fullmatch(r"arg\d*", parameter.name) and parameter.kind == POSITIONAL
    return replace(
        parameter,
        kind=POSITIONAL_ONLY if unnamed else parameter.kind,
        default=parameter.default and {**parameter.default, "written": True},
    )


def compare(
    written: ParsedSignature, forms: Sequence[CallForm], may_omit: Collection[str], *, partial: bool
) -> tuple[CallForm, list[SignatureFault]]:
    """The closest call form and its faults. `partial` means `written` is one of many overloads."""
    attempts = []
    for form in (form.as_shown(written.parameters) for form in forms):
        readings = [written.parameters]
        if written.parameters and may_be_receiver(written.parameters[0], form):
            readings.append(written.parameters[1:])
        for parameters in readings:
            faults = _faults(replace(written, parameters=parameters), form, may_omit, partial)
            attempts.append((form, list(faults)))
    return min(attempts, key=lambda a: (sum(fault.wrong for fault in a[1]), len(a[1])))


def may_be_receiver(first: Parameter, form: CallForm) -> bool:
    if first.name in form.names or first.default or not first.is_named:
        return False
    short = form.receiver in RECEIVERS and len(first.name) == 1 and bool(form.parameters)
    return first.name in (*RECEIVERS, form.receiver) or short


def _faults(
    written: ParsedSignature, form: CallForm, may_omit: Collection[str], partial: bool
) -> Iterator[SignatureFault]:
    live = {parameter.name: parameter for parameter in form.parameters if parameter.is_named}
    shown = pair_up(written.parameters, form)
    absent = [name for name in live if name not in shown]
    unknown = [
        name
        for name, parameter in shown.items()
        if name not in live and parameter.is_named and not _is_accepted(parameter, form)
    ]
    is_summed_up = bool(unknown) and _stands_for_the_rest(unknown[-1], shown, absent)
    if is_summed_up:
        unknown.pop()
    if partial:  # an overload may name an argument after its type, as in `Fraction(string)`
        unknown = [n for n in unknown if shown[n].default or list(shown).index(n) >= len(live)]
    for name in unknown:
        meant = closest(name, absent) or _in_the_same_place(name, shown, live, absent)
        if meant:
            absent.remove(meant)
            text, keys = f"{name!r} should be {meant!r}", (f"+{name}", f"-{meant}")
            yield SignatureFault(True, text, (name, meant), keys, name, meant)
        else:
            yield SignatureFault(
                True, f"there is no parameter {name!r}", (name,), (f"+{name}",), name
            )
    if partial:
        return
    yield from _order_faults(shown, live, {*written.repeated, *form.supplied})
    yield from _default_faults(shown, live, form)
    kinds = {parameter.kind for parameter in written.parameters if parameter.name not in live}
    stands_for_more = any(kind in kinds and not form.takes(kind) for kind in (ARGS, KWARGS))
    if written.abbreviated or written.values or stands_for_more or is_summed_up:
        return
    if required := [name for name in absent if live[name].is_required]:
        yield _omission(required, "it omits the required", wrong=True)
    optional = [n for n in absent if n not in required and n not in may_omit and n[0] != "_"]
    if optional and KWARGS not in kinds:
        yield _omission(optional, "it omits")


def _stands_for_the_rest(name: str, shown: Mapping[str, Parameter], absent: list[str]) -> bool:
    """As the last word does in `Environment([options])`."""
    is_last = name == list(shown)[-1] and shown[name].default is None
    is_word = is_last and bool(_FOR_THE_REST.fullmatch(name))
    return is_word and len(absent) > 2 and not closest(name, absent, 0.8)


def pair_up(parameters: Sequence[Parameter], form: CallForm) -> dict[str, Parameter]:
    """Key written parameters by their real names. Positional-only ones are matched by position."""
    names = {parameter.name for parameter in parameters}
    paired = {}
    for position, parameter in enumerate(parameters):
        real = form.parameters[position] if position < len(form.parameters) else None
        nameless = real and (
            real.kind == POSITIONAL_ONLY or (form.from_docstring and not real.default)
        )
        if real and nameless and real.name not in names and parameter.name not in form.names:
            paired[real.name] = parameter
        else:
            paired[parameter.name] = parameter
    return paired


def _is_accepted(parameter: Parameter, form: CallForm) -> bool:
    if form.takes(KWARGS) or parameter.name in (*form.names, *form.added):
        return True
    if form.from_docstring and parameter.kind == KEYWORD_ONLY:  # docstrings often omit these
        return True
    return form.takes(ARGS) and parameter.kind != KEYWORD_ONLY and parameter.default is None


def _in_the_same_place(
    name: str, shown: Mapping[str, Parameter], live: Mapping[str, Parameter], absent: list[str]
) -> str | None:
    position, names = list(shown).index(name), list(live)
    if position >= len(names) or names[position] not in absent:
        return None
    written, real = shown[name].default, live[names[position]].default
    alike = agrees(written["text"], real, {}) is not False if written and real else written == real
    return names[position] if alike else None


def _order_faults(
    shown: Mapping[str, Parameter], live: Mapping[str, Parameter], unplaced: set[str]
) -> Iterator[SignatureFault]:
    by_position = (POSITIONAL_ONLY, POSITIONAL)
    written = [
        name
        for name, parameter in shown.items()
        if name in live and name not in unplaced
        if parameter.kind in by_position and live[name].kind in by_position
    ]
    right = [name for name in live if name in written]
    if moved := [name for name, other in zip(right, written, strict=True) if name != other]:
        text = f"the order is {', '.join(moved)}"
        yield SignatureFault(True, text, tuple(moved), ("<".join(moved),))


def _default_faults(
    shown: Mapping[str, Parameter], live: Mapping[str, Parameter], form: CallForm
) -> Iterator[SignatureFault]:
    unstated = []
    for name, parameter in shown.items():
        real = live.get(name)
        if real is None or not parameter.is_named or name in form.supplied:
            continue
        if parameter.default and real.is_required and not form.from_docstring:
            text = f"{name!r} is required, and has no default"
            yield SignatureFault(True, text, (name,), (f"+{name}=",), is_of_default=True)
        elif parameter.default and real.default and not form.may_show_any(real.default):
            said, right = parameter.default["text"], real.default["text"]
            if agrees(said, real.default, form.symbols) is False:
                text, key = f"{name!r} defaults to {right}, not {said}", f"{name}={right}!={said}"
                yield SignatureFault(True, text, (name,), (key,), is_of_default=True)
        elif parameter.is_required and real.default:
            unstated.append(name)
    # A signature with no defaults at all is a style, and not an omission.
    if unstated and any(parameter.default for parameter in shown.values()):
        yield _omission(unstated, "it omits the default of", is_of_default=True)


def confirms_defaults(written: ParsedSignature, form: CallForm) -> bool:
    """Whether each default that the page states was compared, and is right."""
    live = {
        parameter.name: parameter.default
        for parameter in form.parameters
        if parameter.name not in form.supplied
    }
    has_receiver = written.parameters and may_be_receiver(written.parameters[0], form)
    return all(
        (real := live.get(name)) and agrees(parameter.default["text"], real, form.symbols)
        for name, parameter in pair_up(written.parameters[bool(has_receiver) :], form).items()
        if parameter.default
    )


def looks_like_call(written: ParsedSignature, form: CallForm, may_omit: Collection[str]) -> bool:
    """Whether a code block such as `f(x, axis=0)` shows a call rather than a signature."""
    live = {p.name: p for p in form.as_shown(written.parameters).parameters if p.is_named}
    given = [(p, live[p.name].default) for p in written.parameters if p.default and p.name in live]
    if written.values or any(p.default and p.default["text"] == p.name for p, _ in given):
        return True
    chosen = [
        d
        for p, d in given
        if d and p.default and agrees(p.default["text"], d, form.symbols) is False
    ]
    stated = len(given) - len(chosen)
    omitted = live.keys() - {parameter.name for parameter in written.parameters} - set(may_omit)
    own_names = [p for p in written.parameters if p.name not in (*live, form.receiver, *RECEIVERS)]
    if own_names and not given and any(live[name].default for name in omitted):
        return True  # as in `ship(my_cart)`
    replaces_none = all(default["text"] == "None" for default in chosen) and stated <= len(chosen)
    return bool(chosen) and (replaces_none or (bool(omitted) and not stated))


def _omission(
    names: Sequence[str], words: str, *, wrong: bool = False, is_of_default: bool = False
) -> SignatureFault:
    text = f"{words} {', '.join(map(repr, names))}"
    keys = tuple(f"-{name}=" if is_of_default else f"-{name}" for name in names)
    return SignatureFault(wrong, text, tuple(names), keys, is_of_default=is_of_default)
