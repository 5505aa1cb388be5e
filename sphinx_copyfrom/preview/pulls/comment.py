"""The Markdown comment that CI posts on the pull request."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...core.wording import count
from ...reports.as_html import Row
from ...reports.as_markdown import code_span

_MAX_CHARACTERS = 25_000  # of each table; GitHub refuses a comment of over 65,536
_MAX_ROWS = 50
_CAUSES = {None: "", "docstring": " through a docstring", "indirect": " through another file"}


def headline(record: Mapping[str, Any]) -> str:
    statuses = Counter(page["status"] for page in record["pages"])
    pages = ", ".join(f"{number:,} {status}" for status, number in sorted(statuses.items()))
    findings = count(len(record["new_findings"]), "new finding")
    return f"Pages: {pages or 'none changed'}; {findings}"


def render_comment(record: Mapping[str, Any], findings: Sequence[Row], url: str) -> str:
    """`url` is where the folder of all previews is published."""
    site = f"{url.rstrip('/')}/{record['name']}/" if url else f"{record['name']}/"
    lines = [
        f"<!-- copyfrom-preview {record['name']} -->",
        f"## [Preview of the docs]({site}index.html)",
        "",
        f"{headline(record)}.",
        "",
        f"Built from {_side(record['head'])} against {_side(record['base'])}. "
        f"Library: {code_span(record['library']['after'])}",
    ]
    if record["base_problem"]:
        lines += ["", "The base could not be built, so every page and finding counts as new."]
    pages = (
        f"| [{code_span(page['title'] or page['source'])}]({site}{page['page']}) "
        f"| {page['status']}{_CAUSES[page['cause']]} "
        f"| [before and after]({site}{page['changes']}) |"
        for page in record["pages"]
    )
    lines += _table("| Page | Change | View |", pages, len(record["pages"]))
    problems = (
        f"| {_place(row, site)} | {row['severity']} {code_span(row['rule'])} "
        f"| {code_span(row['message'])} |"
        for row in findings
    )
    lines += _table("| New finding | Rule | Problem |", problems, len(findings))
    return "\n".join([*lines, ""])


def _side(side: Mapping[str, Any]) -> str:
    commit: str = side["commit"][:10]
    return f"{code_span(side['branch'])} ({commit})" if side["branch"] else commit


def _place(row: Row, site: str) -> str:
    place = code_span(row["place"])
    return f"[{place}]({site}{row['link']})" if row["link"] else place


def _table(header: str, rows: Iterable[str], total: int) -> list[str]:
    shown: list[str] = []
    for row in rows:
        if len(shown) == _MAX_ROWS or sum(map(len, [*shown, row])) > _MAX_CHARACTERS:
            break
        shown.append(row)
    rest = ["", f"And {total - len(shown):,} more, which the preview lists."]
    table = ["", header, "| --- | --- | --- |", *shown, *(rest if total > len(shown) else [])]
    return table if total else []
