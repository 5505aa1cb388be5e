"""Find the defaults that a description states, as in "Defaults to 1" or "默认值为 1"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from .document import ParameterDescription
from .names import plain_text

_PHRASE = re.compile(
    r"""(?: (?<![\w`.'"-]) [*_]{0,2}
            (?: default(?:s|ed|ing)? (?:\s+(?:value|setting))? [*_]{0,2} (?![\w`'"-])
                (?:\s+(?:is\s+set\s+to|is|are|to|set\s+to|will\s+be|of)\b)?
              | by\s+default,?\s+(?:it|this)\s+is (?:\s+set\s+to)? \b )
          | (?:默认|默認|預設|缺省) (?:的?(?:取值|值)|情况下|地)? \s*
            (?:设置为|设置成|设为|等于|[为為是置取])?
          | (?:デフォルト|既定)値?は? | 기본\s?값[은는]?
        ) \s* (?:[:：=] (?![\w:]+:`))? (?:\*\*(?=\s))? \s* (?:default\s+)?""",
    re.IGNORECASE | re.VERBOSE,
)
_ANNOUNCES = re.compile(r"(?:\b(?:is|are|to|be)|[:：=为為是])[*\s]*$")
_PROSE = re.compile(r"(?!(?:true|false|inf)\b)[a-z]+")
_MARKUP = re.compile(
    r"(?::[\w:]+:|\{[\w:]+\})?(?P<ticks>`{1,2})\s*[~!]?(?P<code>[^`]+?)\s*(?P=ticks)(?!`)"
    r"|\$(?P<math>[^$]+)\$|<code>(?P<html>[^<]+)</code>"
    r"|(?P<stars>\*{1,2})(?P<starred>[^\s*](?:[^*]*[^\s*])?)(?P=stars)"
)
_QUOTED = r"""[rb]?(?:'[^'\n]*'|"[^"\n]*"|[“”"][^“”"\n]*[“”"]|[‘’'][^‘’'\n]*[‘’'])"""
_NUMBER = r"[-+−]?(?:\d[\d_]*(?:\.\d+|\.(?=[,)]|[eE]-?\d))?|\.\d+)(?:[eE][-+]?\d+)?"
_WORD = r"-?[A-Za-z_]\w*(?:[.-]\w+)*"
_INNER = r"[^()\[\]{}（）]"
_BRACKETS = rf"[(\[{{（](?:{_INNER}|[(\[{{]{_INNER}*+[)\]}}])*+[)\]}}）]"
_BARE = re.compile(
    rf"{_QUOTED}|0[xob][\da-fA-F]+|{_NUMBER}(?: ?(?:\*\*|[*/^]|<<) ?{_NUMBER})*"
    rf"|{_WORD}(?:(?=\(){_BRACKETS})?|{_BRACKETS}",
    re.ASCII,
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\s*=(?!=)\s*", re.ASCII)
# `True (default)` and `True by default`
_AFTERWARDS = re.compile(
    rf"(?:^|(?<=[\s{{\[(（，、：为是]))(?P<value>`+[^`]+`+|{_QUOTED}|True|False|None|{_NUMBER})"
    r"(?:\s*[(（](?:the\s+)?(?:default|默认值?)[)）]|\s+by\s+default(?=\s*(?:[.,;)]|$)))"
)
_LEADS_TO_VALUE = re.compile(r"(?:^|[,，、{\[(（]|\b(?:if|when|or)|如果[为是]?)\s*$", re.IGNORECASE)

_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]|\n\s*\n|\n(?=\s*[A-Z]|\s*$)")
_CLAUSE_END = re.compile(r"[,;:，；：(\[（]|\s[-–—]+\s")
_ENDS_SENTENCE = re.compile(r"\s*[)\]）]?\s*(?:$|\.(?:\s|$)|。)|[ \t]*\n\s*\n")
_ENDS_VALUE = re.compile(
    r"\s*(?:[)\]）。，；;（]|[.:](?:\s|$)|,(?!\s*[-\d])|即|表示|です|입니다)|\s+(?:\(|[-–—]+\s)"
    r"|\s+(?:which|meaning|i\.e\.)|[ \t]*\n\s*[A-Z]"
)
_GOES_ON = re.compile(
    r"\s*[,，;；(（]\s*(?:(?:or|if|when|unless|except|but|for|on|in|otherwise)\b|或|但|除非)"
)
_CONDITION = re.compile(
    r"\b(?:if|when|whenever|unless|otherwise|else|for|in|on|with|where)\b|如果|若|当(?!前)|否则|对于",
    re.IGNORECASE,
)
_OMISSION = re.compile(
    r"(?:if|when)\s+(?:it\s+is\s+|this\s+is\s+)?"
    r"(?:not\s+(?:given|specified|provided|set|passed|supplied)|omitted|unspecified)"
    r"|(?:如果|若)(?:该值|该参数)?(?:不|未|没有)(?:设置|设定|指定|提供)",
    re.IGNORECASE,
)
# Words that may stand before "defaults to" without making it about something else.
_FILLERS = frozenset(
    "argument bool boolean by float int integer is it its option optional parameter str string "  # noqa: SIM905
    "the this value will 其 该参数 此参数 该值 可选 参数 则 它的".split()
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)]|\.\.)\s")
_LONGEST = 20_000


