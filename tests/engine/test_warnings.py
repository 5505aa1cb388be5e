"""Comments, includes, settings files and globs that have no effect."""

import re

import pytest
from support import Site, with_example

import sphinx_copyfrom

MISMATCH, SIGNATURE = "example-mismatch", "signature-mismatch"
SESSION = ">>> 1\n1\n\n"
# The text above the comment, its rules, the text below, and the checks with which it is unused.
COMMENTS = {
    "used": ("", MISMATCH, "COPY-FROM: lib.bad", ""),
    "mended": ("", MISMATCH, "COPY-FROM: lib.good", "default all"),
    "one_of_two": ("", f"{MISMATCH}, missing-name", "COPY-FROM: lib.good:1", "default all no-run"),
    "found": ("", "missing-target", "COPY-FROM: lib.idle", "default all no-run"),
    "prose": ("", "missing-target", "Text.", "default all no-run"),
    "last_line": ("Text.\n\n", "stray-marker", "", "default all no-run"),
    "skipped": ("", MISMATCH, "COPY-FROM: lib.idle", ""),
    "not_run": ("", MISMATCH, ".. copy-from:: lib.bad\n   :no-run:", ""),
    "unresolved": ("", MISMATCH, "COPY-FROM: lib.gone", ""),
    "hidden": ("", f"{MISMATCH}, example-failed", "COPY-FROM: lib.raises", ""),
    "rule_off": ("", "implicit-name", "COPY-FROM: lib.good", ""),
    "block_used": (SESSION, MISMATCH, ">>> 1\n2", ""),
    "block_mended": (SESSION, MISMATCH, ">>> 2\n2", "all"),
    "block_skipped": (SESSION, MISMATCH, ">>> 1  # doctest: +SKIP\n2", ""),
    "claim_used": ("", SIGNATURE, ".. py:function:: lib.scale(y)", ""),
    "claim_mended": ("", SIGNATURE, ".. py:function:: lib.scale(x)", "all"),
    "claim_gone": ("", SIGNATURE, ".. py:function:: lib.gone(x)", ""),
}
SETTINGS = {"default": {}, "all": {"claims": True, "run_inline": True}, "no-run": {"run": False}}


@pytest.fixture(scope="module")
def commented(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("commented"))
    site.library(
        with_example("good", ">>> 1\n1"),
        with_example("bad", ">>> 1\n2"),
        with_example("raises", ">>> 1 / 0\n2"),
        with_example("idle", ">>> 1  # doctest: +SKIP(later)\n2"),
        "def scale(x): pass\n",
    )
    site.settings("severity.implicit-name = 'off'\nclaims = false\nusage = false")
    for name, (above, rules, below, _) in COMMENTS.items():
        site.write(f"docs/{name}.rst", f"{above}.. copyfrom: ignore[{rules}] why\n\n{below}\n")
    return site


def unused(findings):
    return [f for f in findings if f.rule == "unused-suppression"]


@pytest.mark.slow
@pytest.mark.parametrize("checks", SETTINGS)
def test_a_comment_is_unused_only_where_its_rule_was_looked_for(commented, checks):
    found = unused(commented.check(**SETTINGS[checks]).findings)
    assert {f.path for f in found} == {
        str(commented.docs / f"{name}.rst")
        for name, (*_, when) in COMMENTS.items()
        if checks in when.split()
    }
    assert {f.severity for f in found} == {"warning"}


@pytest.mark.slow
def test_a_part_of_the_work_calls_no_comment_unused(commented):
    assert "unused-suppression" not in commented.cli("check", "--shard=1/2").stdout
    assert "add the rules" in commented.cli("check", "--select=unused-suppression").stdout


@pytest.mark.slow
def test_any_page_may_need_a_comment_that_it_includes(site):
    site.settings("run-inline = true")
    site.write("docs/part.txt", f".. copyfrom: ignore[{MISMATCH}] why\n\n>>> x\n1\n")
    pages = [site.write(f"docs/{x}.rst", f">>> x = {x}\n\n.. include:: part.txt") for x in (1, 2)]
    assert site.check().rules == []
    assert sphinx_copyfrom.check(pages[0]).findings == ()
    pages[1].unlink()
    assert site.check().rules == ["unused-suppression"]


