"""What the reports say of promised dtypes: a count, the exemptions, and a grid."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ..core.report import PromisedDtype
from ..core.wording import count

# From the worst to the best. A cell shows the worst state of its function's parameters.
_LABELS = {
    "refused": "refused",
    "imprecise": "imprecise",
    "unverifiable": "not tried",
    "exempt": "exempt",
    "works": "works",
}
_FAMILIES = ("bool", "uint", "int", "bfloat", "float", "complex")


def dtype_summary(entries: Sequence[PromisedDtype]) -> str:
    states = Counter(entry.status for entry in entries)
    tried = len(entries) - states["unverifiable"] - states["exempt"]
    text = f"{count(tried, 'dtype')} tried, {states['unverifiable']:,} unverifiable"
    return text + (f", {states['exempt']:,} exempt" if states["exempt"] else "")


def exemptions(entries: Sequence[PromisedDtype]) -> list[str]:
    used = Counter((entry.exemption, entry.reason) for entry in entries if entry.exemption)
    return [f"{key} ({count(n, 'promise')}): {reason}" for (key, reason), n in used.items()]


def dtype_grid(entries: Sequence[PromisedDtype]) -> dict[str, Any]:
    cells: dict[str, dict[str, list[PromisedDtype]]] = defaultdict(lambda: defaultdict(list))
    for entry in sorted(entries, key=lambda entry: list(_LABELS).index(entry.status)):
        cells[entry.target][entry.dtype].append(entry)
    columns = sorted({entry.dtype for entry in entries}, key=_column_order)
    faulty = {entry.target for entry in entries if entry.status in ("refused", "imprecise")}
    rows = [
        (target, [_cell(cells[target][dtype]) for dtype in columns])
        for target in sorted(cells, key=lambda target: (target not in faulty, target))
    ]
    return {"columns": columns, "rows": rows, "summary": dtype_summary(entries)}


def _cell(entries: Sequence[PromisedDtype]) -> dict[str, Any] | None:
    if not entries:
        return None
    notes = (f"{e.parameter}: {e.reason or _LABELS[e.status]}" for e in entries)
    status = entries[0].status
    return {"status": status, "label": _LABELS[status], "notes": list(dict.fromkeys(notes))}


def _column_order(dtype: str) -> tuple[int, int]:
    family, bits = re.findall(r"([a-z]+)(\d*)", dtype)[0]
    return _FAMILIES.index(family), int(bits or 0)
