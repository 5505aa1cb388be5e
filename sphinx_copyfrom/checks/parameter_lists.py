"""Does a list name the parameters that its object has?"""

from collections.abc import Iterable, Iterator

from ..core.findings import Finding, Rule
from ..core.location import Location
from ..library.answers import SignatureInfo
from ..sources.document import ParameterList, ParameterName
from ..worker.inspection.spelling import likely_meant
from .base import Check, Context, Tally
from .changes import explained, parameter_change
from .claims import (
    is_about_an_object,
    is_called_another_way,
    look_up,
    page_claims,
    signature_questions,
    tallied,
)
from .signatures.comparing import RECEIVERS, CallForm, call_forms
from .signatures.drawing import marked
from .signatures.parsing import ARGS, KWARGS, POSITIONAL_ONLY

PARAMETER_LIST = Rule(
    name="parameter-list",
    severity="warning",
    summary="A list of parameters has an unknown one, or omits a required one.",
    bad=".. py:function:: lib.scale(x, factor=2)\n\n   :param value: The number.",
    good=".. py:function:: lib.scale(x, factor=2)\n\n   :param x: The number.",
)


def _run(listed: ParameterList, context: Context) -> Iterable[Finding | Tally]:
    name, info = look_up(listed.subject, context.library)
    # If the object is missing, the signature above the list reports that.
    if not isinstance(info, SignatureInfo) or not is_about_an_object(
        listed.subject, context.library
    ):
        return [Tally.UNVERIFIABLE]
    if not (forms := call_forms(info)) or is_called_another_way(name, info):
        return [Tally.UNVERIFIABLE]
    return tallied(_findings(listed, name, forms, context), info, context.library)


def _findings(
    listed: ParameterList, name: str, forms: list[CallForm], context: Context
) -> Iterator[Finding]:
    names = {*(parameter.name for parameter in listed.parameters), *listed.other_names}
    spare = [other for other in forms[0].names if other not in names]
    unknown = unknown_parameters(listed.parameters, forms)
    is_swap = len(spare) == len(unknown) == 1 and listed.lists_all_parameters
    for parameter in unknown:
        meant = likely_meant(parameter.name, spare) or (spare[0] if is_swap else None)
        finding = no_such_parameter(PARAMETER_LIST, parameter, name, meant, forms[0], context)
        names.add(finding.suggestion or "")
        yield finding

    names.update(context.settings.ignore_parameters)
    omitted = [other for other in forms[0].required if other not in names]
    if omitted and listed.lists_all_parameters and len(forms) == 1 and not names_are_free(forms):
        yield omitted_parameters(listed.location, name, omitted, forms[0])


def omitted_parameters(
    at: Location, name: str, omitted: list[str], form: CallForm, known_as: str = ""
) -> Finding:
    """`known_as` is the object's name in baselines, if that is not `name`."""
    return PARAMETER_LIST.at(
        at,
        f"the parameters of {name} omit the required {', '.join(map(repr, omitted))}",
        help="describe each required parameter",
        subject=f"{known_as or name}({', '.join(f'-{other}' for other in omitted)})",
        detail=real_signature(name, form, omitted),
    )


def names_are_free(forms: list[CallForm]) -> bool:
    """Whether a page may call some parameter what it likes."""
    return any(form.takes(POSITIONAL_ONLY) or form.from_docstring for form in forms)


def unknown_parameters(
    written: Iterable[ParameterName], forms: list[CallForm]
) -> list[ParameterName]:
    if names_are_free(forms) or any(form.takes(KWARGS) or form.takes(ARGS) for form in forms):
        return []
    known = {
        *RECEIVERS,
        *(name for form in forms for name in (*form.names, *form.added, form.receiver)),
    }
    return [parameter for parameter in written if parameter.name not in known]


def no_such_parameter(
    rule: Rule,
    parameter: ParameterName,
    name: str,
    meant: str | None,
    form: CallForm,
    context: Context,
) -> Finding:
    change = parameter_change(name, parameter.name, context)
    meant = change.new if change else meant
    finding = rule.at(
        parameter.location,
        f"{name} has no parameter {parameter.name!r}",
        subject=f"{name}({parameter.name})",
        suggestion=meant,
        help=f"did you mean {meant}?" if meant else "correct the name, or remove the entry",
        detail=real_signature(name, form, [meant] if meant else []),
    )
    return explained(finding, change, context)


def real_signature(name: str, form: CallForm, to_mark: list[str]) -> str:
    return "\n".join(marked("+", name.rpartition(".")[2], form.parameters, to_mark))


CHECK = Check[ParameterList](
    name="claims",
    rules=(PARAMETER_LIST,),
    switches=("claims",),
    parts=lambda document, context: page_claims(document.parameter_lists, document, context),
    questions=lambda listed, _: signature_questions(listed.subject),
    run=_run,
    needs_packages=True,
)
