import pytest

from sphinx_copyfrom.examples.difference import draw
from sphinx_copyfrom.examples.hints import mismatch_hint
from sphinx_copyfrom.examples.matching import compare
from sphinx_copyfrom.examples.rules import Rules

MATCHES = [
    ("array([0.10844935], dtype=float32)", "array([0.10844942], dtype=float32)"),
    ("0.3", "0.30000000000000004"),
    ("[9., 3.]", "[ 9., 3.]"),
    ("61610", "np.int64(61610)"),
    ("np.float64(1.5)", "1.5"),
    ("[True, 'a)']", "[np.True_, np.str_('a)')]"),
    ("(1+2j)", "np.complex128(1+2j)"),
    ("0.108449", "np.float32(0.1084494)"),
    ("[1.+2.j]", "[1. +2.0000000000001j]"),
    ("array([1, 2], dtype=float32)", "array([1., 2.], dtype=float32)"),
    ("0.0", "-0.0"),
    ("array([1., 0.])", "array([1.0e+00, 1.2e-16])"),
    ("[1e-08, 0.5]", "[0.00000001, 0.50000000]"),
    ("P(a=1,\n  b=2)", "P(a=1, b=2)"),
    ("[[1 2]\n [3 4]]", "[[ 1  2]\n [ 3  4]]"),
    ("{'a': 1,\n 'b': 2}", "{'a': 1, 'b': 2}"),
    ("<Box of 2\n items>", "<Box of 2 items>"),
    ("a\nb", "\na  \nb\n"),
    ("1650000000.1", "1650000000.1000001"),
    ("1.23456789012e+20", "1.2345678901234e+20"),
    ("a\n<BLANKLINE>\nb", "a\n\nb"),
    ("a\n<BLANKLINE> \t\r\nb", "a\n\nb"),
    ("[1, ..., 4]", "[1, 2, 3, 4]"),
    ("<Thing at 0x...>", "<Thing at 0x7f12ab>"),
    ("0.33...", "0.3333333"),
    ("[0.3, 0x..., ...ing]", "[0.30000000000000004, 0xff, thing]"),
    ("start\n...\nend", "start\nend"),
    ("[1, ..., 9]", "[1, ..., 9]"),
    ("损失为0.3", "损失为0.30000000000000004"),
    ("1.001 float16", "1.0015 float16"),
    ("1.0 bfloat16", "1.01 bfloat16"),
    ("[nan inf]", "[nan  inf]"),
    ("1", "True"),
    ("(np.float32(1.5), 2)", "(np.float32(1.5), np.int64(2))"),
    ("[{'b', 'a'}, {2, 1}]", "[{'a', 'b'}, {1, 2}]"),
    ("array([0, ..., 9])", "array([0, ..., 9], shape=(2000,))"),
    ("P(a,\n  wo...rd)", "P(a, wonderful-rd)"),
]
MISMATCHES = [
    ("4", "4.0", "4"),
    ("[4.0, 5]", "[4, 5]", "4.0"),
    ("array([4, 5])", "array([4., 5.])", "4"),
    ("Django 4.2", "Django 4.20", "4.2"),
    ("(Django 4.2, LTS)", "(Django 4.20, LTS)", "4.2"),
    ("€9.90", "€9.9", "9.90"),
    ("250.0", "2.5e+02", "250.0"),
    ("1650000000.0", "1650000001.0", "1650000000.0"),
    ("1650000000000.0", "1650000000001.0", "1650000000000.0"),
    ("0.0", "1.6e-19", "0.0"),
    ("Test(t=9.5, p=4.1e-12)", "Test(t=9.5, p=2.3e-16)", "4.1e-12"),
    ("[9.5, 0.0]", "[9.5, 2.3e-16]", "0.0"),
    ("array([0.])", "array([1.6e-19])", "0."),
    ("x:\n  y: 1\n  z: 2", "x:\n  y: 1\nz: 2", "z"),
    ("x:\n  ...\n  z: 2", "x:\n  y: 1\nz: 2", "z"),
    ("-1", "- 1", "-1"),
    ("1 2\n3", "1\n2 3", "2"),
    ("[1, 2] [3, 4]", "[1, 2]\n[3, 4]", "["),
    ("a\nb", "a\n\nb", "b"),
    ("42", "   42", "42"),
    ("[ok  ]", "[  ok]", "ok"),
    ("(one two\nthree)", "(one\ntwo three)", "two"),
    ('{"k": [1, 2]}', '{"k":[1,2]}', "["),
    ("1000000", "1000001", "1000000"),
    ("[1000000] float32", "[1000001] float32", "1000000"),
    ("1234567.89", "1234577.89", "1234567.89"),
    ("1e-07", "9e-07", "1e-07"),
    ("dtype=int32", "dtype=int64", "int32"),
    ("(3, 200)", "[3, 200]", "("),
    ("1 2", "12", "1"),
    ("a b", "ab", "a"),
    ("0.10844935", "0.10844942", "0.10844935"),
    ("1.0 float16", "1.01 float16", "1.0"),
    ("1.5", "-1.5", "1.5"),
    ("1.2.3", "1.2.30", "1.2.3"),
    ("1.10.0", "1.1.0", "1.10.0"),
    ("v1.10", "v1.1", "v1.10"),
    ("12:05", "12:5", "05"),
    ("1.0", "1e999", "1.0"),
    ("inf", "-inf", "inf"),
    ("1.0", "nan", "1.0"),
    ("' a'", "'a'", "a"),
    ("'a b'", "'a  b'", "b"),
    ("'3.1'", "'3.10'", "3.1"),
    ("'0.3'", "'0.30000000000000004'", "0.3"),
    ("'1.5'", "'np.float64(1.5)'", "1.5"),
    ("(np.float64(1.5), 2)", "(np.float32(1.5), np.int64(2))", "np.float64"),
    ("[np.int8(1), ...]", "[np.int16(1), np.int16(2)]", "np.int8"),
    ("np.int32(1)", "np.int64(1)", "np.int32"),
    ("[1, ..., 5]", "[1, 2, 3, 4]", "5"),
    ("a ... a", "a", "a"),
    ("a ... b ... c", "a x c", "b"),
    ("[1, 2]", "[1, 2] 3", ""),
    ("1", "", "1"),
    ("1" * 30, "1" * 29 + "2", "1" * 30),
]


