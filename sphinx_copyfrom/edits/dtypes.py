"""Remove a dtype that the library refuses from the list that promises it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ..checks.dtypes.pages import UNSUPPORTED_DTYPE, judge_promises
from ..checks.dtypes.promises import Promises
from ..core.findings import Finding
from ..sources.document import ParameterDescription
from ..sources.dtype_lists import DtypeList, dtype_lists
from ..sources.source import Edit, Source
from .docstrings import Docstring
from .files import Refusal
from .pages import Pages
from .proving import DocstringEdit, question_for, unproven
from .tables import with_padding

# Any other word between two dtypes may say something, so it is never dropped.
_PLAIN_SEPARATOR = re.compile(
    r"[\s,，、/]*(?:or|and|oder|und|ou|et|[oye]|или|и|或者?是?|和|以?及|与|または|또는)?\s*"
)


def fix_dtypes(pages: Pages, *, unsafe: bool) -> None:
    engine, plan = pages.engine, pages.plan
    tasks = [task for task in engine.tasks(pages.documents) if isinstance(task.part, Promises)]
    proposed: dict[DocstringEdit, list[Finding]] = {}
    for part in engine.run(tasks):
        assert isinstance(part, Promises)
        for description, dtypes, findings in _refused(part, pages):
            with plan.fixing(*findings):
                if not unsafe:
                    raise Refusal("another machine may support it; --unsafe removes it")
                if len(findings) < len(dtypes) * len(description.names):
                    raise Refusal("the list is of other parameters too; correct it by hand")
                if shown := part.docstring:
                    question = question_for(shown.path, shown.info, pages.library)
                    own = Docstring(shown.info, pages.library.origins, plan, shown.path, question)
                    if not own.holds(edit := _edit(own.file, description, dtypes)):
                        raise Refusal("its docstring is written in several parts; edit it by hand")
                    own.text_after([edit])
                    proposed[DocstringEdit(own, edit, None)] = findings
                else:
                    file = pages.file(description.location.path)
                    edits = with_padding(file, [_edit(file, description, dtypes)])
                    _add(pages, findings, file, edits)
    refusals = unproven(proposed, engine, plan)
    for change, findings in proposed.items():
        with plan.fixing(*findings):
            if change in refusals:
                raise Refusal(refusals[change])
            _add(pages, findings, change.docstring.file, [change.edit])


def _refused(
    part: Promises, pages: Pages
) -> Iterator[tuple[ParameterDescription, set[str], list[Finding]]]:
    found = defaultdict(list)
    for promise, _, finding in judge_promises(part, pages.context):
        if finding and finding.rule == UNSUPPORTED_DTYPE.name:
            for kept in pages.engine.filter.apply([finding]):
                found[promise.description].append((promise.dtype, kept))
    for description, pairs in found.items():
        yield description, {dtype for dtype, _ in pairs}, [finding for _, finding in pairs]


def _add(pages: Pages, findings: list[Finding], file: Source, edits: list[Edit]) -> None:
    message = "; ".join(finding.message for finding in findings)
    pages.plan.add(findings[0].location, f"fixed: {message}", {file: edits})


def _edit(file: Source, description: ParameterDescription, dtypes: set[str]) -> Edit:
    place = description.location
    start = file.offset(place.line)
    text = file.text[start : file.offset(max(place.line, place.end_line) + 1)]
    lists = [own for own in dtype_lists(text) if dtypes.intersection(own.dtypes)]
    if len(lists) != 1 or not dtypes <= set(lists[0].dtypes):
        raise Refusal("the dtypes are not in one list; correct them by hand")
    items = lists[0].items
    return Edit(start + items[0].start(), start + items[-1].end(), _without(lists[0], dtypes))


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
