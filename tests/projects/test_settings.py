"""Settings, and which pages a path stands for."""

from pathlib import Path

import pytest
from support import command_findings, sphinx_findings

from sphinx_copyfrom import check
from sphinx_copyfrom.projects.discovery import open_project


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("timout = 1", "unknown setting 'timout'; did you mean 'timeout'"),
        ("timeout = -1", "timeout must be a number of seconds above 0"),
        ("timeout = nan", "timeout must be"),
        ("jobs = true", "jobs must be a whole number"),
        ("run = 'maybe'", "run must be true or false"),
        ("isolation = 'frok'", "did you mean 'fork'"),
        ("packages = ['a.b']", "top-level packages"),
        ("setup = 3", "setup must be text"),
        ("env.A = 1", "needs text in quotes for 'A'"),
        ("env.'A=' = ''", "cannot set the environment variable"),
        ("rewrite.'(' = ''", "bad pattern"),
        (r"rewrite.a = '\1'", "bad pattern or replacement"),
        ("skip.lib.f = 'why'", "put a key that holds dots in quotes"),
        ("skip.'lib.f' = ''", "needs a reason"),
        ("severity.missing-taget = 'off'", "did you mean 'missing-target'"),
        ("severity.missing-target = 'warn'", "did you mean 'warning'"),
        ("packages = [1]", "packages must be a list of text"),
        ("baseline = true", "the path of a file, or false"),
        ("python = 3", "the path of a Python interpreter"),
        ("python = '../src'", "but a folder; try ../src/bin/python"),
        ("env = 'A=1'", "env must be a table"),
        ("pair-pattern = '('", "is no regular expression"),
        ("pair-pattern = 'PR=.+'", "a pattern with one group"),
        ("pair-library = 'lib'", "with {} where the token goes"),
        ("packages = ['lib']\nparameter-columns.Ours = 'other'", "'other'"),
        ("version = 2", "upgrade sphinx-copyfrom"),
        ("version = '1'", "write version = 1"),
        ("version = 0", "write version = 1"),
        ("= 1", "not valid TOML"),
    ],
)
def test_bad_settings(site, text, words):
    site.page("lib.f")
    site.settings(text)
    with pytest.raises(ValueError, match=r"copyfrom\.toml: ") as caught:
        site.check()
    assert words in str(caught.value)


def test_file_then_conf_then_flags(site):
    site.examples(f=">>> import os\n>>> a, os.environ['B'], 1.05\n('conf', 'file', 1.0)")
    (site.docs / "copyfrom.toml").unlink()
    site.write("docs/pyproject.toml", "[tool.other]\n")
    site.write(
        "pyproject.toml",
        "[tool.copyfrom]\nversion = 1\npath = ['src']\nsetup = 'a = 0'\nenv.B = 'file'\npython = 'gone'",
    )
    site.conf("copyfrom_setup = 'a = \"conf\"'\ncopyfrom_tolerance = 0")
    assert site.check(tolerance=0.1, python="python3").verdicts == ["passed"]


def test_a_named_file_replaces_the_nearest(site):
    site.examples(f=">>> 1 / 0")
    other = site.write("ci/other.toml", "\ufeffpath = '../src'\r\nrun = false\r\n")
    assert site.check(config=other).verdicts == [None]


def test_the_command_honours_conf(site):
    site.examples(f=">>> import os\n>>> os.environ['FROM_CONF']\n'yes'")
    (site.docs / "copyfrom.toml").unlink()
    site.conf("""
        import os, sys
        print("noise")
        sys.path.append("../src")
        os.environ["FROM_CONF"] = "yes"
        exclude_patterns = ["drafts"] if not tags.has("drafts") else []
        source_suffix = {".rst": "restructuredtext", ".txt": "markdown"}
    """)
    site.page("lib.gone1", name="drafts/a.rst")
    site.page("lib.gone2", name="b.txt")
    site.page("lib.gone3", name="c.md")
    findings = command_findings(site)
    assert [finding[3][-6:-1] for finding in findings] == ["gone2", "gone3"]
    assert sphinx_findings(site.build()) == findings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def (", "conf.py:3: SyntaxError"),
        ("import os; os._exit(3)", "exited with status 3"),
        ("source_encoding = 'none'", "source_encoding 'none' is unknown"),
    ],
)
def test_a_broken_conf(site, text, words):
    site.conf(text)
    with pytest.raises(ValueError, match=words):
        site.check()


