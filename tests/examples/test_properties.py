"""Properties of the prompt parser and of the matcher."""

import doctest
import re
import textwrap
from contextlib import suppress

from generators import CODE, DIRECTIVES, soup
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.examples.directives import BadDirective, read_directives, without_tool_comments
from sphinx_copyfrom.examples.exceptions import expected_error
from sphinx_copyfrom.examples.lines import classify
from sphinx_copyfrom.examples.matching import compare
from sphinx_copyfrom.examples.rules import Rules
from sphinx_copyfrom.examples.statements import parse
from sphinx_copyfrom.sources.docstrings import find_blocks
from sphinx_copyfrom.sources.document import CodeBlock

STATEMENTS = (
    "x = 1", "f(1,\n  2)", "s = '''\n>>> no\n'''", "if x:\n    y\nelse:\n    z", "@d\ndef f():\n    pass",
    "x = '#' + \\\n    \"(\"", "y = [  # ]\n]", "try:\n    x\nfinally:\n    y",
)  # fmt: skip


@given(soup(*CODE))
def test_no_line_of_a_block_is_lost(text):
    block = CodeBlock(lines=CodeBlock(lines=tuple(text.split("\n"))).dedented)
    assert (
        tuple(line.prompt + line.code + line.comment for line in classify(block.lines))
        == block.lines
    )
    for statement in parse(block.lines).statements:
        assert statement.source.strip()
        expected_error(statement.expected)


@given(
    st.lists(
        st.tuples(st.sampled_from(STATEMENTS), st.sampled_from(["", "1\n", "a\n  b\n"])), min_size=1
    )
)
def test_statements_are_split_as_doctest_splits_them(pairs):
    text = "".join(
        ">>> " + source.replace("\n", "\n... ") + f"\n{output}" for source, output in pairs
    )
    (block,) = find_blocks(f".. code-block:: python\n\n{textwrap.indent(text, '   ')}")
    theirs = [
        (e.source.rstrip(), e.want.rstrip() or None)
        for e in doctest.DocTestParser().get_examples(text)
    ]
    assert [(s.source, s.expected) for s in parse(block.lines).statements] == theirs


@given(soup(*DIRECTIVES).map("#{}".format))
def test_a_comment_is_understood_or_refused_and_never_shown(comment):
    with suppress(BadDirective):
        read_directives(comment)
        assert read_directives(without_tool_comments(comment)) == []


OUTPUT = soup(
    "1",
    "0.5",
    "-",
    "e-9",
    " ",
    "\n",
    "...",
    ".",
    "a",
    "'",
    "[",
    ",",
    "np.float64(",
    ")",
    "True",
    "<BLANKLINE>",
    "9" * 400,
)


@given(OUTPUT, OUTPUT, st.data())
def test_what_doctest_accepts_is_accepted(real, other, data):
    start, end = sorted(data.draw(st.integers(0, len(real))) for _ in "ab")
    for written in (real, other, f"{real[:start]}...{real[end:]}"):
        difference = compare(written, real, Rules())
        is_plain = "<BLANKLINE>" not in real and real.isascii() and real == real.strip()
        if is_plain and doctest.OutputChecker().check_output(
            f"{written}\n", f"{real}\n", doctest.ELLIPSIS
        ):
            assert difference is None
        if difference:
            assert (
                0
                <= difference.actual_span[0]
                <= difference.actual_span[1]
                <= len(difference.actual)
            )


NUMBERS = st.lists(
    st.integers() | st.floats(-1e300, 1e300, allow_subnormal=False), min_size=1, max_size=8
)


@given(NUMBERS, st.data())
def test_layout_is_ignored_but_no_sign_first_digit_or_missing_item(numbers, data):
    real, index = repr(numbers), data.draw(st.integers(0, len(numbers) - 1))
    assert compare(real.replace(", ", ",\n   "), real, Rules()) is None
    texts, text = list(map(repr, numbers)), repr(numbers[index])
    falsehoods = [
        [],
        [repr(-numbers[index])],
        [re.sub("[1-9]", lambda m: str(int(m[0]) % 9 + 1), text, count=1)],
    ]
    for false in falsehoods if numbers[index] else [[]]:
        assert compare(
            f"[{', '.join([*texts[:index], *false, *texts[index + 1 :]])}]", real, Rules()
        )
