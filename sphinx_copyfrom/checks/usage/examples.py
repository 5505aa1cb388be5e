"""Are the names and calls right in the statements of a copied example that do not run?"""

from collections.abc import Iterator

from ...core.findings import Finding
from ...sources.document import Document, Reference
from ..base import Check, Context, Tally
from ..examples import example_of
from ..references import ResolvedReference, docstring_questions, resolve
from .blocks import new_follower, read_block
from .judging import is_ignored, judge, use_questions
from .pages import RULES, is_left_out
from .uses import Fault, Use


def _references(document: Document, context: Context) -> list[Reference]:
    return [r for r in document.references if not is_left_out(r.location, context)]


def _idle_items(reference: Reference, context: Context) -> list[Use | Fault]:
    resolved = context.once(resolve, reference)
    if isinstance(resolved, Finding):
        return []
    running = _lines_that_run(resolved, context)
    if running is None:
        return []
    follower = new_follower(context, resolved.docstring.module)
    *_, items = (list(read_block(block, follower)) for block in resolved.blocks)
    return [
        item for item in items if item.word.line not in running and not is_ignored(item, context)
    ]


def _lines_that_run(resolved: ResolvedReference, context: Context) -> set[int] | None:
    """None if all do."""
    example = example_of(resolved, context)
    if example.skip or not (resolved.run and context.settings.run):
        return set()
    statements = example.tests
    running = [s for s in statements if not (s.options.skip or s.options.requires)]
    if len(running) == len(statements):
        return None
    return {
        s.line - example.first_test_line + n
        for s in running
        for n in range(s.source.count("\n") + 1)
    }


def _run(reference: Reference, context: Context) -> Iterator[Finding | Tally]:
    resolved = context.once(resolve, reference)
    for item in context.once(_idle_items, reference):
        for result in judge(item, context):
            if isinstance(result, Tally):
                yield result
            elif not isinstance(resolved, Finding):
                origin = context.library.origins.of(resolved.docstring)
                line = resolved.block.numbers[result.word.line]
                yield result.at(reference.location, origin.at(line) if origin else None)


CHECK = Check[Reference](
    name="usage",
    rules=RULES,
    switches=("usage",),
    parts=_references,
    questions=docstring_questions,
    later_questions=lambda reference, context: (
        question
        for item in context.once(_idle_items, reference)
        for question in use_questions(item)
    ),
    run=_run,
    needs_packages=True,
)
