"""A generated library of trivial examples, where only overhead counts."""

import shutil
import sys

from . import peers as others
from .timing import check, row, table

SMALL, LARGE = 2_000, 20_000
PER_MODULE, PER_PAGE = 100, 10


def example(number):
    name = f"m{number // PER_MODULE}"
    return f">>> from gen import {name}\n>>> {name}.f{number}(1)\n{number + 1}"


def generate(root, count, claims):
    package, docs = root / "src/gen", root / "docs"
    package.mkdir(parents=True)
    docs.mkdir()
    (package / "__init__.py").write_text("")
    (docs / "copyfrom.toml").write_text(f'path = ["../src"]\nclaims = {str(claims).lower()}')
    for first in range(0, count, PER_MODULE):
        functions = (
            f'def f{n}(a):\n    """Add.\n\n{example(n)}\n"""\n    return a + {n}\n\n'
            for n in range(first, first + PER_MODULE)
        )
        (package / f"m{first // PER_MODULE}.py").write_text("".join(functions))
    for first in range(0, count, PER_PAGE):
        lines = (
            f"COPY-FROM: gen.m{n // PER_MODULE}.f{n}\n\n" for n in range(first, first + PER_PAGE)
        )
        (docs / f"p{first}.rst").write_text("Title\n=====\n\n" + "".join(lines))
    return docs


def cold(docs, *flags, **how):
    shutil.rmtree(docs / ".copyfrom_cache", ignore_errors=True)
    run, references = check(docs, *flags, **how)
    assert run.status == 0, run.output
    return run, references


def measure(scratch, peers, claims):
    docs = generate(scratch / "small", SMALL, claims)
    env = {"PYTHONPATH": str(scratch / "small/src")}
    table(f"{SMALL:,} generated examples")
    resolving = cold(docs, "--no-run", "--jobs=1")[0].seconds
    serial = cold(docs, "--jobs=1")[0].seconds
    each = (serial - resolving) / SMALL * 1000
    row("`check --jobs 1`, cold", serial, f"{each:.1f} ms an example more than `--no-run`")
    small, references = cold(docs, memory=True)
    assert [reference["verdict"] for reference in references] == ["passed"] * SMALL
    row("`check`, cold", small.seconds, f"{small.megabytes:.0f} MB")
    row("`check`, unchanged", check(docs)[0].seconds)
    large = cold(generate(scratch / "large", LARGE, claims), memory=True)[0]
    growth = f"{large.seconds / small.seconds:.1f}× the time, {large.megabytes:.0f} MB"
    row(f"`check` of {LARGE:,}, cold", large.seconds, growth)
    examples = [example(number) for number in range(SMALL)]
    scripts = [text.replace(">>> ", "") for text in examples]
    others.fresh_interpreters(sys.executable, scripts, scratch, env)
    bare = others.bare_forks(sys.executable, "gen", scripts, scratch, env)
    row("`check`, cold, beside that", small.seconds, f"{small.seconds / bare:.1f}× bare forks")
    if peers:
        groups = [examples[first : first + PER_MODULE] for first in range(0, SMALL, PER_MODULE)]
        others.doctest_runners(groups, "", scratch, env)