@pytest.mark.parametrize(("expected", "actual"), MATCHES)
def test_matches(expected, actual):
    assert compare(expected, actual + "\n", Rules()) is None


@pytest.mark.parametrize(("expected", "actual", "token"), MISMATCHES)
def test_mismatch_names_the_token(expected, actual, token):
    difference = compare(expected, actual + "\n", Rules())
    assert difference.expected[slice(*difference.expected_span)] == token


@pytest.mark.parametrize(
    ("expected", "actual", "rules", "matches"),
    [
        ("0.3", "0.30000000000000004", Rules(0), False),
        ("1.0 float32", "1.00 float32", Rules(0), False),
        ("[1.0]", "[ 1.0]", Rules(0), True),
        ("100.0", "100.9", Rules(1e-2), True),
        ("100.0", "101.2", Rules(1e-2), False),
        ("[0.001, 0.0]", "[0.001, 0.0000009]", Rules(1e-2), True),
        ("[0.001, 0.0]", "[0.001, 0.0000011]", Rules(1e-2), False),
        ("[500.0, 0.0]", "[500.0, 0.0011]", Rules(1e-2), False),
        ("on gpu:0", "on cpu", Rules(rewrite={r"[cg]pu(:\d)?": "any"}), True),
        ("a ...", "a b", Rules(flags=frozenset({"-ELLIPSIS"})), False),
        ("a b", "a  b", Rules(flags=frozenset({"-NORMALIZE_WHITESPACE"})), False),
        ("'a b'", "'a  b'", Rules(flags=frozenset({"+NORMALIZE_WHITESPACE"})), True),
        ("{1, 2}", "{1, 3}", Rules(), False),
        ("{1: 2, 3: 4}", "{3: 2, 1: 4}", Rules(), False),
        ("'{1, 2}'", "'{2, 1}'", Rules(), False),
        ("array([0, ..., 9], shape=(3000,))", "array([0, ..., 9], shape=(2000,))", Rules(), False),
        ("3.14", "3.1415", Rules(flags=("+NUMBER",)), True),
        ("3.14", "3.16", Rules(flags=("+NUMBER",)), False),
        ("0.333333", "0.33333333333", Rules(flags=("+FLOAT_CMP",)), True),
        ("0.33", "0.33333333333", Rules(flags=("+FLOAT_CMP",)), False),
        ("u'a'", "'a'", Rules(flags=("+ALLOW_UNICODE",)), True),
        ("b'a'", "'a'", Rules(flags=("+ALLOW_BYTES",)), True),
        ("b'a'", "'a'", Rules(), False),
        ("1", "True", Rules(flags=frozenset({"+DONT_ACCEPT_TRUE_FOR_1"})), False),
        ("a\n<BLANKLINE>\nb", "a\n\nb", Rules(flags=frozenset({"+DONT_ACCEPT_BLANKLINE"})), False),
    ],
)
def test_rules(expected, actual, rules, matches):
    assert (compare(expected, actual, rules) is None) == matches


