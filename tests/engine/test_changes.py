"""`--changed-since` looks into submodules."""

import pytest
from support import Site, git, with_example

pytestmark = pytest.mark.slow


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")


def checked(site):
    report = site.json("docs", "--changed-since", "base")
    return sorted(reference["target"] for reference in report["references"])


@pytest.fixture
def outer(site, tmp_path_factory):
    """The library and the docs are each a submodule."""
    for name in "ab":
        site.write(f"src/lib/{name}.py", with_example("f", ">>> 1"))
        site.page(f"lib.{name}.f", name=f"{name}.rst")
    site.write("src/.gitignore", "__pycache__")
    outer = Site(tmp_path_factory.mktemp("outer"))
    git(outer.root, "init", "-b", "base")
    git(outer.root, "clean", "-fd")
    for name in ("src", "docs"):
        git(site.root / name, "init", "-b", "base")
        commit(site.root / name)
        git(outer.root, "submodule", "add", site.root / name, name)
    commit(outer.root)
    git(outer.root, "switch", "-c", "work")
    git(outer.root, "config", "diff.ignoreSubmodules", "all")
    return outer


def test_edits_and_bumps(outer):
    assert checked(outer) == []
    outer.write("src/lib/a.py", with_example("f", ">>> 2"))
    assert checked(outer) == ["lib.a.f"]
    commit(outer.root / "src")
    assert checked(outer) == ["lib.a.f"]
    outer.page("lib.b.f:1", name="b.rst")
    commit(outer.docs)
    assert checked(outer) == ["lib.a.f", "lib.b.f:1"]


def test_all_is_checked_if_the_earlier_commit_is_missing(outer):
    git(outer.root, "update-index", "--cacheinfo", f"160000,{'1' * 40},src")
    git(outer.root, "commit", "--allow-empty", "-m", "Point at a commit that was not fetched")
    git(outer.root, "branch", "-f", "base")
    assert checked(outer) == ["lib.a.f", "lib.b.f"]
