"""Read the dtypes that a parameter's description promises.

The names of dtypes are the same in every language. Only the words that take a promise back, such
as "not", must be known for each language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..worker.replaying.arrays import DTYPE
from .document import ParameterDescription


def _words(spaced: str, unspaced: str) -> re.Pattern[str]:
    """`unspaced` is for scripts that put no spaces between words."""
    letter = r"[a-zà-ÿа-я_]"
    return re.compile(rf"(?<!{letter})(?:{spaced})(?!{letter})|{unspaced}", re.IGNORECASE)


# With its markup and its module, as in :class:`~numpy.float32`, or with more sizes: float32/64.
_ITEM = re.compile(
    rf"""(?::[\w:]+:|\{{[\w:]+\}})?[`'"“‘*~]*(?<![a-z0-9_])(?:[a-z_][a-z0-9_]*\.)*"""
    rf"""(?P<dtype>{DTYPE})(?:(?<=bool)_|(?P<sizes>(?:/(?:16|32|64|128))+))?"""
    r"""(?![a-z0-9_])[`'"”’*]*""",
    re.IGNORECASE,
)
# Between two items of a list: punctuation, and a word such as "or" or a type such as "double".
_SEPARATOR = re.compile(r"[\s,，、/|]*(?:[`'\"]*[^\W\d]{1,7}[`'\"]*[\s,，、/|]*)?")
_SENTENCE_END = re.compile(r"[。；;!！]|\.(?:\s|$)|\n\s*\n")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,，]|\bbut\b|但")
_NEGATION = _words(
    r"not?|\w+n['’]t|cannot|never|neither|nor|except(?:ing)?|exclud\w+|without|unsupported|"
    r"unlike|(?:other|rather) than|instead of|apart from|reject\w*|refus\w+|forbid\w*|disallow\w*|"
    r"invalid|rais\w+|fails?|dropped|removed|nicht|kein\w*|außer|ohne|pas|sauf|sans|hormis|"
    r"excepto|salvo|sin|não|exceto|sem|non(?![-\w])|tranne|eccetto|не|кроме|без",
    r"不(?![同定超大小少低高等])|未|无法|除[了外]|排除|以外|之外|禁止|报错|非(?![负零空常])|"
    r"ない|ません|除[くき]|않|없|제외|미지원",
)
# The list is about something other than what may be passed.
_OTHER_THING = _words(
    r"return\w*|results?|resulting|outputs?|convert\w*|cast(?:s|ed)?|upcast\w*|promot\w+|"
    r"defaults?|comput\w+ in|accumulat\w+|internally|becomes?|to(?=\W*$)|into",
    r"返回|输出|结果|转[为化换成]|默认|提升",
)
_CONDITION = _words(
    r"if|when(?:ever)?|unless|provided|requires?|only (?:on|in|with|for)|[gxinmt]pus?|cuda|"
    r"rocm|mps|wenn|falls|si|lorsque|cuando|se|quando|если|когда",
    r"如果|若|当(?!前)|时[，,]|场合|場合|とき|경우",
)
_ARRAY = _words(r"\w*(?:array|tensor)\w*|matrix|variable", "张量|数组")
_ARRAY_OF = re.compile(rf"(?:{_ARRAY.pattern})(?: of |\[)$", re.IGNORECASE)
_ARRAY_WITH_CLAUSE = re.compile(
    rf" +(?:{_ARRAY.pattern})(?= (?:that|which|whose|with))", re.IGNORECASE
)
_DTYPE_WORD = _words(r"dtypes?|data ?types?", "数据类型")
_DTYPE_PARAMETER = re.compile(r"(?:^|_)dtypes?$")
_FLAG_OR_TEXT = re.compile(r"(?:\W|bool(?:ean)?|str(?:ing)?|None|optional|or|可选)+")


