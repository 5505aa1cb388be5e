"""Check every example of some objects, whether or not a page copies it."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ..checks.base import Context
from ..checks.references import ResolvedReference, pick_block, too_long, with_block
from ..checks.targets import refusal, unavailable
from ..core import limits
from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Report
from ..library.answers import DocstringInfo, MemberList, Question, SignatureInfo, Unavailable
from ..library.library import Library
from ..library.origins import Origins
from ..sources.docstrings import find_blocks, name_to_write
from ..sources.document import CodeBlock, Document, Reference
from .engine import Engine
from .listing import read_target
from .tasks import make_report


def run_docstrings(targets: Sequence[str], engine: Engine) -> Report:
    """Findings stand at the example's line in the library, there being no page."""
    references, problems = find_examples(targets, engine.context)
    results = engine.run(engine.tasks_of(Document(references=[*references]))).values()
    found = [*problems, *(finding for result in results for finding in result.findings)]
    return make_report(results, engine.filter.apply(found))


def find_examples(
    targets: Sequence[str], context: Context
) -> tuple[list[ResolvedReference], list[Finding]]:
    examples: list[ResolvedReference] = []
    problems = []
    seen: set[object] = set()
    library = context.library
    for reference in list(map(read_target, targets)):
        if refused := refusal(reference, context.settings):
            problems.append(refused)
            continue
        for path, docstring in _docstrings(reference, library):
            own = Reference(Location(path, 0), path, reference.name)
            if not isinstance(docstring, DocstringInfo):
                problems.append(unavailable(own.location, own.target, docstring, library))
            elif len(docstring.text or "") > limits.DOCSTRING_CHARACTERS:
                problems.append(too_long(own))
            elif reference.name:
                picked = pick_block(own, docstring, library.origins)
                if isinstance(picked, Finding):
                    problems.append(picked)
                else:
                    examples += _examples(path, docstring, library.origins, picked.block)
            elif (key := (docstring.text, docstring.module, docstring.definitions[:1])) not in seen:
                seen.add(key)  # an object may have several names, and wrappers
                examples += _examples(path, docstring, library.origins)
    if not examples and not problems:
        raise CheckError(f"there is no Python example in {', '.join(targets)}")
    return sorted(dict.fromkeys(examples)), problems


def _docstrings(
    reference: Reference, library: Library
) -> Iterator[tuple[str, DocstringInfo | Unavailable]]:
    questions = [Question("docstring" if reference.name else "members", reference.object_path)]
    while questions:
        library.ask(questions)
        modules: list[str] = []
        for question in sorted(questions):
            answer = library.answer(question)
            if isinstance(answer, MemberList):
                yield from answer.objects.items()
                modules += answer.modules
            elif not isinstance(answer, SignatureInfo):
                yield question.path, answer
        skipped = library.settings.skip
        questions = [
            Question("module", name)
            for name in modules
            if not any(fnmatchcase(name, pattern) for pattern in skipped)
        ]


def _examples(
    path: str, docstring: DocstringInfo, origins: Origins, only: CodeBlock | None = None
) -> Iterator[ResolvedReference]:
    blocks = find_blocks(docstring.text or "")
    for block in [only] if only else (block for block in blocks if block.is_python):
        origin, name = origins.of(docstring), name_to_write(blocks, block)
        location = origin.at(block.numbers[0]) if origin else Location(path, 0)
        name = f"at line {block.start + 1}" if name is None else name
        yield with_block(Reference(location, path, name), docstring, blocks, block)
