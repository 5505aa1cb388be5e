"""Read names out of titles, bullets and cells, whatever inline markup is around them."""

import html
import re
from collections.abc import Iterable

NAME = r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+"
_LINK = re.compile(r"\[([^\[\]]*+)\]\((?:[^()]|\([^()]*\))*\)")
_INLINE_MARKUP = re.compile(
    r"(?::[\w:]+:|\{[\w:]+\})?`+~?([^`<]*)(?:<[^`>]*>)?`+_{0,2}"
    r"|\\(\W|_)|(&#?\w++;)|</?(?:a|font|b|i|var|code|strong|em|span)\b[^<>]*+>|\{#[\w-]+\}$"
)
# Stars are emphasis only in pairs around whole words, so those of `f(*args, **kwargs)` stay.
_EMPHASIS = re.compile(
    r"(?<!`)`++[^`]*+`++|\\."
    r"|(?<![^\s(\[,.=（，])(?P<stars>\*{1,3}+)(?=[\w\\`'\"])"
    r"""(?P<starred>(?:[^*()'"\\]|\\.|\([^()*]*+\)|'[^']{0,80}+'|"[^"]{0,80}+"){1,200}+)"""
    r"(?<![\s,])(?P=stars)(?![^\s()\[\],=:（），])"
    r"|(?:(?<=[(\[,])|(?<=, ))(?P<lines>__?)(?=[^\W_])"
    r"(?P<underlined>(?:[^,()]|\([^()]*+\)){1,80}?)(?P=lines)(?=[)\[\],=:])"
)
_PARAMETERS = re.compile(
    r"(?P<keyword>关键字|其[他它]|可选|(keyword([- ]only)?|other|optional|additional) )?"
    r"(参数(说明|列表)?|參數|引数|パラメータ|매개변수|parameters|params|arguments|args)",
    re.IGNORECASE,
)
_MARKED_NAME = re.compile(
    r"\*\*(.+?)\*\*(?!\*)|``(.+?)``|`(.+?)`|\*(\w++)\*|(__?)([^\W_]\w*?)\5\b"
    r"|<(b|i|code|strong|em)>(.+?)</\7>"
)
_ITALIC_NAME = re.compile(r"^_([^\W_]\w*)_$")
_PLAIN = re.compile(r"((?:\\?\*){0,2}[a-z_]\w*+)\s*(?:[(（:：]|[-–—]\s|$)", re.ASCII)
_IMPORT = re.compile(rf"\b(?:from ({NAME}) )?import (\([^()]*+\)|[\w., ]++)", re.ASCII)
_CALL = re.compile(rf"(?<![\w.])({NAME})\(|\)(\.\w++)\(", re.ASCII)
_MAX_NAMES = 20
FIELD = re.compile(
    r"(?:param|parameter|arg|argument|key|keyword|kwarg|kwparam)\s+(?P<type>.*\s)?(?P<name>\S+)"
)
TYPE_FIELD = re.compile(r"(?:type|kwtype|paramtype)\s+(?P<name>\S+)")
_TYPE_AND_TEXT = re.compile(
    r"(?:[*_`\s]|</\w+>)*+(?:[(（](?P<type>(?:[^()（）]|[(（][^()（）]*+[)）])*+)[)）][*_`]*+)?"
    r"\s*+(?:[:：](?![\w:]+:`)|[-–—]++(?!\d))?(?P<text>.*)",
    re.DOTALL,
)


def plain_text(text: str) -> str:
    def plain(match: re.Match[str]) -> str:
        # In code, a backslash stays, unless it escapes _ or * out of habit.
        code = match[1] and re.sub(r"\\(?=[_*])", "", match[1].strip())
        return code or match[2] or html.unescape(match[3] or "").replace("\xa0", " ")

    text = _EMPHASIS.sub(lambda m: m["starred"] or m["underlined"] or m[0], _LINK.sub(r"\1", text))
    text = _INLINE_MARKUP.sub(plain, text).strip()
    return text[2:-2].strip() if len(text) > 4 and text[:2] == text[-2:] == "**" else text


def parameters_heading(text: str) -> str | None:
    """Classify a parameter list's heading: "keyword" if it lists only some, else "main"."""
    match = _PARAMETERS.fullmatch(text.strip("*_:： \n"))
    return match and ("keyword" if match["keyword"] else "main")


def names_in(text: str) -> list[str] | None:
    """The parameters that a cell or the start of a bullet names; None if it is prose."""
    text = plain_text(_ITALIC_NAME.sub(r"\1", text.strip()))
    text = re.sub(r"[${}`]|\([^()]*\)|（[^（）]*）|=.*", "", text)
    names = [name.strip("*:： ") for name in re.split(r"[,，、/]|<br\s*/?>", text) if name.strip()]
    is_plain = all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names)
    return names if names and is_plain else None


def bullet_names(text: str) -> list[str] | None:
    names: list[str] = []
    position = 0
    while match := _MARKED_NAME.match(text, position):  # **x**, **y**: both operands
        found = names_in(match[match.lastindex or 0])
        if found is None:
            return None
        names += found
        position = match.end() + len(re.split(r"[^,，、/\s]", text[match.end() :], maxsplit=1)[0])
    plain = None if names else _PLAIN.match(text)
    return names_in(plain[1]) if plain else names or None


def split_entry(entry: str, names: Iterable[str]) -> tuple[str, str]:
    """The type and the text of `**x** (int, optional) - text`, given its names."""
    position = 0
    for name in names:
        if "\\_" in entry:
            found = re.compile(name.replace("_", r"\\?_")).search(entry, position)
            position = found.end() if found else position
        elif (start := entry.find(name, position)) >= 0:  # far quicker than a pattern for each name
            position = start + len(name)
    match = _TYPE_AND_TEXT.match(entry, position)
    assert match
    return (match["type"] or "").strip(), match["text"].strip()


def names_used(code: str, about: Iterable[str]) -> list[str]:
    """The full names that some code may be calling. It need not compile."""
    aliases = {name.rpartition(".")[2]: name for name in about}
    aliases |= {name.partition(".")[0]: name.partition(".")[0] for name in about}
    for module, imported in _IMPORT.findall(code):
        for name, alias in re.findall(rf"({NAME})(?: as (\w+))?", imported):
            own = name if module or alias else name.partition(".")[0]
            aliases[alias or own] = f"{module}.{own}" if module else own
    names: dict[str, None] = {}
    methods: dict[str, None] = {}
    for called, chained in _CALL.findall(code):
        first, dot, rest = (called or chained).partition(".")
        if first in aliases:
            names[aliases[first] + dot + rest] = None
        elif rest:
            methods[rest.rpartition(".")[2]] = None
    classes = [name for name in names if name.rpartition(".")[2][0].isupper()][:_MAX_NAMES]
    return [*names, *(f"{owner}.{method}" for owner in classes for method in methods)][:_MAX_NAMES]
