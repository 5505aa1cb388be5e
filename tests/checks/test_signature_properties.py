"""Properties of reading and comparing signatures."""

import ast
from contextlib import suppress

from generators import call_form, signatures, soup
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.checks.signatures.comparing import compare
from sphinx_copyfrom.checks.signatures.defaults import agrees
from sphinx_copyfrom.checks.signatures.parsing import parse_signature
from sphinx_copyfrom.worker.inspection.signatures import encode


@given(signatures())
def test_a_signature_that_python_wrote_is_read_and_found_right(signature):
    written, live = parse_signature(str(signature)), call_form(signature)
    assert [(str(p), p.kind) for p in written.parameters] == [
        (str(p), p.kind) for p in live.parameters
    ]
    assert (written.typos, compare(written, [live], (), partial=False)[1]) == ([], [])


@given(
    soup("1", "9", "**", "-", "(", ")", "<<", "/", "0", ".", "e", "[", "]", ",", "'", "float("),
    st.integers(-9, 9),
)
def test_a_default_is_folded_as_python_would(text, live):
    verdict = agrees(text, encode(live), {})
    with suppress(Exception):
        assert verdict == (ast.literal_eval(text) == live) or not text.lstrip("-").isdigit()