def test_a_path_inside_a_project_checks_that_part(site):
    site.conf()
    for name in ("a.rst", "api/b.rst", "api/c.rst", "api2/d.rst"):
        site.page("lib.gone", name=name)

    def pages(*paths):
        return [f.path[-5] for f in check(*(site.docs / path for path in paths)).findings]

    assert pages("api") == ["b", "c"]
    assert pages("a.rst", "api/b.rst", "api/b.rst") == ["a", "b"]


def test_a_folder_above_a_settings_file_uses_it(site):
    site.examples(f=">>> 1")
    assert [reference.verdict for reference in check(site.root).references] == ["passed"]


def test_a_folder_above_projects_checks_each_with_its_own_conf(site):
    site.conf("exclude_patterns = ['draft.rst']")
    site.page("lib.gone")
    site.page("lib.gone", name="draft.rst")
    site.write("README.md", "COPY-FROM: json.gone")
    site.write(".venv/a.md", "COPY-FROM: json.gone")
    site.write("src/lib/conf.py", "raise SystemExit")
    assert [f.message for f in check(site.root).findings] == [
        "json has no attribute 'gone'",
        "lib has no attribute 'gone'",
    ]


@pytest.mark.parametrize(
    ("conf", "warned"),
    [
        ("extensions = []  # 'sphinx_copyfrom'", True),
        ("extensions = ['sphinx_copyfrom']", False),
        ("def setup(app):\n    app.setup_extension('sphinx_copyfrom')", False),
        ("suppress_warnings = ['copyfrom.no-extension']", False),
    ],
)
def test_a_conf_without_the_extension(site, conf, warned):
    site.examples(f=">>> 1\n1")
    site.write("docs/conf.py", conf)
    assert ["does not load" in text for text in site.check().report.warnings] == [True] * warned


def test_markdown_that_sphinx_does_not_read(site):
    site.write("docs/conf.py", "extensions = ['sphinx_copyfrom']")
    site.write("docs/index.rst", ".. include:: part.md")
    for name in ("a.md", "b.markdown", "part.md"):
        site.page("json.gone", name=name)
    site.write("docs/README.md", "```\nCOPY-FROM: lib.f\n```")
    warnings = site.check().report.warnings
    assert [Path(text.partition(" has references")[0]).name for text in warnings] == [
        "a.md",
        "b.markdown",
    ]
    with pytest.raises(ValueError, match="myst_parser"):
        check(site.docs / "a.md")


def test_a_misspelt_package_does_not_turn_claims_off_in_silence(site):
    site.write("docs/page.rst", ".. py:function:: lib.gone(x)")
    (warning,) = site.check(claims=True, packages=["Lib", "json"]).report.warnings
    assert warning.startswith("packages names 'Lib'")
    assert warning.endswith("did you mean 'lib'?")
    checked = site.check(claims=True, packages=["lib", "json"])
    assert (checked.rules, checked.report.warnings) == (["missing-object"], ())


@pytest.mark.parametrize(
    ("text", "is_run"),
    [
        ("project = 'x'", True),
        ("extensions: list = []", True),
        ('"""\nproject = a word in a docstring\n"""', False),
        ("def f():\n    project = 1", False),
    ],
)
def test_only_a_conf_with_settings_of_sphinx_is_run(site, text, is_run):
    site.write("other/conf.py", f"{text}\nimport os; os.environ['RAN'] = '1'")
    assert ("RAN" in open_project(site.root / "other").conf.env) == is_run


def test_every_command_finds_a_project_that_has_only_docstrings(site):
    site.examples(f=">>> 1\n2")
    (site.docs / "page.rst").unlink()
    site.settings("run-docstrings = true\npackages = ['lib']")
    for command in ("fix", "coverage", "update"):
        done = site.cli(command, "docs")
        assert done.returncode == 0, done.stdout + done.stderr
    assert site.check().verdicts == ["passed"]
