"""Read what a page's bullets, terms and fields say of each parameter."""

import re
from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes

from ..core.location import Location
from .document import ParameterDescription, Subject
from .locating import Locator
from .names import FIELD, TYPE_FIELD, bullet_names, names_in, split_entry

_TERM = re.compile(r"([^:(（]+?)\s+:\s+(.*)")  # NumPy's `x, y : int, optional`
_OTHER_SECTION = re.compile(r"[*_]*(Attributes|Examples?|Notes?|Raises|Returns?|Yields?)[*_:]*")


def describe_list(
    listed: nodes.Element, subject: Subject, locator: Locator
) -> Iterator[ParameterDescription]:
    """The items of a bulleted, numbered or definition list that start with a parameter's name."""
    for item in listed.children:
        first = item.next_node(nodes.TextElement)
        if not first or not isinstance(item, nodes.Element):
            continue
        head, *rest = [_raw(first), *list(_paragraphs(item))[1:]]
        if _OTHER_SECTION.fullmatch(head):
            return
        if (term := _TERM.fullmatch(head)) and isinstance(first, nodes.term):
            names, kind, text = names_in(term[1]), term[2], ""
        else:
            names = bullet_names(head) or (
                names_in(head) if isinstance(first, nodes.term) else None
            )
            kind, text = split_entry(head, names or [])
        if names:
            location = _extent(first, head, item, locator)
            text = "\n".join([text, *rest]).strip()
            yield ParameterDescription(location, subject, tuple(names), kind, text)


def describe_fields(
    fields: nodes.field_list, subject: Subject, locator: Locator
) -> list[ParameterDescription]:
    """Each `:param:` field, with its `:type:` field."""
    found: list[ParameterDescription] = []
    types: dict[str, tuple[str, Location]] = {}
    for entry in fields.children:
        label = entry.next_node(nodes.field_name)
        body = entry.next_node(nodes.field_body)
        if label is None or body is None:
            continue
        written, text = _raw(label), "\n".join(_paragraphs(body)).strip()
        match = FIELD.fullmatch(written) or TYPE_FIELD.fullmatch(written)
        if match and (names := names_in(match["name"])):
            location = _extent(label, f":{written}:", body, locator)
            if match.re is TYPE_FIELD:
                types[names[0]] = text, location
            else:
                kind = (match["type"] or "").strip()
                found.append(ParameterDescription(location, subject, tuple(names), kind, text))
    return [d.with_type(*types[d.names[0]]) if d.names[0] in types else d for d in found]


def _raw(node: nodes.Element) -> str:
    return (node.rawsource or node.astext()).strip()


def _paragraphs(node: nodes.Element) -> Iterator[str]:
    """An inner list keeps its bullets. Code and comments are left out."""
    for child in node.children:
        if not isinstance(child, nodes.Element) or isinstance(
            child, nodes.FixedTextElement | nodes.system_message | nodes.classifier | nodes.table
        ):
            continue
        if isinstance(child, nodes.term):  # in a bullet, it is only a line above a deeper indent
            yield _raw(child)
        elif isinstance(child, nodes.TextElement):
            yield _raw(child) + "\n"
        elif isinstance(child, nodes.list_item | nodes.field):
            yield "- " + "\n".join(_paragraphs(child)).strip().replace("\n", "\n  ") + "\n"
        else:
            yield from _paragraphs(child)


def _extent(first: nodes.Element, start: str, item: nodes.Element, locator: Locator) -> Location:
    """From the text `start`, in the node `first`, to the end of the item's last paragraph."""
    path, rough = locator.rough(first)
    clue, source = start.partition("\n")[0].strip()[:60], locator.source(path)
    line = last = locator.nearest(path, rough, lambda held: clue in held.expandtabs())
    rows = filter(None, (row.strip(" -") for row in "\n".join(_paragraphs(item)).split("\n")))
    for number, row in enumerate(rows):
        below = range(last + bool(number), min(last + 50, len(source.lines)) + 1)
        last = next((n for n in below if row in source.line(n).expandtabs()), last)
    end = len(source.line(last).rstrip()) + 1
    return replace(source.span(line, clue), end_line=last, end_column=end)
