"""When two failures are the same one."""

import os
import tempfile

import pytest

from sphinx_copyfrom.preview.pulls.failure_text import steady

TRACEBACK = "Traceback (most recent call last):\n  lib.py:3\n    {}\n  {}, in f\n    raise E\nE: no"


def temporary(name):
    return repr(os.path.join(tempfile.gettempdir(), name, "data.txt"))


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("<Box at 0x7f01a2b3c4d0>", "<Box at 0x55aa01>", True),
        ("docstring of f, line 3: x", "docstring of f, line 14: x", True),
        ("see docs/a.rst:3", "see docs/a.rst:30", True),
        ("(src/lib/a.py)", "(/envs/1/site-packages/lib/a.py)", True),
        (temporary("a1"), temporary("b2"), True),
        ("at 2026-01-02T03:04:05.678", "at 2026-01-03T13:14:15.1", True),
        ("datetime.datetime(2026, 1, 2, 3)", "datetime.datetime(2026, 1, 2, 4)", True),
        ("+ 1798513567.25\n?   ^^^^^", "+ 1798513599.125\n?   ^^^^^^", True),
        ("took 0.31 s", "took 12ms", True),
        (TRACEBACK.format("f()", "a.py:1"), TRACEBACK.format("f()", "b.py:9"), True),
        (TRACEBACK.format("f()", "a.py:1"), TRACEBACK.format("g()", "a.py:1"), False),
        ("+ 3", "+ 4", False),
        ("+ 0xff", "+ 0xfe", False),
        ("+ 0.1234567890", "+ 0.1234567891", False),
        ("+ {'a':1}", "+ {'a':2}", False),
        ("3 samples", "4 samples", False),
        ("no file data/tmp/a", "no file data/tmp/b", False),
    ],
)
def test_only_what_varies_between_runs_is_ignored(one, other, is_same):
    assert (steady(one) == steady(other)) == is_same
