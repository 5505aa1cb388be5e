"""The dtypes that pages and their docstrings promise, and the examples that can try them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ...core.findings import Finding
from ...core.location import Location
from ...core.settings.schema import Settings
from ...examples.example import Example
from ...library.answers import DocstringInfo, Question, SignatureInfo
from ...sources.document import Document, ParameterDescription, Reference, Subject, Suppression
from ...sources.dtype_lists import promised_dtypes
from ..base import Context
from ..claims import in_packages, look_up, signature_questions
from ..descriptions import ShownDocstring, shown_docstrings
from ..examples import example_of
from ..modules import holders_of
from ..references import docstring_questions, resolve
from ..sessions.docstrings import docstring_sessions
from ..sessions.pages import page_sessions
from ..signatures.comparing import call_forms
from ..signatures.parsing import parse_signature


@dataclass(frozen=True)
class Promise:
    description: ParameterDescription
    parameter: str
    dtype: str
    has_condition: bool


@dataclass(frozen=True)
class Promises:
    """All that one page or docstring promises of one function."""

    location: Location
    descriptions: tuple[ParameterDescription, ...] = field(compare=False)
    promises: tuple[Promise, ...]
    references: tuple[Reference, ...] = field(default=(), compare=False)
    inline: tuple[Example, ...] = field(default=(), compare=False)  # the page's own examples
    docstring: ShownDocstring | None = None
    signatures: tuple[str, ...] = field(default=(), compare=False)  # as the page writes them

    @property
    def subject(self) -> Subject:
        return self.descriptions[0].subject

    @property
    def comments(self) -> tuple[Suppression, ...]:
        return self.docstring.comments if self.docstring else ()


def _promises_in(descriptions: Iterable[ParameterDescription]) -> tuple[Promise, ...]:
    return tuple(
        Promise(description, name, dtype, has_condition)
        for description in descriptions
        for dtype, has_condition in promised_dtypes(description).items()
        for name in description.names
    )


def page_promises(document: Document, context: Context) -> Iterator[Promises]:
    by_subject = defaultdict(list)
    for description in in_packages(document.parameter_descriptions, context.packages):
        by_subject[description.subject].append(description)
    found = [(own, promises) for own in by_subject.values() if (promises := _promises_in(own))]
    references, signatures = tuple(document.references), defaultdict(list)
    inline = _inline(document, context) if found else ()
    for signature in document.signatures:
        if signature.text and (signature.origin != "fence" or signature.is_definition):
            signatures[signature.subject.names].append(signature.text)
    for own, promises in found:
        place, shown = promises[0].description.location, tuple(signatures[own[0].subject.names])
        yield Promises(place, tuple(own), promises, references, inline, signatures=shown)


def docstring_promises(document: Document, context: Context) -> Iterator[Promises]:
    every = () if holders_of(document) else shown_docstrings(document, context)
    shown = [docstring for docstring in every if docstring.is_own]
    found = [(d, promises) for d in shown if (promises := _promises_in(d.descriptions))]
    references = tuple(document.references)
    inline = _inline(document, context) if found else ()
    for own, promises in found:
        yield Promises(own.location, own.descriptions, promises, references, inline, own)


def _inline(document: Document, context: Context) -> tuple[Example, ...]:
    sessions = page_sessions(document, context) if context.settings.run_inline else ()
    return tuple(session.example for session in sessions)


def function_of(part: Promises, context: Context) -> str:
    """The docstring of `__init__` is about the call of its class."""
    return look_up(part.subject, context.library)[0].removesuffix(".__init__")


def positional_names(part: Promises, context: Context) -> tuple[str, ...]:
    """From the page's signature, or else the docstring's. Several count as far as they agree."""
    forms = [parse_signature(text).parameters for text in part.signatures]
    _, info = look_up(part.subject, context.library)
    if not any(forms) and isinstance(info, SignatureInfo):
        forms = [list(form.parameters) for form in call_forms(info)]
    names = []
    for parameters in zip(*filter(None, forms), strict=False):
        if len({p.name for p in parameters}) > 1 or not parameters[0].is_named:
            break
        names.append(parameters[0].name)
    return tuple(names)


def promise_questions(part: Promises, context: Context) -> list[Question]:
    questions = [
        q for reference in part.references for q in docstring_questions(reference, context)
    ]
    own = [Question("docstring", name.removesuffix(".__init__")) for name in part.subject.names]
    return [*signature_questions(part.subject), *own, *questions]


def candidate_examples(part: Promises, context: Context) -> list[Example]:
    """The function's own examples come first, and then the others in the page that name it."""
    function = function_of(part, context)
    copied: dict[bool, list[Example]] = {True: [], False: []}
    for reference in part.references:
        resolved = context.once(resolve, reference)
        if reference.run and not isinstance(resolved, Finding):
            copied[reference.object_path == function].append(example_of(resolved, context))
    own, docstring = copied[True], context.library.docstring(function)
    # A page that marks the example `:no-run:` must not have it run in this way either.
    is_copied = any(reference.object_path == function for reference in part.references)
    if isinstance(docstring, DocstringInfo) and not is_copied:
        own = [session.example for session in docstring_sessions([(function, docstring)], context)]
    name = function.rpartition(".")[2]
    others = [
        example
        for example in (*part.inline, *copied[False])
        if any(name in statement.source for statement in example.statements)
    ]
    return list(dict.fromkeys([*own, *others]))


def exemptions_of(promise: Promise, settings: Settings) -> list[str]:
    """The keys of `skip-dtypes` that match it."""
    names = [name.removesuffix(".__init__") for name in promise.description.subject.names]
    return [key for key in settings.skip_dtypes if _matches(key, names, promise.dtype)]


def _matches(key: str, names: Sequence[str], dtype: str) -> bool:
    target, _, dtypes = key.rpartition(":")
    return fnmatchcase(dtype, dtypes) and any(fnmatchcase(name, target) for name in names)


def unmatched_exemptions(documents: Collection[Document], context: Context) -> Iterator[str]:
    if not context.settings.skip_dtypes:
        return
    matched = {
        key
        for document in documents
        for part in (*page_promises(document, context), *docstring_promises(document, context))
        for promise in part.promises
        for key in exemptions_of(promise, context.settings)
    }
    for key in context.settings.skip_dtypes:
        if key not in matched:
            yield f"skip-dtypes names {key!r}, which matches no promise; correct or remove it"
