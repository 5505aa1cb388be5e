"""`copyfrom init`, and then `copyfrom check`, in the root of a small project."""

import shutil
import tomllib

import pytest
from support import files_of, function

GOOD, SKETCH = function("good", ">>> 1\n1"), function("sketch", ">>> connect(host)")
SYBIL = """
    from doctest import ELLIPSIS
    def prepare(namespace):
        namespace["given"] = 5
    def collect():
        return Sybil(
            parsers=[DocTestParser(optionflags=ELLIPSIS), PythonCodeBlockParser(), Custom()],
            patterns=["*.rst"], setup=prepare, fixtures=["tmp_path", "database"],
        )
"""
NAMESPACE = """
    import json, pytest
    @pytest.fixture(autouse=True)
    def names(doctest_namespace):
        doctest_namespace.update(js=json)
"""
# The project's files, some of the settings, words that init prints, and the files that then fail.
PROJECTS = {
    "no tool": (
        {
            "src/lib/__init__.py": GOOD + SKETCH,
            "README.md": "```pycon\n>>> 1\n1\n```",
            "docs/[old].rst": ">>> gone()",
            "docs/release-notes/1.0.md": "`lib.old` is gone.",
            "docs/about.rst": "See ``lib.god``.\n\n.. include:: ../CHANGES.rst",
            "CHANGES.rst": "``lib.older`` is gone.",
        },
        {"like": None, "packages": ["lib"], "path": ["src"], "extra-pages": ["README.md"]},
        "2 examples cannot run here",
        ["docs/about.rst"],
    ),
    "sphinx": (
        {
            "docs/conf.py": "extensions = ['sphinx.ext.doctest']",
            "docs/index.rst": ".. doctest::\n\n   >>> 1\n   2",
            "README.rst": ">>> gone()",
        },
        {"like": "sphinx-doctest"},
        "--write-baseline",
        ["docs/index.rst"],
    ),
    "pytest": (
        {
            "src/lib/__init__.py": function("f", ">>> js.loads('1.26')\n1.3") + SKETCH,
            "helpers/tool.py": "",
            ".pytest.ini": "[pytest]\npythonpath = helpers\naddopts = --doctest-modules\ndoctest_optionflags = NUMBER\n",
            "conftest.py": NAMESPACE,
        },
        {"like": "doctest", "doctest-flags": ["NUMBER"], "path": ["src", "helpers"]},
        "Tool: doctest (pytest runs it)",
        ["src/lib/__init__.py"],
    ),
    "text files": (
        {
            "tox.ini": "[testenv]\ncommands =\n  pytest --doctest-glob=*.txt\n  pytest docs/a.rst\n",
            "docs/a.rst": ">>> 1\n2",
            "docs/b.txt": ">>> 1\n2",
            "tests/c.txt": ">>> open('tox.ini').close()",
            "build/d.txt": ">>> 1\n2",
        },
        {"extra-pages": ["docs/b.txt", "tests/c.txt"], "working-copy": ".", "working-dir": None},
        "Tool: doctest",
        ["docs/a.rst", "docs/b.txt"],
    ),
    "two tools": (
        {
            "docs/conf.py": "extensions = ['sphinx.ext.doctest']",
            "docs/index.rst": ".. code-block:: pycon\n\n   >>> sketch()",
            "noxfile.py": "session.run('python', '-m', 'doctest', 'README.md')",
            "Makefile": "test:\n\tsphinx-build -b doctest docs out",
            "README.md": "```pycon\n>>> 1\n2\n```",
        },
        {"like": "sphinx-doctest"},
        "Pages: docs, README.md",
        ["README.md"],
    ),
    "pytest's default flag": (
        {
            "src/lib/__init__.py": function("f", ">>> 'abc'\n'a...'"),
            "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
        },
        {"doctest-flags": ["ELLIPSIS"]},
        "0 errors",
        [],
    ),
    "prints that nobody compares": (
        {"tests/test_docs.py": "find_examples('docs')", "docs/a.md": "```py\nprint(1)\n```"},
        {"output-comments": False},
        "0 errors",
        [],
    ),
    "xdoctest": (
        {
            "src/lib/__init__.py": function("f", ">>> print(1)\n>>> 2\n2"),
            "pytest.ini": "[pytest]\naddopts = --xdoctest\n",
        },
        {"like": "doctest", "strict-prompts": False},
        "0 errors",
        [],
    ),
    "sybil": (
        {
            "conftest.py": SYBIL,
            "pytest.ini": "[pytest]\ntestpaths = docs\n",
            "docs/a.rst": ".. code-block:: python\n\n   assert given and tmp_path.is_dir()",
            "docs/b.rst": ">>> database",
            "README.rst": ">>> gone()",
        },
        {"like": "sybil"},
        "the parser Custom",
        ["docs/b.rst"],
    ),
    "pytest-examples": (
        {
            "tests/test_docs.py": "examples = find_examples('docs')\nrun_print_check(example)",
            "docs/a.md": "```py\nprint(1)\n#> 2\n```",
            "README.md": "```py\ngone()\n```",
        },
        {"like": "pytest-examples"},
        "tests/test_docs.py calls find_examples",
        ["docs/a.md"],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PROJECTS)
def test_only_what_the_old_tool_ran_may_fail(site, name):
    files, expected, words, failing = PROJECTS[name]
    (site.docs / "copyfrom.toml").unlink()
    for file, text in files.items():
        site.write(file, text)
    done = site.cli("init")
    assert (done.returncode, words in done.stdout) == (0, True), done.stdout + done.stderr
    settings = tomllib.loads(site.read("copyfrom.toml"))
    assert {key: settings.get(key) for key in expected} == expected
    report = site.json()
    assert [f["path"] for f in report["findings"] if f["severity"] == "error"] == failing
    assert any(entry["statements_run"] for entry in report["references"])


@pytest.mark.parametrize(
    ("file", "text"), [("copyfrom.toml", "# mine\n"), ("pyproject.toml", "[tool.copyfrom]\n")]
)
def test_settings_are_never_overwritten_or_hidden(site, file, text):
    (site.docs / "copyfrom.toml").unlink()
    site.write(file, text)
    done = site.cli("init")
    assert (done.returncode, site.read(file)) == (2, text)
    assert "already holds settings" in done.stderr
    assert [path.name for path in site.root.glob("*.toml")] == [file]


def test_a_namespace_package_with_no_docs_folder(site):
    shutil.rmtree(site.docs), shutil.rmtree(site.root / "src")
    site.write("pyproject.toml", "[project]\nname = 'firm.tool'")
    site.write("firm/tool/__init__.py", GOOD)
    site.write("build/copy.md", "```pycon\n>>> gone()\n```")
    assert "1 docstring: 1 passed" in site.cli("init").stdout
    assert "[skip]" not in site.read("copyfrom.toml")


def test_a_conf_that_does_not_run_still_names_the_tool(site):
    (site.docs / "copyfrom.toml").unlink()
    site.write("docs/conf.py", "import theme\nextensions = ['sphinx.ext.doctest']")
    site.write("docs/index.rst", ".. testcode::\n\n   pass")
    assert "No module named 'theme'" in site.cli("init").stdout
    assert 'like = "sphinx-doctest"' in site.read("copyfrom.toml")


def test_no_run_writes_settings_without_running_an_example(site, log):
    (site.docs / "copyfrom.toml").unlink()
    site.library(function("f", f">>> open({str(log)!r}, 'w').close()"))
    assert site.cli("init", "--no-run").returncode == 0
    assert not log.exists()
    assert site.cli("check").returncode == 0
    assert log.exists()


def test_examples_that_read_and_wreck_the_project_pass_and_harm_nothing(site):
    (site.docs / "copyfrom.toml").unlink()
    site.write("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.rst\n")
    site.write("docs/a.rst", ">>> open('pytest.ini').close()\n>>> open('pytest.ini', 'w').close()")
    site.write("docs/b.rst", ">>> import shutil\n>>> shutil.rmtree('src')")
    before = files_of(site.root)
    assert "2 passed, 0 failed" in site.cli("init").stdout
    assert site.cli("check", "--no-cache").returncode == 0
    (site.root / "copyfrom.toml").unlink()
    assert files_of(site.root) == before
