"""Remove a dtype that the library refuses from the list that promises it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from ...core.findings import Finding, Fix, Refusal
from ...sources.dtype_lists import DtypeList, dtype_lists
from ...sources.source import Edit, Source
from ..base import Context
from ..fixes.making import fix_of, with_fixes
from .promises import Promise

# Any other word between two dtypes may say something, so it is never dropped.
_PLAIN_SEPARATOR = re.compile(
    r"[\s,，、/]*(?:or|and|oder|und|ou|et|[oye]|или|и|或者?是?|和|以?及|与|または|또는)?\s*"
)


def with_removals(
    refused: Iterable[tuple[Promise, Finding]], context: Context
) -> Iterator[Finding]:
    """The findings of one description share one fix, which removes all their dtypes."""
    by_description = defaultdict(list)
    for promise, finding in refused:
        by_description[promise.description].append((promise, finding))
    for own in by_description.values():
        yield from (with_fixes(finding, context, partial(_removal, own)) for _, finding in own)


def _removal(refused: list[tuple[Promise, Finding]], file: Source) -> list[Fix]:
    description, dtypes = refused[0][0].description, {promise.dtype for promise, _ in refused}
    if len(refused) < len(dtypes) * len(description.names):
        raise Refusal("the list is of other parameters too; correct it by hand")
    start, end = file.offsets(description.location)
    text = file.text[start:end]
    lists = [own for own in dtype_lists(text) if dtypes.intersection(own.dtypes)]
    if len(lists) != 1 or not dtypes <= set(lists[0].dtypes):
        raise Refusal("the dtypes are not in one list; correct them by hand")
    items = lists[0].items
    edit = Edit(start + items[0].start(), start + items[-1].end(), _without(lists[0], dtypes))
    summary = "; ".join(finding.message for _, finding in refused)
    doubt = "another machine may support it; --unsafe removes it"
    return [fix_of(file, [edit], summary, doubt=doubt)]


def _without(listed: DtypeList, dtypes: set[str]) -> str:
    """Dropping `c` from "a, b or c" gives "a or b"."""
    items, text = listed.items, listed.items[0].string
    kept = [n for n, dtype in enumerate(listed.dtypes) if dtype not in dtypes]
    if any(item["sizes"] for item in items):
        raise Refusal("the list writes several dtypes as one word; correct it by hand")
    needs_two = re.search(r"\b(?:either|both|one of|any of)\W*$", text[: items[0].start()], re.I)
    if len(kept) <= bool(needs_two):
        raise Refusal("the words around the list would have to change too; correct it by hand")
    gaps = [text[a.end() : b.start()] for a, b in pairwise(items)]
    markup = {
        (item[0][: item.start("dtype") - item.start()], text[item.end("dtype") : item.end()])
        for item in items
    }
    # In ``a, b``, one item has the opening mark and another the closing one.
    marks = {tuple(re.sub(r"[\w.:~{}]", "", side) for side in pair) for pair in markup}
    if not all(map(_PLAIN_SEPARATOR.fullmatch, gaps)) or any(len(a) != len(b) for a, b in marks):
        raise Refusal("the list holds more than dtypes; correct it by hand")
    separators = [gaps[n - 1] for n in kept[1:]]
    if separators:
        separators[-1] = re.sub(r"^,(?=\s+\w)", "", gaps[-1]) if len(kept) == 2 else gaps[-1]
    return items[kept[0]][0] + "".join(
        s + items[n][0] for s, n in zip(separators, kept[1:], strict=True)
    )
