"""The baseline, settings, report and preview of version 0.1.0 still mean what they did."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import Checked

import sphinx_copyfrom

STORED = Path(__file__).with_name("v0_1_0")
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


def stored(name):
    return json.loads((STORED / name).read_bytes())


@pytest.fixture
def old(site, monkeypatch):
    """A copy of the project, with the three pages that do not belong in a repository."""
    shutil.copytree(STORED, site.root, dirs_exist_ok=True)
    # The stored files know it by a name that Windows reserves, so git could not check it out there.
    (site.docs / "unreadable/zero_byte.rst").rename(site.docs / "unreadable/nul.rst")
    (site.docs / "unreadable/link.rst").symlink_to("nowhere")
    site.write("docs/unreadable/many.rst", "COPY-FROM " * 10_001)
    os.truncate(site.write("docs/unreadable/large.rst", ""), 10_000_001)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), os.pathsep)  # python = "python"
    return site


def test_the_baseline_excuses_every_finding_and_the_settings_hold(old):
    checked = Checked(sphinx_copyfrom.check(*(old.root / name for name in PROJECTS)))
    assert checked.rules == ["stale-baseline"], [(f.rule, f.message) for f in checked.findings]
    assert "lib.mended" in checked.findings[0].message
    assert (checked.report.baselined, checked.report.suppressed) == (100, 1)
    assert checked.report.warnings == ()

    # The findings above depend on path, packages, baseline, claims, run-inline,
    # ignore-parameters and parameter-columns. The next two tests depend on severity.
    for name in ("setup", "env", "tolerance", "rewrite"):
        assert checked.reference(f"settings.{name}").verdict == "passed", name
    skipped = checked.reference("settings.skip")
    assert (skipped.verdict, skipped.reason) == ("skipped", "needs a device")
    assert any((old.root / "results").iterdir())


def test_without_the_baseline_every_rule_is_reported_as_it_was(old):
    then, now = stored("report.json"), old.json(*PROJECTS, "--baseline", "false")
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


def test_writing_the_baseline_again_drops_only_the_mended_entry(old):
    done = old.cli("check", *PROJECTS, "--write-baseline")
    assert done.returncode == 0, done.stdout + done.stderr
    expected = stored("baseline.json")["findings"]
    expected.remove(MENDED)
    for entry in expected:  # the guess at a misspelt rule is no longer stored
        if entry["rule"] == "bad-suppression":
            entry["subject"] = entry["subject"].partition("; ")[0]
    assert json.loads(old.read("baseline.json"))["findings"] == expected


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
