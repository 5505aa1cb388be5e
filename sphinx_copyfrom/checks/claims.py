"""Is what a page says of an object true?"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..claims.comparing import Callee, callees, compare, is_a_call
from ..claims.defaults import is_symbol
from ..claims.drawing import marked, one_line
from ..claims.signatures import Signature, parse_signature, trailing_slip
from ..library.objects import Broken, Description, Live, Missing
from ..library.origins import Origins
from ..model import Claim, Finding, Reference
from ..settings import Settings
from .parameters import list_findings, table_findings
from .references import unavailable

_CALLABLE_ROLES = {
    "function",
    "method",
    "classmethod",
    "staticmethod",
    "decorator",
    "decoratormethod",
}
# As in `iterable-or-mapping`.
_PLACEHOLDER = re.compile(r"\(.*\)|<.*>|[a-z]+(-[a-z]+)+|[\w ]*\.\.\.")
_OPERATORS = {"len", "iter", "next", "str", "repr", "bool", "hash", "reversed"}
_NOUNS = {"enum": "class", "value": "plain value"}


@dataclass(frozen=True)
class Question:
    """A claim within the checked packages, with its signature parsed."""

    claim: Claim
    signature: Signature | None
    is_overload: bool = False

    def request(self, name: str) -> str:
        """What to ask the worker: the path, and the names that stand as defaults."""
        parameters = self.signature.parameters if self.signature else []
        texts = (parameter.default["text"] for parameter in parameters if parameter.default)
        return " ".join([name, *sorted(set(filter(is_symbol, texts)))])

    def is_a_call(self, choices: Sequence[Callee], may_omit: Collection[str]) -> bool:
        written = self.signature
        if self.claim.form != "fence" or self.claim.whole or not written or written.is_annotated:
            return False
        return any(is_a_call(written, callee, may_omit) for callee in choices)

    def requests(self) -> list[str]:
        if self.claim.form in ("code", "auto"):
            return []
        return [*map(self.request, self.claim.names), *filter(None, [self.claim.owner])]


def questions(
    claims: Sequence[Claim], packages: Collection[str], settings: Settings
) -> list[Question]:
    """For the claims of one page."""
    kept = []
    for claim in claims:
        allowed = packages
        if claim.form == "table":
            columns = {
                header.casefold(): name for header, name in settings.parameter_columns.items()
            }
            allowed = {columns.get(claim.text.casefold(), "")}.intersection(packages)
        names = [n for n in claim.names if n.partition(".")[0] in allowed and "__main__" not in n]
        if names:
            owner = claim.owner if claim.owner.partition(".")[0] in packages else ""
            kept.append(replace(claim, names=tuple(names), owner=owner))
    variants = Counter((c.form, c.names) for c in {replace(c, line=0) for c in kept if c.text})
    return [
        Question(claim, parse_signature(claim.text), variants[claim.form, claim.names] > 1)
        if claim.text and claim.form not in ("table", "code")
        else Question(claim, None)
        for claim in kept
    ]


def check_claim(
    question: Question, described: Mapping[str, Description], settings: Settings, origins: Origins
) -> list[Finding] | None:
    """None if the claim cannot be verified."""
    claim = question.claim
    name, live = meaning(question, described)
    owner = described.get(claim.owner)
    if claim.owner and not (isinstance(owner, Live) and owner.kind in ("class", "enum")):
        return None
    if (
        question.signature
        and claim.form == "fence"
        and re.match(r"[.\[(]|[-+*/=] ", question.signature.rest)
    ):
        return None  # an expression, which only starts with a call
    if question.signature and claim.form == "title":
        if re.match(r"[\w,&/]", question.signature.rest):
            return None  # prose, such as "search() and match()"
        if claim.text == "()" and name.rpartition(".")[0] != claim.owner:
            question = replace(question, signature=None)  # outside a class's page, only a label
    if not isinstance(live, Live):
        return _absent(question, name, live, settings, origins)
    choices = callees(live.facts)
    if claim.form in ("list", "table"):
        check = list_findings if claim.form == "list" else table_findings
        found = list(check(claim, name, choices, live, settings)) if choices else None
    else:
        found = [*_slips(question, name, live), *_wrong_kind(claim, name, live)]
        if question.signature and choices:
            found += _differences(question, question.signature, name, choices, settings)
        elif question.signature and not found:
            return None
    origin = origins.definition(live.sources) if found else None
    return found and [replace(f, origin=origin) for f in found]


def meaning(question: Question, described: Mapping[str, Description]) -> tuple[str, Description]:
    """The name that a claim is about, and what the library has there."""
    answers = [(name, described[question.request(name)]) for name in question.claim.names]
    return min(answers, key=lambda answer: _distance(*answer))


def _distance(name: str, answer: Description) -> int:
    """How many parts of a name do not exist."""
    if isinstance(answer, Missing):
        return name.count(".") + 1 - answer.depth
    return 0 if isinstance(answer, Live) else 1


def _absent(
    question: Question, name: str, answer: Description, settings: Settings, origins: Origins
) -> list[Finding] | None:
    claim = question.claim
    if claim.form in ("list", "table") or not isinstance(answer, Missing | Broken):
        return None  # the claim that names the object reports it
    if isinstance(answer, Missing):
        is_attribute = claim.form in ("attribute", "property") or not claim.text
        if answer.on_instances or (answer.dynamic and is_attribute):
            return None
        last = name.rpartition(".")[2]
        if claim.form == "title" and claim.owner and (last.istitle() or last in _OPERATORS):
            return None  # prose, such as "Notes(advanced)" or "len(items)"
    finding = unavailable(Reference(claim.path, claim.line, name), answer, settings, origins)
    if finding.rule == "missing-target":
        hint = (finding.help or "").replace("remove the reference", "remove this part of the page")
        finding = replace(finding, rule="missing-object", help=hint)
    return [replace(finding, subject=name), *_slips(question, name, None)]


def _slips(question: Question, name: str, live: Live | None) -> Iterator[Finding]:
    signature, claim = question.signature, question.claim
    if signature is None:
        return
    slips = list(dict.fromkeys(signature.slips))
    # Words may follow a signature in a title, as in "step() (deprecated)".
    if (last := trailing_slip(signature)) and (claim.form != "title" or len(signature.rest) == 1):
        slips.append(last)
    if claim.form not in ("fence", "title"):
        slips += [
            f"{value[:40]!r}, which is no parameter"
            for value in signature.values
            if not _PLACEHOLDER.fullmatch(value)
        ]
    if slips:
        right = callees(live.facts) if live else []
        suggestion = one_line(name, right[0].parameters) if right else None
        yield Finding(
            rule="bad-signature",
            path=claim.path,
            line=claim.line,
            message=f"the signature of {name} has {' and '.join(slips)}",
            suggestion=suggestion,
            help=f"the library has {suggestion}"
            if suggestion
            else "write it as in a def statement",
        )


def _wrong_kind(claim: Claim, name: str, live: Live) -> Iterator[Finding]:
    capital = name.rpartition(".")[2].lstrip("_")[:1].isupper()
    is_class = live.kind in ("class", "enum")
    is_data = live.kind in ("property", "value")
    if claim.form in ("title", "fence"):
        wrong, hint = bool(claim.text) and is_data, "write it without brackets"
    elif claim.form in _CALLABLE_ROLES:
        # A lower-case class, such as a context manager, is used as a function, and the reverse.
        wrong = is_data or (is_class and capital and not claim.form.startswith("decorator"))
        hint = (
            f"use py:{'class' if is_class else 'property' if live.kind == 'property' else 'data'}"
        )
    elif claim.form in ("class", "exception"):
        wrong, hint = live.kind == "function" and not capital, "use py:function"
    else:
        wrong = claim.form == "property" and live.kind == "function"
        hint = "use py:method"
    if wrong:
        said = "called" if claim.form in ("title", "fence") else f"documented as a {claim.form}"
        message = f"{name} is a {_NOUNS.get(live.kind, live.kind)}, but is {said} here"
        yield Finding(
            rule="wrong-kind", path=claim.path, line=claim.line, message=message, help=hint
        )


def _differences(
    question: Question, written: Signature, name: str, choices: list[Callee], settings: Settings
) -> Iterator[Finding]:
    claim, may_omit = question.claim, settings.ignore_parameters
    loosely = question.is_overload
    if question.is_a_call(choices, may_omit):
        # In a call, only the keywords must be the library's.
        written, loosely = (
            replace(written, parameters=[p for p in written.parameters if p.default]),
            True,
        )
    callee, faults = compare(written, choices, may_omit, partial=loosely)
    if not faults:
        return
    short, names = name.rpartition(".")[2], {n for fault in faults for n in fault.names}
    wrong = any(fault.wrong for fault in faults)
    drawn = [
        *marked("-", short, written.parameters, names),
        *marked("+", short, callee.parameters, names),
    ]
    yield Finding(
        path=claim.path,
        line=claim.line,
        rule="signature-mismatch" if wrong else "signature-incomplete",
        message=f"the signature of {name} is {'wrong' if wrong else 'incomplete'}: "
        + "; ".join(fault.text for fault in faults),
        suggestion=one_line(short if claim.form == "title" else name, callee.parameters),
        help="write it as the library has it",
        detail="\n".join(["--- page", "+++ library", *drawn]),
    )
