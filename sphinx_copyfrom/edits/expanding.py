"""`copyfrom expand`: write each reference out as a plain code block."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial

from pygments.lexers import get_lexer_by_name
from pygments.token import Error
from pygments.util import ClassNotFound

from ..checks.fixes.tables import shares_its_line
from ..checks.pages import page_finding, unread_parts
from ..checks.references import Resolutions, ResolvedReference
from ..examples.display import Shown, show
from ..sources.document import Reference
from ..sources.fences import LINE_PREFIX, Fence, closing_index, read_fence
from ..sources.markers import MENTION
from ..sources.source import Edit, Source, indent_of
from .files import Refusal, refusals
from .pages import Pages, one_spaced
from .plan import PlannedEdit

_CONTAINER = re.compile(r"(\s*)(?:\.\. [\w:-]+::|\.\. \[[^\]]+\]|:[^:]+:)\s+")
_OUR_OPTION = re.compile(r"[\s>]*:?(no-run|script):.*")


def plan_expansion(pages: Pages, resolutions: Resolutions) -> None:
    plan = pages.plan
    by_file: dict[str, dict[Reference, Shown]] = defaultdict(dict)
    for reference, resolution in resolutions.items():
        if isinstance(resolution, ResolvedReference):
            by_file[reference.location.path][reference] = show(
                resolution.block, script=reference.script
            )
        else:
            plan.leave(resolution)
    for part in pages.parts(unread_parts):
        plan.leave(page_finding(part))
    for done, (path, shown) in enumerate(by_file.items()):
        pages.engine.progress("Expanding", done, len(by_file))
        edits = {}
        for reference, code in shown.items():
            with plan.attempt(reference.location, f"{reference.target} is not expanded"):
                edits[reference] = _expansion(pages, reference, code)
        attempt = partial(_require_valid, pages, edits, shown)
        refused = dict(refusals(list(edits), attempt, together=False))
        for reference, edit in edits.items():
            with plan.attempt(reference.location, f"{reference.target} is not expanded"):
                if reference in refused:
                    raise Refusal(refused[reference])
                plan.add(PlannedEdit(reference.location, "expanded", {pages.file(path): [edit]}))
    pages.verify()


def _require_valid(
    pages: Pages,
    edits: dict[Reference, Edit],
    shown: dict[Reference, Shown],
    batch: list[Reference],
) -> None:
    path, ordered = batch[0].location.path, sorted(edits[reference] for reference in batch)
    if not any(map(Edit.collides, ordered, ordered[1:])):
        before, after = pages.parse(path), pages.parse(path, ordered)
        if (
            after.targets == before.targets - Counter(reference.target for reference in batch)
            and after.code == before.code + Counter(one_spaced(shown[r].code) for r in batch)
            and after.errors <= before.errors
        ):
            return
    raise Refusal("the markup around it cannot hold this code; move it out of that")


def _expansion(pages: Pages, reference: Reference, shown: Shown) -> Edit:
    file, number = pages.file(reference.location.path), reference.location.line
    line = file.line(number)
    marker = MENTION.search(line)
    head = line[: marker.start()] if marker and not shares_its_line(file, number) else "|"
    fences = pages.fences_at(reference.location.path, number)
    is_rest = pages.is_rest_at(reference.location.path, number)
    options, last = [":force:"] * (not pages.project.conf.site and _has_lexer_errors(shown)), number
    if directive := re.fullmatch(r"(.*)\.\.\s+", head):
        head = directive[1]
        while _depth(file.line(last + 1)) > len(head.expandtabs()):
            last += 1
        options += _options(file.lines[number:last], options)
    elif (fence := read_fence(head)) and fence.info in ("", "{"):
        head = fence.prefix
        last = (closing_index(file.lines, number - 1, fence) or number - 1) + 1
        options += _options(file.lines[number : last - 1], options)
    lines, margin = [], re.sub(r"[^\s>]", " ", head.expandtabs(8 if is_rest else 4))
    if is_rest and (container := _CONTAINER.fullmatch(head)):  # as in `.. note:: COPY-FROM: ...`
        following = _following(file, last)
        is_inside = _depth(following) > len(container[1])
        lines = [head.rstrip(), ""]
        head = margin = indent_of(following) if is_inside else container[1] + "   "
    elif not LINE_PREFIX.fullmatch(head.replace("\u200b", "").replace("\ufeff", "")):
        raise Refusal("a code block cannot stand in a table's cell; move it, or use a list-table")
    block = _directive(shown, options) if is_rest else _fence(shown, options, fences or [])
    if is_rest:
        # A paragraph must end before a directive, and what is indented after one would join it.
        above = file.line(number - 1)
        follows_text = not lines and above.strip() and not head.strip()
        starts = len((LINE_PREFIX.match(above) or [""])[0].expandtabs())
        if follows_text and (starts >= _depth(line) or _CONTAINER.match(above)):
            lines = [""]
        block += ["", ".."] if _depth(_following(file, last)) > len(margin.expandtabs()) else []
        block += [""] if file.line(last + 1).strip() else []
    lines += [head + block[0], *((margin + text).rstrip() for text in block[1:])]
    return file.replace_lines(number, last, lines)


def _depth(line: str) -> int:
    return len(indent_of(line).expandtabs()) if line.strip() else 0


def _following(file: Source, number: int) -> str:
    return next(filter(str.strip, (file.line(n + 1) for n in range(number, len(file.lines)))), "")


def _options(lines: list[str], others: list[str]) -> list[str]:
    """The options to pass on to `code-block`, with YAML ones converted to `:name: value`."""
    options: list[str] = []
    is_yaml = any(line.strip(" \t>") == "---" for line in lines)
    for text in (line.strip(" \t>") for line in lines if not _OUR_OPTION.fullmatch(line)):
        if is_yaml and re.match(r"[\w-]+:", text):
            options.append(re.sub(r"^:(force|linenos): .*", r":\1:", f":{text}"))
        elif text.startswith(":"):
            options.append(text)
        elif options and text and text != "---":
            options[-1] += f" {text}"
    return [option for option in options if option not in others]


def _directive(shown: Shown, options: list[str]) -> list[str]:
    body = [*options, "", *shown.code.split("\n")]
    return [f".. code-block:: {shown.language}", *(f"   {line}" for line in body)]


def _fence(shown: Shown, options: list[str], around: list[Fence]) -> list[str]:
    """A fenced block whose fence neither the code nor an enclosing fence can clash with."""
    enclosing = [fence.marks for fence in around]
    fences = [
        mark * max([3, *(len(run) + 1 for run in re.findall(f"{mark}+", shown.code))])
        for mark in "`~"
    ]
    fence = next((f for f in fences if not any(map(f.startswith, enclosing))), fences[0])
    opening = [f"{fence}{{code-block}} {shown.language}", *options, ""] if options else []
    return [*(opening or [fence + shown.language]), *shown.code.split("\n"), fence]


def _has_lexer_errors(shown: Shown) -> bool:
    with suppress(ClassNotFound):
        return any(
            kind is Error for kind, _ in get_lexer_by_name(shown.language).get_tokens(shown.code)
        )
    return False
