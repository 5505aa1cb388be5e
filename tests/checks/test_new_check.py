"""The manual's "How to add a check" is followed word for word, in a copy of the package."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import command_findings, pytest_findings, sphinx_findings, with_example

import sphinx_copyfrom

DESIGN = Path(__file__).parents[2] / "docs/design.md"


@pytest.mark.slow
def test_the_worked_example_works_in_every_front_end(site):
    section = DESIGN.read_text().partition("## How to add a check")[2].partition("\n## ")[0]
    blocks = dict(re.findall(r"^:caption: (\S+)\n\n(.*?)^```", section, re.M | re.S))
    package = shutil.copytree(sphinx_copyfrom.__path__[0], site.root / "sphinx_copyfrom")
    check_file, registry, test_file = blocks
    site.write(check_file, blocks[check_file])
    old = site.read(registry)
    site.write(registry, old.replace("_MODULES = [\n", f"_MODULES = [\n{blocks[registry]}"))
    assert len(site.read(registry).splitlines()) == len(old.splitlines()) + 1
    assert (package / "checks/registry.py").samefile(site.root / registry)

    site.library(
        with_example("old", ">>> 1\n1").replace("Summary.", ".. deprecated:: 2 Use `lib.new`."),
        with_example("new", ">>> 1\n1"),
    )
    site.conf()
    excused = "COPY-FROM: lib.old\n\n.. copyfrom: ignore[deprecated-target] why\n\n"
    site.write("docs/page.rst", f"{excused}COPY-FROM: lib.old")
    site.settings("severity.deprecated-target = 'error'")
    site.write("pytest.ini", "[pytest]\n")
    site.write(test_file, blocks[test_file])
    env = {"PYTHONPATH": os.pathsep.join([str(site.root), str(Path(__file__).parents[1])])}

    expected = [(str(site.docs / "page.rst"), 1, "deprecated-target", "lib.old is deprecated")]
    report = site.json("docs", env=env)
    assert command_findings(site, report) == expected
    assert report["counts"] == [{"noun": "target", "checked": 2, "unverifiable": 0}]
    build = site.run("sphinx", "-b", "text", "docs", "out", env=env)
    assert (build.returncode, sphinx_findings(build, ["deprecated-target"])) == (1, expected)
    assert "; 2 targets checked, 0 unverifiable;" in build.stdout
    tests = site.run("pytest", "-p", "conftest", "--copyfrom", "docs", test_file, "-rp", env=env)
    assert pytest_findings(site, tests) == expected
    assert f"PASSED {test_file}" in tests.stdout

    assert "may still be about the old one" in site.cli("fix", "docs", env=env).stdout
    assert site.cli("fix", "docs", "--unsafe", env=env).returncode == 0
    assert site.read("docs/page.rst") == excused.replace("old", "new") + "COPY-FROM: lib.old"
