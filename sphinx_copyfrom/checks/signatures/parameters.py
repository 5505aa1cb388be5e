"""Compute a signature's correct parameters, keeping the page's spelling where it is right."""

import ast
import re
from collections.abc import Collection, Sequence

from ...core.findings import Refusal
from .comparing import (
    RECEIVERS,
    CallForm,
    SignatureFault,
    involves_decorator,
    may_be_receiver,
    pair_up,
)
from .defaults import agrees
from .parsing import (
    ARGS,
    KEYWORD_ONLY,
    KWARGS,
    MARKS,
    PARAMETER,
    POSITIONAL_ONLY,
    Parameter,
    ParsedSignature,
)

_LOCAL_PATH = re.compile(r"""['"](/(home|root|Users|tmp|var|opt|usr)/|[A-Z]:\\)""")


def without_repeats(signature: ParsedSignature) -> list[str]:
    pieces: dict[str, str] = {}
    for piece in signature.pieces:
        match = PARAMETER.fullmatch(piece)
        if pieces.setdefault(match[2] if match else piece, piece).split() != piece.split():
            raise Refusal(f"it gives {match[2] if match else piece} twice, in two ways")
    return list(pieces.values())


def from_library(
    signature: ParsedSignature,
    form: CallForm,
    faults: Sequence[SignatureFault],
    may_omit: Collection[str],
) -> list[str]:
    if signature.values:
        raise Refusal(f"{signature.values[0]!r} in it is no parameter")
    matches = filter(None, map(PARAMETER.fullmatch, reversed(signature.pieces)))
    spellings = {match[2]: match for match in matches}
    unknown = {fault.unknown: fault.meant for fault in faults if fault.unknown}
    written = list(signature.parameters)
    pieces = []
    if written and written[0].name not in unknown and _starts_with_receiver(written, form):
        pieces.append(spellings[written.pop(0).name][0])
    shown = {unknown.get(name, name): p for name, p in pair_up(written, form).items()}
    shown.pop(None, None)
    live = {parameter.name: parameter for parameter in form.parameters if parameter.is_named}
    extra = [p for name, p in shown.items() if name not in live]
    no_defaults = not any(p.default for p in written) and any(
        live[n].default for n in shown if n in live
    )
    quote = '"' if any('"' in piece for piece in signature.pieces) else "'"

    def spell(real: Parameter) -> str:
        own = shown.get(real.name)
        if own is None:
            is_bare = no_defaults or not real.default
            return real.name if is_bare else f"{real.name}={written_default(real, quote)}"
        match = spellings[own.name]
        name = real.name if own.name in unknown else own.name
        head = name + match[0][match.end(2) : match.end("type") if match["type"] else match.end(2)]
        if own.default and real.default and _is_right(match["default"], real, form):
            return name + match[0][match.end(2) :]
        if not real.default or (not own.default and (no_defaults or own.bracketed)):
            return match[0] if form.from_docstring and own.name == name else head
        if own.default:
            return (
                name
                + match[0][match.end(2) : match.start("default")]
                + written_default(real, quote)
            )
        return head + (" = " if match["type"] else "=") + written_default(real, quote)

    if involves_decorator(signature, form):
        if not all(fault.is_of_default for fault in faults):
            raise Refusal("a decorator changes its parameters; correct it by hand")
        right = {spellings[shown[n].name][0]: spell(live[n]) for f in faults for n in f.names}
        return [right.get(piece, piece) for piece in signature.pieces]

    added = {name for fault in faults for name in fault.names if name in live and name not in shown}
    by_position = [name for name, real in live.items() if real.kind != KEYWORD_ONLY]
    last = max((n for n, name in enumerate(by_position) if name in added), default=0)
    # An ignorable parameter is still needed if an added one comes after it by position.
    added |= {name for name in by_position[:last] if name in may_omit or name[0] == "_"}
    kept = [real for name, real in live.items() if name in shown or name in added]
    pieces += [spell(real) for real in kept if real.kind == POSITIONAL_ONLY]
    pieces += ["/"] if "/" in signature.pieces and pieces else []
    pieces += [spell(real) for real in kept if real.kind not in (POSITIONAL_ONLY, KEYWORD_ONLY)]
    as_arguments = [
        p for p in extra if p.kind == ARGS or (p.is_required and p.kind != KEYWORD_ONLY)
    ]
    pieces += [spellings[p.name][0] for p in as_arguments]
    keywords = [real for real in kept if real.kind == KEYWORD_ONLY]
    needs_star = "*" in signature.pieces or any(real.name in added for real in keywords)
    if needs_star and not any(p.kind == ARGS for p in extra):
        star = next((str(p) for p in form.parameters if p.kind == ARGS), "*")
        has_more = keywords or any(p.kind == KEYWORD_ONLY for p in extra)
        pieces += ["*" if "*" in signature.pieces else star] if has_more else []
    pieces += map(spell, keywords)
    rest = sorted((p for p in extra if p not in as_arguments), key=lambda p: p.kind == KWARGS)
    pieces += [spellings[p.name][0] for p in rest]
    for position, piece in enumerate(signature.pieces):
        if piece in MARKS[2:]:
            pieces.insert(position if position < len(signature.pieces) - 1 else len(pieces), piece)
    return pieces


def _starts_with_receiver(written: list[Parameter], form: CallForm) -> bool:
    """Whether the first parameter is `self`. An `x` there may be positional-only instead."""
    required = [sum(p.is_required for p in side) for side in (written, form.parameters)]
    is_nameless = written[0].name not in (*pair_up(written, form), *RECEIVERS)
    return may_be_receiver(written[0], form) and not (is_nameless and required[0] <= required[1])


def _is_right(text: str, real: Parameter, form: CallForm) -> bool:
    assert real.default
    is_whole = text and (_compiles(text) or not (text.count("'") % 2 or text.count('"') % 2))
    verdict = agrees(" ".join(text.split("\n")), real.default, form.symbols)
    return bool(is_whole) and (verdict is not False or form.may_show_any(real.default))


def written_default(real: Parameter, quote: str) -> str:
    assert real.default
    text = real.default["text"]
    if real.default.get("computed"):  # its value may be a secret, or differ on another machine
        raise Refusal(
            f"the default of {real.name} is computed, so its value cannot be written as code; "
            "correct it by hand"
        )
    if text.lstrip("-") in ("inf", "nan"):
        return f"float({quote}{text}{quote})"
    if not _compiles(text) or text == "...":
        raise Refusal(f"the default of {real.name}, {text}, cannot be written as code")
    if _LOCAL_PATH.search(text):
        raise Refusal(f"the default of {real.name} is a path of this machine")
    return text.replace("'", quote) if re.fullmatch(r"""'[^'"\\]*'""", text) else text


def _compiles(text: str) -> bool:
    try:
        ast.parse(text.replace("\\", "_"), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
