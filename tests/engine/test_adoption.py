"""Baselines, suppressions, choosing rules, changed pages, and a page's own blocks."""

import json
import subprocess

import pytest
from support import command_findings, sphinx_findings, with_example


@pytest.fixture
def faulty(site):
    site.examples(f=">>> object()\n1")
    site.settings("claims = true")
    site.page("lib.f", "lib.gone", "lib.gone", name="page.rst")
    site.write("docs/api/说明.rst", "Title\n=====\n\n.. py:function:: lib.f(x=1)\n")
    site.conf()
    return site


def with_baseline(site):
    site.settings("claims = true\nbaseline = 'known.json'")
    assert site.cli("check", "--write-baseline").returncode == 0
    return site.docs / "known.json"


def test_only_new_findings_fail(faulty):
    file = with_baseline(faulty)
    entries = [tuple(entry.values()) for entry in json.loads(file.read_text())["findings"]]
    assert entries == sorted(entries)
    assert entries[1:] == [
        ("page.rst", "example-mismatch", "lib.f"),
        *[("page.rst", "missing-target", "lib.gone")] * 2,
    ]
    assert "api/说明.rst" in file.read_text()
    page = faulty.docs / "page.rst"
    page.write_text("Moved.\n\n" + page.read_text())
    assert "0 errors, 4 in the baseline" in faulty.cli("check", "--strict").stdout
    assert faulty.build("html", "-W").returncode == 0
    page.write_text(page.read_text() + "COPY-FROM: lib.gone\n")
    build = faulty.build()
    assert (build.returncode, sphinx_findings(build)) == (1, command_findings(faulty))
    assert faulty.check().rules == ["missing-target"]


def test_stale_entries_are_reported_only_where_they_were_looked_for(faulty):
    with_baseline(faulty)
    assert (
        faulty.json("docs/api")["findings"]
        == faulty.json("--no-run", "--no-claims")["findings"]
        == []
    )
    faulty.page("lib.f", "lib.gone")
    (faulty.docs / "api/说明.rst").unlink()
    checked = faulty.check()
    assert checked.rules == ["stale-baseline"] * 2
    assert checked.findings[0].line == faulty.line_of("说明", "docs/known.json")
    assert [faulty.cli("check", *flags).returncode for flags in ([], ["--strict"])] == [0, 1]
    assert sphinx_findings(faulty.build()) == command_findings(faulty)


def test_a_partial_check_keeps_the_other_entries(faulty):
    file = with_baseline(faulty)
    before = file.read_text()
    for arguments in (["--write-baseline", "docs/api"], ["--no-run", "--write-baseline"]):
        assert faulty.cli("check", *arguments).returncode == 0
        assert file.read_text() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("my notes", "is no baseline"),
        ("[]", "is no baseline"),
        ('{"format": "other", "version": 1}', "is no baseline"),
        ('{"format": "copyfrom-baseline", "version": 3}', "upgrade"),
    ],
)
def test_another_file_is_never_overwritten(faulty, text, words):
    file = faulty.write("notes.json", text)
    result = faulty.cli("check", "--write-baseline", "notes.json")
    assert (result.returncode, words in result.stderr, file.read_text()) == (2, True, text)


def test_a_missing_baseline_is_an_error(faulty):
    assert "does not exist" in faulty.cli("check", "--baseline", "none.json").stderr
    assert "needs a file" in faulty.cli("check", "--write-baseline").stderr


def test_a_baseline_of_version_1_opens(faulty):
    entry = '{"path": "docs/page.rst", "rule": "example-mismatch", "subject": "lib.f"}'
    file = faulty.write(
        "old.json",
        f'\ufeff{{"format": "copyfrom-baseline", "version": 1,\r\n"findings": [{entry}]}}',
    )
    assert faulty.check(baseline=file).report.baselined == 1


def test_an_entry_for_a_wrong_default_ends_when_the_library_changes_it(site):
    library = "import math\ndef turn(angle=math.{}): pass"
    site.library(library.format("pi"))
    site.settings("claims = true\npackages = ['lib']\nbaseline = 'known.json'")
    site.write("docs/page.rst", ".. py:function:: lib.turn(angle=0)")
    site.cli("check", "--write-baseline")
    assert site.check().report.baselined == 1
    site.library(library.format("tau"))
    assert site.check().rules == ["signature-mismatch", "stale-baseline"]


def test_pytest_honours_claims_and_the_baseline(faulty):
    assert "4 failed" in faulty.run("pytest", "--copyfrom", "docs").stdout
    with_baseline(faulty)
    assert "2 passed, 3 xfailed" in faulty.run("pytest", "--copyfrom", "docs").stdout


def test_suppressions(site):
    site.library("def f(x): pass")
    site.settings("claims = true\nparameter-columns.Ours = 'lib'")
    site.conf()
    site.write(
        "docs/a.rst",
        """
        Title
        =====

        .. copyfrom: ignore[missing-target, missing-name] comes with the next release

        COPY-FROM: lib.one
        COPY-FROM: lib.two

        .. copyfrom: ignore[missing-name] another rule

        COPY-FROM: lib.three

        .. copyfrom: ignore[missing-target]

        COPY-FROM: lib.four

        .. copyfrom: ignore[missing-taget] misspelt

        ::

           .. copyfrom: ignore[nothing]
        """,
    )
    site.write(
        "docs/b.md",
        """
        # lib.f

        <!-- copyfrom: ignore[signature-mismatch] the old name is still taken -->
        ```python
        lib.f(y)
        ```

        % copyfrom: ignore[parameter-table] likewise

        | Ours |
        | ---- |
        | y |
        """,
    )
    checked = site.check()
    assert [(f.line, f.rule) for f in checked.findings] == [
        (7, "missing-target"),
        (11, "missing-target"),
        (13, "bad-suppression"),
        (15, "missing-target"),
        (17, "bad-suppression"),
    ]
    assert checked.report.suppressed == 3
    assert sphinx_findings(site.build()) == command_findings(site)


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        (["--select", "example-*,missing-name"], {"example-mismatch"}),
        (["--no-claims", "--select", "signature-mismatch"], {"signature-mismatch"}),
        (["--ignore", "missing-target", "--ignore", "signature-*"], {"example-mismatch"}),
    ],
)
def test_choosing_rules(faulty, flags, rules):
    assert {finding["rule"] for finding in faulty.json(*flags)["findings"]} == rules


