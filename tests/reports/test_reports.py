"""Every format in one run, with hostile text, read back by other people's readers."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from sarif import loader
from support import Site, git, program, with_example

from sphinx_copyfrom import Finding, Report
from sphinx_copyfrom.reports import FORMATS, render
from sphinx_copyfrom.reports.line_hashes import line_hashes

PROJECT = Path(__file__).parents[2]
HOSTILE = "<script>document.title=1</script> | `a` [x](y) {a} %0A \x1b[31m \x00 \n::error::forged"
PAGE = "docs/a, b/第%一.rst"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("reports"))
    site.examples(
        "def g(a=1): pass\n",
        raises=f">>> raise ValueError({HOSTILE!r})",
        prints=f">>> print({HOSTILE!r})\nother",
        good=">>> 1",
        idle=">>> 1  # doctest: +SKIP(later)",
    )
    (site.docs / "page.rst").replace(site.write(PAGE, ""))
    site.write("docs/api.rst", ".. py:function:: lib.g()")
    result = site.cli("check", "--claims", *(f"--format={form}=report.{form}" for form in FORMATS))
    assert (result.returncode, result.stderr) == (1, "")
    return {form: site.root / f"report.{form}" for form in FORMATS}


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_character_gets_through(reports, form):
    assert not {"\x1b", "\x00"} & set(reports[form].read_text())


def test_github(reports):
    lines = reports["github"].read_text().splitlines()
    commands, (first_of_summary, *_) = lines[:3], lines[3:]
    assert not any(line.lstrip().startswith("::") for line in lines[3:])
    assert [command.split("::")[1] for command in commands] == [
        "error file=docs/a%2C b/第%25一.rst,line=4,title=example-failed",
        "error file=docs/a%2C b/第%25一.rst,line=6,title=example-mismatch",
        "warning file=docs/api.rst,line=1,title=signature-incomplete",
    ]
    assert "%250A" in commands[0]
    logged = commands[2].split("::")[2].partition("%0A")[0]
    assert logged.startswith("docs/api.rst:1: ")
    assert logged.endswith(" [signature-incomplete]")
    assert first_of_summary.startswith("4 references")
    assert not any(
        line.lstrip().startswith("::") for line in reports["text"].read_text().splitlines()
    )


def test_github_says_when_it_will_show_only_some():
    findings = [
        Finding(rule="wrong-kind", severity="warning", path="a", line=1, message="m", subject="s")
    ] * 10
    assert "first 10" not in render(Report(findings=findings), "github")
    lines = render(Report(findings=findings, warnings=["of all"]), "github").splitlines()
    assert (lines[0], "first 10" in lines[11]) == ("::warning::of all", True)


def test_gitlab(reports):
    issues = json.loads(reports["gitlab"].read_text())
    assert [issue["severity"] for issue in issues] == ["major", "major", "minor"]
    assert issues[0]["location"] == {"path": PAGE, "lines": {"begin": 4}}
    assert len({issue["fingerprint"] for issue in issues}) == 3


def test_sarif(reports):
    records = loader.load_sarif_file(str(reports["sarif"])).get_records()
    assert [(unquote(r["Location"]), r["Line"], r["Code"], r["Severity"]) for r in records] == [
        (PAGE, 4, "example-failed", "error"),
        (PAGE, 6, "example-mismatch", "error"),
        ("docs/api.rst", 1, "signature-incomplete", "warning"),
    ]
    assert r"\[x\](y)" in records[0]["Description"]
    (location,) = json.loads(reports["sarif"].read_bytes())["runs"][0]["results"][0]["locations"]
    region = location["physicalLocation"]["region"]
    assert (
        "COPY-FROM: lib.raises"[region["startColumn"] - 1 : region["endColumn"] - 1] == "lib.raises"
    )


def test_sarif_offers_each_fix_and_says_whether_it_is_certain(site):
    site.library("def scale(x, factor=2): pass")
    text = "宽 lib.scael\r\n\r\nlib.scale(x)\r\n============\r\n\r\nSee COPY-FROM: lib.scale\r\n"
    site.write("docs/page.rst", text.encode())
    report = site.check(packages=["lib"], claims=True, usage=True).report
    fixes = [r["fixes"][0] for r in json.loads(render(report, "sarif"))["runs"][0]["results"]]
    assert [fix["properties"]["certain"] for fix in fixes] == [False, True, True]
    lines = text.split("\r\n")
    for edit in (edit for fix in fixes for edit in fix["artifactChanges"][0]["replacements"]):
        at = edit["deletedRegion"]
        line, new = lines[at["startLine"] - 1], edit["insertedContent"]["text"]
        lines[at["endLine"] - 1] = line[: at["startColumn"] - 1] + new + line[at["endColumn"] - 1 :]
    title = "lib.scale(x, factor=2)"
    assert lines[::2] == ["宽 lib.scale", title, "", ""]
    assert lines[3::2] == ["=" * len(title), "See\r\n\r\nCOPY-FROM: lib.scale"]


def test_sarif_has_what_github_requires(reports):
    log = json.loads(reports["sarif"].read_bytes())
    (run,) = log["runs"]
    assert log["$schema"].endswith("sarif-2.1.0.json")
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["help"]["text"]
        assert all(0 < len(rule[f"{k}Description"]["text"]) <= 1024 for k in ("short", "full"))
    first = run["results"][0]
    assert "{{a}}" in first["message"]["text"]
    page = (reports["sarif"].parent / PAGE).read_bytes()
    assert first["partialFingerprints"]["primaryLocationLineHash"] == line_hashes(page, [4])[4]
    region = first["relatedLocations"][0]["physicalLocation"]["region"]
    assert region["startLine"] == region["endLine"]
    assert 1 < region["startColumn"] < region["endColumn"]


@pytest.mark.parametrize(
    ("text", "line", "expected"),  # the values that GitHub's upload action gives
    [
        ("", 1, "c129715d7a2bc9a3:1"),
        (" a\r\nb\r  \t\tc\n d", 2, "54703d4cd895b18:1"),
        ("Lorem ipsum dolor sit amet.\n" * 10, 6, "a7f2ff13bc495cf2:6"),
    ],
)
def test_line_hashes(text, line, expected):
    assert line_hashes(text.encode(), [line]) == {line: expected}


@pytest.mark.slow
def test_sarif_keeps_as_many_results_as_github_takes():
    note = Finding(
        rule="inline-copy", severity="note", path="lib.f", line=0, message="m", subject="s"
    )
    error = Finding(rule="missing-name", path="lib.f", line=0, message="m", subject="s")
    (run,) = json.loads(render(Report(findings=(*[note] * 25_000, error)), "sarif"))["runs"]
    assert (len(run["results"]), run["results"][0]["level"]) == (25_000, "error")
    assert "1 are left out" in str(run["invocations"])


@pytest.mark.slow
def test_paths_through_symbolic_links(site, tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "link"
    link.symlink_to(site.root)
    (site.docs / "page.rst").symlink_to(site.write("real.rst", "COPY-FROM: lib.gone"))
    flags = [f"--format={form}=report.{form}" for form in ("sarif", "github")]
    done = site.cli("check", link / "docs", *flags, "--format=text", cwd=link)
    assert done.stdout.startswith("docs/page.rst:1: ")
    assert '"uri": "real.rst"' in site.read("report.sarif")
    assert site.read("report.github").startswith("::error file=real.rst,")
    site.cli("check", link / "docs", "--write-baseline=known.json", cwd=link)
    assert site.cli("check", "docs", f"--baseline={link}/known.json", "--strict").returncode == 0


def test_junit(reports):
    document = JUnitXml.fromfile(str(reports["junit"]))
    assert (document.tests, document.failures, document.skipped) == (5, 2, 1)
    first = next(iter(next(iter(document))))
    assert (first.classname, first.name) == (PAGE, "lib.raises")
    assert "<script>" in first.result[0].message


def test_markdown(reports):
    page = MarkdownIt("commonmark").enable("table").render(reports["markdown"].read_text())
    assert "<script>" not in page
    assert "<a " not in page
    assert "&lt;/script&gt; | `a` [x](y)" in page
    assert page.count("<td") == 3 * 3 + 3 * 4


def test_html_in_a_browser(reports, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(reports["html"].as_uri())
    shown = page.locator("main article:visible")
    assert (page.title(), shown.count(), len(requests)) == ("copyfrom: failed", 3, 1)
    assert "<script>document.title=1</script>" in shown.first.inner_text()
    page.select_option("[name=severity]", "error")
    assert shown.count() == 2
    page.click(".bar[value=example-mismatch]")
    assert shown.locator(".old").all_inner_texts()[-1] == "- other"
    page.fill("[name=text]", "no such words")
    assert page.inner_text("output") == "0 shown"


def test_the_filters_reach_every_finding_of_a_long_report(tmp_path, page):
    def finding(rule, severity, path, line):
        return Finding(rule=rule, severity=severity, path=path, line=line, message="m", subject="")

    many = [finding("unknown-name", "error", f"{n % 2}.rst", n) for n in range(1, 5_101)]
    report = Report(findings=(finding("implicit-name", "note", "rare.rst", 1), *many))
    (file := tmp_path / "report.html").write_text(render(report, "html"), encoding="utf-8")
    page.goto(file.as_uri())
    shown = page.locator("main .group:not([hidden])")
    assert (page.inner_text("output"), shown.count()) == ("5000 of 5101 shown, errors first", 5000)
    page.click("text=Show 101 more")
    assert shown.count() == 5101

    page.select_option("[name=page]", "1.rst")  # far down the list
    expect(shown.first).to_be_in_viewport(ratio=1)
    page.click("[type=reset]")
    page.select_option("[name=rule]", "implicit-name")
    expect(shown).to_contain_text("rare.rst:1")


def test_a_clean_report(site):
    site.examples(f=">>> 1")
    result = site.cli("check", "--format=text", *(f"--format={f}=report.{f}" for f in FORMATS))
    assert (result.returncode, result.stderr, bool(result.stdout)) == (0, "", True)
    assert [form for form in FORMATS if not site.read(f"report.{form}")] == []


def test_formats_pair_with_outputs(site):
    site.examples(f=">>> 1")
    result = site.cli(
        "check",
        "--format",
        "json",
        "-o",
        "a",
        "--format",
        "gitlab",
        "-o",
        "b",
        "--format",
        "markdown",
    )
    assert result.stdout.startswith("## copyfrom: passed")
    assert [type(json.loads((site.root / name).read_text())) for name in "ab"] == [dict, list]
    for flags in (
        ["--format=json", "--format=html"],
        ["--format=jsno"],
        ["--format=json=a", "--format=html=a"],
    ):
        assert site.cli("check", *flags).returncode == 2


@pytest.mark.parametrize("name", ["github", "preview"])
def test_the_workflow_passes_actionlint(name):
    subprocess.run([program("actionlint"), PROJECT / f"docs/recipes/{name}.yml"], check=True)


@pytest.mark.parametrize("recipe", ["github", "gitlab"])
def test_the_commands_of_a_recipe_work(site, recipe):
    site.examples(f=">>> 1")
    text = (PROJECT / f"docs/recipes/{recipe}.yml").read_text()
    jobs = yaml.safe_load(text)
    steps = (
        jobs["copyfrom"]["script"]
        if recipe == "gitlab"
        else [s.get("run", "") for s in jobs["jobs"]["check"]["steps"]]
    )
    (command,) = [step for step in steps if step.startswith("copyfrom")]
    env = {**os.environ, "GITHUB_STEP_SUMMARY": str(site.root / "summary")}
    subprocess.run(command, shell=True, cwd=site.root, env=env, check=True, executable="bash")
    assert (site.root / ".copyfrom_cache").is_dir()


def test_the_recipes_name_one_version_that_has_what_they_use():
    recipes = "".join(file.read_text() for file in PROJECT.glob("docs/recipes/*.yml"))
    (version,) = set(re.findall(r"(?:\.git@|rev: )(\w+)", recipes))
    try:
        commands = git(PROJECT, "show", f"{version}:docs/commands.md")
    except subprocess.CalledProcessError:
        pytest.skip("this checkout lacks the history")
    assert [flag for flag in re.findall(r"--[a-z-]+", recipes) if flag not in commands] == []
    (hook,) = yaml.safe_load(git(PROJECT, "show", f"{version}:.pre-commit-hooks.yaml"))
    assert "pre-commit" in hook["stages"]


@pytest.mark.slow
def test_the_hook_runs_when_a_file_is_only_deleted(site):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    # The hook as it is published, but in this environment, so that nothing is installed.
    config = {"repos": [{"repo": "local", "hooks": [{**hook, "language": "system"}]}]}
    site.write(".pre-commit-config.yaml", json.dumps(config))
    site.write("src/lib/part.py", with_example("f", ">>> 1"))
    site.page("lib.part.f")
    for command in ("init", "add .", "commit -m Start", "rm src/lib/part.py"):
        git(site.root, *command.split())
    done = site.run("pre_commit", "run", env={"PRE_COMMIT_HOME": str(site.root / "home")})
    assert (done.returncode, "[missing-target]" in done.stdout) == (1, True), done.stderr
