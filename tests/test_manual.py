"""What the manual tells people to type is typed."""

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


def test_the_start(tmp_path):
    page = PROJECT / "docs/index.md"
    for name, text in re.findall(
        r"^:caption: (\S+/\S+)\n\n(.*?)^```", page.read_text(), re.M | re.S
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for command in commands(page):
        type_in(command, tmp_path)
    assert "shapes" in (tmp_path / "docs/_build/index.html").read_text().partition("<pre>")[2]


@pytest.fixture
def demo(tmp_path):
    shutil.copytree(
        PROJECT / "docs/demo",
        tmp_path / "docs",
        ignore=shutil.ignore_patterns(".*"),
        dirs_exist_ok=True,
    )
    return tmp_path


@pytest.mark.parametrize(
    "page", [p for p in sorted(PAGES) if p.name != "index.md" and commands(p)], ids=lambda p: p.name
)
@pytest.mark.slow
def test_a_page(page, demo):
    if page.name == "adopting.md":
        with open(demo / "docs/copyfrom.toml", "a") as settings:
            settings.write(re.search(r"```toml\n(.*?)```", page.read_text(), re.S)[1])
    for side in ("old", "new"):
        (demo / side).symlink_to(Path(sys.executable).parents[1])
    (demo / "data").mkdir()  # serve.md watches it
    git = "git -c user.name=test -c user.email=test@example.invalid"
    type_in(
        f"git init -b main && git add docs && {git} commit -m Start && git branch origin/main", demo
    )
    for command in commands(page):
        type_in(command, demo)


def test_the_readme_shows_a_real_failure(site, demo):
    page = demo / "docs/en/sgd.rst"
    page.write_text(
        page.read_text().replace(
            "copy-from:: descent.SGD.clear_grad", "copy-from:: descent.SGD.clear_gradients"
        )
    )
    shown = re.search(r"```text\n(.*?)```", (PROJECT / "README.md").read_text(), re.S)[1]
    assert shown.replace("docs/demo/", "docs/") in site.cli("check", "--no-run", "docs/en").stdout
