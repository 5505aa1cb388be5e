"""Tell whether a page uses an old name on purpose, as in "`a` was renamed to `b`"."""

import re
from itertools import takewhile

from ...core.findings import Refusal
from ...sources.source import Source

_REACH = 10  # lines on each side
_HISTORY = re.compile(
    r"(?i)\b(renamed|removed|deprecated|replaced|obsolete|former(ly)?|previously|no longer"
    r"|used to be|(was|were) (called|named)(?= [`:*]|[\w ]{0,12}[._]\w)"
    r"|old (name|spelling))\b|(old|before):"
    r"|重命名|更名|改名|废弃|弃用|移除|旧"
)


def has_name(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text.replace("\\_", "_"), re.ASCII))


def require_not_meant(file: Source, number: int, new: str, old: str, *, in_code: bool) -> None:
    """Refuse to write the name `new` in a line whose paragraph tells of a change of names."""
    above, below = (
        list(takewhile(str.strip, (file.line(number + step * n) for n in range(1, _REACH))))
        for step in (-1, 1)
    )
    lines = [*reversed(above), file.line(number), *below]
    if in_code:  # other statements may well use the right name, so only comments tell
        comments = " ".join(line.partition("#")[2] for line in lines)
        text = " ".join(lines) if re.search(r"(?i)\b(old|before)\b", comments) else comments
        history = comments
    else:
        history = text = " ".join(" ".join(lines).split())
    if not in_code and new.isalpha() and new.islower():  # it may be a plain word of the sentence
        text = " ".join(re.findall(r"`[^`]+`|\w+\.[\w.]+", text))
    if new != old and has_name(text, new):
        raise Refusal(f"the text beside it names {new} too, so it may mean the old name")
    if _HISTORY.search(history):
        raise Refusal("the text beside it tells of a change, so it may mean the old name")
