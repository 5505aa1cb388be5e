"""The markers of pytest-doctestplus and pytest-codeblocks, which steer the blocks below them."""

import re

from .text import Text

_DOCTESTPLUS = re.compile(
    r"\s*(?:\.\.|<!--) +(doctest-(?:skip|requires|remote-data)(?:-all)?)"
    r"\s*(?:::\s*(.*?))?\s*(?:-->)?"
)
_CODEBLOCKS = re.compile(r"\s*<!--[-\s]*(?:pytest-codeblocks:|pytest\.mark\.)([\w-]+)(.*?)-+->")
# Each marker of pytest-codeblocks, as the one of pytest-doctestplus that means the same.
_SAME = {
    "importorskip": "doctest-requires",
    "skip": "doctest-skip",
    "skipfile": "doctest-skip-all",
    "xfail": "doctest-skip",
}


def parse(text: Text, at: int) -> int | None:
    if match := _DOCTESTPLUS.fullmatch(text.lines[at]):
        text.add_marker(at, match[1], match[2] or "")
    elif match := _CODEBLOCKS.fullmatch(text.lines[at]):
        name, argument = match[1], match[2].strip().removeprefix("(").removesuffix(")")
        if name == "skipif":
            text.add_marker(at, "skip", f"next if({argument})")
        elif name in _SAME:
            text.add_marker(at, _SAME[name], argument if name == "importorskip" else "")
        else:
            text.add_marker(at, "expected-output" if name.startswith("expected-output") else name)
    return at + 1 if match else None
