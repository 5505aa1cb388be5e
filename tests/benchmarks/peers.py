"""The other ways to run the same examples."""

import json
import os
import re
import sys
import textwrap
from pathlib import Path

from .timing import module, row, timed

SAMPLE = 60
LIMIT_SECONDS = 150


def fresh_interpreters(python, scripts, scratch, env):
    sample = scripts[:: len(scripts) // SAMPLE][:SAMPLE]
    spent = sum(timed(python, "-c", s, cwd=scratch, env=env, limit=60).seconds for s in sample)
    seconds = spent / len(sample) * len(scripts)
    scaled = f"a sample of {len(sample)}, scaled to {len(scripts):,}"
    row("A fresh interpreter per example, in turn", seconds, scaled)
    return seconds


def bare_forks(python, package, scripts, scratch, env):
    (scratch / "scripts.json").write_text(json.dumps(scripts))
    loop = Path(__file__).with_name("bare_forks.py")
    run = timed(python, loop, package, "scripts.json", os.cpu_count(), cwd=scratch, env=env)
    assert run.status == 0, run.output
    row("A bare fork per example, on every core", run.seconds, "compares nothing")
    return run.seconds


def doctest_runners(groups, setup, scratch, env):
    """Each group of examples becomes one module, and one page for Sphinx."""
    package, pages = scratch / "peer_examples", scratch / "peer_pages"
    package.mkdir()
    pages.mkdir()
    (package / "__init__.py").write_text("")
    (pages / "conf.py").write_text(
        f"extensions = ['sphinx.ext.doctest']\ndoctest_global_setup = {setup!r}"
    )
    (pages / "index.rst").write_text("Index\n=====\n")
    for number, examples in enumerate(groups):
        docstrings = (f"Example:\n{textwrap.indent(example, '    ')}\n" for example in examples)
        functions = (f"def f{n}():\n    {_literal(text)}\n" for n, text in enumerate(docstrings))
        (package / f"m{number:04}.py").write_text(f"{setup}\n" + "".join(functions), "utf-8")
        blocks = (f".. doctest::\n\n{textwrap.indent(example, '   ')}\n\n" for example in examples)
        (pages / f"p{number:04}.rst").write_text(":orphan:\n\n" + "".join(blocks), "utf-8")
    pytest = ["-q", "--tb=no", "-p", "no:xdoctest", "--continue-on-collection-errors"]
    runners = {
        "xdoctest": (["xdoctest", package, "all", "--verbose=1", "--nocolor"], r"=== (\d.*) in "),
        "`pytest --doctest-modules`": (
            ["pytest", *pytest, "--doctest-modules", package],
            r"\n(\d.*) in ",
        ),
        "`sphinx.ext.doctest`": (
            ["sphinx", "-b", "doctest", pages, scratch / "peer_out"],
            r"(\d+ tests?\s+\d+ failures?) in tests",
        ),
    }
    for name, (command, summary) in runners.items():
        run = module(*command, cwd=scratch, env=env, limit=LIMIT_SECONDS)
        found = re.findall(summary, run.output)
        stopped = "stopped for its use of memory" if run.greedy else "stopped unfinished"
        ending = stopped if run.status is None else f"died with status {run.status}"
        row(
            f"{name}, in one process",
            run.seconds,
            re.sub(r"\s{2,}", ", ", found[-1]) if found else ending,
        )


def _literal(text):
    body = textwrap.indent(text, "    ").replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""\n{body}    """'


def site_packages(python):
    """Lets a peer, which runs in our interpreter, import a library from another environment."""
    run = timed(
        python, "-c", "import site, sys; print(site.getsitepackages()[0], *sys.version_info[:2])"
    )
    folder, *version = run.output.rsplit(maxsplit=2)
    assert tuple(map(int, version)) == sys.version_info[:2]
    return folder
