"""The baselines, settings, reports and previews of earlier releases still mean what they did."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import Checked, Site

import sphinx_copyfrom
from sphinx_copyfrom.core.findings import Rule
from sphinx_copyfrom.engine.baseline_v1 import migrated_subject

STORED = Path(__file__).with_name("v0_1_0")
LATER = Path(__file__).with_name("d851104")
PROJECTS = ("docs", "latin1")
MENDED = {"path": "docs/references.rst", "rule": "missing-target", "subject": "lib.mended"}
RULES = {
    "ambiguous-name",
    "bad-signature",
    "bad-suppression",
    "example-crashed",
    "example-failed",
    "example-mismatch",
    "example-timeout",
    "implicit-name",
    "import-error",
    "inline-copy",
    "missing-example",
    "missing-name",
    "missing-object",
    "missing-target",
    "parameter-list",
    "parameter-table",
    "signature-incomplete",
    "signature-mismatch",
    "stale-baseline",
    "stray-marker",
    "unreadable-page",
    "wrong-kind",
}


def stored(name, folder=STORED):
    return json.loads((folder / name).read_bytes())


@pytest.fixture(scope="module", autouse=True)
def python_on_the_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.path.dirname(sys.executable), os.pathsep)  # python = "python"
        yield


def copy_of(folder, root):
    site = Site(root)
    shutil.copytree(folder, root, dirs_exist_ok=True)
    return site


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A copy of the project, with the three pages that do not belong in a repository.

    Its tests share one cache, so that each example runs once.
    """
    site = copy_of(STORED, tmp_path_factory.mktemp("old"))
    # The stored files know it by a name that Windows reserves, so git could not check it out there.
    (site.docs / "unreadable/zero_byte.rst").rename(site.docs / "unreadable/nul.rst")
    (site.docs / "unreadable/link.rst").symlink_to("nowhere")
    site.write("docs/unreadable/many.rst", "COPY-FROM " * 10_001)
    os.truncate(site.write("docs/unreadable/large.rst", ""), 10_000_001)
    return site


@pytest.fixture
def old(tmp_path):
    return copy_of(STORED, tmp_path)


@pytest.fixture
def later(tmp_path):
    return copy_of(LATER, tmp_path)


@pytest.fixture
def reworded(monkeypatch):
    """Every message of every rule is spelt backwards."""
    at = Rule.at
    monkeypatch.setattr(Rule, "at", lambda r, place, text, **rest: at(r, place, text[::-1], **rest))


def test_the_baseline_excuses_every_finding_and_the_settings_hold(shared, reworded):
    checked = Checked(sphinx_copyfrom.check(*(shared.root / name for name in PROJECTS)))
    assert checked.rules == ["stale-baseline"], [(f.rule, f.message) for f in checked.findings]
    assert "lib.mended" in checked.findings[0].message[::-1]
    assert checked.findings[0].line == shared.line_of("lib.mended", "baseline.json")
    assert (checked.report.baselined, checked.report.suppressed) == (100, 1)
    assert checked.report.warnings == ()

    # The findings above depend on path, packages, baseline, claims, run-inline,
    # ignore-parameters and parameter-columns. The next two tests depend on severity.
    for name in ("setup", "env", "tolerance", "rewrite"):
        assert checked.reference(f"settings.{name}").verdict == "passed", name
    skipped = checked.reference("settings.skip")
    assert (skipped.verdict, skipped.reason) == ("skipped", "needs a device")
    assert any((shared.root / "results").iterdir())


def test_without_the_baseline_every_rule_is_reported_as_it_was(shared):
    then, now = stored("report.json"), shared.json(*PROJECTS, "--baseline", "false")
    assert {finding["rule"] for finding in now["findings"]} == RULES - {"stale-baseline"}
    assert now["version"] == then["version"]
    assert now.keys() >= then.keys()
    for part, keys in {
        "findings": ("path", "line", "rule", "severity"),
        "references": ("path", "line", "target", "status", "verdict", "code"),
    }.items():
        before, after = (
            sorted(json.dumps([entry[key] for key in keys]) for entry in report[part])
            for report in (then, now)
        )
        assert after == before
        assert all(entry.keys() >= then[part][0].keys() for entry in now[part])


