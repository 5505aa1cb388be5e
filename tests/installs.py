"""Each way of installing, in a fresh environment. It needs an index, so `nox -s installs` runs it."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from serving import Server

PROJECT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", dist, PROJECT], check=True)
    (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
    # Older pips take a named git URL only if it has a host.
    return {
        "wheel": wheel.as_uri(),
        "sdist": sdist.as_uri(),
        "git": f"git+file://localhost{PROJECT}",
    }


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_the_build_the_check_and_the_server_work(sources, kind, tmp_path):
    def run(program, *arguments, status=0):
        done = subprocess.run(
            [tmp_path / "env/bin" / program, *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    venv.create(tmp_path / "env", with_pip=True)
    shutil.copytree(PROJECT / "docs/demo", tmp_path / "docs", ignore=shutil.ignore_patterns(".*"))
    run(
        "pip", "install", f"sphinx-copyfrom @ {sources[kind]}", "furo", "numpy", "sphinx-copybutton"
    )
    assert "10 passed" in run("copyfrom", "check", "--format=html=report.html")
    assert "10 passed" in run("sphinx-build", "-W", "docs", "html")
    assert "sphinx-copyfrom[preview]" in run("copyfrom", "serve", status=2)

    run("pip", "install", f"sphinx-copyfrom[preview] @ {sources[kind]}")
    server = Server(tmp_path, "docs", python=tmp_path / "env/bin/python")
    try:
        server.until(lambda: server.states("/en/sgd.html") == ["passed"] * 4)
        assert "attachShadow" in server.get("/_copyfrom/live.js")[1]
    finally:
        assert server.stop() == 0
