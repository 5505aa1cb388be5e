"""Turn a stray marker into a reference, and point a reference at another target."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ..core.findings import Finding
from ..sources.document import Reference
from ..sources.fences import LINE_PREFIX, read_fence
from ..sources.markers import MENTION
from ..sources.source import Edit, Source, indent_of
from .files import Refusal
from .old_names import has_name
from .pages import Pages, ParseSummary, fences_at, is_title, with_underlines
from .tables import shares_its_line

_PUNCTUATION = r"[\s`*_\"'.,;:：。，；()]*"


def fix_stray(pages: Pages, finding: Finding, meant: Reference, target: str) -> Edit:
    """Try several rewrites, and return the first that the parser reads as the reference."""

    def fits(before: ParseSummary, after: ParseSummary) -> bool:
        return (
            after.targets == before.targets + Counter([target])
            and after.strays < before.strays
            and after.errors <= before.errors
            and not after.code - before.code
        )

    spellings = _spellings(pages.file(finding.path), finding.line, meant, target)
    if edit := pages.first_that_fits(finding.path, spellings, fits):
        return edit
    raise Refusal(finding.help or "correct it by hand")


def _spellings(file: Source, number: int, meant: Reference, target: str) -> Iterator[Edit]:
    line = file.line(number)
    named = _target_pattern(meant).search(line)
    words = [word for word in MENTION.finditer(line) if named and word.end() <= named.start()]
    if not named or not words or not re.fullmatch(rf"{_PUNCTUATION}\}}?", line[named.end() :]):
        return
    head, marker = line[: words[-1].start()], f"COPY-FROM: {target}"
    if directive := re.fullmatch(r"(\s*)\.\.\s*", head):
        yield file.replace_lines(number, number, [f"{directive[1]}.. copy-from:: {target}"])
    elif (fence := read_fence(head)) and fence.info in ("", "{"):
        opening = f"{fence.prefix}{fence.marks}{{copy-from}} {target}"
        yield file.replace_lines(number, number, [opening])
    elif "|" not in head and not head.lstrip().startswith("#"):
        bullet = line[: len((LINE_PREFIX.match(head) or [""])[0])]
        margin = re.sub(r"[^\s>]", " ", bullet)
        lines, blank = [bullet + marker], margin.rstrip()
        if not re.fullmatch(_PUNCTUATION, head[len(bullet) :]):
            lines = [head.rstrip(), blank, margin + marker]
        for above, below in ((0, 0), (1, 0), (0, 1), (1, 1)):
            yield file.replace_lines(number, number, [blank] * above + lines + [blank] * below)


def _target_pattern(reference: Reference) -> re.Pattern[str]:
    path, name = (
        re.escape(part).replace("_", r"\\?_") for part in (reference.object_path, reference.name)
    )
    return re.compile(
        rf"(?<![\w.]){path}" + (rf"(?:\(\))?\s*[:：]\s*{name}" if name else "") + r"(?!\w)"
    )


def retarget(file: Source, reference: Reference, target: str) -> Edit:
    found = list(_target_pattern(reference).finditer(file.line(reference.location.line)))
    if len(found) != 1:
        raise Refusal("its target is not written once on that line; correct it by hand")
    start = file.offset(reference.location.line)
    return Edit(start + found[0].start(), start + found[0].end(), target)


def rename(file: Source, number: int, old: str, new: str, column: int = 1) -> list[Edit]:
    """Replace the first differing part of a dotted name, from `column` up to any `(`."""
    (was, now), *_ = (p for p in zip(old.split("."), new.split("."), strict=True) if p[0] != p[1])
    word, text = re.escape(was).replace("_", r"\\?_"), file.line(number)[column - 1 :]
    next_cell = r"|\||  " if shares_its_line(file, number) else ""
    head = re.split(rf"(?<=[\w\\])[(（]{next_cell}", text)[0]
    if has_name(head, now) and now not in old.split("."):  # as in "`a` is now `b`"
        return []
    start = file.offset(number) + column - 1
    return [
        Edit(start + m.start(), start + m.end(), now.replace("_", "\\_") if "\\" in m[0] else now)
        for m in re.finditer(rf"(?<!\w){word}(?!\w)", head, re.ASCII)
    ]


def title_above(pages: Pages, path: str, number: int) -> int | None:
    """Not one that the page leaves out of an included file, nor a comment in a fence."""
    file, reading = pages.file(path), pages.reading_at(path, number)
    titles, first = _titles(file), reading.lines(file.text).start if reading else 1
    for at in reversed(range(bisect_left(titles, first), bisect_left(titles, number))):
        title = titles[at]
        fences = fences_at(pages, path, title) or []
        if all(fence.info.startswith("{") and "code" not in fence.info for fence in fences):
            return title
    return None


@lru_cache(maxsize=8)
def _titles(file: Source) -> list[int]:
    return [n for n, line in enumerate(file.lines, 1) if is_title(file, n) and not indent_of(line)]


def rename_title(file: Source, number: int, old: str, new: str) -> list[Edit]:
    edits = rename(file, number, old, new)
    return with_underlines(file, number, edits) if edits else []
