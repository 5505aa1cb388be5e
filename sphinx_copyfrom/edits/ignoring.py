"""Write the comment that excuses one finding."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..checks.fixes.making import fix_of
from ..core.findings import Finding, Fix
from ..library.source_outline import docstring_literals
from ..projects.discovery import Project
from ..sources.document import Document
from ..sources.parsing import read_page
from ..sources.source import Edit, Source, indent_of
from ..sources.unsaved import laid_over

_REASON = "TODO: say why"  # a comment with no reason excuses nothing
_MOST_TRIES = 12


def comment_in_docstring(finding: Finding, file: Source, project: Project) -> Fix | None:
    """It goes at the end of the docstring, and covers all of it."""
    for token in docstring_literals(file.text).values():
        (first, _), (last, column) = token.start, token.end
        if first <= finding.line <= last and token.string.endswith(('"""', "'''")):
            end, indent = file.offset(last) + column - 3, indent_of(file.line(first))
            start = len(file.text[:end].rstrip())
            text = f"\n\n{indent}{_comment(finding, is_rest=not project.conf.site)}\n{indent}"
            return fix_of(
                file, [Edit(start, end, text)], f"ignore {finding.rule} in this docstring"
            )
    return None


def comment_in_page(finding: Finding, file: Source, page: Path, project: Project) -> Fix | None:
    """`page` is the file, or includes it. A parse shows that the comment counts and harms none."""
    before = _read(project, page, file, file.text)
    is_rest = (project.markup(file.path) or project.markup(page)) == "rst"
    comment = _comment(finding, is_rest=is_rest)
    for line, splits in _lines_to_try(finding.line, file, before):
        gap, start = "\n" if splits or is_rest else "", file.offset(line)
        text = f"{gap * splits}{indent_of(file.line(line))}{comment}\n{gap}"
        edit = Edit(start, start, text)
        after = _read(project, page, file, file.text_after([edit]))
        moved = finding.line + text.count("\n")
        covers = any(
            own.location.path == finding.path
            and finding.rule in own.rules
            and own.first <= moved <= own.last
            for own in after.suppressions
        )
        if covers and _content(after) == _content(before):
            doubt = "it splits the paragraph" if splits else None
            return fix_of(file, [edit], f"ignore {finding.rule} here", doubt=doubt)
    return None


def _comment(finding: Finding, *, is_rest: bool) -> str:
    words = f"copyfrom: ignore[{finding.rule}] {_REASON}"
    return f".. {words}" if is_rest else f"<!-- {words} -->"


def _lines_to_try(line: int, file: Source, page: Document) -> Iterator[tuple[int, bool]]:
    """Those that start the finding's line, table or block, and whether text runs on into them."""
    blocks = (block.location for block in page.code_blocks if block.location.path == str(file.path))
    top = next((at.line for at in blocks if at.line <= line <= at.end_line), line)
    starts = [
        number
        for number in range(top, max(top - _MOST_TRIES, 0), -1)
        if file.line(number).strip()
        and (not file.line(number - 1).strip() or re.match(r"\s*(```|~~~)", file.line(number)))
    ]
    yield from ((number, False) for number in starts[:2])
    yield line, True


def _read(project: Project, page: Path, file: Source, text: str) -> Document:
    with laid_over({str(file.path): text}):
        return read_page(project, page, whole=True)


def _content(page: Document) -> object:
    code = Counter(block.text for block in page.code_blocks)
    return code, [own.target for own in page.references], len(page.failures)
