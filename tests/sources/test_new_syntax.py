"""The manual's "How to add a syntax" is followed word for word, in a copy of the package."""

import os
import re
import shutil
from pathlib import Path

from support import function

import sphinx_copyfrom

DESIGN = Path(__file__).parents[2] / "docs/design.md"
BLOCK = "{{{{< python >}}}}\nassert {}\n{{{{< /python >}}}}\n"


def test_the_worked_example_runs_in_pages_and_docstrings(site):
    section = DESIGN.read_text().partition("## How to add a syntax")[2]
    blocks = dict(re.findall(r"^:caption: (\S+)\n\n(.*?)^```", section, re.M | re.S))
    shutil.copytree(sphinx_copyfrom.__path__[0], site.root / "sphinx_copyfrom")
    parser_file, parsers, test_file = blocks
    site.write(parser_file, blocks[parser_file])
    site.write(test_file, blocks[test_file])
    old = site.read(parsers)
    site.write(parsers, old.replace("_MODULES = [\n", f"_MODULES = [\n{blocks[parsers]}"))
    env = {"PYTHONPATH": os.fspath(site.root)}

    site.settings("run-inline = true\nrun-blocks = ['scripts']")
    site.library(function("f", BLOCK.format("1 == 1")))
    site.write("docs/page.md", f"COPY-FROM: lib.f\n\n{BLOCK.format('1 == 2')}")
    report = site.json("docs", env=env)
    assert [entry["verdict"] for entry in report["references"]] == ["passed", "failed"]
    assert [(f["line"], f["rule"]) for f in report["findings"]] == [(4, "example-failed")]
    assert site.run("pytest", test_file, env=env).returncode == 0
