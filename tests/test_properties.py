"""Properties of each parser that is ours, and of the matcher. `COPYFROM_FUZZ=N` tries N inputs."""

import ast
import doctest
import inspect
import re
import textwrap
from contextlib import suppress
from pathlib import Path

from hypothesis import assume, given
from hypothesis import strategies as st

from sphinx_copyfrom.checks.claims import Question
from sphinx_copyfrom.checks.copies import as_block
from sphinx_copyfrom.claims.comparing import Callee
from sphinx_copyfrom.claims.comparing import compare as compare_signature
from sphinx_copyfrom.claims.defaults import agrees
from sphinx_copyfrom.claims.signatures import Parameter, parse_signature
from sphinx_copyfrom.edits.files import Refusal, SourceFile
from sphinx_copyfrom.edits.signatures import rewrite
from sphinx_copyfrom.examples.blocks import find_blocks, name_to_write, pick
from sphinx_copyfrom.examples.directives import BadDirective, read_directives, without_tool_comments
from sphinx_copyfrom.examples.display import show
from sphinx_copyfrom.examples.exceptions import expected_error
from sphinx_copyfrom.examples.matching import Rules, compare
from sphinx_copyfrom.examples.statements import parse
from sphinx_copyfrom.model import Claim
from sphinx_copyfrom.pages.claims import read_claims
from sphinx_copyfrom.pages.conf import WITHOUT_SPHINX
from sphinx_copyfrom.pages.markers import Target, mentioned_target, parse_line
from sphinx_copyfrom.pages.names import undressed
from sphinx_copyfrom.pages.parsing import parse_text
from sphinx_copyfrom.pages.places import Places
from sphinx_copyfrom.pages.projects import Project
from sphinx_copyfrom.pages.reader import read_doctree
from sphinx_copyfrom.preview.pulls.marking import mark
from sphinx_copyfrom.worker.signatures import encode


def soup(*pieces, noise=True):
    """Text made of what a parser looks for, and a little of anything."""
    parts = st.sampled_from(pieces)
    return st.lists(
        st.one_of(parts, parts, parts, st.text(max_size=2)) if noise else parts, max_size=30
    ).map("".join)


NAME = st.from_regex(r"[a-z_][a-z0-9_]{0,5}", fullmatch=True)
DIRECTIVES = (
    "# doctest: ",
    "+SKIP",
    "-SKIP",
    "+REQUIRES(",
    "env:A",
    "+TIMEOUT(",
    "1",
    ")",
    ", ",
    "'",
    "# type: x",
    "+ELLIPSIS",
)
CODE = (
    ">>> ",
    "... ",
    "...",
    "\n",
    "\n\n",
    "    ",
    "x",
    "if x:",
    "else:",
    "(",
    "'''",
    "\\",
    "@",
    "Traceback (most recent call last):",
    "E: m",
    *DIRECTIVES,
)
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
STATEMENTS = (
    "x = 1", "f(1,\n  2)", "s = '''\n>>> no\n'''", "if x:\n    y\nelse:\n    z", "@d\ndef f():\n    pass",
    "x = '#' + \\\n    \"(\"", "y = [  # ]\n]", "try:\n    x\nfinally:\n    y",
)  # fmt: skip


@given(
    st.lists(NAME, min_size=2, max_size=4),
    NAME | st.just(""),
    st.sampled_from([":", " : ", "：", ":\t"]),
    st.booleans(),
)
def test_a_marker_is_read_however_it_is_spaced(parts, name, colon, lower):
    line = f"{'copy-from' if lower else 'COPY-FROM'}{colon}{'.'.join(parts)}{colon + name if name else ''} "
    assert parse_line(line) == Target(".".join(parts), name)


@given(soup("COPY-FROM", "copy from", ":", " ", "a.b", ".", "`", "()", "\\_", "\u200b"))
def test_what_is_read_as_a_target_reads_as_itself(line):
    for found in (parse_line(line), mentioned_target(line)):
        if isinstance(found, Target) and "\\" not in found.name:
            assert parse_line(f"COPY-FROM: {found}") == found


PAGE = (
    "\n", "\n\n", "   ", "- ", "> ", "# ", "====\n", "::", "```", "|", "*", "`", "<div>", "COPY-FROM: a.b", "COPY-FROM", "\t",
    ".. copy-from:: a.b", "{copy-from} a.b", ".. note::", ".. py:class:: a.B", "f(x)", "Args:", ":param x:", ">>> a.b()",
    ".. copyfrom: ignore[missing-target] r", "| a | b |\n| - | - |\n", "a.b", "(", ".. list-table::",
)  # fmt: skip