def test_diff_marks_the_wrong_token_and_not_a_close_number():
    difference = compare("[0.3, 好 int32]", "[0.30000000000000004, 好 int64]", Rules())
    assert draw(difference, "docstring").split("\n")[2:] == [
        "- [0.3, 好 int32]",
        "?          ^^^^^",
        "+ [0.30000000000000004, 好 int64]",
        "?                          ^^^^^",
    ]


def test_diff_of_long_output_is_short_and_keeps_the_token():
    lines = ["0 " * 500 + "end"] * 300
    changed = [*lines[:150], "0 " * 400 + "7 " + "0 " * 99 + "end", *lines[151:]]
    drawn = draw(compare("\n".join(lines), "\n".join(changed), Rules()), "docstring").split("\n")
    assert len(drawn) < 30
    mark = [number for number, line in enumerate(drawn) if line.startswith("?")][-1]
    assert drawn[mark - 1][drawn[mark].index("^")] == "7"


@pytest.mark.parametrize(
    ("written", "matches"),
    [
        ("0.", True),
        ("3.09e-17", True),
        ("-1.7761e-33", True),
        ("-2.7761e-33", False),
        ("1.7764e-33", False),
        ("-2.7764e-33", False),
        ("-1.7764e-30", False),
    ],
)
def test_a_tiny_number_may_be_noise_but_no_slip(written, matches):
    assert (
        compare(f"array([1., {written}])", "array([1., -1.7764e-33])", Rules()) is None
    ) == matches


@pytest.mark.parametrize(
    ("tool", "expected", "actual", "asked", "matches"),
    [
        ("doctest", "{2, 1}", "{1, 2}", {}, False),
        ("doctest", "1.5", "np.float64(1.5)", {}, False),
        ("doctest", "0.3", "0.30000000000000004", {}, False),
        ("doctest", "[0.3, 1]", "[0.30000000000000004, 1]", {"tolerance": 1e-9}, True),
        ("doctest", "[0.3,  1]", "[0.30000000000000004, 1]", {"tolerance": 1e-9}, False),
        ("doctest", "0.3", "0.30000000000000004 ", {"tolerance": 1e-9}, False),
        ("doctest", "0.3 ...", "0.30000000000000004 a", {"tolerance": 1e-9}, False),
        ("doctest", "1.0 float16", "1.0005 float16", {"tolerance": 1e-9}, False),
        ("doctest", "2", "2.0", {"tolerance": 0.1}, False),
        ("doctest", "0.500", "0.5", {"tolerance": 1e-3}, True),
        ("doctest", "Django 4.2", "Django 4.20", {"tolerance": 1e-3}, False),
        ("doctest", "pi is '3.14'", "pi is '3.14159'", {"flags": ["+NUMBER"]}, True),
        ("doctest", "[3.14,  1]", "[3.14159, 1]", {"flags": ["+NUMBER"]}, False),
        ("doctest", "3", "3.0", {"flags": ["+NUMBER"]}, False),
        ("doctest", "u'a'", "'a'", {"flags": ["+ALLOW_UNICODE"]}, True),
        ("doctest", "id 1", "id 2", {"rewrite": {r"\d": "n"}}, True),
        ("doctest", "a", "a ", {}, False),
        ("sybil", "a", "a ", {}, True),
        ("sybil", "a", "a ", {"flags": ["+KEEP_TRAILING_WHITESPACE"]}, False),
        ("sybil", "a       b", "a\tb", {}, True),
        ("sybil", "a ...", "a", {"flags": ["+ELLIPSIS"]}, True),
        ("xdoctest", "[ ... ]", "[1]", {"flags": ["+ELLIPSIS"]}, True),
        ("xdoctest", "[1,2]", "[1, 2]", {"flags": ["+IGNORE_WHITESPACE"]}, True),
    ],
)
def test_a_tool_allows_only_what_is_asked_for(tool, expected, actual, asked, matches):
    assert (compare(expected, f"{actual}\n", Rules(tool=tool, **asked)) is None) == matches


@pytest.mark.parametrize(
    ("tool", "expected", "actual", "words"),
    [
        ("doctest", "[1, ...]", "[1, 2]", "only with # doctest: +ELLIPSIS"),
        ("doctest", "1", "2", "write ... and # doctest: +ELLIPSIS for"),
        (None, "1", "2", "write ... for"),
        ("doctest", "a", "a ", "at the end of a line"),
        ("doctest", "[1,  2]", "[1, 2]", "+NORMALIZE_WHITESPACE"),
        (None, "a b", "a\nb", "+NORMALIZE_WHITESPACE"),
        ("doctest", "0.3", "0.30000000000000004", "+NUMBER"),
        ("doctest", "0.30004", "0.3", "+TOLERANCE"),
    ],
)
def test_the_hint_names_the_flag_that_would_help(tool, expected, actual, words):
    rules = Rules(tool=tool)
    assert words in mismatch_hint(compare(expected, actual, rules), rules, "page")
