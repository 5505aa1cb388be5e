"""Which lines below a prompt may `update` replace?"""

import pytest

from sphinx_copyfrom.edits.prose import drops_prose

PROSE = [
    "See :func:`other`.",
    ":rtype: int",
    ":raises ValueError:",
    "https://example.org/paper.pdf",
    "This always returns one.",
    "It doesn't change, and isn't cached",
    "Returns:",
    "-----",
    ".. versionadded:: 2.0",
    "(see above)",
    "@param x",
    "Done.",
    "see also",
    "Notes",
    "总是返回一。",
    "Всегда один",
    "x (int): the size",
    "- a bullet",
    "[1] Smith et al., 2019",
]


@pytest.mark.parametrize("line", PROSE)
def test_prose_is_kept_wherever_it_stands(line):
    assert drops_prose(["2", line], ["1"])
    assert drops_prose(["0", line], ["1", "2"])
    assert drops_prose([line], ["1"])
    assert drops_prose(["Loading the model", line], ["Reading a file", "All is well"])


@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        ("2 (roughly)", "1", True),
        ("2  <- the sum", "1", True),
        ("The result is 3\nThe result is rounded.", "The result is 4", True),
        ("1  # one\n2  # two", "# 3", True),
        ("8\n9", "7", False),
        ("True\nFalse", "None", False),
        ("Hello big world", "Goodbye cruel planet", False),
        ("It is done.", "Nothing was left to do.", False),
        ("'a long string.'\n'and one more'", "1", False),
        ("<Model with two layers>", "Model(2)", False),
        ("https://example.org/a", "https://example.com/b/c", False),
        ("a\nepoch 1: the loss is 0.5", "b\nepoch 1: the loss is 0.25", False),
        ("name  age\n0  Ann Lee  30\n1  Bob Roy  41", "name  age\n0  Ann Lee  30", False),
        ("Tensor(shape=[2], dtype=float32,\n[1., 2.])", "array([1., 2.])", False),
        ("0    1\ndtype: int64", "0    1.0\ndtype: float64", False),
        ("0    1\nName: a, dtype: int64", "0    1.0\nName: a, dtype: float64", False),
        ("{'a': 1,\n'b': None}", "{}", False),
    ],
)
def test_output_that_changed(old, new, is_lost):
    assert drops_prose(old.split("\n"), new.split("\n")) == is_lost