@given(soup(*PAGE, noise=False), st.sampled_from(["rst", "markdown"]))
def test_a_page_is_read_without_error_and_references_stand_on_their_lines(text, markup):
    document = None
    with suppress(Exception):  # docutils and MyST are not ours, and their errors become findings
        document = parse_text(
            Project(Path("/none"), WITHOUT_SPHINX), Path("/none/page"), text, markup
        )
    assume(document)
    content, lines = read_doctree(document, "utf-8"), text.split("\n")
    assert all(
        reference.object_path in lines[reference.line - 1] for reference in content.references
    )
    assert all(claim.line >= 1 for claim in read_claims(document, Places(document, "utf-8")))


@given(soup(".. code-block:: python", "```", "~~~", ":name: ", "Examples:", "-----", *CODE))
def test_any_docstring_gives_blocks_that_come_from_its_lines(text):
    blocks, lines = find_blocks(text), text.split("\n")
    for block in blocks:
        assert [line.strip() for line in block.lines] == [lines[n].strip() for n in block.numbers]
        name = name_to_write(blocks, block)
        assert name is None or pick(blocks, name) == [block]
        assert show(block, script=True).language


@given(soup(*CODE))
def test_no_line_of_a_block_is_lost(text):
    block = as_block(text)
    assert tuple(line.prompt + line.code + line.comment for line in block.classified) == block.lines
    for statement in parse(block).statements:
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
    assert [(s.source, s.expected) for s in parse(block).statements] == theirs


@given(soup(*DIRECTIVES).map("#{}".format))
def test_a_comment_is_understood_or_refused_and_never_shown(comment):
    with suppress(BadDirective):
        read_directives(comment)
        assert read_directives(without_tool_comments(comment)) == []


@st.composite
def signatures(draw):
    names = draw(st.lists(st.sampled_from("abcde"), unique=True))
    required, star = draw(st.integers(0, 5)), draw(st.integers(0, 9))
    defaults = st.sampled_from([None, 1, -1.5, "x, y", "'", (1, 2), [], True, "（#"])
    kinds = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    return inspect.Signature(
        inspect.Parameter(
            name, kinds[n >= star], **({} if n < required else {"default": draw(defaults)})
        )
        for n, name in enumerate(names)
    )


def callee(signature):
    return Callee(
        tuple(
            Parameter(p.name, p.kind.name, None if p.default is p.empty else encode(p.default))
            for p in signature.parameters.values()
        )
    )


@given(signatures())
def test_a_signature_that_python_wrote_is_read_and_found_right(signature):
    written, live = parse_signature(str(signature)), callee(signature)
    assert [(str(p), p.kind) for p in written.parameters] == [
        (str(p), p.kind) for p in live.parameters
    ]
    assert (written.slips, compare_signature(written, [live], (), partial=False)[1]) == ([], [])


@given(signatures(), st.sampled_from(["{}", "*{}*", "**{}**", "`{}`", "<em>{}</em>"]))
def test_a_title_says_the_same_whatever_its_parameters_wear(signature, dress):
    pieces = [str(parameter) for parameter in signature.parameters.values()]
    title = "lib.f({}, *args, **kwargs)".format
    assert undressed(title(", ".join(map(dress.format, pieces)))) == title(", ".join(pieces))


@given(signatures().map(str) | soup(*SIGNATURE).map("({}".format), signatures())
def test_any_signature_is_rewritten_to_a_right_one_or_refused(text, signature):
    assume(text.isprintable() or "\n" in text)
    text = re.sub("[\r\ud800-\udfff]", "", text).strip()
    file = SourceFile(Path("page"), f"f{text}".encode(), "utf-8")
    question = Question(Claim("function", "page", 1, ("f",), text), parse_signature(text))
    with suppress(Refusal):
        edit = rewrite(file, question, [callee(signature)], (), guess=False)
        result = parse_signature(file.text_after([edit])[1:])
        assert edit.start == 1
        assert (
            result.slips,
            compare_signature(result, [callee(signature)], (), partial=False)[1],
        ) == ([], [])


@given(
    soup("1", "9", "**", "-", "(", ")", "<<", "/", "0", ".", "e", "[", "]", ",", "'", "float("),
    st.integers(-9, 9),
)
def test_a_default_is_folded_as_python_would(text, live):
    verdict = agrees(text, encode(live), {})
    with suppress(Exception):
        assert verdict == (ast.literal_eval(text) == live) or not text.lstrip("-").isdigit()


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


HTML = soup(
    "<p>",
    "</p>",
    "a",
    "b",
    " ",
    "\n",
    "中",
    "&amp;",
    "<img src='x'>",
    "<!-- c -->",
    "<svg>",
    "</svg>",
    "<pre>",
    noise=False,
)


@given(HTML, HTML)
def test_marking_only_adds_marks(before, after):
    marked = mark(before, after)
    assert [re.sub("</?(ins|del)[^>]*>", "", side) for side in marked[:2]] == [before, after]
    assert mark(before, before).places == 0
