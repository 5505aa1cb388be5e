"""The words by which docs say that a name, a block or a whole page is about an old version.

"Removed" and "old" are everyday words, so each counts only where it is said of the name itself.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_VERSION = r"v?\d+(?:\.(?:\d+|x))*"
_RELEASE = rf"(?:(?:\w+ )?(?:{_VERSION}\.(?:\d+|x)|v\d+)|(?:version|release) {_VERSION})\b"
_EARLIER = r"(?:old|older|earlier|previous|prior|past|legacy) (?:\w+ )?(?:versions?|releases?|API)"

_FILE = _pattern(
    r"changelog\w*|(api|breaking)?change(log|s)?(d|entries)?|(version)?history|news(fragments)?"
    r"|rel(ease)?(s|notes?|log|history)|release|whatsnew|deprecations"
    r"|(migrat(ion|ing|e)|upgrad(e|ing))(guides?|notes)?(to|from)?v?"
)
_FILE_FILLER = _pattern(r"v|x|to|from|in|rc|cn|en|ja|zh")
_HISTORY_TITLE = _pattern(
    r"(\w+ )?(change ?log|release notes|(release|version|revision) history)\b.*|what'?’?s new\b.*"
    r"|((api|breaking|recent|incompatible|backwards?.incompatible) )?changes"
    rf"|(\w+ )?(changes|new|removed|removals) (in|since|from|for) {_RELEASE}.*"
    r"|upgrading|(\w+ ){0,2}(migration|upgrade|upgrading) (guide|notes)\b.*"
    rf"|(migrat|upgrad|port)\w+ (\w+ ){{0,2}}(from|to) (an? |the )?({_RELEASE}|{_EARLIER}|newer).*"
    r"|removals|removed( (apis?|features|functions|names))?"
    r"|(更新|变更)(日志|记录)|(升级|版本迁移)指南"
)
_RELEASE_TITLE = _pattern(
    r"\[?((version |release |v)\d+\.\d+|\d+\.\d+\.\d+|\d+\.\d+(?=.*\d{4}))[\w.]*\]?"
    r"(\W+(unreleased|\(.*\)|(\w+ ){0,2}[\d, /-]*\d{4}[\d/-]*)\W*)?"
)
_VAGUE_TITLE = _pattern(r"history|news|releases|versions")
_DEPRECATED_TITLE = _pattern(r"deprecations?|(deprecated|obsolete|renamed)( \w+){0,2}")

_OLD_LABEL = _pattern(
    r"(the )?(before|old|previous(ly)?|former(ly)?|deprecated|legacy|obsolete|removed|旧版?本?)"
    r"( (way|api|style|syntax|code|names?|usage|version|spelling|behaviou?r|imports?))?"
    rf"( (in |since )?({_RELEASE}|{_VERSION}))?\s*([:：(].*|[,;.] .*| - .*)?"
    rf"|(\w+ ?)?<=? ?{_VERSION}|{_RELEASE} (and|or) (earlier|older|below|before)"
)
_NEW_LABEL = _pattern(
    rf"(the )?(after|new|now|current|since|instead|use)\b|(\w+ ?)?>=? ?{_VERSION}|新"
)
_VERSION_LABEL = _pattern(r"(?!python)(?:[a-z]\w* )?v?(\d+)\.(x|\d+)(?:\.(?:x|\d+))?")

# In these patterns, § stands for another name or piece of inline code.
_PIECE = re.compile(
    r"(?P<code>\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|(?::[\w:]+:|\{[\w:]+\})?(?P<ticks>`+)[^`]+(?P=ticks)"
    r"|(?<![\w.])[A-Za-z_][\w\\]*(?:\.[A-Za-z_][\w\\]*)+(?:\([^()]*\))?)|\s+|.",
    re.ASCII,
)
_SENTENCE_END = re.compile(r"[.!?;](?: |$)|[。；！？]")
_KIND = (
    r"(?:(?:class|method|function|module|package|attribute|property|decorator|constant|alias"
    r"|helper|exception|extension|submodule|subpackage|name|API|field|type)(?:e?s)?)"
)
_AND = r"(?:,? (?:and|or) |, ?| ?/ ?|、|和)"
_REST_OF_LIST = _pattern(rf"(?:(?: {_KIND})?{_AND}(?:the )?§)*")
_START_OF_LIST = _pattern(rf"(?:the )?(?:{_KIND} )?(?:§{_AND}(?:the )?)*$")
_GONE = (
    r"(?:removed|renamed|deprecated|dropped|deleted|replaced|moved|superseded|obsolete|gone"
    r"|retired|discontinued|merged into)\b"
)
_ADVERBS = r"(?:(?:now|also|all|both|since|long|later|already|\w+ly) )*"
_BEEN = rf"(?:has|have|had|will|may) {_ADVERBS}be(?:en)?"
_IS = rf"(?:is|are|was|were|got|{_BEEN}) {_ADVERBS}"
_SAID_AFTER = _pattern(
    rf"(?: {_KIND})?(?: \([^()]*\))?(?:,? (?:which|that))?"
    rf" (?:{_IS}(?!(?:renamed|moved) from)"
    rf"{_GONE}(?! (?:when|whenever|if|once|automatically|after an?)\b)"
    r"|(?:is|are) now (?:called |named |spelled |known as |just )?§|(?:became|becomes) §"
    r"|(?:has |have )?(?:moved|renamed) to\b|(?:was|were|is|are) the (?:old|former|previous) name"
    r"|(?:(?:is|are) )?no longer (?:exists?|available|supported|provided|part of)"
    r"|(?:does|do) not exist (?:any ?more|any longer)|existed\b)"
    rf"| ?[(:,–—-] ?(?:now )?{_GONE}(?: ?[).,;:]| (?:in|since|to|by)\b|$)| \(now §"
    r"| ?(?:已经?|将|现已)被?(?:废弃|弃用|移除|删除|更名|改名|重命名)"
)
_SAID_BEFORE = _pattern(
    r"(?:\b(?:removed|renamed|deprecated|dropped|obsolete|old|former|legacy|removal of"
    r"|deprecation of|supersedes|successor (?:to|of)|(?:renamed|moved) from|new name (?:of|for)"
    r"|(?:formerly|previously|originally|was|were|used to be) (?:called|named|known as|spelled)"
    r"|formerly|previously|used to be|its own)|^replaced|^moved|§ replace[sd]|\(was):? $"
    r"|(?:旧|原名)[的为]? ?$"
)
_GIVES_NEW_NAME = _pattern(rf"§.* {_IS}{_GONE}(?::| to| by| with| as| in favou?r of)? $")
_SWAP = _pattern(r"\b(?:replace|rename|change) $")
_SWAPPED_FOR = _pattern(r" (?:with|by|to) §")
_INSTEAD = _pattern(r"\b(?:instead of|rather than|in place of|replaces|replacement for) $")
_CHANGE = _pattern(rf"\b(?:deprecated|renamed|no longer|as of {_RELEASE}|since {_RELEASE})")
# In "the option of `f` was removed", `f` is still there.
_PREPOSITION = _pattern(r"(?<!\buse )\b(?:of|in|from|to|on|by|with|(?<!support )for) $")
_POINTS_TO_NEW = _pattern(
    r"(?:\b(?:use|using|prefer|see|try|now|in favou?r of|(?:switch|migrate) to"
    r"|(?:renamed|moved|changed|merged)(?: §| it| this)? (?:to|into|as)"
    r"|now (?:called|named|in)|(?:replaced?|superseded)(?: §| it| this)? (?:by|with))"
    r"|->|→|=>|使用|改用|名为):? ?$"
)
_PAST = _pattern(
    rf"\b(?:(?:before|prior to|until|up to) {_RELEASE}|(?:in|with) (?:an? |the )?{_EARLIER}"
    r"|(?:versions?|releases?) (?:before|prior to|older than)"
    r"|(?:you|we|one|it|this|users) used to)|^(?:previously|formerly|in the past|historically)\b"
    r"|^in (?!python)(?:\w+ )?v?\d+\.x\b"
    rf"|^{_EARLIER}|\b(?:in |if you(?: are|'re) (?:on|using) )(?!python)(?:[\w-]+ )?v?\d+\.x\b"
    rf"|\b{_VERSION},? (?:(?:you|we|it) )?(?:had|wrote|used|called|provided|offered)\b"
)
_PRESENT = _pattern(r"\b(?:now|today|nowadays|but|since|instead)\b")
_LISTS_OLD = _pattern(
    rf"\b(?:following|these)\b.* {_IS}(?:removed|renamed|deprecated|moved|gone|no longer)\b"
    r"(?! (?:by|when|if|from|after|before)\b)"
    rf"|^(?:we (?:have )?)?(?:removed|renamed|deprecated)\b"
)
_THIS_IS_GONE = _pattern(r"(?:this|it)(?: \w+)? (?:was|has been) removed\b")
_REACH = 300  # characters on each side of a name


def is_history_name(name: str) -> bool:
    """Whether a file's stem or a folder is named like a changelog or an upgrade guide."""
    words = re.findall(r"[a-z]+", name.lower())
    plain = [word for word in words if not _FILE_FILLER.fullmatch(word)]
    return any(_FILE.fullmatch("".join(own)) for own in (words, plain))


