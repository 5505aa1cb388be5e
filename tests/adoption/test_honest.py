"""`init` leaves faults as errors, and records what cannot run one statement at a time."""

import tomllib
from pathlib import Path

import pytest
from support import Site, function

import sphinx_copyfrom
from sphinx_copyfrom.adoption.proposing import FILE, as_toml, propose
from sphinx_copyfrom.adoption.telling import found_lines
from sphinx_copyfrom.core.progress import silent

LIBRARY = "class Oven:\n    heat = 200\n    def connect(self): raise OSError('no service')\n"
# Each block, and whether it stays an error.
BLOCKS = {
    ">>> from yourapp import thing\n>>> thing.go()": False,
    ">>> oven = lib.Oven()\n>>> oven.connect()\n>>> oven.heat\n200": False,
    ">>> gone\n>>> gone + 1": False,
    "import lib\nprint(lib.Oven().heat)  # 900": True,
    "import lib\nlib.Oven(3)": True,
    "import json\njson.lods('1')": True,
    "import lib\nprint(lib.Oven()": True,
    "import time\nprint(time.time_ns())  # 1700000000": False,
    "import json\nassert json.loads('1') == 2": True,
    "open('absent.csv')": False,
    "names = []\n": False,
    "names.append(your_name)": False,
    "print(names)  # ['you']": False,
}


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("honest"))
    (site.docs / "copyfrom.toml").unlink()
    site.library(LIBRARY)
    site.write("docs/a.md", "".join(f"```python\n{code}\n```\n\n" for code in BLOCKS))
    site.write("docs/changelog.md", "```pycon\n>>> 1\n2\n```\n\n```python\nimport lib.old\n```")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(site.root)
        proposal = propose(site.root, silent)
        site.write(FILE, as_toml(proposal))
        return site, proposal, "\n".join(found_lines(proposal))


def failing_blocks(site):
    report = sphinx_copyfrom.check(site.docs)
    assert report.warnings == ()
    blocks = [block for block in report.blocks if block.path.endswith("a.md")]
    errors = [finding for finding in report.findings if finding.severity == "error"]
    assert {Path(finding.path).name for finding in errors} == {"a.md"}
    return [any(block.line <= f.line <= block.end_line for f in errors) for block in blocks]


def test_faults_stay_errors_and_a_later_break_beside_a_sketch_is_one(adopted):
    site, *_ = adopted
    assert failing_blocks(site) == list(BLOCKS.values())
    site.library(LIBRARY.replace("200", "250"))
    assert failing_blocks(site)[:3] == [False, True, False]


def test_the_screen_gives_each_cause_and_each_error(adopted):
    site, proposal, screen = adopted
    assert tomllib.loads(site.read(FILE))["setup"] == "import lib"
    assert all("#" in key for key in proposal.settings["skip"])
    causes = "not installed", "never defines", "in each run", "old versions", "depend on code"
    assert [cause for cause in causes if cause not in screen] == []
    assert "module 'json' has no attribute 'lods'" in screen
    assert "working-" not in screen


def test_an_entry_lapses_when_its_code_is_edited(site):
    site.settings("run-inline = true\nrun-blocks = ['whole-scripts']")
    site.write("docs/a.md", "```python\nopen('absent')\n```")
    (key,) = site.check().findings[0].failure.skip_keys
    assert site.check(skip={key: "no data"}).verdicts == ["skipped"]
    site.write("docs/a.md", "```python\nopen('other')\n```")
    checked = site.check(skip={key: "no data"})
    assert (checked.rules, "remove the entry" in checked.report.warnings[0]) == (
        ["example-failed"],
        True,
    )


def test_with_no_settings_the_project_is_read_and_no_page_runs(site, log):
    (site.docs / "copyfrom.toml").unlink()
    site.write("pyproject.toml", "")
    site.library(
        'def f(size=2):\n    """:param size: Defaults to 3."""\n', function("g", ">>> g(x=1)")
    )
    site.write("README.md", f"`lib.gone`\n\n```python\nopen({str(log)!r}, 'w')\n```")
    site.page("json.dumps")  # a package that is found limits no reference
    assert sorted(site.check().rules) == [
        "bad-call",
        "missing-example",
        "unknown-name",
        "wrong-default",
    ]
    assert not log.exists()
