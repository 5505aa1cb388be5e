"""`fix` mends punctuation, and names and keywords that have one clear meaning."""

import pytest
from support import dedent

from sphinx_copyfrom.worker.inspection.spelling import slip_of

LIBRARY = """
    def scale(x, factor=2): pass
    class Adam:
        def step(self, loss): pass
    class nn:
        class Linear: pass
"""
PAGE = """
    Use lib.scalle
    ==============

    +-----------------+
    | lib.nn.linear   |
    +-----------------+

    lib.rescale, lib.nn.Conv, lib.NN.gone

    .. code-block:: python

       from lib import adam
       y = lib.scale(1，2)  # a，b
       y = lib.Adam().step(Loss=1); lib.scale(1, fator=2)

    >>> lib.scale(1, factor_of=2)
"""
SAFE = {
    "scalle\n=": "scale\n",
    "linear": "Linear",
    "1，2": "1,2",
    "Loss": "loss",
    "fator": "factor",
}
BOOK = '{"cells": [{"cell_type": "code", "source": "lib.adam()"}]}'


def test_certain_repairs_and_then_guesses(site):
    site.library(LIBRARY)
    site.settings("packages = ['lib']")
    text = dedent(PAGE)
    page = site.write("docs/a.rst", text.replace("\n", "\r\n").encode())
    site.write("docs/b.ipynb", BOOK)
    done = site.cli("fix", "--usage")
    for old, new in SAFE.items():
        text = text.replace(old, new)
    assert page.read_bytes() == text.replace("\n", "\r\n").encode()
    assert (done.returncode, site.read("docs/b.ipynb")) == (1, BOOK)
    assert "lib.scale is only a guess" in done.stdout
    assert "notebooks are not edited" in done.stdout
    site.cli("fix", "--usage", "--unsafe")
    guessed = text.replace("rescale", "scale").replace("factor_of", "factor")
    assert site.read("docs/a.rst") == guessed


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("ReLu", "ReLU"),
        ("maxpool", "max_pool"),
        ("exlusive", "exclusive"),
        ("exclusiev", "exclusive"),
        ("scatter_", None),
        ("loads", None),
        ("iscatter", None),
        ("conv3d", None),
        ("LINEAR", None),
    ],
)
def test_what_is_a_mere_slip(word, meant):
    known = ["ReLU", "max_pool", "exclusive", "scatter", "load", "conv2d", "Linear", "linear"]
    assert slip_of(word, known) == meant
