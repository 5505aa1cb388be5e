"""Rewrite the default that a description states, in a page or in a docstring."""

import re
from collections.abc import Iterator

from ..checks.descriptions import ShownDocstring, shown_docstrings
from ..checks.stated_defaults import WrongDefault, default_questions, judge_default, page_defaults
from ..library.answers import Question
from ..sources.document import ParameterDescription
from ..sources.source import Edit, Source
from ..sources.stated_defaults import StatedDefault
from .docstrings import Docstring
from .files import Refusal
from .pages import Pages
from .parameters import written_default
from .proving import DocstringEdit, question_for, unproven
from .tables import with_padding

_QUOTES = "'\"“”‘’"
_MARKUP = re.compile(r"[`\\<|$]|\*(?!\d)|(?<![\w'\"])_|_(?!\w)")


def fix_defaults(pages: Pages, *, unsafe: bool) -> None:
    plan = pages.plan
    pages.engine.tasks(pages.documents)  # the filter learns which comments cover docstrings
    own = [(description, None) for description in pages.parts(page_defaults)]
    shown = [
        (d, docstring)
        for docstring in pages.parts(shown_docstrings)
        for d in docstring.descriptions
        if docstring.is_own
    ]
    proposed: dict[DocstringEdit, WrongDefault] = {}
    found = list(_wrong_defaults([*own, *shown], pages))
    pages.library.ask(Question("docstring", docstring.path) for _, docstring in found if docstring)
    for wrong, docstring in found:
        with plan.fixing(wrong.finding):
            if docstring:
                proposed[_docstring_edit(wrong, docstring, pages, unsafe)] = wrong
            else:
                file = pages.file(wrong.finding.path)
                _add(pages, wrong, file, with_padding(file, [_edit(wrong, file, unsafe)]))
    refused = unproven(proposed, pages.engine, plan)
    for edit, wrong in proposed.items():
        with plan.fixing(wrong.finding):
            if edit in refused:
                raise Refusal(refused[edit])
            _add(pages, wrong, edit.docstring.file, [edit.edit])


def _wrong_defaults(
    descriptions: list[tuple[ParameterDescription, ShownDocstring | None]], pages: Pages
) -> Iterator[tuple[WrongDefault, ShownDocstring | None]]:
    context = pages.context
    pages.library.ask(q for own, _ in descriptions for q in default_questions(own, context))
    for description, docstring in descriptions:
        wrong = judge_default(description, context)
        if isinstance(wrong, WrongDefault) and pages.engine.filter.apply([wrong.finding]):
            yield wrong, docstring


def _add(pages: Pages, wrong: WrongDefault, file: Source, edits: list[Edit]) -> None:
    pages.plan.add(wrong.finding.location, f"fixed: {wrong.finding.message}", {file: edits})


def _docstring_edit(
    wrong: WrongDefault, shown: ShownDocstring, pages: Pages, unsafe: bool
) -> DocstringEdit:
    question = question_for(shown.path, shown.info, pages.library)
    docstring = Docstring(shown.info, pages.library.origins, pages.plan, shown.path, question)
    edit = _edit(wrong, docstring.file, unsafe)
    if not docstring.holds(edit):
        raise Refusal("its docstring is written in several parts; edit it by hand")
    docstring.text_after([edit])  # refuses a value that would close the docstring's quotes
    return DocstringEdit(docstring, edit, None)


def _edit(wrong: WrongDefault, file: Source, unsafe: bool) -> Edit:
    (stated, *others), place = wrong.statements, wrong.finding.location
    if wrong.real.default is None:
        raise Refusal("only a value is rewritten; remove the sentence by hand")
    if others or not stated.before or wrong.is_shared:
        raise Refusal("more than one value would have to change; correct it by hand")
    if stated.is_explained and not unsafe:
        raise Refusal("the sentence goes on, and may explain the old value; --unsafe writes it")
    before, value = (
        r"\s*".join(map(re.escape, text.split())) for text in (stated.before, stated.value)
    )
    lines = file.offset(place.line), file.offset(max(place.line, place.end_line) + 1)
    found = list(re.compile(rf"{before}\s*({value})").finditer(file.text, *lines))
    if len(found) != 1:
        raise Refusal("its value cannot be told from the text around it; correct it by hand")
    return Edit(*found[0].span(1), _spelt_like(stated, wrong))


def _spelt_like(stated: StatedDefault, wrong: WrongDefault) -> str:
    """The real default, in the quotation marks that the description uses."""
    old = stated.value
    new = written_default(wrong.real, "'")
    if string := re.fullmatch(r"'([^'\"\\]*)'", new):
        if quoted := re.fullmatch(rf"([{_QUOTES}]`*).*?(`*[{_QUOTES}])", old, re.DOTALL):
            new = quoted[1] + string[1] + quoted[2]
        elif (
            old.isidentifier() and string[1].isidentifier() and old not in ("None", "True", "False")
        ):
            new = string[1]
    body = string[1] if string else new
    if (
        re.search(r"[`\\]", body)
        or not body.isprintable()
        or (stated.form != "code" and _MARKUP.search(body))
    ):
        raise Refusal(f"{new} might be read as markup there; correct it by hand")
    return new
