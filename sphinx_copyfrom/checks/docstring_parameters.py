"""Are the names and the stated defaults right in the docstrings that pages show?"""

from collections.abc import Iterator
from dataclasses import replace

from ..core.findings import Finding
from ..library.answers import Question, SignatureInfo
from ..sources.document import ParameterName
from ..worker.inspection.spelling import closest
from .base import Check, Context, Tally
from .claims import tallied
from .descriptions import ShownDocstring, shown_docstrings
from .parameter_lists import PARAMETER_LIST, no_such_parameter, unknown_parameters
from .signatures.comparing import CallForm, call_forms
from .stated_defaults import WRONG_DEFAULT, check_default, default_questions
from .suppressions import BAD_SUPPRESSION, suppression_findings, suppression_problem


def docstring_questions(docstring: ShownDocstring, context: Context) -> list[Question]:
    return [q for own in docstring.descriptions for q in default_questions(own, context)]


def _run(docstring: ShownDocstring, context: Context) -> Iterator[Finding | Tally]:
    for comment in docstring.comments:
        if suppression_problem(comment, context.rules):
            yield from suppression_findings(comment, context)
    info = context.library.signature(docstring.path)
    if not (docstring.is_own and isinstance(info, SignatureInfo) and (forms := call_forms(info))):
        yield Tally.UNVERIFIABLE
        return
    yield from tallied(_wrong_names(docstring, info, forms), info, context.library)
    for description in docstring.descriptions:
        yield from check_default(description, context, docstring.name)


def _wrong_names(
    docstring: ShownDocstring, info: SignatureInfo, forms: list[CallForm]
) -> Iterator[Finding]:
    written = [ParameterName(d.location, name) for d in docstring.descriptions for name in d.names]
    names = {parameter.name for parameter in written}
    spare = [name for name in forms[0].names if name not in names]
    is_decorated = info.kind == "function" and len(info.definitions) > 1
    unknown = unknown_parameters(written, forms)
    for parameter in unknown:
        is_swap = len(spare) == len(unknown) == 1
        meant = closest(parameter.name, spare) or (spare[0] if is_swap else None)
        # A decorator may take arguments of its own, and a class may list its attributes.
        if meant or not (is_decorated or parameter.name in info.members or not forms[0].names):
            finding = no_such_parameter(PARAMETER_LIST, parameter, docstring.path, meant, forms[0])
            yield replace(finding, subject=f"{docstring.name}({parameter.name})")


CHECK = Check[ShownDocstring](
    name="claims",
    rules=(PARAMETER_LIST, WRONG_DEFAULT, BAD_SUPPRESSION),
    switches=("claims",),
    parts=shown_docstrings,
    questions=docstring_questions,
    run=_run,
    comments=lambda docstring: docstring.comments,
    needs_packages=True,
)
