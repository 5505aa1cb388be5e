"""Does a table's column name the parameters that its object has?"""

from collections.abc import Iterable, Iterator

from ..core.findings import Finding, Rule
from ..library.answers import SignatureInfo
from ..sources.document import Document, TableColumn
from ..worker.inspection.spelling import closest, likely_meant
from .base import Check, Context, Tally
from .claims import in_packages, look_up, page_claims, signature_questions, tallied
from .parameter_lists import no_such_parameter, real_signature, unknown_parameters
from .signatures.comparing import CallForm, call_forms

_SNIPPET = ".. py:function:: lib.scale(x, factor=2)\n\n.. csv-table::\n\n   Other, Ours\n   k, {}"
PARAMETER_TABLE = Rule(
    name="parameter-table",
    summary="A column that `parameter-columns` ties to a package, as `Ours` to `lib` here, "
    "has an unknown parameter, or `-` for one that exists.",
    bad=_SNIPPET.format("k"),
    good=_SNIPPET.format("factor"),
)


def _columns(document: Document, context: Context) -> Iterator[TableColumn]:
    tied = {header.casefold(): name for header, name in context.settings.parameter_columns.items()}
    for column in document.table_columns:
        if package := tied.get(column.header.casefold()):
            yield from page_claims(in_packages([column], [package]), document, context)


def _run(column: TableColumn, context: Context) -> Iterable[Finding | Tally]:
    if column.subject.is_old:
        return [Tally.UNVERIFIABLE]
    name, info = look_up(column.subject, context.library)
    if not isinstance(info, SignatureInfo) or not (forms := call_forms(info)):
        return [Tally.UNVERIFIABLE]
    findings = _findings(column, name, forms, info, context)
    return tallied(findings, info, context.library)


def _findings(
    column: TableColumn, name: str, forms: list[CallForm], info: SignatureInfo, context: Context
) -> Iterator[Finding]:
    listed = {parameter.name for parameter in column.parameters}
    spare = [other for other in forms[0].names if other not in listed]
    lists_members = listed.issubset(info.members)
    for parameter in [] if lists_members else unknown_parameters(column.parameters, forms):
        # A word with a capital is a type, as in a row about what is returned.
        if not parameter.name[0].isupper() or closest(parameter.name, forms[0].names):
            meant = likely_meant(parameter.name, spare)
            yield no_such_parameter(PARAMETER_TABLE, parameter, name, meant, forms[0], context)

    for absent in column.absent:
        has_it = all(any(p.name == absent.name and p.is_named for p in f.parameters) for f in forms)
        # A name that another row maps to means something else in this library.
        if has_it and absent.name not in (
            *listed,
            *context.settings.ignore_parameters,
            *info.supplied,
        ):
            yield PARAMETER_TABLE.at(
                absent.location,
                f"the table says that {name} has no {absent.name!r}, but it has",
                subject=f"{name}(-{absent.name})",
                suggestion=absent.name,
                help=f"write {absent.name} in the {column.header} column",
                detail=real_signature(name, forms[0], [absent.name]),
            )


CHECK = Check[TableColumn](
    name="claims",
    rules=(PARAMETER_TABLE,),
    switches=("claims",),
    parts=_columns,
    questions=lambda column, _: signature_questions(column.subject),
    run=_run,
    needs_packages=True,
)
