"""Parse a written signature, recovering from typos. Nothing here evaluates text."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...worker.protocol import Value

WIDE = {
    "，": ",",
    "（": "(",
    "）": ")",
    "：": ":",
    "＝": "=",
    "、": ",",
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
}
TOKEN = re.compile(
    r"""(?<!\\)(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")|#[^\n]*|->|.""", re.DOTALL
)
_CURLY_STRING = re.compile(r"""["“”][\w .+-]*["“”]|['‘’][\w .+-]*['‘’]""")
PARAMETER = re.compile(
    r"(\*{0,2})\s*+([^\W\d]\w*+)\s*+(?::\s*+(?P<type>(?:\s*+(?:[^=\s]|==))++))?\s*+"
    r"(?:=\s*(?P<default>.*))?",
    re.S,
)
_MISSING_COMMA = re.compile(r"""(?<=[\w'".)\]])[\s.]+(?=[^\W\d]\w*\s*=(?!=))""")
_MAX_CHARACTERS = 20_000
MARKS = ("*", "/", "...", "…", "**")

POSITIONAL_ONLY = "POSITIONAL_ONLY"
POSITIONAL = "POSITIONAL_OR_KEYWORD"
KEYWORD_ONLY = "KEYWORD_ONLY"
ARGS, KWARGS = "VAR_POSITIONAL", "VAR_KEYWORD"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str = POSITIONAL
    default: Value | None = None
    bracketed: bool = False  # optional, as in `f(a[, b])`

    @property
    def is_named(self) -> bool:
        return self.kind not in (ARGS, KWARGS)

    @property
    def is_required(self) -> bool:
        return self.is_named and self.default is None and not self.bracketed

    def __str__(self) -> str:
        stars = {ARGS: "*", KWARGS: "**"}.get(self.kind, "")
        return stars + self.name + (f"={self.default['text']}" if self.default else "")


@dataclass
class ParsedSignature:
    parameters: list[Parameter] = field(default_factory=list)
    abbreviated: bool = False  # it has `...` for some parameters
    has_optionals: bool = False  # square brackets mark some pieces
    values: list[str] = field(default_factory=list)  # arguments such as `1`, not parameters
    names: set[str] = field(default_factory=set)
    repeated: set[str] = field(default_factory=set)
    # Each typo in words, under the mark by which a baseline knows it.
    typos: dict[str, str] = field(default_factory=dict)
    has_broken_default: bool = False  # a typo is inside a default, so its value is in doubt
    rest: str = ""  # what follows the closing bracket
    pieces: list[str] = field(default_factory=list)  # text between commas, with typos fixed

    @property
    def is_annotated(self) -> bool:
        matches = filter(None, map(PARAMETER.fullmatch, self.pieces))
        return self.rest.startswith("->") or any(match["type"] for match in matches)


def parse_signature(text: str) -> ParsedSignature:
    """`text` starts at the opening bracket."""
    signature = ParsedSignature()
    text = re.sub(r"\\(?=[*_])|\\\n", "", text[:_MAX_CHARACTERS]).strip()
    tokens = list(_tokens(text, signature))
    opened = sum(token == "(" for token in tokens) - sum(token == ")" for token in tokens)
    if opened > 0 and tokens[:2] == ["(", "("]:
        signature.typos["(("] = "a doubled opening bracket"
        del tokens[0]
    elif opened < 0 and tokens.index(")") < len(tokens) - 1 and tokens[-1] == ")":
        signature.typos[")"] = "a stray closing bracket"
        del tokens[_first_close(tokens)]
    kind, slash = POSITIONAL, 0
    for piece, bracketed in _pieces(tokens, signature):
        signature.has_optionals |= bracketed
        signature.pieces += [piece] if piece in MARKS else []
        if piece in ("...", "…", "**"):
            signature.abbreviated = True
        elif piece == "/":
            slash = len(signature.parameters)
        elif piece == "*":
            kind = KEYWORD_ONLY
        else:
            _add(signature, piece, kind, bracketed)
            kind = KEYWORD_ONLY if re.match(r"\*\s*\w", piece) else kind
    before = signature.parameters[:slash]
    signature.parameters[:slash] = [replace(p, kind=POSITIONAL_ONLY) for p in before]
    return signature


