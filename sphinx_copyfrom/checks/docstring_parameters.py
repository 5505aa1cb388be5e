"""Are the names and the stated defaults right in the docstrings that pages show?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..core.findings import Finding
from ..library.answers import Question, SignatureInfo
from ..sources.document import ParameterName
from ..worker.inspection.spelling import closest, likely_meant
from .base import Check, Context, Tally
from .changes import parameter_change
from .claims import tallied
from .descriptions import ShownDocstring, shown_docstrings
from .parameter_lists import (
    PARAMETER_LIST,
    names_are_free,
    no_such_parameter,
    omitted_parameters,
    unknown_parameters,
)
from .signatures.comparing import RECEIVERS, CallForm, call_forms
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
    yield from tallied(_wrong_names(docstring, info, forms, context), info, context.library)
    for description in docstring.descriptions:
        yield from check_default(description, context, docstring.name)


def _wrong_names(
    docstring: ShownDocstring, info: SignatureInfo, forms: list[CallForm], context: Context
) -> Iterator[Finding]:
    written = [ParameterName(d.location, name) for d in docstring.descriptions for name in d.names]
    form, names = forms[0], {parameter.name for parameter in written}
    spare = [name for name in form.names if name not in names]
    omitted = [name for name in form.required if name in spare]
    # Beside overloads, `(*args, **kwargs)` is no way to call it, but a docstring may describe it.
    real = {spec["name"] for specs in info.signatures for spec in specs}
    unknown = [own for own in unknown_parameters(written, forms) if own.name not in real]
    for parameter in written:
        alike, meant = closest(parameter.name, spare), likely_meant(parameter.name, spare)
        if parameter in unknown:
            is_wrong = bool(alike) or not _may_be_taken(parameter.name, info, form)
            meant = meant or (spare[0] if len(spare) == len(unknown) == 1 else None)
        else:  # `**kwargs` takes any name, but not in place of a required one
            is_known = parameter.name in real or any(
                parameter.name in (*own.names, *own.added, own.receiver) for own in forms
            )
            is_wrong = not is_known and alike in omitted and not names_are_free(forms)
            is_wrong |= not is_known and bool(
                parameter_change(docstring.path, parameter.name, context)
            )
        if is_wrong:
            finding = no_such_parameter(
                PARAMETER_LIST, parameter, docstring.path, meant, form, context
            )
            names.add(finding.suggestion or alike or "")
            yield replace(finding, subject=f"{docstring.name}({parameter.name})")

    if _should_list_all(docstring, info, forms, names):
        names.update(context.settings.ignore_parameters, RECEIVERS)  # a setter is a plain function
        # An entry such as `(low, high) : tuple` describes `low_and_high`.
        words = {"and", "or", *re.findall(r"[^\W_]+", docstring.info.text or "")}
        omitted = [name for name in omitted if not words.issuperset(name.split("_"))]
        if omitted := [name for name in omitted if name not in names and name[0] != "_"]:
            at = written[0].location
            yield omitted_parameters(at, docstring.path, omitted, form, docstring.name)


def _may_be_taken(name: str, info: SignatureInfo, form: CallForm) -> bool:
    """A decorator may take its own arguments. A class may list attributes, or a subclass's."""
    if info.kind == "function":
        return info.is_decorated
    return name in (*info.members, "args", "kwargs") or not form.names


def _should_list_all(
    docstring: ShownDocstring, info: SignatureInfo, forms: list[CallForm], names: set[str]
) -> bool:
    """Many docstrings describe only the options, and a class shares the work with `__init__`."""
    is_plain = info.kind == "function" and not info.is_decorated and len(forms) == 1
    if not is_plain or docstring.path.endswith(".__init__") or names_are_free(forms):
        return False
    return any(p.is_required and p.name in names for p in forms[0].parameters)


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
