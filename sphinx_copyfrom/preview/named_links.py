"""Find the link that one of Sphinx's messages is about."""

import posixpath
import re
from collections import defaultdict

from ..core.location import Location
from ..sources.source import Edit, Source

_LINK = re.compile(
    r"""(?<!`)``(?:[^\n]|\n(?!\n))+?``(?!`)  # inline code, which holds no link
    | (?:[:{](?P<role>[\w:+.-]+)[:}])? `(?P<shown>(?:[^`<]*<(?P<target>[^`>]+)>|[^`]+))`
    | (?P<link> \[[^\]]*\]\(<?(?P<address>[^\s>)]+)[^)]*\) | <project:(?P<page>[^\s>]+)> )
    | (?P<name> \|[^|\s][^|]*\| | \{\{[^}]+\}\} | \[[\w#^-]+\]_? | \b\w[\w.-]*_\b )""",
    re.VERBOSE,
)
# A message quotes what it is about, or ends with it.
_NAMED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)|: (\S+?)\.?(?: \[[\w.]+\])?$""")


def named_links(source: Source, lines: range, line: int, message: str) -> list[Location]:
    """The links in these lines whose target the message names. Those from `line` on come first."""
    found = _NAMED.findall(message.partition("\n")[0])
    names = {_plain(quoted or last) for _, quoted, last in found}
    by_score: dict[int, list[Location]] = defaultdict(list)
    for link in _LINK.finditer(source.text, source.offset(lines.start), source.offset(lines.stop)):
        if not (part := next((n for n in ("shown", "link", "name") if link[n]), None)):
            continue
        target = _plain(link["target"] or link["address"] or link["page"] or link[part])
        page, _, anchor = target.partition("#")
        spellings = {link["role"], target, posixpath.splitext(page)[0], anchor} - {""}
        # A message about an anchor also names its page, which a good link may lead to as well.
        if score := len(names & spellings):
            by_score[score].append(source.location_of(Edit(*link.span(part), "")))
    return sorted(by_score[max(by_score, default=0)], key=lambda at: at.line < line)


def _plain(target: str) -> str:
    return " ".join(target.lower().split()).strip("~!./#^_|[]{} '\"").removesuffix("()")
