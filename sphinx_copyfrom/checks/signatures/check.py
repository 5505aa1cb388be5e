"""Does the object that a signature names exist, and is it called that way?"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...core.findings import Finding, Fix, Refusal
from ...library.answers import ImportFailure, Missing, Question, SignatureInfo
from ...library.changes.commits import Change
from ...sources.document import Document, Signature
from ...sources.source import Source
from ..base import Check, Context, Tally
from ..changes import cause_of, change_of_path, explained, parameter_change, with_renaming
from ..claims import (
    is_about_an_object,
    is_called_another_way,
    look_up,
    page_claims,
    signature_questions,
    tallied,
)
from ..fixes.making import fix_of, only_a_guess, with_fixes
from ..fixes.markers import rename
from ..targets import IMPORT_ERROR, respelled, unavailable
from .claim import SignatureClaim
from .comparing import (
    CallForm,
    SignatureFault,
    call_forms,
    compare,
    confirms_defaults,
    guess_in,
)
from .conventions import hides_constructor, lists_only_arguments, written_bases
from .defaults import agrees
from .drawing import marked, one_line
from .parsing import parse_signature, trailing_typo
from .rewriting import rewrite
from .rules import (
    BAD_SIGNATURE,
    MISSING_OBJECT,
    SIGNATURE_INCOMPLETE,
    SIGNATURE_MISMATCH,
    WRONG_KIND,
)
from .unimported import absent_from_source

_CALLABLE_ROLES = ("function", "method", "classmethod", "staticmethod")
_MEMBER_ROLES = ("method", "classmethod", "staticmethod", "attribute", "property")
_DECORATOR_ROLES = ("decorator", "decoratormethod")
# Words that stand for an argument, such as `iterable-or-mapping`.
_PLACEHOLDER = re.compile(r"\(.*\)|<.*>|[a-z]+(-[a-z]+)+|[\w ]*(\.\.\.|…)[\w ]*")
_OPERATORS = {"len", "iter", "next", "str", "repr", "bool", "hash", "reversed"}
_NOUNS = {"enum": "class", "value": "plain value"}


def _claims(document: Document, context: Context) -> Iterator[SignatureClaim]:
    signatures = list(page_claims(document.signatures, document, context))
    variants = defaultdict(set)
    for s in signatures:
        variants[s.origin, s.role, s.subject.names].update([s.text] if s.text else [])
    for s in signatures:
        is_overload = len(variants[s.origin, s.role, s.subject.names]) > 1
        yield SignatureClaim(s, parse_signature(s.text) if s.text else None, is_overload)


def _questions(claim: SignatureClaim, context: Context) -> list[Question]:
    return signature_questions(claim.signature.subject, claim.symbols)


def _later_questions(claim: SignatureClaim, context: Context) -> list[Question]:
    """The fix for a missing object writes the signature of the nearest one."""
    name, answer = look_up(claim.signature.subject, context.library, claim.symbols)
    if isinstance(answer, Missing) and answer.similar and answer.depth:
        return [Question("signature", respelled(name, answer.depth, answer.similar), claim.symbols)]
    return []


def _run(claim: SignatureClaim, context: Context) -> Iterable[Finding | Tally]:
    signature, library = claim.signature, context.library
    name, answer = look_up(signature.subject, library, claim.symbols)
    if not is_about_an_object(signature.subject, library) or _is_prose(claim):
        return [Tally.UNVERIFIABLE]
    if _is_member_of_no_class(signature):
        return [Tally.UNVERIFIABLE]
    is_member = name.rpartition(".")[0] == signature.subject.owner
    if (signature.origin, signature.text) == ("title", "()") and not is_member:
        claim = replace(claim, parsed=None)  # outside a class's page, `f()` is only a label
    if not isinstance(answer, SignatureInfo):
        if isinstance(answer, Missing) and _may_be_right(signature, name, answer):
            return [Tally.UNVERIFIABLE]
        if isinstance(answer, ImportFailure) and _lacks_an_extra(answer, context.packages):
            return [Tally.UNVERIFIABLE, *absent_from_source(claim, name, context)]
        if written_bases(claim, None, []):
            claim = replace(claim, parsed=None)
        gone = unavailable(
            claim.location, name, answer, library, MISSING_OBJECT, "this part of the page"
        )
        change = change_of_path(name, context) if isinstance(answer, Missing) else None
        gone = explained(gone, change, context, in_code=signature.origin == "fence")
        for nearest in () if change else _later_questions(claim, context):
            gone = with_fixes(
                gone, context, partial(_renamings, claim, name, nearest.path, context)
            )
        return [Tally.CHECKED, gone, *_parameter_findings(claim, name, [], context)]
    forms, may_omit = call_forms(answer), context.settings.ignore_parameters
    if bases := written_bases(claim, answer, forms):
        return [Tally.CHECKED if set(bases) <= set(answer.bases) else Tally.UNVERIFIABLE]
    if hides_constructor(claim) and answer.kind in ("class", "enum"):
        return [Tally.UNVERIFIABLE]
    if lists_only_arguments(claim) and is_called_another_way(name, answer):
        return [Tally.UNVERIFIABLE]
    if signature.is_autodoc:
        forms = [replace(form, none_is_open=True) for form in forms]
    found = _parameter_findings(claim, name, forms, context)
    found += _wrong_kind(signature, name, answer)
    if _value_agrees(signature, answer) is False:
        found.append(_wrong_value(signature, name, answer))
    if not found and not _is_confirmed(claim, answer, forms, may_omit):
        return [Tally.UNVERIFIABLE]
    return tallied(found, answer, library)


def _parameter_findings(
    claim: SignatureClaim, name: str, forms: list[CallForm], context: Context
) -> list[Finding]:
    """The typos, and then the differences from the library, whose fix mends the typos too."""
    may_omit, found = context.settings.ignore_parameters, list[Finding]()

    def add(finding: Finding, forms: list[CallForm], doubt: str | None) -> None:
        def fixes(file: Source) -> Iterator[Fix]:
            yield fix_of(
                file,
                [rewrite(file, claim, forms, may_omit)],
                "; ".join(own.message for own in (*found, finding)),
                doubt=doubt,
                in_code=claim.signature.origin == "fence",
                also_mends=tuple(own.rule for own in found),
            )

        found.append(with_fixes(finding, context, fixes))

    difference = _difference(claim, name, forms, may_omit)
    for typo in _typos(claim, name, forms):
        add(typo, [] if difference else forms, None)
    if difference:
        finding, faults = difference
        unknown = (fault.unknown for fault in faults if fault.unknown)
        changes = list(filter(None, (parameter_change(name, own, context) for own in unknown)))
        proved = {(change.name, change.new or None) for change in changes}
        guesses = [fault for fault in faults if (fault.unknown, fault.meant) not in proved]
        add(finding, forms, guess_in(guesses, forms))
        found[-1] = (
            _with_history(found[-1], changes, faults, claim, context) if changes else found[-1]
        )
    return found


def _with_history(
    finding: Finding,
    changes: list[Change],
    faults: list[SignatureFault],
    claim: SignatureClaim,
    context: Context,
) -> Finding:
    """Where renames are all that is wrong, the rest of the signature keeps its spelling."""
    message = "; ".join([finding.message, *map(str, changes)])
    finding = replace(finding, message=message, cause="\n".join(map(cause_of, changes)))
    renamed = {name for change in changes if change.new for name in (change.name, change.new)}
    if all(renamed.issuperset(fault.names) for fault in faults):
        return with_renaming(finding, changes, context, in_code=claim.signature.origin == "fence")
    return finding


def _renamings(
    claim: SignatureClaim, old: str, new: str, context: Context, file: Source
) -> Iterator[Fix]:
    """The new name with its own signature, or else the name alone."""
    origin, place = claim.signature.origin, claim.location
    edits = rename(file, place.line, old, new, max(place.column, 1) if origin == "directive" else 1)
    info = context.library.signature(new, claim.symbols)
    if not edits or not isinstance(info, SignatureInfo):
        return
    summary, forms = f"{old} is now {new}", call_forms(info)
    guess = partial(fix_of, file, doubt=only_a_guess(new), in_code=origin == "fence")
    if others := _parameter_findings(claim, new, forms, context):
        with suppress(Refusal):
            yield guess(
                [*edits, rewrite(file, claim, forms, context.settings.ignore_parameters)],
                "; ".join([summary, *(finding.message for finding in others)]),
                also_mends=tuple(finding.rule for finding in others),
            )
    yield guess(edits, summary)


def _is_confirmed(
    claim: SignatureClaim, info: SignatureInfo, forms: list[CallForm], may_omit: Collection[str]
) -> bool:
    """Whether all that a claim with no fault says could be compared."""
    if not claim.parsed:
        return bool(_value_agrees(claim.signature, info))
    is_call = claim.is_a_call(forms, may_omit)  # whose values are no defaults
    return is_call or any(confirms_defaults(claim.parsed, form) for form in forms)


def _value_agrees(signature: Signature, info: SignatureInfo) -> bool | None:
    text, constant = signature.value, info.constant
    if not text:
        return True
    if constant is None:
        return None
    # Pages often leave out a string's quotation marks here, and a `None` may be set later.
    verdict = agrees(repr(text), constant, {}) or agrees(text, constant, info.symbols)
    return verdict or (None if agrees("None", constant, {}) else verdict)


def _wrong_value(signature: Signature, name: str, info: SignatureInfo) -> Finding:
    assert info.constant
    right, said = info.constant["text"], signature.value
    return SIGNATURE_MISMATCH.at(
        signature.location,
        f"the value of {name} is {right}, not {said}",
        subject=f"{name}={right}!={said}",
        help="correct its :value: option",
    )


def _is_prose(claim: SignatureClaim) -> bool:
    """It only starts like a signature, as "search() and match()" and "f(x) + 1" do."""
    continuations = {"title": r"[\w,&/]", "fence": r"[.\[(]|[-+*/=] "}
    pattern = continuations.get(claim.signature.origin)
    return bool(claim.parsed and pattern and re.match(pattern, claim.parsed.rest))


def _is_member_of_no_class(signature: Signature) -> bool:
    """With no module and no class, `.. method:: close()` is not the function `lib.close`."""
    name = signature.subject.unqualified
    return bool(name) and "." not in name and signature.role in _MEMBER_ROLES


def _lacks_an_extra(failure: ImportFailure, packages: Collection[str]) -> bool:
    """Whether a submodule needs another package, which is not installed here."""
    error = failure.error
    if not error or "." not in failure.subject:
        return False
    if absent := re.match(r"No module named '(\w+)", error["message"]):
        return absent[1] not in packages
    is_import_error = error["type"].rpartition(".")[2] in ("ImportError", "ModuleNotFoundError")
    return is_import_error and bool(
        re.search(r"(?i)install|require", error["message"].partition("(")[0])
    )


def _may_be_right(signature: Signature, name: str, missing: Missing) -> bool:
    is_attribute = signature.role in ("attribute", "property") or not signature.text
    if missing.on_instances or signature.may_be_gone or (missing.dynamic and is_attribute):
        return True
    last = name.rpartition(".")[2]
    is_prose = last.istitle() or last in _OPERATORS  # such as "Notes(advanced)" or "len(items)"
    return signature.origin == "title" and bool(signature.subject.owner) and is_prose


def _typos(claim: SignatureClaim, name: str, forms: Sequence[CallForm]) -> Iterator[Finding]:
    parsed, origin = claim.parsed, claim.signature.origin
    if parsed is None:
        return
    typos = dict(parsed.typos)
    # Words may follow a signature in a title, as in "step() (deprecated)".
    if (last := trailing_typo(parsed)) and (origin != "title" or len(parsed.rest) == 1):
        typos[repr(last)] = f"a stray {last!r} at its end"
    if origin == "directive":
        values = (repr(value[:40]) for value in parsed.values if not _PLACEHOLDER.fullmatch(value))
        typos |= {value: f"{value}, which is no parameter" for value in values}
    if typos:
        right = one_line(name, forms[0].parameters) if forms else None
        yield BAD_SIGNATURE.at(
            claim.location,
            f"the signature of {name} has {' and '.join(typos.values())}",
            subject=" ".join([name, *typos]),
            suggestion=right,
            help=f"the library has {right}" if right else "write it as in a def statement",
        )


def _wrong_kind(signature: Signature, name: str, info: SignatureInfo) -> Iterator[Finding]:
    role, kind = signature.role, info.kind
    capital = name.rpartition(".")[2].lstrip("_")[:1].isupper()
    is_class, is_data = kind in ("class", "enum"), kind in ("property", "value")
    if role in _CALLABLE_ROLES and info.constant and info.constant["text"] == "None":
        return  # a hook, which a subclass or the user sets
    if signature.origin != "directive":
        wrong, hint = bool(signature.text) and is_data, "write it without brackets"
    elif role in _CALLABLE_ROLES + _DECORATOR_ROLES:
        # A lower-case class, such as a context manager, is used as a function, and the reverse.
        wrong = is_data or (is_class and capital and role not in _DECORATOR_ROLES)
        hint = f"use py:{'class' if is_class else 'property' if kind == 'property' else 'data'}"
    elif role in ("class", "exception"):
        wrong, hint = kind == "function" and not capital, "use py:function"
    else:
        wrong, hint = role == "property" and kind == "function", "use py:method"
    if wrong:
        said = f"documented as a {role}" if role else "called"
        message = f"{name} is a {_NOUNS.get(kind, kind)}, but is {said} here"
        subject = f"{name}:{role}" if role else f"{name}()"
        yield WRONG_KIND.at(signature.location, message, help=hint, subject=subject)


def _difference(
    claim: SignatureClaim, name: str, forms: list[CallForm], may_omit: Collection[str]
) -> tuple[Finding, list[SignatureFault]] | None:
    if not ((written := claim.parsed) and forms):
        return None
    if is_call := claim.is_a_call(forms, may_omit):  # only its keywords must be the library's
        written = replace(written, parameters=[p for p in written.parameters if p.default])
    form, faults = compare(written, forms, may_omit, partial=is_call or claim.is_overload)
    if not faults:
        return None
    short, names = name.rpartition(".")[2], {n for fault in faults for n in fault.names}
    wrong = any(fault.wrong for fault in faults)
    drawn = marked("-", short, written.parameters, names) + marked(
        "+", short, form.parameters, names
    )
    finding = (SIGNATURE_MISMATCH if wrong else SIGNATURE_INCOMPLETE).at(
        claim.location,
        f"the signature of {name} is {'wrong' if wrong else 'incomplete'}: "
        + "; ".join(fault.text for fault in faults),
        subject=f"{name}({', '.join(sorted(key for fault in faults for key in fault.keys))})",
        suggestion=one_line(short if claim.signature.origin == "title" else name, form.parameters),
        help="write it as the library has it",
        detail="\n".join(["--- page", "+++ library", *drawn]),
    )
    return finding, list(faults)


CHECK = Check[SignatureClaim](
    name="claims",
    rules=(
        MISSING_OBJECT,
        IMPORT_ERROR,
        BAD_SIGNATURE,
        SIGNATURE_MISMATCH,
        SIGNATURE_INCOMPLETE,
        WRONG_KIND,
    ),
    switches=("claims",),
    parts=_claims,
    questions=_questions,
    later_questions=_later_questions,
    run=_run,
    needs_packages=True,
)
