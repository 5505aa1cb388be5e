"""Compare and order the docstrings that autodoc showed."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from .docstrings import read_docstring
from .document import TEST_DIRECTIVES, ShownDocstring


def code_of(docstring: str) -> str:
    """Layout and comments do not count, since extensions such as numpydoc change those."""
    blocks = read_docstring(docstring)
    return " ".join(b.words for b in blocks if b.is_python or b.directive in TEST_DIRECTIVES)


class DocstringPlace(NamedTuple):
    """Where Sphinx's tree shows an object."""

    run: int
    name: str  # the end of its dotted path
    blocks_above: int


def in_page_order(
    docstrings: Iterable[ShownDocstring], places: Iterable[DocstringPlace]
) -> list[ShownDocstring]:
    """Autodoc fetches docstrings that it does not show, and shows the rest in another order."""
    left: dict[tuple[int, str], deque[tuple[int, int]]] = defaultdict(deque)
    for order, place in enumerate(places):
        left[place.run, place.name].append((order, place.blocks_above))
    placed: list[tuple[int, ShownDocstring]] = []
    begun = {-1}
    for (run, path), group in groupby(docstrings, lambda one: (one.run, one.path)):
        parts, at = path.split("."), None
        names = (".".join(parts[start:]) for start in range(len(parts)))
        own = next(filter(None, (left.get((run, name)) for name in names)), None)
        if run not in begun and not own:  # a directive always shows its own object
            at = (placed[-1][0], placed[-1][1].blocks_above) if placed else (0, 0)
        begun.add(run)
        for one in group:
            if own and not (at and one.owner.endswith((".__init__", ".__new__"))):
                at = own.popleft()  # a constructor's docstring follows that of its class
            if at:
                placed.append((at[0], replace(one, blocks_above=at[1])))
    return [one for _, one in sorted(placed, key=lambda pair: pair[0])]
