"""Compare a written default with the real one. Constants are folded, and no code is run."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from ...worker.inspection.constants import Unknown, digest, fold, parse, shape, special_float
from ...worker.inspection.values import HIDDEN, repr_digest
from ...worker.protocol import Value

_SYMBOL = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
_LITERAL_WORDS = ("True", "False", "None")


def is_symbol(text: str) -> bool:
    return bool(_SYMBOL.fullmatch(text)) and text not in _LITERAL_WORDS


def agrees(text: str, live: Value, symbols: Mapping[str, Value | None]) -> bool | None:
    """Whether a written default matches the real one; None if they cannot be compared."""
    verdict = _agrees_here(text, live, symbols)
    if verdict is False:
        # The variable's fallback may be text, as in `int(os.getenv("WAIT", "30"))`.
        spellings = (_read(text).get("digest"), digest(text))
        if any(_read(other).get("digest", "") in spellings for other in live.get("fallbacks", ())):
            return None
    return verdict


def _agrees_here(text: str, live: Value, symbols: Mapping[str, Value | None]) -> bool | None:
    spellings = {live["text"], live.get("source", HIDDEN)} - {HIDDEN}
    if _syntax(text) in map(_syntax, spellings) or repr_digest(text) == live.get("repr_digest"):
        return True
    if "written" in live:  # it comes from a docstring, so it is text too
        live = _read(live["text"])
    if is_symbol(text):
        return _symbol_agrees(text, symbols.get(text), live)
    if "name" in live and text.lower() in (f"{q}{live['name'].lower()}{q}" for q in "'\""):
        return True
    return _equal(_read(text), live)


def _symbol_agrees(text: str, meant: Value | None, live: Value) -> bool | None:
    last = text.rpartition(".")[2]
    if last == live.get("name") or digest(last) == live.get("digest"):  # `float32` for 'float32'
        return True
    if meant is not None:
        return _same_object(meant, live)
    if "is_member" in live:
        return False
    if "digest" not in live:
        return None
    if "digest" in (read := _read(text)):  # such as `inf`
        return _equal(read, live)
    if last == live.get("source", "").rpartition(".")[2]:  # `pi` for `math.pi`
        return None
    # A constant that we cannot find may be right. A plain word, such as `Fasle`, is not.
    may_be_constant = "." in text or (text.isupper() and text.title() not in _LITERAL_WORDS)
    return None if may_be_constant else False


def _same_object(meant: Value, live: Value) -> bool | None:
    if "is_member" in meant and "is_member" in live:
        return meant["name"] == live["name"]
    if "repr_digest" in meant and "repr_digest" in live:  # two objects may look alike
        return None if meant["repr_digest"] == live["repr_digest"] else False
    return meant.get("digest") == live["digest"] if "digest" in live else _equal(meant, live)


def _equal(written: Value, live: Value) -> bool | None:
    if "digest" in written and "digest" in live:
        return written["digest"] == live["digest"]
    are_data = all("digest" in side or "shape" in side for side in (written, live))
    return False if are_data and written.get("shape") != live.get("shape") else None


def _read(text: str) -> Value:
    """What the text alone says of a value."""
    node, read = parse(text), Value(text=text)
    found = size = None
    try:
        value = fold(node, special_float)
        found, size = digest(value), shape(value)
    except Unknown:
        size = _shape_of_display(node)
    if found:
        read["digest"] = found
    if size:
        read["shape"] = size
    return read


def _shape_of_display(node: ast.expr | None) -> str | None:
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items):
            is_whole = not any(isinstance(item, ast.Starred) for item in items)
            return shape(items) if is_whole else None
        case ast.Dict(keys=keys) if all(keys):
            return shape(dict.fromkeys(keys))
    return None


@lru_cache(maxsize=4096)
def _syntax(text: str) -> str:
    """The same for two texts that differ only in layout or in their quotation marks."""
    with suppress(RecursionError, ValueError):
        if node := parse(text):
            return ast.dump(node)
    return "".join(text.split())
