"""Choose the blocks that `migrate --prefer-docstring` replaces although they differ.

Their text is dropped, so a block is chosen only if nothing suggests that it says more than "this
is how the object is used".
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ..checks.base import Context
from ..checks.claims import in_packages
from ..checks.copies import NEAR, Copy, copies_of, likeness
from ..checks.examples import example_of
from ..checks.references import ResolvedReference, resolve_all, with_block
from ..core.location import Location
from ..examples.example import Example
from ..examples.judging import Outcome
from ..examples.lines import Role, classify, has_prompts
from ..examples.proof import statements_that_ran
from ..examples.uses import (
    block_tree,
    bound_names,
    ends_alike,
    imports_of,
    needed_names,
    syntax_tree,
    used_paths,
    uses_name,
)
from ..library.answers import DocstringInfo, Question
from ..sources.docstrings import find_blocks
from ..sources.document import Document, PageBlock, Reference, Subject
from .borrowing import later_uses
from .files import Refusal
from .pages import Pages
from .plan import Remark

_SHOWS_AN_ERROR = re.compile(
    r"^ *Traceback \(|#.*\b(\w+(Error|Exception)|[Rr]aises|[Ww]rong)\b|\braises\(", re.MULTILINE
)
_NON_ASCII_WORD = re.compile(r"[^\W\x00-\x7f]+")


def choose_differing(
    pages: Pages, equal: Collection[Copy]
) -> tuple[list[Copy], dict[Location, Remark]]:
    """The blocks to replace, and why each other example of a section's object is left alone."""
    chooser = _Chooser(pages, equal)
    chosen = chooser.choose()
    replaced = {copy.page_block for copy in chosen}
    return chosen, {
        block.location: Remark(
            block.location, difference_message(path), f"left alone: {why}", fails=False
        )
        for block, (path, why) in chooser.reasons.items()
        if block not in replaced
    }


def difference_message(target: str) -> str:
    return f"this example of {target} is not its docstring's"


class _Chooser:
    def __init__(self, pages: Pages, equal: Collection[Copy]) -> None:
        self._pages, self._equal = pages, {copy.page_block.location: copy for copy in equal}
        self._needed = later_uses(
            pages.documents.values(), lambda b: b.is_python or b.directive.startswith("test")
        )
        self.reasons: dict[PageBlock, tuple[str, str]] = {}  # with the object's path

    def choose(self) -> list[Copy]:
        pages, groups = self._pages, []
        blocks = [self._placed_blocks(document) for document in pages.documents.values()]
        pages.library.ask(
            Question("docstring", name) for own in blocks for _, names in own for name in names
        )
        for document, own in zip(pages.documents.values(), blocks, strict=True):
            groups += [(document, copies) for copies in self._by_object(own).values()]
        pages.library.run(example_to_run(copy, pages.context) for _, own in groups for copy in own)
        chosen = {c.page_block: c for page, own in groups for c in self._pair(own, page)}
        return list(chosen.values())  # a file that several pages include repeats its blocks

    def _placed_blocks(self, document: Document) -> list[tuple[PageBlock, tuple[str, ...]]]:
        return [
            (block, narrowed.subject.names)
            for block in document.code_blocks
            if block.placement and block.is_python and block.lines[1:]
            if block.location not in self._equal
            for narrowed in in_packages(
                [replace(block, subject=block.placement.subject)], self._pages.context.packages
            )
        ]

    def _by_object(
        self, blocks: Sequence[tuple[PageBlock, tuple[str, ...]]]
    ) -> dict[str, list[Copy]]:
        """Each block that is an example of its section's object, with each example of that."""
        library = self._pages.library
        found: dict[str, list[Copy]] = defaultdict(list)
        for block, names in blocks:
            path = next((n for n in names if isinstance(library.docstring(n), DocstringInfo)), "")
            if not path or not _is_example_of(block, path):
                continue
            copies = copies_of(replace(block, subject=Subject((path,))), library)
            own = [replace(copy, page_block=block) for copy in copies]
            if not own:
                self.reasons[block] = path, "its docstring has no example"
            elif not self._pages.engine.filter.is_suppressed(own[0].finding()):
                found[path] += own
        return found

    def _pair(self, copies: Sequence[Copy], document: Document) -> Iterator[Copy]:
        """Give each block at most one of the object's examples, and each example one block."""
        resolved = resolve_all(document.references, self._pages.context).values()
        shown = [r for r in resolved if isinstance(r, ResolvedReference)]
        repeated = [copy for b in document.code_blocks if (copy := self._equal.get(b.location))]
        path = copies[0].target.object_path
        taken = {r.block for r in shown if r.object_path == path}
        taken |= {copy.block for copy in repeated if copy.target.object_path == path}
        possible = []
        for copy in sorted(copies, key=likeness, reverse=True):
            try:
                self._require_passing(copy)
                _require_nothing_lost(copy)
                if why := self._needed.get(copy.page_block.location):
                    raise Refusal(why)
                possible.append(copy)
            except Refusal as refusal:
                self.reasons.setdefault(copy.page_block, (path, str(refusal)))
        # Of several blocks, only likeness can tell which one an example stands for.
        rivals = {c.page_block for c in copies if not _is_introduced(c.page_block)}
        is_alone = len(rivals) == 1 and not taken
        paired = set()
        for copy in possible:
            if copy.page_block in paired:
                continue
            if copy.block not in taken and (is_alone or _shows_the_same(copy)):
                paired.add(copy.page_block)
                taken.add(copy.block)
                yield copy
            else:
                why = "the page has several examples of it, and this one may show something else"
                self.reasons[copy.page_block] = path, why

    def _require_passing(self, copy: Copy) -> None:
        example = example_to_run(copy, self._pages.context)
        outcome = self._pages.library.outcome(example)
        see = f"see 'copyfrom run {copy.target}'"
        if not isinstance(outcome, Outcome) or outcome.problem or outcome.is_flaky:
            raise Refusal(f"the docstring's example does not pass; {see}")
        if outcome.verdict == "skipped":
            raise Refusal(f"the docstring's example is skipped: {outcome.reason}")
        if outcome.from_blocks:
            raise Refusal("the docstring's example needs an earlier block of the docstring")
        ran = syntax_tree("\n".join(s.source for s in statements_that_ran(example, outcome)))
        if not uses_name(ran, copy.target.object_path):
            raise Refusal("no statement that runs in the docstring's example uses it")


