"""Tell stale output from prose that stands directly below it, and so is read as output too."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

_COMMENT = re.compile(r"^\s*#|\s# ")
_QUOTED = re.compile(r"""(?<![^\W\dbru])('[^']*'|"[^"]*")(?!\w)|<[\w.]+\b[^<>]*>""")
_MARKUP = re.compile(
    r"^(:\w[^:]*:(\s|$)|\.\. |@\w+|[A-Z][a-z]+( \w+)?:$|\*\*\w)"  # a field, a directive, a heading
    r"|`.+`|\w://|\bwww\.|\bdoi:|\]_|\]\("  # a role, a link, a citation
)
_CJK = r"[^\W\x00-\u2e7f]"
_SENTENCE = re.compile(rf"[^\W\d_]{{2}}[)\]]?[.!?:]\)?$|{_CJK}[。！？：]")
_WORDS = re.compile(rf"(?<![\w.=])[^\W\d_]+[,:;]? +\(?[^\W\d_]{{2,}}(?![\w(=])|{_CJK}{{3}}")
_REMARK = re.compile(r"^(?:[A-Z][a-z]+|.* \([a-z]{3,}\)|.*\s(?:<-+|--|//) +[^\W\d_].*)$")
_VALUES = re.compile(r"\b(True|False|None|nan|NaN|inf|NaT)\b")
_RULE = re.compile(r"([-=~^])\1{2,}")
_PUNCTUATED = re.compile(r"[\d=\[{]")


def drops_prose(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether a line of `old` that reads as prose has nothing in `new` that takes its place."""
    old, new = ([line.strip() for line in side] for side in (old, new))
    if "" in old and "<BLANKLINE>" not in new:  # a blank line, and then more
        return True
    if sum(map(_has_comment, old)) > sum(map(_has_comment, new)):
        return True
    left, missing = list(new), []
    for number, line in enumerate(old):
        if line in left:
            left.remove(line)
        else:
            missing.append((number, line))
    # Output comes first and prose after it, so the earlier lines have the first pick.
    for number, line in missing:
        kind = _kind(line)
        alike = [other for other in left if _kind(other) == kind]
        if similar := get_close_matches(line, alike, 1):
            left.remove(similar[0])
        elif kind == "data":
            continue
        elif number == 0 and _may_replace(kind, new[0]):
            left = left[left[:1] == new[:1] :]
        elif not (kind == "words" and _is_row(line, new)):
            return True
    return False


def _has_comment(line: str) -> bool:
    return bool(_COMMENT.search(line))


def _kind(line: str) -> str:
    bare = _VALUES.sub("0", _QUOTED.sub("''", line))
    if _MARKUP.search(bare) or _RULE.fullmatch(bare):
        return "markup"
    if _SENTENCE.search(bare):
        return "sentence"
    return "words" if _WORDS.search(bare) or _REMARK.match(bare) else "data"


def _may_replace(kind: str, first: str) -> bool:
    """The first line is output, unless the example had none written and prose follows at once."""
    is_text = _kind(first) != "data" or first.strip("'\"")[:1].isalpha()
    return kind == _kind(first) or (kind == "words" and is_text)


def _is_row(line: str, new: Sequence[str]) -> bool:
    """Such as "2  Ann Lee  30", where the new output has other rows of the same shape."""

    def shape(text: str) -> list[str]:
        return re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", re.sub(r"-?[\d.]*\d", "0", text)).split()

    return bool(_PUNCTUATED.search(line)) and shape(line) in map(shape, new)
