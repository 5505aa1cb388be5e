"""The grammar of a `COPY-FROM` line."""

import re
from dataclasses import dataclass
from unicodedata import normalize

_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")
_JOIN = r"\\?[-_\u2010-\u2015\u2212\uff0d]"
_WORDS = rf"[cｃ][oｏ][pｐ][yｙ]\s?(?:{_JOIN}){{0,2}}\s?[fｆ](?:[rｒ][oｏ]|or)[mｍ]"
_COLON = "[:：﹕︓∶]"
_START = re.compile(rf"\s*({_WORDS})(?![\w-])\s*({_COLON}*)\s*(.*)", re.IGNORECASE)
_PATH = r"[^\W\d]\w*+(?:\.\w++)*+"
_TARGET = re.compile(rf"({_PATH})(?:\(\))?(?:\s*[:：]\s*([^\s:：`][^:：`]*))?")
_MID_LINE_MARKER = re.compile(
    rf"(?:COPY(?:{_JOIN}){{1,2}}FROM|(?i:copy-from))\s*:+\s*(?=[^\W\d]\w*+\.\w)"
)

MENTION = re.compile(_WORDS, re.IGNORECASE)
"""Text that does not match this holds no reference and no stray marker."""


@dataclass(frozen=True)
class Target:
    object_path: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.object_path}:{self.name}" if self.name else self.object_path


@dataclass(frozen=True)
class Stray:
    """Why a marker is not a valid reference, and the target that was probably meant."""

    kind: str  # baselines store it, so it outlives the words of `problem`
    problem: str
    meant: Target | None = None
    help: str | None = None


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def narrowed(text: str) -> str:
    """Convert full-width letters and punctuation to ASCII, and drop invisible characters."""
    return re.sub(_COLON, ":", normalize("NFKC", visible(text)))


def parse_target(text: str) -> Target | Stray:
    text = re.sub(r"\\(?=_)", "", visible(text)).strip()
    if not text:
        return Stray("target", "the marker names no target")
    if whole := _TARGET.fullmatch(text.strip("`")):
        return Target(whole[1], (whole[2] or "").strip())
    start = re.search(rf"({_PATH})(?:[:：]([\w-]+))?", text)
    meant = Target(start[1], start[2] or "") if start and "." in start[1] else None
    kind = f"target:{repr(text)[:60]}"
    return Stray(kind, f"{text!r} is not a dotted path with an optional :name", meant)


def parse_line(line: str, *, alone: bool = False) -> Target | Stray | None:
    """None for ordinary text. `alone` says that the line is a whole paragraph."""
    match = _START.fullmatch(visible(line).rstrip())
    if not match:
        return None
    words, colon, rest = match.groups()
    words = narrowed(words)
    if not colon and (words.isupper() or "-" in words):
        rest = rest.lstrip(";；=＝")
    target = parse_target(rest)
    dotted = isinstance(target, Target) and "." in target.object_path
    spaced = not re.search(_JOIN, words) and len(words) > len("copyfrom")
    if words.lower().endswith("form"):
        meant = target if colon and dotted and isinstance(target, Target) else None
        return Stray("spelling", "the marker is misspelt", meant) if meant and not spaced else None
    if colon:
        # "Copy from: example.org" is prose, and so is "copy_from: the source array".
        exact = words.lower() == "copy-from"
        return target if exact or words.isupper() or (dotted and not spaced) else None
    if isinstance(target, Target) and dotted and (words.isupper() or not spaced):
        return Stray("colon", "the marker lacks its colon", target)
    return target if alone and not rest and words == "COPY-FROM" else None


def mentioned_target(text: str) -> Target | None:
    """The target of a marker that stands in the middle of some text."""
    text = narrowed(text)
    match = _MID_LINE_MARKER.search(text)
    if not match:
        return None
    target = parse_target(text[match.end() :].split()[0].rstrip(".,;*"))
    return target if isinstance(target, Target) else target.meant
