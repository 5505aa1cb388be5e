import contextlib
import json
import os
import re
import subprocess
import sys

import pytest
from support import function, with_example

import sphinx_copyfrom


def test_piped_output(site):
    site.examples(good=">>> 1\n1", bad=">>> 1 + 1\n3", idle=">>> 1  # doctest: +SKIP")
    site.page("lib.good", "lib.bad", "lib.idle", "lib.goood")
    result = site.cli("check")
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.splitlines() == [
        "docs/page.rst:6: error: the example of lib.bad printed other output than its docstring "
        "shows [example-mismatch]",
        "    6 | COPY-FROM: lib.bad",
        "      |            ^^^^^^^",
        f"   --> src/lib/__init__.py:{site.line_of('1 + 1')}",
        f"{site.line_of('1 + 1'):>5} | >>> 1 + 1",
        "   | --- docstring",
        "   | +++ real output",
        "   | - 3",
        "   |   ^",
        "   | + 2",
        "   |   ^",
        "   help: correct the docstring or the code; write ... for output that varies",
        "",
        "docs/page.rst:10: error: lib has no attribute 'goood' [missing-target]",
        "   10 | COPY-FROM: lib.goood",
        "      |            ^^^^^^^^^",
        "   --> src/lib/__init__.py:1",
        "    1 | def good(*args):",
        "   help: did you mean lib.good?",
        "",
        "4 references: 1 passed, 1 failed, 1 skipped, 1 unresolved (2 statements run, 1 skipped)",
        "1 block skipped:",
        "     1  marked SKIP",
        "2 errors",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal(site):
    site.examples(f=">>> print('[bold]a\\x1b]0;title\\x07')\nb")
    ours, theirs = os.openpty()
    env = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    command = [sys.executable, "-m", "sphinx_copyfrom", "check"]
    with subprocess.Popen(command, cwd=site.root, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        screen = b""
        # Linux ends a closed terminal with an error, not with an empty read.
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while chunk := terminal.read(4096):
                screen += chunk
    plain = re.sub(r"\x1b\[[0-9;?]*\w", "", screen.decode())
    assert b"\x1b[1;31merror" in screen
    assert "Running examples" in plain
    assert "4 | COPY-FROM: lib.f" in plain
    assert r"+ [bold]a\x1b]0;title\x07" in plain
    assert "\x1b" not in plain


def test_json(site):
    site.examples(f=">>> 1\n1")
    site.page("lib.f", "lib.ff")
    result = site.cli("check", "docs", "--format", "json", "--output", "report.json")
    assert result.returncode == 1
    assert "[missing-target]" in result.stdout
    report = json.loads((site.root / "report.json").read_text())
    found, missing = report["references"]
    assert report["version"] == 1
    assert found.pop("seconds") >= 0
    assert found == {
        "path": "docs/page.rst",
        "line": 4,
        "target": "lib.f",
        "status": "resolved",
        "code": ">>> 1\n1",
        "language": "pycon",
        "verdict": "passed",
        "reason": None,
        "cached": False,
        "statements_run": 1,
        "statements_skipped": 0,
        "kind": "reference",
    }
    assert (missing["status"], missing["code"], missing["verdict"]) == (
        "missing-target",
        None,
        None,
    )
    assert report["findings"] == [
        {
            "rule": "missing-target",
            "severity": "error",
            "path": "docs/page.rst",
            "line": 6,
            "column": 12,
            "end_line": 6,
            "end_column": 18,
            "message": "lib has no attribute 'ff'",
            "suggestion": "lib.f",
            "help": "did you mean lib.f?",
            "origin": {"path": "src/lib/__init__.py", "line": 1},
            "detail": None,
            "subject": "lib.ff",
        }
    ]


def test_no_run(site):
    site.examples(f=">>> 1 / 0")
    result = site.cli("check", "--no-run")
    assert (result.returncode, result.stdout) == (
        0,
        "1 reference: 1 not run\n1 block read, but not run:\n     1  running is off\n0 errors\n",
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["src"], "no pages in src"),
        (["--python", "nowhere/python"], "--python names no interpreter"),
        (
            ["--python", "hostname" if os.name == "nt" else "true"],
            "set `python` to a Python 3.9 or newer",
        ),
        (["--jobs", "0"], "--jobs must be a whole number"),
        (["--config", "nowhere.toml"], "nowhere.toml: cannot be read"),
        (["--output", "nowhere/report"], "does not exist"),
        (["--output", "docs"], "is a folder"),
        (["--format=json=a.json", "--output=b"], "has no --format of its own"),
        (["--shard=1/2", "--write-baseline=b.json"], "leave out --shard"),
        (["--baseline=src"], "the baseline src cannot be read"),
        (["--output", "docs/page.rst"], "would overwrite"),
    ],
)
def test_what_cannot_be_checked_gets_one_message(site, arguments, words):
    site.examples(f=">>> 1")
    result = site.cli("check", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_show_gives_lines_that_work_when_pasted(site):
    docstring = """
        ```python
        first = 1
        ```

        Examples:
            >>> 2

            .. code-block:: python
               :name: third

               third = 3
    """
    site.library(function("f", docstring))
    result = site.cli("show", "lib.f", "--docs", "docs")
    lines = re.findall("^COPY-FROM.*", result.stdout, re.M)
    assert lines == ["COPY-FROM: lib.f:1", "COPY-FROM: lib.f", "COPY-FROM: lib.f:third"]
    assert f"   --> src/lib/__init__.py:{site.line_of('third = 3')}\n   third = 3" in result.stdout
    site.write("docs/page.rst", "\n".join(lines))
    assert [r.code for r in site.check().report.references] == ["first = 1", ">>> 2", "third = 3"]


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("lib.stpe", 1, "did you mean lib.step?"),
        ("lib.bare", 1, "[missing-example]"),
        ("lib.step:x", 1, "[missing-name]"),
        ("lib.step:2", 1, "Python blocks count from 1"),
        ("lib.shell:1", 1, "it has 'install'"),
        ("lib.literal", 1, "only code-block, doctest"),
        ("lib.__main__.f", 1, "is never imported"),
        ("lbi.step", 1, "did you mean lib.step?"),
        ("not a path", 2, "dotted path"),
    ],
)
def test_show_explains_what_is_missing(site, target, status, words):
    site.library(
        with_example("step", ">>> 1"),
        function("shell", ".. code-block:: sh\n   :name: install\n\n   make"),
        function("literal", "Like this::\n\n    a picture"),
        "def bare(): pass",
    )
    site.settings("packages = ['lib']")
    result = site.cli("show", target, cwd=site.docs)
    assert result.returncode == status
    assert words in result.stderr


def test_public_names():
    assert all(hasattr(sphinx_copyfrom, name) for name in sphinx_copyfrom.__all__)
