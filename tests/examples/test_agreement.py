"""Generated examples, right and subtly wrong, get the verdict that doctest gives them."""

import contextlib
import doctest
import io
import os
import random
import re
import textwrap
import traceback
from pathlib import Path

import pytest
from support import Site

SEED = int(os.environ.get("COPYFROM_FUZZ", 0))
HEADER = "Traceback (most recent call last):"
SOURCES = (
    "9 / 3", "9 // 2", "0.1 + 0.2", "1 < 2", "1 > 2", "None", "x = 1", "[1.5, 2.0, -3.25]",
    "{3, 1, 2}", "{'a': 1, 'b': (2, 3)}", "'two  spaces'", "b'bytes'", "(4.25, 1.5e-17)",
    "1650000000.5", "list(range(12))", "print('release 2.10')", "print('é 梯')", "print()",
    "print('top:\\n  inner: 1\\nnext: 2')", "print('one\\n\\ntwo')", "print('\\nlate')",
    "print('end ')", "print('a\\n \\nb')", "print('a\\tb')", "print('open', end='')",
    "print('  indented')", "print('wait... done')", "print('...\\nmore')", "print('<BLANKLINE>')",
    "print('# title')", "print('[  5]')", "print(1); print(2)", "print('- 1')",
    "for n in (1, 2):\n    n", "if True:\n    print('x', 'y')", "max(1,\n    2)",
    "n = 1\nn", "1 / 0", "int('x')", "{}['key']", "raise ValueError", "raise SystemExit(0)",
    "raise ValueError('two\\n  lines')", "raise OSError(2, 'a  b')", "print('first'); [][0]",
    "import json; json.loads('')", "1 +", "unknown", "error = KeyError(1); error.add_note('why'); raise error",
)  # fmt: skip
# Each is a pattern, and what replaces one of its matches.
SLIPS = (
    (r"\.0\b", ""), (r"(?<![.\d])\d+(?![.\d])", r"\g<0>.0"), (r"\.\d+", r"\g<0>0"), (r"0\b", ""),
    (r"\d\b", "7"), (r"0000+\d", ""), (r"\d\.\de-\d+", "0.0"), ("True", "1"), ("False", "0"),
    (" ", "  "), (" +", ""), (" ", "\n"), ("\n", " "), ("(?m)^", " "), ("(?m)^ +", ""),
    ("(?m)$", " "), ("\t", "       "), (r"\w+", "..."), (r"(?s)(?<=.).+", "..."), (r"\Z", "\n..."),
    (r"\A", "...\n"), ("'", '"'), ("1, 2", "2, 1"), ("<BLANKLINE>\n", ""), (r"\Z", "\n<BLANKLINE>"),
    ("(?s).+", ""), (r"\A\Z", "None"), (r"\A", "first\n"), (r"\A", ">>> # so\n"), (r"[a-z]\b", "q"),
    ("Error", "Warning"), (r"(?s)(?<=Error): .*", ""), (r"\w+Error", r"lib.\g<0>"),
    (r"json\.decoder\.", ""), (r"(?s)\A.*\n(?=\w+Error)", ""), ("\nwhy", ""), ("most recent call", "innermost"),
)  # fmt: skip
FLAGS = (
    "+ELLIPSIS", "-ELLIPSIS", "+NORMALIZE_WHITESPACE", "+IGNORE_EXCEPTION_DETAIL", "+SKIP",
    "+DONT_ACCEPT_TRUE_FOR_1", "+DONT_ACCEPT_BLANKLINE", "+ELLIPSIS, +NORMALIZE_WHITESPACE",
)  # fmt: skip


def pasted_output(source):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(compile(f"{source}\n", "<pasted>", "single"), {})
        except BaseException as error:
            last = (line for line in traceback.format_exception_only(error) if line[0] != " ")
            return f"{HEADER}\n  ...\n{''.join(last).rstrip()}"
    return "\n".join(
        (line.strip() and line) or "<BLANKLINE>" for line in printed.getvalue().splitlines()
    )


def statement(chance):
    source = chance.choice(SOURCES)
    output = pasted_output(source)
    places = [[(m, new) for m in re.finditer(old, output)] for old, new in SLIPS]
    if chance.random() < 0.75:
        match, new = chance.choice(chance.choice([found for found in places if found]))
        output = output[: match.start()] + match.expand(new) + output[match.end() :]
    comment = f"  # doctest: {chance.choice(FLAGS)}" if chance.random() < 0.4 else ""
    first, later = chance.choices([(">>> ", "... "), (">>>", "... "), (">>> ", "...")], [60, 1, 3])[
        0
    ]
    return "\n".join(filter(None, [first + source.replace("\n", f"\n{later}") + comment, output]))


def doctest_passes(text, flags):
    try:
        test = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, "page", None, 0)
    except ValueError:
        return False
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=sum(getattr(doctest, f) for f in flags)
    )
    return not runner.run(test, out=lambda _: None).failed


def as_pages(site, texts):
    forms = ("{}\n", "Text.\n\n{}\n\nMore.\n", ".. code-block:: pycon\n\n{}\n")
    for number, text in enumerate(texts):
        form = forms[number % 3]
        text = form.format(textwrap.indent(text, " " * 8) if "::" in form else text)
        site.write(f"docs/n{number}.{'rst' if number % 5 or '::' in form else 'md'}", text.encode())


def as_docstrings(site, texts):
    for number, text in enumerate(texts):
        site.write(f"src/lib/n{number}.py", f"def f():\n    {f'Summary.{chr(10) * 2}{text}'!r}\n")
    site.settings("like = 'doctest'\npackages = ['lib']")


def as_references(site, texts):
    as_docstrings(site, texts)
    site.settings("like = 'doctest'\nrun-docstrings = false")
    for number in range(len(texts)):
        site.page(f"lib.n{number}.f", name=f"n{number}.rst")


@pytest.mark.parametrize(
    ("write", "count", "flags"),
    [
        (as_pages, 400, []),
        (as_pages, 100, ["ELLIPSIS", "IGNORE_EXCEPTION_DETAIL"]),
        (as_docstrings, 80, ["NORMALIZE_WHITESPACE"]),
        (as_references, 80, []),
    ],
)
def test_we_fail_what_doctest_fails_and_no_more(tmp_path, write, count, flags):
    site, chance = Site(tmp_path), random.Random(f"{SEED} {write.__name__} {count}")
    texts = [
        chance.choice(["\n", "\n\n"]).join([">>> 0\n0", statement(chance)][chance.randrange(2) :])
        for _ in range(count)
    ]
    write(site, texts)
    findings = site.check(like="doctest", doctest_flags=flags, cache_dir=False).findings
    failed = {int(Path(f.path).stem[1:]) for f in findings if f.severity == "error"}
    theirs = {n for n, text in enumerate(texts) if not doctest_passes(f"{text}\n", flags)}
    assert [(texts[n], n in theirs) for n in sorted(failed ^ theirs)] == []
    assert count / 4 < len(theirs) < count * 3 / 4
