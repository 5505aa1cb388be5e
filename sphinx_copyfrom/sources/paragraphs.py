"""Split a parsed paragraph into lines."""

from collections.abc import Iterable, Iterator

from docutils import nodes

from .markers import MENTION

_ATOMIC = (nodes.literal, nodes.math, nodes.raw, nodes.substitution_reference)


def rendered_lines(paragraph: nodes.Element) -> list[list[nodes.Node]]:
    """The paragraph's inline nodes, line by line. Markup that spans lines counts as one."""
    lines: list[list[nodes.Node]] = [[]]
    after_break = False
    for child in _unwrap_emphasis(paragraph.children):
        is_break = isinstance(child, nodes.raw) and child.astext().endswith("\n")
        if isinstance(child, nodes.Text):
            for number, piece in enumerate(str(child).split("\n")):
                if number:
                    lines.append([])
                if piece:
                    lines[-1].append(nodes.Text(piece))
        elif is_break:  # MyST writes a hard break as one raw node for each format
            lines[-2 if after_break else -1].append(child)
            lines += [] if after_break else [[]]
        else:
            lines[-1].append(child)
        after_break = is_break
    return lines


def prose(line: Iterable[nodes.Node]) -> str:
    """The text of some inline nodes, with code blanked out."""
    return "".join(
        "\0" if isinstance(node, _ATOMIC) else prose(node.children) or node.astext()
        for node in line
    )


def join_lines(lines: list[list[nodes.Node]], rawsource: str) -> nodes.paragraph:
    paragraph = nodes.paragraph(rawsource, "")
    for number, line in enumerate(lines):
        if number and not any(isinstance(node, nodes.raw) for node in lines[number - 1][-1:]):
            paragraph += nodes.Text("\n")
        paragraph.extend(line)
    return paragraph


def _unwrap_emphasis(children: Iterable[nodes.Node]) -> Iterator[nodes.Node]:
    """Unwrap accidental emphasis, made by underscores in targets on two different lines."""
    for child in children:
        text = child.astext()
        if (
            isinstance(child, nodes.emphasis | nodes.strong)
            and "\n" in text
            and MENTION.search(text)
        ):
            yield from _unwrap_emphasis(child.children)
        else:
            yield child
