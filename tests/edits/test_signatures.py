"""Properties of rewriting one signature."""

import re
from contextlib import suppress
from pathlib import Path

from generators import call_form, signatures, soup
from hypothesis import assume, given

from sphinx_copyfrom.checks.signatures.claim import SignatureClaim
from sphinx_copyfrom.checks.signatures.comparing import compare
from sphinx_copyfrom.checks.signatures.parsing import parse_signature
from sphinx_copyfrom.checks.signatures.rewriting import rewrite
from sphinx_copyfrom.core.findings import Refusal
from sphinx_copyfrom.sources.document import Signature, Subject
from sphinx_copyfrom.sources.source import Source

SIGNATURE = (
    "a",
    "b",
    "=",
    "1",
    ", ",
    ",",
    "，",
    "(",
    ")",
    "[",
    "]",
    "*",
    "/",
    ":",
    " ",
    "'",
    "“",
    "\\",
    "\n",
    "# c",
    "->",
    "...",
    "-",
    "**",
)


def rewritten(text, signature):
    file = Source(Path("page"), f"f{text}".encode(), "utf-8")
    written = Signature(file.span(1), Subject(("f",)), "directive", text, "function")
    claim = SignatureClaim(written, parse_signature(text))
    edit = rewrite(file, claim, [call_form(signature)], ())
    assert edit.start == 1
    return parse_signature(file.text_after([edit])[1:])


def faults(written, signature):
    return [*written.typos, *compare(written, [call_form(signature)], (), partial=False)[1]]


@given(signatures(), signatures())
def test_a_well_formed_wrong_signature_is_always_rewritten_to_a_right_one(written, real):
    assume(faults(parse_signature(str(written)), real))
    assert faults(rewritten(str(written), real), real) == []


@given(soup(*SIGNATURE).map("({}".format), signatures())
def test_any_other_text_is_rewritten_to_a_right_signature_or_refused(text, real):
    assume(text.isprintable() or "\n" in text)
    with suppress(Refusal):
        assert faults(rewritten(re.sub("[\r\ud800-\udfff]", "", text).strip(), real), real) == []


def test_square_brackets_around_what_is_no_parameter_are_not_dropped(site):
    site.library("def f(value, cls=None): pass")
    site.settings("packages = ['lib']")
    site.write("docs/page.rst", text := ".. py:function:: lib.f(value, [class])\n")
    assert site.cli("fix", "docs").returncode == 1
    assert site.read("docs/page.rst") == text