@dataclass(frozen=True)
class StatedDefault:
    """One place where a description gives a default."""

    value: str  # as it is written, without the markup or the `name=` before it
    before: str  # the text from the word "default" up to the value
    form: Literal["code", "math", "bare"]
    is_certain: bool  # it is this parameter's default, under no condition, and all of the value
    is_explained: bool  # the sentence goes on, and may say what this value means
    in_type: bool = False  # as in `x : int, default 1`


def stated_defaults(description: ParameterDescription) -> list[StatedDefault]:
    kind, text, names = description.type[:_LONGEST], description.text[:_LONGEST], description.names
    return list(_read_both(kind, text, tuple(names)))


@lru_cache(maxsize=20_000)  # a check asks several times, and many descriptions are alike
def _read_both(kind: str, text: str, names: tuple[str, ...]) -> tuple[StatedDefault, ...]:
    return (*_read(kind, names, in_type=True), *_read(text, names, in_type=False))


def _read(text: str, names: Sequence[str], *, in_type: bool) -> Iterator[StatedDefault]:
    for phrase in _PHRASE.finditer(text):
        found, announces = _value_at(text, phrase.end()), _ANNOUNCES.search(phrase[0])
        if not found and announces:  # it is put into words
            yield StatedDefault("…", phrase[0], "bare", False, True)
        elif found:
            name, start, stop, end, form = found
            if (
                form == "bare"
                and not (announces or in_type)
                and _PROSE.fullmatch(text, start, stop)
            ):
                continue  # as in "the default behaviour"
            is_last = bool(_ENDS_SENTENCE.match(text, end))
            is_whole = is_last or (_ENDS_VALUE.match(text, end) and not _GOES_ON.match(text, end))
            # A capital starts a sentence, even where the full stop before it is missing.
            lead = text[: phrase.start()] + ". " * phrase[0].startswith("D")
            is_own = name in ("", *names) and (in_type or _is_about_parameter(lead, names))
            is_certain = bool(is_whole and is_own) and not phrase[0].rstrip().endswith(" of")
            before = text[phrase.start() : start]
            yield StatedDefault(text[start:stop], before, form, is_certain, not is_last, in_type)
    for match in _AFTERWARDS.finditer(text):
        if found := _value_at(text, match.start()):
            name, start, stop, _, form = found
            lead = text[: match.start()]
            sentence = _SENTENCE_END.split(lead)[-1]
            opening = _LEADS_TO_VALUE.search(sentence)
            is_own = (
                opening is not None and (in_type or not opening.start()) and not _is_nested(lead)
            )
            is_certain = is_own and name in ("", *names)
            yield StatedDefault(text[start:stop], "", form, is_certain, True, in_type)


def _value_at(
    text: str, at: int
) -> tuple[str, int, int, int, Literal["code", "math", "bare"]] | None:
    """Any `name=`, where the value starts and stops, and where its markup ends."""
    name = ""
    if assigned := _ASSIGNMENT.match(text, at):
        name, at = assigned[1], assigned.end()
    if marked := _MARKUP.match(text, at):
        group = next(g for g in ("code", "math", "html", "starred") if marked[g])
        start, stop = marked.span(group)
        if assigned := _ASSIGNMENT.match(text, start, stop):
            name, start = assigned[1], assigned.end()
        is_math = group == "math" or marked[0].startswith((":math:", "{math}"))
        return name, start, stop, marked.end(), "math" if is_math else "code"
    if bare := _BARE.match(text, at):
        return name, bare.start(), bare.end(), bare.end(), "bare"
    return None


def _is_about_parameter(lead: str, names: Sequence[str]) -> bool:
    """`lead` is all the text before the word "default"."""
    sentence = _SENTENCE_END.split(lead)[-1]
    *earlier, clause = _CLAUSE_END.split(plain_text(sentence))
    words = re.findall(r"\w+", clause)
    if _is_nested(lead) or not all(word.lower() in _FILLERS or word in names for word in words):
        return False
    # Chinese joins whole sentences with commas, so only the nearest clause can be a condition.
    clauses = earlier if sentence.isascii() else earlier[-1:]
    conditions = (own.strip() for own in clauses if _CONDITION.match(own.strip()))
    return all(map(_OMISSION.fullmatch, conditions))


def _is_nested(lead: str) -> bool:
    """Whether the text ends in an inner list or a directive, which may describe other things."""
    margin = None
    for line in f"{lead}x".split("\n")[1:]:
        indent = len(line) - len(line.lstrip())
        if line.strip() and (margin is None or indent <= margin):
            margin = indent if _BULLET.match(line) else None
    return margin is not None