def _tokens(text: str, signature: ParsedSignature) -> Iterator[str]:
    def straighten(match: re.Match[str]) -> str:
        straight = "".join(WIDE.get(character, character) for character in match[0])
        if straight != match[0]:
            signature.typos["“"] = "a curly quotation mark"
            signature.has_broken_default = True
        return straight

    for match in TOKEN.finditer(_CURLY_STRING.sub(straighten, text)):
        token = match[0]
        if token in WIDE:
            signature.typos[repr(token)] = f"a full-width {token!r}"
        elif token in ("'", '"'):
            signature.typos["'"] = "a quotation mark that is not closed"
            signature.has_broken_default = True
        if token[0] != "#":
            yield WIDE.get(token, token)


def _first_close(tokens: list[str]) -> int:
    depth = 0
    for position, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not depth:
            return position
    return len(tokens) - 1


def _pieces(tokens: list[str], signature: ParsedSignature) -> Iterator[tuple[str, bool]]:
    """The text between top-level commas, and whether square brackets make it optional."""
    piece, depth, optional, bracketed, after_comma = "", 0, 0, False, False
    for position, token in enumerate(tokens[1:], 1):
        following = next((t for t in tokens[position + 1 : position + 9] if not t.isspace()), "")
        if not depth and token == "[" and (not piece.strip() or following == ","):
            optional, after_comma = optional + 1, False
        elif not depth and token == "]" and optional:
            optional, after_comma = optional - 1, False
        elif not depth and token in ",)":
            if piece.strip():
                yield piece.strip(), bracketed
            elif after_comma and token == ",":
                signature.typos[",,"] = "a doubled comma"
            if token == ")":
                signature.rest = "".join(tokens[position + 1 :]).strip()
                return
            piece, after_comma = "", True
        elif not depth and token in "]}":
            signature.typos[repr(token)] = f"a stray {token!r}"
        else:
            bracketed = bracketed if piece.strip() else optional > 0
            depth += (token in "([{") - (token in ")]}")
            piece += token
    signature.typos["("] = "a bracket that is not closed"
    signature.abbreviated |= depth > 0
    if piece.strip() and not depth:
        yield piece.strip(), bracketed


def _add(signature: ParsedSignature, piece: str, kind: str, bracketed: bool) -> None:
    first, *others = [piece] if "(" in piece or "lambda" in piece else _MISSING_COMMA.split(piece)
    if others and first.count("'") % 2 == first.count('"') % 2 == 0:
        signature.typos[repr(others[0])] = f"no comma before {others[0]!r}"
        for part in (first, *others):
            _add(signature, part, kind, bracketed)
        return
    signature.pieces.append(piece)
    match = PARAMETER.fullmatch(piece)
    if not match or (keyword.iskeyword(match[2]) and match["default"] is None):
        signature.values.append(piece)
        return
    stars, name, default = match[1], match[2], match["default"]
    if default == "":
        signature.typos[f"{name}="] = f"no value after {name}="
        signature.has_broken_default = True
    if name in signature.names:
        signature.typos[repr(name)] = f"the parameter {name!r} twice"
        signature.repeated.add(name)
        return
    written: Value | None = None if default is None else {"text": _unwrapped(default) or "..."}
    kind = {"*": ARGS, "**": KWARGS}.get(stars, kind)
    signature.names.add(name)
    signature.parameters.append(Parameter(name, kind, written, bracketed))


def _unwrapped(text: str) -> str:
    """On one line. No string spans lines, so the spaces in strings stay."""
    return " ".join(line.strip() for line in text.split("\n"))


def trailing_typo(signature: ParsedSignature) -> str | None:
    """The stray text after the closing bracket, if there is any."""
    rest = signature.rest
    is_return_type = rest.startswith(("->", "→")) and not rest.endswith(":")
    if not rest or is_return_type:
        return None
    return rest[-1] if rest[:2] == "->" else rest[:20]
