"""Find a signature in a page's source, and rewrite its parameters in the same layout."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.findings import Refusal
from ...sources.document import Signature
from ...sources.source import Source
from .parsing import TOKEN, WIDE, ParsedSignature, trailing_typo

_ANY_WIDTH = {
    narrow: f"[{re.escape(narrow)}{''.join(w for w in WIDE if WIDE[w] == narrow)}]"
    for narrow in WIDE.values()
}
_LITERAL_TITLE = re.compile(r"`[^`]*$|<code>[^<]*$")


@dataclass(frozen=True)
class Span:
    """A signature's offsets in the file, starting at its opening bracket."""

    start: int
    end: int


def _pattern(text: str) -> re.Pattern[str]:
    """Match the text despite differences in spacing, backslashes and full-width punctuation."""
    marks = (_ANY_WIDTH.get(c, re.escape(c)) for c in text if not c.isspace() and c != "\\")
    return re.compile(r"\\?" + r"(?:\s*\n[ \t]*#[^\n]*+(?=\n))*?[\s\\]*+".join(marks))


def locate(file: Source, claim: Signature) -> Span:
    start, line = file.offset(claim.location.line), file.line(claim.location.line)
    pattern = _pattern(claim.text)
    # An earlier cell of a table's row may hold the same parameters.
    for bracket in re.compile(r"\\?[(（]").finditer(line, claim.location.column - 1):
        if match := pattern.match(file.text, start + bracket.start()):
            return Span(*match.span())
    raise Refusal("markup runs through the signature; correct it by hand")


def lay_out(
    file: Source, claim: Signature, span: Span, signature: ParsedSignature, pieces: Sequence[str]
) -> str:
    written = file.text[span.start : span.end]
    before = file.text[file.offset(claim.location.line) : span.start]
    is_prose = claim.origin == "title" and not _LITERAL_TITLE.search(before)
    spellings, gaps = _split(written, signature)
    if not signature.has_optionals:
        gaps = [gap if "#" in gap else re.sub(r"[\[\]]", "", gap) for gap in gaps]
    opening, *between, closing = map(_with_ascii_punctuation, gaps) if spellings else ("(", ")")
    rest = signature.rest
    if trailing_typo(signature) and (claim.origin != "title" or len(rest) == 1):
        rest = _without_stray(rest)
    tail = written[len(written) - _length_of(signature.rest, written) :]
    closing = _closing(closing) + (tail if rest == signature.rest else rest)
    opening = "(" + opening.lstrip("(\\")
    is_reshaped = list(map(_name, pieces)) != list(map(_name, signature.pieces))
    if signature.has_optionals and len(pieces) != len(signature.pieces):
        raise Refusal("square brackets mark its optional parameters; correct it by hand")
    if is_reshaped and any("#" in gap for gap in gaps):
        raise Refusal("its comments would part from their parameters; correct it by hand")
    texts = [spellings.get(piece) or (_escaped(piece) if is_prose else piece) for piece in pieces]
    commas = _commas(between, opening, len(texts) - 1)
    body = "".join(text + comma for text, comma in zip(texts, [*commas, ""], strict=False))
    return opening + body + closing if texts else "()" + closing.partition(")")[2]


def _name(piece: str) -> str:
    return re.split(r"\s*[:=]", piece)[0]


def _split(written: str, signature: ParsedSignature) -> tuple[dict[str, str], list[str]]:
    """Each parameter's source text ("" if it has a typo), and the gaps around the parameters."""
    masked = TOKEN.sub(
        lambda token: " " * len(token[0]) if token[0][0] == "#" else token[0], written
    )
    spellings, gaps, done = {}, [], 0
    for piece in signature.pieces:
        match = _pattern(piece).search(written, done)
        while match and masked[match.start()] == " ":
            match = _pattern(piece).search(written, match.end())
        if not match:
            raise Refusal("a comment or a stray mark runs through a parameter; correct it by hand")
        is_valid = match[0].replace("\\", "").split() == piece.replace("\\", "").split()
        spellings[piece] = match[0] if is_valid else ""
        gaps.append(written[done : match.start()])
        done = match.end()
    return spellings, [*gaps, written[done : len(written) - _length_of(signature.rest, written)]]


def _length_of(rest: str, written: str) -> int:
    """The length of `rest` as it appears at the end of `written`, including leading space."""
    left, at = len("".join(rest.replace("\\", "").split())), len(written)
    while at and (left or (rest and written[at - 1].isspace())):
        at -= 1
        left -= not written[at].isspace() and written[at] != "\\"
    return len(written) - at


def _with_ascii_punctuation(gap: str) -> str:
    code, mark, comment = gap.partition("#")
    return "".join(WIDE.get(c, c) for c in re.sub(r"[，、](?!\s)", ", ", code)) + mark + comment


def _closing(gap: str) -> str:
    """Keeps a last comma, a comment, a line break and the brackets of optional parameters."""
    code, mark, comment = gap.rstrip("\\)").partition("#")
    return re.sub(r",[\s,]*,", ",", re.sub(r"[^\s,\]\\]", "", code)) + mark + comment + ")"


def _without_stray(rest: str) -> str:
    if rest.startswith("->"):
        return " " + rest.rstrip(": ")
    if re.search(r"\w", rest):
        raise Refusal(f"the {rest[:20]!r} at its end may mean something; correct it by hand")
    return ""


def _commas(between: list[str], opening: str, number: int) -> list[str]:
    """Return `number` separators: the page's own first, then copies of its most common one."""
    valid = [gap for gap in between if re.fullmatch(r"[\s\[\]]*,[\s\[\]\\]*(#.*\s*)*", gap)]
    plain = [gap for gap in valid if "#" not in gap]
    usual = max(plain, key=plain.count, default=f",{opening[1:]}" if "\n" in opening else ", ")

    def fix(gap: str) -> str:
        if gap in valid:
            return gap
        return "," + gap[gap.index("\n") :] if "\n" in gap and "#" not in gap else usual

    return [*map(fix, between), *[usual] * number][:number]


def _escaped(piece: str) -> str:
    """Escape `*` and `_`, which a title would read as markup."""
    if re.search(r"[`|<>\\]", piece):
        raise Refusal(f"a title cannot hold {piece}; correct it by hand")
    return re.sub(r"\*|(?<!\w)_+|_+(?!\w)", lambda m: "".join(f"\\{c}" for c in m[0]), piece)
