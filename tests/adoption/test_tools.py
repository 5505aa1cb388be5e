"""Which tool `init` finds, where pytest cannot be asked."""

import pytest
from support import Site

from sphinx_copyfrom.adoption.tools import find_tool
from sphinx_copyfrom.projects.conf import Conf
from sphinx_copyfrom.projects.discovery import Project
from sphinx_copyfrom.projects.layout import find_packages

WORKFLOW = ".github/workflows/test.yml"
MODULES = "[tool.pytest.ini_options]\naddopts = '--doctest-modules'\n"
# The files, whether conf.py loads sphinx.ext.doctest, the tool, and words about it.
PROJECTS = [
    ({}, True, None, ""),
    ({"pyproject.toml": MODULES, "docs/a.rst": ".. doctest::"}, True, "doctest", "conftest.py"),
    ({"pyproject.toml": MODULES, "docs/a.rst": ".. testsetup::"}, True, "sphinx-doctest", "flags"),
    ({"tox.ini": "commands = sphinx-build -W \\\n -b doctest a b"}, True, "sphinx-doctest", ""),
    ({"tox.ini": "# pytest --doctest-modules"}, False, None, ""),
    ({"setup.cfg": "[tool:pytest]\ndoctest_plus = enabled"}, True, "doctestplus", ""),
    ({WORKFLOW: "run: pytest --doctest-modules --doctest-collect=api"}, False, "scipy-doctest", ""),
    ({"pytest.ini": "[pytest]\naddopts = --codeblocks"}, False, "markdown", "shell blocks"),
    ({"tests/test_a.py": "check_md_file(fpath='README.md', memory=True)"}, False, "markdown", ""),
    ({"tests/test_a.py": "doctest.testmod(lib, extraglobs={})"}, False, "doctest", "extraglobs"),
    (
        {"tests/test_a.py": "load_tests = Sybil(parsers=[Mine()]).unittest()"},
        False,
        "sybil",
        "Mine",
    ),
    ({"tests/test_a.py": "# Sybil(parsers=[])\ntext = 'testfile(x)'"}, False, None, ""),
]


def tool_of(root, files, has_extension=False):
    site = Site(root)
    for name, text in files.items():
        site.write(name, text)
    docs = Project(site.docs, Conf({"extensions": ["sphinx.ext.doctest"] * has_extension}))
    return find_tool(site.root, docs, ["lib"], lambda arguments: "no pytest")


@pytest.mark.parametrize(("files", "has_extension", "name", "words"), PROJECTS)
def test_the_tool_and_what_is_not_carried_over(tmp_path, files, has_extension, name, words):
    tool = tool_of(tmp_path, files, has_extension)
    assert (tool.name, words in " ".join(tool.not_carried)) == (name, True)


def test_a_flag_in_a_comment_is_none(tmp_path):
    flags = "doctest_optionflags = ['NUMBER']  # not NORMALIZE_WHITESPACE"
    assert tool_of(tmp_path, {"pyproject.toml": MODULES + flags}).settings == {
        "doctest-flags": ["NUMBER"]
    }


def test_the_files_that_a_call_names(tmp_path):
    code = "HERE = Path(__file__).parent / '..' / 'guides'\nfind_examples('docs', HERE)"
    tool = tool_of(tmp_path, {"tests/test_docs.py": code, "guides/a.md": ""})
    assert {"docs", "guides"} <= set(tool.folders)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["src/a/__init__.py", "src/b.py", "src/c/d.py"], (["a", "b", "c"], "src")),
        (["kiln.py", "extra/__init__.py", "setup.py", "tools/x.py"], (["extra", "kiln"], ".")),
        (["kiln/lid.py", "data/make.py"], (["kiln"], ".")),
    ],
)
def test_modules_and_namespace_packages(tmp_path, files, expected):
    for name, text in {
        "pyproject.toml": "project.name = 'kiln'",
        **dict.fromkeys(files, ""),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert find_packages(tmp_path) == expected
