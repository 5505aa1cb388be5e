"""Guessing a name among very many."""

import pytest

from sphinx_copyfrom.worker.inspection.spelling import closest

NAMES = [f"{verb}_{number}" for verb in ("clear", "grad", "load") for number in range(1000)]


@pytest.mark.parametrize(
    ("word", "meant"),
    [("clear_gradients", "clear_grad"), ("laod_123", "load_123"), ("ReLu", "ReLU"), ("zzz", None)],
)
def test_among_thousands(word, meant):
    assert closest(word, [*NAMES, "clear_grad", "ReLU"]) == meant
