"""Does a parameter have the default that its description states?"""

from collections.abc import Iterator

from ..core.findings import Finding, Rule
from ..library.answers import Question, SignatureInfo
from ..sources.document import Document, ParameterDescription
from ..sources.stated_defaults import StatedDefault, stated_defaults
from .base import Check, Context, Tally
from .claims import is_about_an_object, look_up, page_claims, signature_questions
from .default_values import UNKNOWN, as_python, is_right, literal, may_be_value_of
from .fixes.making import with_fixes
from .fixes.stated_defaults import default_fix
from .signatures.comparing import CallForm, call_forms
from .signatures.defaults import is_symbol

WRONG_DEFAULT = Rule(
    name="wrong-default",
    severity="warning",
    summary="A parameter's description states a default that the library does not have.",
    bad=".. py:function:: lib.scale\n\n   :param x: The number.\n   :param factor: Defaults to 1.",
    good=".. py:function:: lib.scale\n\n   :param x: The number.\n   :param factor: Defaults to 2.",
)


def default_questions(description: ParameterDescription, context: Context) -> list[Question]:
    return signature_questions(description.subject, _symbols(description))


def _symbols(description: ParameterDescription) -> tuple[str, ...]:
    certain = (stated for stated in stated_defaults(description) if stated.is_certain)
    return tuple(sorted(set(filter(is_symbol, map(as_python, certain)))))


def check_default(
    description: ParameterDescription, context: Context, known_as: str = ""
) -> list[Finding | Tally]:
    """`known_as` is the object's name in baselines, if that is not its dotted name."""
    if not (statements := stated_defaults(description)):
        return []
    library = context.library
    name, info = look_up(description.subject, library, _symbols(description))
    forms = call_forms(info) if isinstance(info, SignatureInfo) else []
    if not forms or not is_about_an_object(description.subject, library):
        return [Tally.UNVERIFIABLE]
    assert isinstance(info, SignatureInfo)
    verdicts = [_verdict(own, description, statements, forms, info) for own in description.names]
    if True in verdicts or None in verdicts:  # of `x, y`, the text may mean only one
        return [Tally.CHECKED if all(verdicts) else Tally.UNVERIFIABLE]
    certain, parameter = [s for s in statements if s.is_certain], description.names[0]
    reals = [p for own in description.names for p in forms[0].parameters if p.name == own]
    said, real = as_python(certain[0]), reals[0].default
    finding = WRONG_DEFAULT.at(
        description.location,
        f"{parameter!r} of {name} "
        + (
            f"defaults to {real['text']}, not {said}" if real else "is required, and has no default"
        ),
        suggestion=real["text"] if real else None,
        help=f"write {real['text']}" if real else f"remove the default {said} from its description",
        origin=library.origins.definition(info.definitions),
        subject=f"{known_as or name}({parameter})",
    )
    finding = with_fixes(finding, context, lambda f: [default_fix(f, finding, certain, reals)])
    return [Tally.CHECKED, finding]


def _verdict(
    name: str,
    description: ParameterDescription,
    statements: list[StatedDefault],
    forms: list[CallForm],
    info: SignatureInfo,
) -> bool | None:
    own = [(p, form) for form in forms for p in form.parameters if p.name == name and p.is_named]
    if any(is_right(s, p.default, form) for p, form in own if p.default for s in statements):
        return True
    certain = [stated for stated in statements if stated.is_certain]
    if not own or own[0][1] is not forms[0] or forms[0].from_docstring or not certain:
        return None
    if name in info.supplied:
        return None
    values = {as_python(s) for s in statements if s.is_certain or _is_literal(s)}
    if len(values) > 1:  # several defaults, each for some case
        return None
    if live := own[0][0].default:
        return is_right(certain[0], live, forms[0])
    if info.is_decorated or not may_be_value_of(certain[0], description.type):
        return None  # a decorator may supply the argument
    return False


def _is_literal(stated: StatedDefault) -> bool:
    return literal(as_python(stated)) is not UNKNOWN


def _page_defaults(document: Document, context: Context) -> Iterator[ParameterDescription]:
    return filter(stated_defaults, page_claims(document.parameter_descriptions, document, context))


CHECK = Check[ParameterDescription](
    name="claims",
    rules=(WRONG_DEFAULT,),
    switches=("claims",),
    parts=_page_defaults,
    questions=default_questions,
    run=check_default,
    needs_packages=True,
)