def test_includes_that_bring_nothing(site):
    site.examples(f=">>> 1")
    site.write("docs/part.txt", "Text.\n\n.. include:: inner.txt")
    site.write("docs/a.rst", ".. include:: <isonum.txt>\n.. include:: part.txt")
    site.write("docs/b.rst", ".. include:: part.txt\n   :start-after: nowhere")
    site.write("docs/c.rst", ".. csv-table::\n   :file: gone.csv\n\n.. include:: ../src")
    site.write("docs/d.md", "Text.\n\n```{include} gone.md\n```")
    site.write("docs/e.md", "```{include} part.txt\n:end-before: nowhere\n```")
    site.write("docs/f.rst", ".. include:: part.txt\n   :parser: absent")
    expected = [
        "part.txt:3: the included file inner.txt does not exist",
        "b.rst:1: the included file part.txt cannot be included",
        "c.rst:1: the included file gone.csv does not exist",
        "c.rst:4: the included file ../src is no file",
        "d.md:3: the included file gone.md does not exist",
        "e.md:1: the included file part.txt cannot be included",
        "f.rst:1: the included file part.txt cannot be included",
    ]
    for _ in ("parsed", "cached"):
        report = site.check(run=False).report
        assert report.ok
        for words, warning in zip(expected, report.warnings, strict=True):
            assert words in warning
    site.write("docs/inner.txt", "")
    assert len(site.check(run=False).report.warnings) == len(expected) - 1


OURS = "[tool.copyfrom]\nclaims = true"


@pytest.mark.parametrize(
    ("files", "ignored"),
    [
        ({"docs/pyproject.toml": OURS}, "docs/pyproject.toml"),
        ({"pyproject.toml": OURS}, "pyproject.toml"),
        ({"copyfrom.toml": "not even TOML"}, "copyfrom.toml"),
        ({"pyproject.toml": "[tool.other]"}, None),
        ({"pyproject.toml": "not even TOML"}, None),
        (
            {"docs/pyproject.toml": "", "copyfrom.toml": ""},
            None,
        ),  # a package in a larger repository
        ({"docs/.git": "", "copyfrom.toml": ""}, None),
    ],
)
def test_shadowed_settings(site, files, ignored, monkeypatch):
    monkeypatch.chdir(site.root)
    site.write("docs/page.rst", "See COPY-FROM: lib.f")
    for name, text in files.items():
        site.write(name, text)
    named = [warning.split()[3] for warning in site.check().report.warnings]
    assert named == ([ignored] if ignored else [])
    assert site.check(config="docs/copyfrom.toml").report.warnings == ()


def test_globs_that_match_nothing(site, monkeypatch):
    monkeypatch.chdir(site.docs)
    site.examples(f=">>> 1")
    skip = dict.fromkeys(["lib.f:1", "lib.*", "page.rst", "lib.g*", "other.rst"], "why")
    # A glob of `exclude` that matches nothing hides nothing, and may name a folder of builds.
    settings = {"skip": skip, "exclude": ["_build"]}
    named = [warning.split()[2] for warning in site.check(**settings).report.warnings]
    assert named[:-1] == ["'lib.g*',", "'other.rst',"]
    (all_skipped,) = sphinx_copyfrom.check("page.rst", **settings).warnings
    assert "every example was skipped" in all_skipped


def test_each_kind_of_warning_has_a_name_that_hides_only_it(site):
    site.library(with_example("idle", ">>> 1  # doctest: +SKIP(later)"))
    site.page("lib.idle")
    site.settings("claims = true\npackages = ['lib', 'libb']\nextra-pages = ['gone.md']")
    site.write("pyproject.toml", OURS)
    words = {
        "shadowed-settings": "are ignored",
        "missing-package": "packages names 'libb'",
        "unmatched-glob": "extra-pages names",
    }
    site.conf()
    warned = re.findall(
        r"WARNING: (.*) \[copyfrom\.(.*)\]", site.build("text", "-Dshow_warning_types=1").stderr
    )
    assert [name for _, name in warned] == [*words, "nothing-checked"]
    for name in ("nothing-checked", *words):
        site.conf(f"suppress_warnings = ['copyfrom.{name}']")
        shown = " ".join(site.check(run=False).report.warnings)
        assert {other for other, text in words.items() if text in shown} == words.keys() - {name}


@pytest.mark.parametrize("settings", ["", 'packages = ["lib"]'])
@pytest.mark.parametrize("directive", ["automodule:: lib", "autofunction:: lib.f"])
def test_a_broken_library_under_autodoc_is_one_error(site, settings, directive):
    site.settings(settings)
    site.write("docs/api.rst", f".. {directive}\n")
    site.library("def (")
    checked = site.check()
    assert checked.rules == ["import-error"]
    assert not any("not-imported" in warning for warning in checked.report.warnings)


def test_a_dependency_that_autodoc_may_mock_is_only_a_warning(site):
    site.settings('packages = ["lib"]')
    site.write("docs/api.rst", ".. automodule:: lib\n")
    site.library("import absent_dependency")
    checked = site.check()
    assert checked.rules == []
    assert any("not-imported" in warning for warning in checked.report.warnings)


def test_a_readme_that_is_a_link_to_a_page_is_checked_once(site):
    site.page("lib.gone")
    (site.root / "README.rst").symlink_to("docs/page.rst")
    site.settings('extra-pages = ["../README.rst"]')
    assert site.check().rules == ["missing-target"]
