"""Parse the text that hooks made of a page, and put each part back on a line of its file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

from ..core.location import Location
from .document import Document, PageBlock, RewrittenFile
from .source import Source
from .unsaved import exists, laid_over

_REACH = 50  # lines in which a changed line's old self is looked for


def read_rewritten(
    read: Callable[[], Document], page: Path, files: Iterable[RewrittenFile], encoding: str
) -> Document:
    """`read` parses the page. Meanwhile these files hold their new text."""
    texts = {file.path: file.text for file in files}
    with laid_over(texts):
        document = read()
    mover = _Mover(page, texts, encoding)
    moved: Document = mover.moved(document)
    return replace(moved, rewritten_lines=sorted(mover.rewritten))


class _Mover:
    def __init__(self, page: Path, texts: dict[str, str], encoding: str) -> None:
        self.rewritten: set[Location] = set()
        self._page = Source.for_display(str(page), encoding)
        self._lines: dict[str, list[tuple[int, bool]]] = {}
        self._generated = {path for path in texts if not exists(path)}
        for path in texts.keys() - self._generated:
            old = Source.for_display(path, encoding).lines
            self._lines[path] = list(_old_lines(old, texts[path].split("\n")))
            kept = {line for line, is_kept in self._lines[path] if is_kept}
            self.rewritten.update(
                Location(path, n + 1) for n in range(len(old)) if n + 1 not in kept
            )

    def moved(self, item: Any) -> Any:
        if isinstance(item, Location):
            return self._location(item)[0]
        if type(item) in (list, tuple):
            return type(item)(map(self.moved, item))
        if not is_dataclass(item) or isinstance(item, type):
            return item
        changes = {own.name: self.moved(getattr(item, own.name)) for own in fields(item)}
        if isinstance(item, PageBlock) and item.lines and not self._location(item.location)[1]:
            changes["is_generated"] = True
        return replace(item, **changes)

    def _location(self, place: Location) -> tuple[Location, bool]:
        """Also whether each of its lines has a line of the file to itself."""
        if place.path in self._generated and place.path == str(self._page.path):
            self.rewritten.add(Location(place.path, place.line))
            return place, False
        if place.path in self._generated:
            at = self._page.text.find(Path(place.path).name)
            self.rewritten.add(
                top := Location(str(self._page.path), self._page.line_at(max(at, 0)))
            )
            return top, False
        if not (place.line and (lines := self._lines.get(place.path))):
            return place, True
        own = lines[place.line - 1 : max(place.line, place.end_line)] or lines[-1:]
        numbers = [line for line, _ in own]
        first, last = numbers[0], max(numbers)
        is_in_step = numbers == list(range(first, first + len(own)))
        unsure = (n for n, is_kept in own if not is_kept) if is_in_step else range(first, last + 1)
        self.rewritten.update(Location(place.path, line) for line in unsure)
        return replace(place, line=first, end_line=place.end_line and last), is_in_step


def _old_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, bool]]:
    """For each new line: the number of the same old line and True, or else of the nearest."""
    # docutils gives a hook the text of an included file without tabs and trailing spaces.
    old, new = ([line.expandtabs().rstrip() for line in lines] for lines in (old, new))
    pairs, at = dict(_paired(old, new)), -1
    for index, line in enumerate(new):
        # A blank line follows the line above it.
        at = pairs[index] if line else at + (old[at + 1 : at + 2] == [""])
        yield max(at, 0) + 1, old[max(at, 0)] == line


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The index of each new line that has text, with that of an old one."""
    olds, news = ([n for n, line in enumerate(lines) if line] for lines in (old, new))
    counts = Counter(old)
    unique = {line: n for n, line in enumerate(old) if counts[line] == 1}
    matcher = SequenceMatcher(None, [old[n] for n in olds], [new[n] for n in news])
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        replaced = olds[start:stop] or olds[max(start - 1, 0) : start] or [0]
        for offset, index in enumerate(news[new_start:new_stop]):
            if new[index] in unique:  # even if it was moved or repeated
                yield index, unique[new[index]]
            elif stop - start == new_stop - new_start:
                yield index, replaced[offset]
            else:
                near = replaced[max(offset - _REACH, 0) :][: 2 * _REACH] or replaced[-1:]
                texts = [old[n] for n in near]
                alike = get_close_matches(new[index], texts, 1)
                yield index, near[texts.index(alike[0]) if alike else min(offset, len(near) - 1)]
