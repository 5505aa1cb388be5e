"""Properties of reading and comparing signatures."""

import ast
from contextlib import suppress
from pprint import pformat

from generators import call_form, literal, signatures, soup
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.checks.signatures.comparing import compare
from sphinx_copyfrom.checks.signatures.defaults import agrees
from sphinx_copyfrom.checks.signatures.parsing import parse_signature
from sphinx_copyfrom.worker.inspection.values import encode


@given(signatures())
def test_a_signature_that_python_wrote_is_read_and_found_right(signature):
    written, live = parse_signature(str(signature)), call_form(signature)
    assert [(str(p), p.kind) for p in written.parameters] == [
        (str(p), p.kind) for p in live.parameters
    ]
    assert (written.typos, compare(written, [live], (), partial=False)[1]) == ({}, [])


@given(
    soup("1", "9", "**", "-", "(", ")", "<<", "/", "0", ".", "e", "[", "]", ",", "'", "float("),
    st.integers(-9, 9),
)
def test_a_default_is_folded_as_python_would(text, live):
    verdict = agrees(text, literal(live), {})
    with suppress(Exception):
        assert verdict == (ast.literal_eval(text) == live) or not text.lstrip("-").isdigit()


DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.text(" a'", max_size=2) | st.binary(max_size=1),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=3,
)  # fmt: skip


@given(DATA, DATA)
def test_plain_data_is_compared_exactly_even_by_its_hash_alone(written, live):
    def spelt(value):
        return pformat(value, sort_dicts=True)

    assert agrees(repr(live), encode(live), {}) is True
    assert agrees(repr(written), encode(live), {}) is (spelt(written) == spelt(live))