def example_to_run(copy: Copy, context: Context) -> Example:
    reference = Reference(copy.page_block.location, copy.target.object_path, copy.target.name)
    blocks = find_blocks(copy.docstring.text or "")
    return example_of(with_block(reference, copy.docstring, blocks, copy.block), context)


def _shows_the_same(copy: Copy) -> bool:
    """The example is much like the block or extends it, and passes the object the same keywords."""
    ours, theirs = block_tree(copy.page_block.dedented), block_tree(copy.block.dedented)
    name = copy.target.object_path
    if not _keywords(ours, name) <= _keywords(theirs, name):
        return False
    kept = set(map(ast.dump, theirs.body))
    lost = [statement for statement in ours.body if ast.dump(statement) not in kept]
    keeps_each_use = not any(uses_name(statement, name) for statement in lost)
    return likeness(copy) > NEAR or (keeps_each_use and len(lost) < len(ours.body) / 2)


def _keywords(tree: ast.AST, name: str) -> set[str | None]:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    own = (call for call in calls if uses_name(call.func, name))
    return {keyword.arg for call in own for keyword in call.keywords}


def _is_introduced(block: PageBlock) -> bool:
    return bool(block.placement and block.placement.is_introduced)


def _is_example_of(block: PageBlock, path: str) -> bool:
    """It uses the object, and is neither its signature nor its source."""
    tree, name = block_tree(block.dedented), path.rpartition(".")[2]
    imports = dict(imports_of(tree))
    # `numpy.sum` is no use of `lib.sum`.
    others = {full.partition(".")[0] for full in imports.values()} - {path.partition(".")[0]}
    if not any(ends_alike(p, name) for p in used_paths(tree) if p.partition(".")[0] not in others):
        return False
    if any(getattr(statement, "name", "") == name for statement in tree.body):
        return False
    code = [s for s in tree.body if not isinstance(s, ast.Import | ast.ImportFrom)]
    if has_prompts(block.dedented):
        return True
    if not all(_is_call_of(statement, name) for statement in code):
        return True
    # `y = f(x, axis=0)` may be a signature, unless it could run as it stands.
    return bool(imports) and needed_names(tree).issubset(dir(builtins))


def _is_call_of(statement: ast.stmt, name: str) -> bool:
    call = getattr(statement, "value", None)
    return isinstance(call, ast.Call) and uses_name(call.func, name)


def _require_nothing_lost(copy: Copy) -> None:
    block, placement = copy.page_block, copy.page_block.placement
    assert placement
    if placement.is_introduced:
        raise Refusal("the text above it introduces this very code")
    if placement.has_output_below:
        raise Refusal("the block below it may be its output")
    if block.attribute("caption") or block.attribute("title"):
        raise Refusal("its caption describes this very code")
    if _SHOWS_AN_ERROR.search(block.text) and not _SHOWS_AN_ERROR.search(copy.block.text):
        raise Refusal("it shows an error, and the docstring's example does not")
    comments = (line.comment for line in classify(block.dedented) if line.role is not Role.OUTPUT)
    if any(w not in copy.block.text for w in _NON_ASCII_WORD.findall(" ".join(comments))):
        raise Refusal("its translated comments would be lost")
    bound = bound_names(block_tree(block.dedented))
    kept = set(re.findall(r"\w+", copy.block.text))
    if lost := bound.intersection(placement.quoted_words) - kept:
        raise Refusal(f"the text beside it speaks of its name {min(lost)}")