def is_history_title(title: str, text_below: str) -> bool:
    if _VAGUE_TITLE.fullmatch(title):  # "History" may also be a feature of the library
        return bool(re.search(r"(?m)^\W*v?\d+\.\d+", text_below))
    return bool(_HISTORY_TITLE.fullmatch(title) or _RELEASE_TITLE.fullmatch(title))


def is_deprecation_title(title: str) -> bool:
    return bool(_DEPRECATED_TITLE.fullmatch(title))


def is_old_label(text: str) -> bool:
    """Such as "Before:", "Old API" or "1.x", over a block or a column."""
    label = _label(text)
    version = _VERSION_LABEL.fullmatch(label)
    return bool(_OLD_LABEL.fullmatch(label) or (version and label.endswith("x")))


def introduces_old_code(paragraph: str) -> bool:
    sentence = _last_sentence(paragraph)
    return is_old_label(sentence) or (sentence.endswith(":") and _is_in_the_past(sentence))


def introduces_new_code(paragraph: str) -> bool:
    sentence = _last_sentence(paragraph)
    return bool(_NEW_LABEL.match(_label(sentence)) or re.search(r"\b(instead|now)\b", sentence))


def introduces_old_names(paragraph: str) -> bool:
    """As "The following were removed:" does."""
    sentence = _last_sentence(paragraph)
    return is_old_label(sentence) or (sentence.endswith(":") and bool(_LISTS_OLD.search(sentence)))


