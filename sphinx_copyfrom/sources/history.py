"""The parts of a page that tell of old versions, and so may name what is gone."""

from collections.abc import Iterator
from enum import Enum

from docutils import nodes

from ..core.location import Location
from . import old_wording as wording
from .locating import Locator
from .names import plain_text
from .standins import ABOUT_OLD_VERSIONS

_AGE = "copyfrom-age"
_Code = nodes.literal_block | nodes.doctest_block
_Label = nodes.paragraph | nodes.rubric
_Listing = nodes.bullet_list | nodes.enumerated_list | nodes.definition_list | nodes.table


class Age(Enum):
    PRESENT = 0
    CHANGE = 1  # a note on a change, which names both what is gone and what to use now
    PAST = 2


def age_of(node: nodes.Element) -> Age:
    """For a tree that `mark_history` has seen."""
    age: Age = node.get(_AGE, Age.PRESENT)
    return age


def is_said_to_be_gone(directive: nodes.Element) -> bool:
    """Whether its body has a note of removal. That may also be about a parameter only."""
    return any(map(_tells_of_removal, directive.children))


def mark_history(parent: nodes.Element) -> None:
    children = [child for child in parent.children if isinstance(child, nodes.Element)]
    for at, node in enumerate(children):
        above, below = children[at - 1] if at else None, children[at + 1 : at + 2]
        ages = age_of(node), age_of(parent), _own_age(node, above, below)
        node[_AGE] = max(ages, key=lambda age: age.value)
        if isinstance(node, nodes.tgroup):
            _mark_columns(node)
        if not isinstance(node, nodes.TextElement):
            mark_history(node)


def read_old_blocks(tree: nodes.Element, locator: Locator) -> Iterator[Location]:
    for node in tree.findall(nodes.FixedTextElement):
        if isinstance(node, _Code) and _is_old_code(node):
            if node.get("directive") == "literalinclude":
                yield locator.take(node, node["argument"])
            elif text := node.astext().strip("\n"):
                at = locator.take_block(node, text)
                yield Location(at.path, at.line, end_line=at.line + text.count("\n"))


def _is_old_code(node: nodes.Element) -> bool:
    if age_of(node) is not Age.CHANGE:
        return age_of(node) is Age.PAST
    holder = node if node.parent.index(node) else node.parent
    above = holder.previous_sibling()
    return not (isinstance(above, _Label) and wording.introduces_new_code(_text(above)))


def _own_age(node: nodes.Element, above: nodes.Element | None, below: list[nodes.Element]) -> Age:
    if ABOUT_OLD_VERSIONS in node.attributes:
        return Age.CHANGE
    if isinstance(node, nodes.section):
        return _section_age(node)
    if isinstance(node, nodes.paragraph):
        return Age.CHANGE if any(map(_tells_of_removal, below)) else Age.PRESENT
    lead_in = _text(above) if isinstance(above, _Label) else ""
    if isinstance(node, _Code | nodes.block_quote):
        caption = dict[str, str](node.get("options", ())).get("caption", "")
        if wording.is_old_label(caption) or wording.introduces_old_code(lead_in):
            return Age.PAST
    if isinstance(node, _Listing) and wording.introduces_old_names(lead_in):
        return Age.CHANGE
    return Age.PRESENT


def _section_age(section: nodes.section) -> Age:
    heading = section.next_node(nodes.title)
    title = plain_text(_text(heading)) if heading else ""
    starts = "\n".join(_text(text)[:20] for text in _first_texts(section))
    if wording.is_deprecation_title(title):
        return Age.CHANGE
    is_past = wording.is_history_title(title, starts) or wording.is_old_label(title)
    return Age.PAST if is_past else Age.PRESENT


def _first_texts(section: nodes.section) -> Iterator[nodes.TextElement]:
    for child in section.children[1:4]:
        if first := child.next_node(nodes.TextElement, include_self=True):
            yield first


def _mark_columns(table: nodes.tgroup) -> None:
    """A table of changes has a column such as "Old name"."""
    rows = [row for part in table.children for row in part.children if isinstance(row, nodes.row)]
    for at, header in enumerate(rows[0].children if rows else ()):
        if wording.is_old_label(header.astext()):
            for cell in (cell for row in rows for cell in row.children[at : at + 1]):
                if isinstance(cell, nodes.Element):
                    cell[_AGE] = Age.PAST


def _tells_of_removal(note: nodes.Node) -> bool:
    """Whether it is a version note which says that the thing that it stands under is gone."""
    if not isinstance(note, nodes.Element) or ABOUT_OLD_VERSIONS not in note.attributes:
        return False
    return note[ABOUT_OLD_VERSIONS] == "versionremoved" or wording.says_it_is_gone(note.astext())


def _text(node: nodes.Element) -> str:
    return node.rawsource or node.astext()
