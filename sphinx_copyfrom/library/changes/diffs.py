"""Which definitions a diff may have taken away. It is only a hint: reading the file decides."""

import re
from collections import Counter
from collections.abc import Iterator

TOP_LEVEL, A_FILE = "", "/"  # in place of the class or the function that held a word
_DEFINITION = re.compile(r"(?:async )?(?:def|class) (\w+)")
_PARAMETER = re.compile(r"(?:^|[(,]) *([A-Za-z]\w*)(?= *(?:[:=,)]|$))")
_VALUE = re.compile(r"(?:\s+self\.|[ \t]{0,4})([A-Za-z]\w*)(?: = |: )")
_GOES_ON_A_SIGNATURE = re.compile(r"\s+\w+(?:[:=,].*)?(?:,|\)(?: ->.*)?:)\s*(?:#.*)?|\s+\w+: .*")


# A word, the top-level class or function in which it stood, and whether another took its place.
Dropped = tuple[str, str, bool]


def dropped_words(diff: str) -> list[Dropped]:
    found = set[Dropped]()
    for deleted in re.findall(r"(?m)^diff --git (.*) b/.*\ndeleted file", diff):
        found.update((word, A_FILE, False) for word in re.findall(r"\w+", deleted))
    for hunk in diff.split("\n@@ ")[1:]:
        header, *lines = hunk.partition("\ndiff --git ")[0].split("\n")
        above = _DEFINITION.search(header)
        holder = above[1] if above else TOP_LEVEL
        if removed := Counter(_defined([own[1:] for own in lines if own[:1] == "-"], holder)):
            added = Counter(_defined([own[1:] for own in lines if own[:1] == "+"], holder))
            found.update((*pair, bool(added - removed)) for pair in removed - added)
    return sorted(own for own in found if not own[0].startswith("_"))


def _defined(lines: list[str], holder: str) -> Iterator[tuple[str, str]]:
    for line in lines:
        code = line.strip()
        is_top_level = line[:1].isalpha()
        if definition := _DEFINITION.match(code):
            yield definition[1], TOP_LEVEL if is_top_level else holder
            holder = definition[1] if is_top_level else holder
            yield from ((name, holder) for name in _PARAMETER.findall(code, definition.end()))
        elif _GOES_ON_A_SIGNATURE.fullmatch(line):
            yield from ((name, holder) for name in _PARAMETER.findall(code))
        elif value := _VALUE.match(line):
            yield value[1], TOP_LEVEL if is_top_level else holder
