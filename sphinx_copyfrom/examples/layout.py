"""Tell the white space that only lays out a `repr` from that which is part of printed text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from .tokens import Token, tokenize

_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_MARKS = set(',:=()[]{}<>"')
_VALUES = {"True", "False", "None", "nan", "inf", "j", "'", "-"}


def without_line_ends(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n"))


def is_one_repr(text: str) -> bool:
    """Such as `[1, 2]` or `Point(x=1)`, with nothing around it."""
    return all(token.within != "text" for token in with_layout(list(tokenize(text)))[2:])


def with_layout(tokens: Sequence[Token]) -> list[Token]:
    """Each token of real output, with the kind of brackets that it stands `within`."""
    marked = list(tokens)
    for first, last in _outermost_brackets(tokens):
        before, inside = tokens[first - 1].text if first else "", tokens[first + 1 : last]
        is_call = tokens[first].text == "(" and not tokens[first].gap and before[-1:].isalnum()
        if not is_call and not _holds_data(tokens[first], inside):
            continue
        marks = {token.text for token in inside if not token.quoted}
        within = "repr"
        if "[" in marks and is_call:
            within = "array"
        elif tokens[first].text == "[":  # NumPy prints an array without commas
            within = "list" if "," in marks else "array"
        is_certain = is_call or tokens[first].text == "<"
        for index in range(first + 1, last + 1):
            if is_certain or not _goes_on_a_phrase(tokens[index - 1], tokens[index]):
                marked[index] = tokens[index]._replace(within=within)
    return marked


def _goes_on_a_phrase(before: Token, token: Token) -> bool:
    """As the numbers do in "(Python 3.10, from $2.50)"."""
    is_word = before.kind == "text" and before.text not in _VALUES and before.text not in _MARKS
    return is_word and token.text not in _MARKS


def _outermost_brackets(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The index of each opening and closing bracket. One that lacks its partner is text."""
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    pairs = []
    for index, token in enumerate(tokens):
        if token.text in waiting and not token.quoted:
            waiting[token.text].append(index)
        elif token.text in _OPENERS and not token.quoted and waiting[_OPENERS[token.text]]:
            pairs.append((waiting[_OPENERS[token.text]].pop(), index))
    end = -1
    for first, last in sorted(pairs):
        if first > end:
            yield first, (end := last)


def _holds_data(opener: Token, inside: Sequence[Token]) -> bool:
    """Brackets may also frame a padded field, a remark in a sentence, or JSON."""
    if not inside:
        return False
    if opener.text == "<":
        return inside[0].text[0].isalpha() and not inside[0].gap and "\n" not in _gaps(inside)
    if any(a.text == '"' and b.text == ":" and not b.quoted for a, b in pairwise(inside)):
        return False
    if [token.kind for token in inside] == ["float"]:  # an array keeps a space for the sign
        return len(inside[0].gap) <= 1
    bare = [token for token in inside if not token.quoted]
    if any(token.text in ",:([{" for token in bare):
        return True
    return len(bare) > 1 and all(t.kind != "text" or t.text in _VALUES for t in bare)


def _gaps(tokens: Sequence[Token]) -> str:
    return "".join(token.gap for token in tokens)