@dataclass(frozen=True)
class DtypeList:
    """Dtypes that stand in a row in some text, as in "float32, float64 or int64"."""

    items: tuple[re.Match[str], ...]
    has_condition: bool  # its sentence says "if ..." or names a device

    @property
    def dtypes(self) -> list[str]:
        found = []
        for item in self.items:
            dtype, sizes = item["dtype"].lower(), re.findall(r"\d+", item["sizes"] or "")
            found += [dtype, *(re.sub(r"\d+", size, dtype) for size in sizes)]
        return found


def promised_dtypes(description: ParameterDescription) -> dict[str, bool]:
    """Each with whether it is promised only under some condition."""
    kind = description.type
    takes_array = _ARRAY.search(kind)
    names_a_dtype = any(map(_DTYPE_PARAMETER.search, description.names)) or (
        _DTYPE_WORD.search(kind) and not takes_array
    )
    if names_a_dtype or _FLAG_OR_TEXT.fullmatch(kind):
        return {}
    lists = [*_lists_in_type(kind), *dtype_lists(description.text)]
    certain = {dtype for own in lists if not own.has_condition for dtype in own.dtypes}
    return {dtype: dtype not in certain for own in lists for dtype in own.dtypes}


def _lists_in_type(kind: str) -> Iterator[DtypeList]:
    """`array of int8` and `int8 array` promise that dtype, but `int8 or array` allows a scalar."""
    if array := _ARRAY.search(kind):
        before = dtype_lists(kind[: array.end()])
        yield from (own for own in before if kind[own.items[-1].end() : array.start()].isspace())
        yield from dtype_lists(
            re.split(rf"\|| or (?!\W*(?:\w+\.)?(?:{DTYPE}))", kind[array.start() :])[0]
        )


def dtype_lists(text: str) -> Iterator[DtypeList]:
    """Those that promise something."""
    rows = list(_rows(text))
    for number, items in enumerate(rows):
        start, end = items[0].start(), items[-1].end()
        since = rows[number - 1][-1].end() if number else 0
        until = rows[number + 1][0].start() if number + 1 < len(rows) else len(text)
        before = _CLAUSE_END.split(text[since:start])[-1]
        after, *more = _CLAUSE_END.split(text[end:until])
        if not more and until < len(text):  # "float32 (not float16)": the words belong to the next
            after = after if re.search(r"\b(?:is|are)\b", after) else ""
        if not text[:start].strip(" \n-*").endswith((":", "：")) or before.strip(" \n-*"):
            lead = before
        else:  # the list has a paragraph of its own, under the words that introduce it
            lead = _CLAUSE_END.split(text[:start].strip(" \n-*"))[-1]
        # These words are about the array, and not about its dtype.
        lead = re.sub(r"\([^()]*\)", "", lead)
        after = noun[0] if (noun := _ARRAY_WITH_CLAUSE.match(after)) else after
        if _NEGATION.search(lead) or _NEGATION.search(after) or _OTHER_THING.search(lead):
            continue
        # On its own, "bool" is more often Python's type.
        is_dtype = (
            _DTYPE_WORD.search(lead) or _ARRAY_OF.search(lead) or _ARRAY.match(after.lstrip())
        )
        if len(items) == 1 and items[0]["dtype"].lower() == "bool" and not is_dtype:
            continue
        sentence = _SENTENCE_END.split(text[:start])[-1] + " " + _SENTENCE_END.split(text[end:])[0]
        yield DtypeList(tuple(items), bool(_CONDITION.search(sentence)))


def _rows(text: str) -> Iterator[list[re.Match[str]]]:
    row: list[re.Match[str]] = []
    for item in _ITEM.finditer(text):
        if row and not _joins(text[row[-1].end() : item.start()]):
            yield row
            row = []
        row.append(item)
    if row:
        yield row


def _joins(between: str) -> bool:
    if re.fullmatch(r"\s*\n\s*[-*]\s+", between):  # one bullet for each
        return True
    changes_sense = any(p.search(between) for p in (_NEGATION, _OTHER_THING, _CONDITION))
    return (
        bool(_SEPARATOR.fullmatch(between))
        and not changes_sense
        and not re.search("but|但", between)
    )
