"""Turn a stray marker into a reference, and point a reference at another target."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...core.findings import Finding, Fix, Refusal
from ...sources.document import Reference
from ...sources.fences import LINE_PREFIX, read_fence
from ...sources.markers import MENTION, Target
from ...sources.source import Edit, Source
from ..base import Context
from .making import fix_of, only_a_guess, with_fixes
from .old_names import has_name
from .tables import shares_its_line
from .titles import title_above

_PUNCTUATION = r"[\s`*_\"'.,;:：。，；()]*"


def stray_fixes(finding: Finding, meant: Target, file: Source) -> Iterator[Fix]:
    """Only a parse can tell which of them is read as a reference, so the smallest comes first."""
    for edit in _spellings(file, finding.line, meant):
        if edit.text != file.line(finding.line):
            yield fix_of(file, [edit], finding.message, in_code=True, new_target=str(meant))


def _spellings(file: Source, number: int, target: Target) -> Iterator[Edit]:
    line = file.line(number)
    named = _target_pattern(target).search(line)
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
        above, below = ([blank] if file.line(number + n).strip(" >") else [] for n in (-1, 1))
        choices = (lines, above + lines, lines + below, above + lines + below)
        yield from dict.fromkeys(file.replace_lines(number, number, own) for own in choices)


def _target_pattern(reference: Reference | Target) -> re.Pattern[str]:
    path, name = (
        re.escape(part).replace("_", r"\\?_") for part in (reference.object_path, reference.name)
    )
    return re.compile(
        rf"(?<![\w.]){path}" + (rf"(?:\(\))?\s*[:：]\s*{name}" if name else "") + r"(?!\w)"
    )


def with_nearest_target(
    finding: Finding, reference: Reference, context: Context, *, is_proved: bool = False
) -> Finding:
    """Its fix writes the suggested target in the reference, and if it can in the title above."""
    target = finding.suggestion

    def fixes(file: Source) -> Iterator[Fix]:
        assert target
        found = list(_target_pattern(reference).finditer(file.line(finding.line)))
        if len(found) != 1:
            raise Refusal("its target is not written once on that line; correct it by hand")
        start = file.offset(finding.line)
        edit = Edit(start + found[0].start(), start + found[0].end(), target)
        summary, doubt = (
            f"{reference.target} is now {target}",
            None if is_proved else only_a_guess(target),
        )
        old, new = reference.object_path, target.partition(":")[0]
        title = title_above(file, finding.line) if old != new else None
        if title and (renamed := rename(file, title, old, new)):
            with suppress(Refusal):
                yield fix_of(file, [edit, *renamed], summary, doubt=doubt, new_target=target)
        yield fix_of(file, [edit], summary, doubt=doubt, new_target=target)

    return with_fixes(finding, context, fixes) if target else finding


def rename(file: Source, number: int, old: str, new: str, column: int = 1) -> list[Edit]:
    """Replace the first differing part of a dotted name, from `column` up to any `(`."""
    differing = [p for p in zip(old.split("."), new.split("."), strict=False) if p[0] != p[1]]
    if len(differing) != 1 or old.count(".") != new.count("."):
        return []
    ((was, now),) = differing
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
