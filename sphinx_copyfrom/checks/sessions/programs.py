"""Split one block into statements, in the way that the settings ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from ...core.settings.schema import Settings
from ...examples.directives import Options, read_directives
from ...examples.doctest_lines import without_prose
from ...examples.lines import has_prompts, is_directive
from ...examples.output_comments import find_output_comments
from ...examples.statements import Program, Statement, parse, parse_as_doctest
from ...sources.document import CodeBlock, PageBlock
from .kinds import kind_of
from .skipping import sphinx_condition


def program_of(
    block: CodeBlock, flags: Sequence[str], settings: Settings, *, is_copied: bool = False
) -> Program:
    """`flags` are those that an earlier block left on."""
    lines = block.dedented
    options = " ".join([*flags, block.attribute("options") or ""])
    if is_script(block, settings):
        is_compared = settings.output_comments and block.attribute("test") != "no-print-intercept"
        # A directive is about one statement, and a copied script's statements are counted.
        has_directives = any(is_directive("".join(line.partition("#")[1:])) for line in lines)
        if not is_compared and kind_of(block) != "testcode" and (is_copied or has_directives):
            return parse(lines, options)
        comments = tuple(find_output_comments(lines)) if is_compared else ()
        return Program((replace(whole(block), comments=comments, shows_prints=is_compared),))
    if not settings.strict_prompts:
        return parse(without_prose(lines) if kind_of(block) == "text" else lines, options)
    # Sphinx gets a reST page from docutils, which strips the end of each line.
    is_rest_page = isinstance(block, PageBlock) and not block.location.path.endswith(".md")
    ends = () if is_rest_page and settings.like in (None, "sphinx-doctest") else block.line_ends
    return parse_as_doctest(lines, ends, options)


def is_script(block: CodeBlock, settings: Settings) -> bool:
    """To every tool but Sphinx, prompts in a `testsetup` are ordinary prompts."""
    if block.directive in ("testsetup", "testcleanup") and settings.like == "sphinx-doctest":
        return True
    if kind_of(block) == "text":
        return False
    return kind_of(block) == "testcode" or not has_prompts(block.dedented)


def whole(block: CodeBlock) -> Statement:
    return Statement(0, "\n".join(block.dedented), Options(), is_whole=True, echo=False)


def with_outputs(code: Statement, outputs: Sequence[CodeBlock]) -> Iterator[Statement]:
    """A testcode block, once for each testoutput that may apply. The last one not skipped wins."""
    taken = [code.skip_if] if code.skip_if else []
    for output in reversed(outputs):
        flags = f"{output.attribute('options') or ''} +DONT_ACCEPT_BLANKLINE"
        options = reduce(Options.after, read_directives(f"# doctest: {flags}"), code.options)
        skipif = output.attribute("skipif")
        condition = sphinx_condition(skipif) if skipif else ""
        skip_if = " or ".join([*taken, *filter(None, [condition])])
        yield replace(
            code, expected=output.text, options=options, comparing=options, skip_if=skip_if
        )
        if not condition:
            return
        taken.append(f"not {condition}")
    yield replace(code, expected="", skip_if=" or ".join(taken))
