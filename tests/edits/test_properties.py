"""Each edit is idempotent, and touches nothing outside its span."""

import codecs
import os
import random
import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import function

from sphinx_copyfrom.edits.files import Refusal, encoded, open_for_editing
from sphinx_copyfrom.sources.source import Edit, Source

SEEDS = range(int(os.environ.get("COPYFROM_SEEDS", 1)))
ENCODINGS = [
    ("utf-8-sig", b"", "utf-8"),
    ("utf-8-sig", codecs.BOM_UTF8, "utf-8"),
    ("utf-16", codecs.BOM_UTF16_BE, "utf-16-be"),
    ("utf-16", codecs.BOM_UTF16_LE, "utf-16-le"),
    ("gbk", b"", "gbk"),
]
LINE = st.tuples(st.text("a 中\t\f", min_size=1), st.sampled_from(["\n", "\r\n", "\r"]))


@given(st.lists(LINE, min_size=1), st.sampled_from(ENCODINGS), st.data())
def test_every_other_byte_is_kept(lines, encoding, data):
    declared, mark, codec = encoding

    def as_bytes():
        return mark + "".join(text + end for text, end in lines).encode(codec)

    file = open_for_editing(Path("page"), as_bytes(), declared)
    edits = []
    for index in data.draw(st.sets(st.integers(0, len(lines) - 1))):
        edits.append(file.replace_lines(index + 1, index + 1, ["文", "b"]))
        lines[index] = f"文{lines[index][1]}b", lines[index][1]
    assert file.data_after(edits) == as_bytes()


def test_saving_keeps_permissions_and_links(site):
    real = site.write("real.rst", ".. py:function:: lib.f(x):")
    real.chmod(0o640)
    (site.docs / "link.rst").symlink_to(real)
    site.library("def f(x): pass")
    site.settings("packages = ['lib']\nusage = false")
    site.cli("fix")
    assert (real.read_text(), real.stat().st_mode & 0o777) == (".. py:function:: lib.f(x)", 0o640)
    assert (site.docs / "link.rst").is_symlink()
    assert sorted(os.listdir(site.root)) == ["docs", "real.rst", "src"]


def test_an_encoding_that_would_alter_or_refuse_text():
    with pytest.raises(Refusal, match="would change other bytes"):
        open_for_editing(Path("page"), b"\x87\x90", "cp932")
    with pytest.raises(Refusal, match="latin-1 has no '中'"):
        encoded(Source(Path("page"), b"a", "latin-1"), [Edit(0, 1, "中")])


def damaged(chance, parameters):
    written = [p for p in parameters if chance.random() < 0.85]
    written = [chance.choice([p, p, p, f"z{p}", re.sub("=.*", "=77", p)]) for p in written]
    if chance.random() < 0.3:
        chance.shuffle(written)
    return f"({chance.choice([', ', ',', '，', ',, ']).join([*written, 'unheard_of=0'])}){chance.choice(['', ':'])}"


def cases(command, chance, name, is_rest):
    """The source of a function, and the part of a page or of that source which may change."""
    value = chance.choice(["[1, 2]", "'a\\tb'", "'中'", "print('a\\n\\nb')", "'\"'", "1.5"])
    code = f">>> import lib\n>>> lib.{name}()\n>>> {value}"
    if command == "update":
        return function(name, f"{code}\n⟦stale⟧\n>>> 1\n1"), f"COPY-FROM: lib.{name}"
    if command == "expand":
        return function(name, code), chance.choice(["", "- ", "1. "]) + f"⟦COPY-FROM: lib.{name}⟧"
    if command == "migrate":
        directive = f".. code-block:: python\n\n{textwrap.indent(code, ' ' * chance.randint(1, 5))}"
        return function(name, code), f"⟦{directive}⟧" if is_rest else f"⟦```python\n{code}\n```⟧"
    defaults = ["None", "1e-08", "'a, b'", "(1, 2)", "[]", "True"]
    parameters = [
        "first",
        *(
            f"{word}={chance.choice(defaults)}"
            for word in chance.sample(["axis", "dtype", "out", "lambda_"], 3)
        ),
    ]
    signature = damaged(chance, parameters)
    page = (
        f".. py:function:: lib.{name}⟦{signature}⟧" if is_rest else f"## `lib.{name}⟦{signature}⟧`"
    )
    return f"def {name}({', '.join(parameters)}): pass\n", page


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("command", ["fix", "migrate", "update", "expand"])
@pytest.mark.slow
def test_a_command_on_random_files(site, command, seed):
    chance, templates = random.Random(seed), {"src/lib/__init__.py": ""}
    for number in range(4 if command == "update" else 20):
        suffix, parts = chance.choice(["rst", "md"]), []
        for name in (f"f{number}a", f"f{number}b"):
            source, part = cases(command, chance, name, suffix == "rst")
            templates["src/lib/__init__.py"] += source
            parts += [chance.choice(["Words.  ", "中文，标点。", "A\ttab", "lib.f(x):"]), part]
        templates[f"docs/{number}.{suffix}"] = "\n\n".join(parts) + chance.choice(
            ["", "\n", "\n\n\n"]
        )
    for name, text in templates.items():
        templates[name] = chance.choice(["", "\ufeff"]) + text.replace(
            "\n", chance.choice(["\n", "\r\n"])
        )
        site.write(name, re.sub("[⟦⟧]", "", templates[name]).encode())
    site.settings("packages = ['lib']\nusage = false")
    site.conf()
    flags = {"expand": ["--in-place"], "fix": ["--unsafe"]}.get(command, [])

    result = site.cli(command, *flags)

    assert result.returncode == 0, result.stdout + result.stderr
    for name, template in templates.items():
        pieces = re.split("[⟦⟧]", template)
        match = re.fullmatch(
            "(.+?)".join(map(re.escape, pieces[::2])),
            (site.root / name).read_bytes().decode(),
            re.S,
        )
        assert match, name
        assert all(old != new for old, new in zip(pieces[1::2], match.groups(), strict=True)), name
    assert site.cli(command, "--diff").stdout == ""
    assert set(site.check(claims=True).rules) <= {"inline-copy"}