def test_an_unknown_rule(faulty):
    result = faulty.cli("check", "--select", "missing-taget")
    assert (result.returncode, "did you mean 'missing-target'" in result.stderr) == (2, True)


def test_changed_since(site):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=site.root, check=True, capture_output=True
        )

    def checked(**how):
        report = site.json("--changed-since", "base", **how)
        return sorted({item["path"][5:-4] for item in report["references"] + report["findings"]})

    for name in "abc":
        site.write(f"src/lib/{name}.py", with_example("f", ">>> 1"))
        site.page(f"lib.{name}.f", name=f"{name}.rst")
    site.write("docs/claim.rst", ".. py:function:: lib.b.f(x=1)")
    site.write("docs/d.rst", "COPY-FROM: lib.a.f\n\n.. include:: part.txt")
    site.write("docs/part.txt", "")
    site.write(".gitignore", "__pycache__")
    site.settings("claims = true")
    git("init", "-b", "base")
    git("add", ".")
    git("commit", "-m", "base")
    git("switch", "-c", "work")
    assert checked() == []
    site.write("docs/part.txt", "Text.")
    site.page("lib.a.f", name="new page.rst")
    as_in_a_hook = {"GIT_DIR": str(site.root / ".git"), "GIT_INDEX_FILE": ".git/index"}
    assert checked() == checked(env=as_in_a_hook) == ["d", "new page"]
    site.write("src/lib/b.py", with_example("f", ">>> 2"))
    git("commit", "-am", "work")
    assert checked() == ["b", "claim", "d", "new page"]
    git("rm", "src/lib/c.py")
    assert "c" in checked()
    site.settings("claims = true\ntimeout = 50")
    assert "a" in checked()
    for ref in ("nowhere", "--all"):
        assert site.cli("check", f"--changed-since={ref}").returncode == 2


INLINE = {
    "a.rst": ">>> x = 1\n\nText.\n\n.. code-block:: pycon\n\n   >>> # doctest: +SKIP\n   >>> 1 / 0\n\n"
    ".. code-block:: text\n\n   >>> 1 / 0\n\n::\n\n   >>> x + 1\n   2\n   >>> x\n   7\n",
    "b.md": "Text.\n\n```python\nnot run\n```\n\n```python\n>>> 1\n1\n>>> x\n```\n",
    "c.md": "```pycon\n>>> y = 2\n```\n\n```{code-block} python\n>>> y\n2\n```\n",
}


def test_a_pages_own_blocks_share_state_within_that_page(site):
    site.conf()
    for name, text in INLINE.items():
        site.write(f"docs/{name}", text)
    assert site.check().verdicts == []
    site.settings("run-inline = true")
    checked = site.check()
    assert checked.verdicts == ["failed", "failed", "passed"]
    assert [(f.line, f.rule) for f in checked.findings] == [
        (18, "example-mismatch"),
        (10, "example-failed"),
    ]
    assert sphinx_findings(site.build()) == command_findings(site)
    assert "2 failed, 1 passed" in site.run("pytest", "--copyfrom", "docs").stdout


def test_an_excused_inline_failure_hides_no_other(site):
    page = ".. testsetup::\n\n   x = 1\n\n>>> x\n2\n\n>>> 1 / 0\n\n>>> x\n1\n"
    site.write("docs/page.rst", page)
    site.settings("run-inline = true\nbaseline = 'known.json'")
    site.cli("check", "--write-baseline")
    assert site.check().report.baselined == 2
    assert site.check(run_inline=False).rules == []
    site.write("docs/page.rst", page + "\n>>> undefined\n")
    assert [(f.line, f.rule) for f in site.check().findings] == [(13, "example-failed")]


def test_a_report_overwrites_no_baseline_and_no_page(faulty):
    for file in (with_baseline(faulty), faulty.write("docs/guide.md", "# Guide")):
        before = file.read_text()
        assert faulty.cli("check", f"--format=markdown={file}").returncode == 2
        assert file.read_text() == before


@pytest.mark.parametrize(
    ("settings", "pattern", "cause"),
    [
        ("run = false", "example-mismatch", "run is off, so that was not looked for; add --run"),
        ("severity.stray-marker = 'off'", "stray-*", "the severity setting"),
        ("run = false", "*", None),
    ],
)
def test_selecting_what_is_not_looked_for_is_no_pass(site, settings, pattern, cause):
    site.examples(f=">>> 1\n2")
    site.settings(settings)
    done = site.cli("check", f"--select={pattern}", "--strict")
    assert done.returncode == (1 if cause else 0)
    assert (cause or "0 errors") in done.stdout


def test_a_page_is_called_a_page_and_its_own_words_are_kept(site):
    site.write("docs/a.rst", ">>> raise ValueError('see its docstring')")
    site.write("docs/b.rst", ">>> 1 / 0\nTraceback (most recent call last):\nKeyError: 'jam'")
    raised, differs = site.check(run_inline=True).findings
    assert raised.message == "this example raised ValueError: see its docstring"
    assert differs.message.endswith("not the exception in the page")
    assert "docstring" not in differs.help + differs.detail
