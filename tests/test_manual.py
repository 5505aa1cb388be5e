"""What the manual tells people to type is typed."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from serving import Server

PROJECT = Path(__file__).parents[1]
# `.ci/run` and `nox -s installs` run these, which need an index.
INSTALLING = ("pip install", "python3 -m venv")
PAGES = [
    page
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]
    if "```sh" in page.read_text()
]


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line for line in lines if not line.startswith(INSTALLING)]


def type_in(command, folder):
    env = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "BROWSER": "true",
        "XDG_CACHE_HOME": str(folder / "cache"),
    }
    if command.startswith("copyfrom serve"):
        server = Server(folder, *shlex.split(command, comments=True)[2:], env=env)
        try:
            assert server.get("/")[0] == 200
        finally:
            assert server.stop() == 0
    else:
        local = re.sub(r"ssh=\w+", "popen", command)
        done = subprocess.run(
            local, shell=True, cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


def test_the_quick_start_shows_a_real_finding(site):
    text = (PROJECT / "docs/index.md").read_text()
    shutil.rmtree(site.docs)
    shutil.rmtree(site.root / "src")
    site.write("src/shapes.py", (PROJECT / "docs/library/shapes.py").read_text())
    site.write("README.md", re.search(r":caption: README.md\n\n(.*?)```", text, re.S)[1])
    done = site.cli("check")
    assert done.returncode == 1
    assert done.stdout.startswith(re.search(r"```text\n(.*?)```", text, re.S)[1])
    assert site.cli("init").returncode == 0
    assert "1 passed" in site.cli("check").stdout


def test_the_manual_passes_its_own_check(site):
    done = site.cli("check", "--strict", "--no-cache", "--format=json", cwd=PROJECT)
    assert done.returncode == 0, done.stdout
    report = json.loads(done.stdout)
    blocks = [block for block in report["blocks"] if block["language"] in ("python", "pycon")]
    assert {block["status"] for block in blocks} == {"passed", "skipped", "read"}
    assert "README.md" in {block["path"] for block in report["blocks"]}
    (commands,) = [count for count in report["counts"] if count["noun"] == "command"]
    assert (commands["checked"] > 40, commands["unverifiable"]) == (True, 0)


@pytest.fixture
def demo(tmp_path):
    shutil.copytree(
        PROJECT / "docs/demo",
        tmp_path / "docs",
        ignore=shutil.ignore_patterns(".*"),
        dirs_exist_ok=True,
    )
    return tmp_path


@pytest.mark.parametrize("page", [p for p in sorted(PAGES) if commands(p)], ids=lambda p: p.name)
@pytest.mark.slow
def test_a_page(page, demo):
    if page.name == "checked.md":
        with open(demo / "docs/copyfrom.toml", "a") as settings:
            settings.write(re.search(r"baseline = .*\n", page.read_text())[0])
        type_in("copyfrom check --write-baseline", demo)
    for side in ("old", "new"):
        (demo / side).symlink_to(Path(sys.executable).parents[1])
    for folder in ("data", "sites"):  # which serve.md watches, and commands.md prunes
        (demo / folder).mkdir()
    git = "git -c user.name=test -c user.email=test@example.invalid"
    type_in(
        f"git init -b main && git add docs && {git} commit -m Start && git branch origin/main", demo
    )
    for command in commands(page):
        type_in(command, demo)