def says_it_is_gone(note: str) -> bool:
    return bool(_THIS_IS_GONE.match(_plain(note).strip()))


def calls_old(text: str, start: int, *, in_note: bool) -> bool:
    """Whether a paragraph calls the name that starts at `start` old.

    In a note on what has changed, every name may be old but the one that it says to use.
    """
    masked, places = _masked(text)
    at = bisect_right(places, start) - 1
    before = _SENTENCE_END.split(masked[max(at - _REACH, 0) : at].lstrip())[-1]
    after = _SENTENCE_END.split(masked[at + 1 : at + _REACH])[0]
    lead, rest = _START_OF_LIST.sub("", before), _REST_OF_LIST.sub("", after, count=1)
    # In "the `f` validator was removed", one word says what kind of thing it is.
    unnamed = re.sub(r"^ \w+(?<!s)\b", "", rest) if before.lower().endswith("the ") else rest
    if any(map(_SAID_AFTER.match, (rest, unnamed))) and not _PREPOSITION.search(
        before.removesuffix("the ")
    ):
        return not (_POINTS_TO_NEW.search(before) and rest != after)
    if _GIVES_NEW_NAME.search(lead):
        return False
    if _SAID_BEFORE.search(lead) or _is_in_the_past(before):
        return True
    if _SWAP.search(lead) and _SWAPPED_FOR.match(rest):
        return True
    if _INSTEAD.search(lead) and _CHANGE.search(text):
        return True
    return in_note and not _POINTS_TO_NEW.search(lead)


def old_lines(code: Sequence[str]) -> set[int]:
    """The lines of a block that stand under a comment such as `# before`, or end in one."""
    comments = {n: _label(line.partition("#")[2]) for n, line in enumerate(code) if "#" in line}
    labels = dict(_labels(comments))
    heads = [n for n in labels if code[n].lstrip().startswith("#")]
    lines = {n for n, is_old in labels.items() if is_old}
    for head, following in zip(heads, [*heads[1:], None], strict=False):
        if labels[head]:
            # A lone label in the middle of a block is only about the lines just below it.
            blanks = (n for n in range(head, len(code)) if head and not code[n].strip())
            lines.update(range(head, following or next(blanks, len(code))))
    return lines


def _labels(comments: dict[int, str]) -> Iterator[tuple[int, bool]]:
    """Each comment that says which version the code is for, and whether that is an old one."""
    versions = {
        n: (int(match[1]), float("inf" if match[2] == "x" else match[2]))
        for n, text in comments.items()
        # A bare `# 0.5` is more likely a value.
        if (match := _VERSION_LABEL.fullmatch(text)) and re.search(r"^v|x$|\..*\.", text)
    }
    for n, text in comments.items():
        if n in versions and len(set(versions.values())) > 1:
            yield n, versions[n] < max(versions.values())
        elif is_old_label(text):
            yield n, True
        elif _NEW_LABEL.match(text):
            yield n, False


def _is_in_the_past(start_of_sentence: str) -> bool:
    past = _PAST.search(start_of_sentence)
    return bool(past and not _PRESENT.search(start_of_sentence, past.end()))


def _plain(text: str) -> str:
    return _masked(text)[0]


@lru_cache(maxsize=1)
def _masked(text: str) -> tuple[str, list[int]]:
    """With § for code, single spaces and no emphasis, and where each character stood before."""
    characters, places = [], []
    for piece in _PIECE.finditer(text):
        if piece[0] != "*":
            characters.append("§" if piece["code"] else " " if piece[0].isspace() else piece[0])
            places.append(piece.start())
    return "".join(characters), places


def _label(text: str) -> str:
    return text.strip(" \t\n*_#=-:：.\"'")


def _last_sentence(paragraph: str) -> str:
    return _SENTENCE_END.split(_plain(paragraph).strip().rstrip("."))[-1]
