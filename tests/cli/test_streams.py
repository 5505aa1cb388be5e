"""Output that cannot be written, or that the locale cannot spell."""

import os
import subprocess
import sys

import pytest
from support import with_example

LOST = "copyfrom: error: cannot write to standard output: "
slow = pytest.mark.slow


def run(site, *arguments, env=None, **streams):
    env = {**os.environ, "PYTHONUNBUFFERED": "", "PYTHONIOENCODING": "", **(env or {})}
    env["PYTHONDONTWRITEBYTECODE"] = "1"  # or a limit on the size of files would cut one short
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    command = [sys.executable, "-m", "sphinx_copyfrom", *arguments]
    return subprocess.run(command, cwd=site.root, env=env, check=False, **how)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def full_disk():
    if sys.platform != "linux":
        pytest.skip("needs /dev/full")
    with open("/dev/full", "wb") as file:
        yield file


@pytest.mark.parametrize(
    ("command", "destination"),
    [
        ("--version", "closed_pipe"),
        pytest.param("explain", "full_disk", marks=slow),
        pytest.param("check", "full_disk", marks=slow),
        pytest.param("check --format json", "closed_pipe", marks=slow),
        pytest.param("expand --in-place --diff", "full_disk", marks=slow),
    ],
)
def test_lost_output_is_one_error(site, request, command, destination):
    site.examples(f=">>> 1\n1")
    done = run(site, *command.split(), stdout=request.getfixturevalue(destination))
    errors = [line for line in done.stderr.decode().splitlines() if not line.startswith("Would")]
    assert (done.returncode, [line[: len(LOST)] for line in errors]) == (2, [LOST])


@slow
def test_an_edit_is_finished_though_nothing_can_be_said(site, closed_pipe):
    site.examples(f=">>> 1 + 1\n3")
    assert run(site, "update", stdout=closed_pipe, stderr=closed_pipe).returncode == 2
    assert site.check().verdicts == ["passed"]


@slow
def test_a_report_file_on_a_full_disk(site, full_disk):
    site.examples(f=">>> 1\n1")
    done = site.cli("check", "--format", "json", "--output", full_disk.name)
    assert (done.returncode, "1 passed" in done.stdout) == (2, True)
    assert done.stderr == "copyfrom: error: cannot write /dev/full: No space left on device\n"


@slow
@pytest.mark.parametrize(("command", "limit"), [("check", 0), ("init", 50)])
def test_files_that_cannot_grow(site, command, limit):
    resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
    site.examples(f=">>> 1\n1")
    if command == "init":
        (site.docs / "copyfrom.toml").unlink()
    done = run(
        site, command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert not (site.root / "copyfrom.toml").exists()


@slow
@pytest.mark.parametrize(
    ("form", "encoding", "expected"),
    [("text", "", "你好"), ("text", "cp1252", r"\u4f60\u597d"), ("markdown", "cp1252", "你好")],
)
def test_piped_output_is_utf_8_unless_text_is_asked_for_otherwise(site, form, encoding, expected):
    site.library(with_example("f", ">>> 1"))
    site.page("lib.你好")
    done = run(site, "check", "--format", form, env={"PYTHONIOENCODING": encoding})
    assert expected.encode() in done.stdout