def test_writing_the_baseline_again_drops_only_the_mended_entry(shared):
    shutil.copy(STORED / "baseline.json", shared.root / "again.json")
    done = shared.cli("check", *PROJECTS, "--write-baseline=again.json")
    assert done.returncode == 0, done.stdout + done.stderr
    then, now = stored("baseline.json")["findings"], stored("again.json", shared.root)
    then.remove(MENDED)
    assert now["version"] == 2
    assert [tuple(entry.values()) for entry in now["findings"]] == sorted(
        (e["path"], e["rule"], migrated_subject(e["rule"], e["subject"])) for e in then
    )
    messages = [finding["message"] for finding in stored("report.json")["findings"]]
    assert {entry["subject"] for entry in now["findings"]}.isdisjoint(messages)


def test_a_later_baseline_excuses_the_same_before_and_after_it_is_rewritten(later, reworded):
    entries = len(stored("baseline.json", LATER)["findings"])
    for version in (1, 2):
        assert stored("baseline.json", later.root)["version"] == version
        report = later.check().report
        assert [f.subject for f in report.findings if f.severity != "note"] == []
        # Two lines name a missing object twice, and version 1 has one entry for each line.
        assert (report.baselined, report.warnings) == (entries + 2, ())
        assert later.cli("check", "--write-baseline").returncode == 0
    guide = later.read("docs/guide.md")
    later.write("docs/guide.md", guide.replace("again,", "again, `lib.rescale` and"))
    assert [f.subject for f in later.check().findings if f.severity != "note"] == ["lib.rescale"]


def test_later_settings_give_the_same_findings(later):
    then, now = stored("report.json", LATER), later.json("--baseline", "false")
    before, after = (
        {(f["path"], f["line"], f["rule"], f["severity"]) for f in report["findings"]}
        for report in (then, now)
    )
    before.remove(("src/lib/__init__.py", 47, "example-mismatch", "error"))  # a page reports it too
    assert (after, now["dtypes"]) == (before, then["dtypes"])
    assert now["findings"][0].keys() >= then["findings"][0].keys()


def test_a_check_of_some_pages_migrates_the_entries_of_the_others(later):
    assert later.cli("check", "docs/guide.md", "--write-baseline").returncode == 0
    subjects = {entry["subject"] for entry in stored("baseline.json", later.root)["findings"]}
    assert subjects >= {"lib.LIMIT=10!=11", "span(-last)", "syntax"}


def test_the_pairing_settings_find_the_library(old):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "docs/conf.py", "docs/copyfrom.toml"], ["commit", "-m."]):
        subprocess.run(["git", *identity, *command], cwd=old.root, check=True, capture_output=True)
    old.write("body.txt", "LIBRARY_PR=12\n")
    flags = ["--name=pr-2", "--base=HEAD", "--out=sites", "--pr-body=body.txt", "--no-cache"]
    done = old.cli("preview", "docs", *flags)
    assert done.returncode == 2  # there is no such wheel, so nothing is built
    assert str(old.root / "wheels/lib-12.whl") in done.stderr


def test_the_preview_is_listed_served_and_pruned(old, serve):
    server = serve("--sites", "sites")
    assert 'href="pr-1/"' in server.get("/")[1]
    assert "Pages: 10 added, 1 changed, 1 removed; 96 new findings" in server.text("/")
    assert stored("sites/pr-1/preview.json")["library"]["after"] in server.text("/")
    assert server.get("/pr-1/") == (200, old.read("sites/pr-1/index.html"))
    pages = [page.relative_to(STORED / "sites") for page in STORED.glob("sites/**/*.html")]
    assert {page.parts[1] for page in pages} == {"index.html", "before", "after", "changes"}
    for page in pages:
        assert server.get(f"/{page.as_posix()}") == (200, old.read(f"sites/{page}"))

    assert old.cli("preview", "--out=sites", "--prune=36500").stdout == "Pruned: nothing\n"
    record = stored("sites/pr-1/preview.json") | {"built": "2020-01-01T00:00:00+00:00"}
    old.write("sites/pr-1/preview.json", json.dumps(record))
    assert old.cli("preview", "--out=sites", "--prune=1").stdout == "Pruned: pr-1\n"
    assert os.listdir(old.root / "sites") == []


def test_the_later_preview_is_listed_and_served(later, serve):
    server = serve("--sites", "sites")
    count = len(stored("sites/pr-1/preview.json", LATER)["new_findings"])
    assert f"{count} new findings" in server.text("/")
    for page in ("index.html", "after/guide.html", "changes/guide.html"):
        assert server.get(f"/pr-1/{page}") == (200, later.read(f"sites/pr-1/{page}"))
