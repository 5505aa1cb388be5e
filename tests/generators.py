"""Generators of input for the property tests. `COPYFROM_FUZZ=N` tries N inputs for each."""

import inspect

from hypothesis import strategies as st

from sphinx_copyfrom.checks.signatures.comparing import CallForm
from sphinx_copyfrom.checks.signatures.parsing import Parameter
from sphinx_copyfrom.worker.inspection.constants import parse
from sphinx_copyfrom.worker.inspection.expressions import Expression
from sphinx_copyfrom.worker.inspection.values import encode


def soup(*pieces, noise=True):
    """Text made of what a parser looks for, and a little of anything."""
    parts = st.sampled_from(pieces)
    return st.lists(
        st.one_of(parts, parts, parts, st.text(max_size=2)) if noise else parts, max_size=30
    ).map("".join)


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


def literal(value):
    """What the worker says of a default that the source spells out."""
    return encode(value, [Expression(parse(repr(value)), ())])


def call_form(signature):
    return CallForm(
        tuple(
            Parameter(p.name, p.kind.name, None if p.default is p.empty else literal(p.default))
            for p in signature.parameters.values()
        )
    )
