"""Compare a default that prose states with the real one. Prose is looser than a signature."""

import re
from contextlib import suppress
from decimal import Decimal
from math import isfinite
from typing import Any

from ..sources.stated_defaults import StatedDefault
from ..worker.inspection.constants import Unknown, digest, fold, parse, special_float
from ..worker.inspection.spelling import closest
from ..worker.protocol import Value
from .signatures.comparing import CallForm
from .signatures.defaults import agrees, is_symbol
from .signatures.parsing import WIDE

UNKNOWN = object()
_WORDS = {"true": True, "false": False, "none": None, "null": None}
# `NCHW`, `max_pool` and `SparseTable` are no words of a sentence, as `empty` may be.
_LOOKS_LIKE_CODE = re.compile(r".+[A-Z\d_].*")
_CONSTANT = re.compile(r"_?[A-Z\d]+(_[A-Z\d]+)+|.*\..*")
_TYPE_WORDS = {
    str: "str|text|path|literal",
    bool: "bool",
    int: "int|float|num|scalar",
    float: "float|num|scalar|real",
}
_MANY_DIGITS = 6


def as_python(stated: StatedDefault) -> str:
    text = " ".join(line.strip() for line in stated.value.split("\n"))
    if quoted := re.fullmatch(r"""["'“”‘’]`*([^"'“”‘’`\\]*)`*["'“”‘’]""", text):
        return repr(quoted[1].replace("\\_", "_"))
    text = "".join(WIDE.get(c, c) for c in text).replace("−", "-").replace("\\_", "_")
    if stated.form == "math":
        text = re.sub(r"\\times|\\cdot", "*", text).replace("{", "(").replace("}", ")")
    return re.sub(r"(?<=\d) ?\^", "**", text)


def literal(text: str) -> Any:
    """The value of some constant text, or `UNKNOWN`."""
    with suppress(Unknown):
        return fold(parse(text), special_float)
    return UNKNOWN


def is_right(stated: StatedDefault, live: Value, form: CallForm) -> bool | None:
    """None if the text may be right in a way that cannot be checked."""
    text = as_python(stated)
    verdict = agrees(text, live, form.symbols)
    if verdict:
        return True
    said, real = _WORDS.get(text.lower(), literal(text)), literal(live["text"])
    if "name" in live:  # only another name is surely wrong: this one may mark "not given"
        owner = live["text"].rpartition(".")[0]
        is_rival = text.rpartition(".")[0].endswith(owner) if owner else form.symbols.get(text)
        is_alias = not owner and _abbreviates(text.rpartition(".")[2], live["name"], r"\d+")
        return verdict if is_rival and is_symbol(text) and not is_alias else None
    if real is UNKNOWN or digest(real) != live.get("digest"):
        return None
    if stated.value == real or (said is not UNKNOWN and _is_alike(said, real)):
        return True
    if real is None:  # the text gives what happens then
        return None
    if said is UNKNOWN:
        return None if _may_be_right_name(text, stated, real, form) else False
    if text in ("none", "null"):  # a word of prose, unless it is marked as one of some choices
        return False if stated.form == "code" and real and isinstance(real, str) else None
    return None if _may_be_right(said, real, stated) else False


def _abbreviates(one: str, other: str, rest: str) -> bool:
    """Libraries often take `'low'` for `'lowpass'`, and `float` for `float64`."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    return bool(short and re.fullmatch(f"{re.escape(short)}(?:{rest})?", long))


def _is_alike(said: Any, real: Any) -> bool:
    """Another spelling of the value, or a rounding of it."""
    are_lists = [isinstance(side, list | tuple) for side in (said, real)]
    if all(are_lists):
        return len(said) == len(real) and all(map(_is_alike, said, real))
    if are_lists[0]:  # `[1, 1]` for a stride of 1
        return bool(said) and all(_is_alike(item, real) for item in said)
    if are_lists[1]:
        return bool(real) and all(_is_alike(said, item) for item in real)
    if isinstance(said, str) != isinstance(real, str):  # `'None'` for None
        return str(said) == str(real)
    return bool(said == real) or _is_rounded(said, real)


def _is_rounded(said: Any, real: Any) -> bool:
    """`0.33` is a third, but `0.9` is not `0.99`, and `0` is not `0.0001`."""
    if type(said) not in (int, float) or type(real) is not float or not 0 < abs(said) < 1e300:
        return False
    if not isfinite(real):
        return False
    short, exact = Decimal(repr(said)).normalize(), Decimal(repr(real)).normalize()
    unit = Decimal(10) ** min(int(short.as_tuple().exponent), 0)
    if len(exact.as_tuple().digits) >= _MANY_DIGITS:  # its digits may simply be cut off
        return abs(short - exact) < unit
    return len(short.as_tuple().digits) > 1 and abs(short - exact) <= unit / 2


def _may_be_right(said: Any, real: Any, stated: StatedDefault) -> bool:
    if said is None:
        return False
    if isinstance(real, str | bytes | list | tuple | dict | set) and not real:
        return True  # like None, an empty value may stand for one that is worked out later
    if isinstance(said, str) and isinstance(real, str):
        # Markup and a docstring's own escapes garble such characters.
        is_garbled = any("\\" in side or not side.isprintable() for side in (said, real))
        return is_garbled or _abbreviates(said, real, "[a-z]+")
    are_numbers = all(isinstance(side, int | float) for side in (said, real))
    are_lists = all(isinstance(side, list | tuple) for side in (said, real))
    # In "The key of the weight. Defaults to 1", the number is not the key's default.
    return not (are_numbers or are_lists or isinstance(real, bool) or stated.in_type)


def _may_be_right_name(text: str, stated: StatedDefault, real: Any, form: CallForm) -> bool:
    """For text that is no literal, such as a constant, another parameter or a word of prose."""
    meant = form.symbols.get(text)
    if meant and not ("name" in meant and isinstance(real, str)):  # `sum` may be a builtin too
        return (
            "digest" not in meant or "name" in meant or (stated.form == "bare" and text.islower())
        )
    if isinstance(real, bool):  # `Flase`
        return not (text.istitle() and closest(text, ("True", "False"), cutoff=0.75))
    if not isinstance(real, str) or not real or text in form.names or _CONSTANT.fullmatch(text):
        return True
    is_code = stated.form == "code" or _LOOKS_LIKE_CODE.match(text) or not stated.before.isascii()
    letters = [re.sub(r"[\W_]", "", side).casefold() for side in (text, real)]
    return not (is_code and re.fullmatch(r"[\w-]+", text)) or _abbreviates(
        letters[0], letters[1], "[a-z]+"
    )


def may_be_value_of(stated: StatedDefault, type_text: str) -> bool:
    """Whether a literal suits the parameter's type. `'NCHW'` is no default of a tensor."""
    said = literal(as_python(stated))
    if said is UNKNOWN:
        return False
    if said is None or stated.in_type or not type_text:
        return True
    return bool(re.search(_TYPE_WORDS.get(type(said), "list|tuple|seq|dict|set"), type_text, re.I))
