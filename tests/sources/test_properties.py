"""Properties of the readers of markers, pages and docstrings."""

from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from generators import CODE, signatures, soup
from hypothesis import assume, given
from hypothesis import strategies as st

from sphinx_copyfrom.examples.display import show
from sphinx_copyfrom.projects.conf import WITHOUT_SPHINX
from sphinx_copyfrom.projects.discovery import Project
from sphinx_copyfrom.sources.docstrings import find_blocks, name_to_write, pick
from sphinx_copyfrom.sources.markers import Target, mentioned_target, parse_line
from sphinx_copyfrom.sources.names import plain_text
from sphinx_copyfrom.sources.parsing import parse_text, read_tree
from sphinx_copyfrom.sources.source import Source

NAME = st.from_regex(r"[a-z_][a-z0-9_]{0,5}", fullmatch=True)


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
def test_a_page_is_read_without_error_and_its_parts_stand_in_its_text(text, markup):
    tree, source = None, Source(Path("/none/page"), text.encode(), "utf-8")
    with suppress(Exception):  # docutils and MyST are not ours, and their errors become findings
        tree = parse_text(Project(Path("/none"), WITHOUT_SPHINX), source.path, text, markup)
    assume(tree)
    document = read_tree(tree, source, "utf-8", whole=True)
    for reference in document.references:
        assert reference.object_path in source.line(reference.location.line)
    for part in (*document.references, *document.signatures, *document.code_blocks):
        _, line, column, end_line, end_column = astuple(part.location)
        assert (1, 1) <= (line, column) <= (end_line, end_column)
        assert column <= len(source.line(line)) + 1


@given(soup(".. code-block:: python", "```", "~~~", ":name: ", "Examples:", "-----", *CODE))
def test_any_docstring_gives_blocks_that_come_from_its_lines(text):
    blocks, lines = find_blocks(text), text.split("\n")
    for block in blocks:
        assert [line.strip() for line in block.lines] == [lines[n].strip() for n in block.numbers]
        name = name_to_write(blocks, block)
        assert name is None or pick(blocks, name) == [block]
        assert show(block, script=True).language


@given(signatures(), st.sampled_from(["{}", "*{}*", "**{}**", "`{}`", "<em>{}</em>"]))
def test_a_title_says_the_same_whatever_markup_its_parameters_have(signature, markup):
    pieces = [str(parameter) for parameter in signature.parameters.values()]
    title = "lib.f({}, *args, **kwargs)".format
    assert plain_text(title(", ".join(map(markup.format, pieces)))) == title(", ".join(pieces))
