"""How some code spells a word: after a dot, as a keyword, or bare. The code need not parse."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from ...library.changes.definitions import TOKEN, is_string
from ..usage.uses import Word

LITERAL = '"'  # the root of `"text".upper()` or `[1].pop()`


@dataclass(frozen=True)
class Spelling:
    word: Word
    form: Literal["attribute", "keyword", "name", "definition"]
    # The names of the chain before it, as in `app.router.add`. For a keyword, those of its call.
    chain: tuple[str, ...] = ()
    is_called: bool = False


def spellings(
    code: str, wanted: Collection[str], *, is_signature: bool = False
) -> Iterator[Spelling]:
    """In a signature, each parameter counts as a keyword."""
    tokens = [token for token in TOKEN.finditer(code) if token[0][0] not in "#\\"]
    texts = ["", *(token[0].strip(" \t") for token in tokens), ""]
    chain: tuple[str, ...] = ()
    calls: list[tuple[str, tuple[str, ...]]] = []  # each open bracket, and the chain before it
    before, is_header = "", False
    for token, text, after in zip(tokens, texts[1:], texts[2:], strict=False):
        if text == "\n" and calls:
            continue
        is_header = (
            text in ("def", "lambda")
            or (is_header and text not in ("\n", ":"))
            or (is_header and bool(calls))
        )
        if text in wanted:
            start = token.start()
            word = Word(text, code.count("\n", 0, start), start - code.rfind("\n", 0, start) - 1)
            is_listed = bool(calls) and before in ("(", ",", "[")
            if before == ".":
                yield Spelling(word, "attribute", chain, after == "(")
            elif before in ("def", "class"):
                yield Spelling(word, "definition", (), after == "(")
            elif is_listed and (is_signature or (after == "=" and not is_header)):
                yield Spelling(word, "keyword", calls[0 if is_signature else -1][1])
            else:
                yield Spelling(word, "name", (), after == "(")
        if text.isidentifier():
            chain = (*chain, text) if before == "." else (text,)
        elif text in ("(", "[", "{"):
            follows = before.isidentifier() or before in (")", "]")
            calls.append((text, chain if follows else (LITERAL,) * (text != "(")))
            chain = ()
        elif text in (")", "]", "}"):
            chain = calls.pop()[1] if calls else ()
        elif text != ".":
            chain = (LITERAL,) if is_string(text) else ()
        before = text
