"""The fingerprint by which GitHub's code scanning follows an alert, `primaryLocationLineHash`.

GitHub's upload action computes it too, and warns of each result whose value differs from its own.
"""

import re
import struct
from collections import Counter
from collections.abc import Collection

_WINDOW = 100  # UTF-16 code units, from the start of the line, that are no spaces or tabs
_END_OF_FILE = "\uffff"


def line_hashes(data: bytes, wanted: Collection[int]) -> dict[int, str]:
    """For these lines of a file. Lines with equal hashes are told apart by a count."""
    text = re.sub(r"\r\n?", "\n", data.decode(errors="replace"))
    text = re.sub(r"[ \t]", "", text) + _END_OF_FILE + "\0" * _WINDOW
    hashes, start = {}, 0
    seen: Counter[bytes] = Counter()
    for number, line in enumerate(text.split("\n")[: max(wanted)], 1):
        window = text[start : start + _WINDOW].encode("utf-16-le")[: 2 * _WINDOW]
        seen[window] += 1
        if number in wanted:
            hashes[number] = f"{_polynomial(window):x}:{seen[window]}"
        start += len(line) + 1
    return hashes


def _polynomial(window: bytes) -> int:
    value = 0
    for unit in struct.unpack(f"<{_WINDOW}H", window):
        value = (value * 37 + unit) % 2**64
    return value
