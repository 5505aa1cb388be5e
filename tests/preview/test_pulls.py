"""Previews of pull requests, from real repositories."""

import json
import os
import re
import sys
import threading

import pytest
from playwright.sync_api import expect
from previewing import Repository, changes
from support import with_example

from sphinx_copyfrom.core.errors import CheckError
from sphinx_copyfrom.core.settings.schema import Settings
from sphinx_copyfrom.preview.pulls import storage
from sphinx_copyfrom.preview.pulls.environments import install
from sphinx_copyfrom.preview.pulls.marking import mark
from sphinx_copyfrom.preview.pulls.pairing import paired_requirement

# It needs nothing from an index, so pip stays on this machine.
BACKEND = """
import pathlib, zipfile

def build_wheel(folder, *_, **__):
    pathlib.Path("built-here").touch()
    with zipfile.ZipFile(f"{folder}/lib-1.5-py3-none-any.whl", "w") as wheel:
        for file in pathlib.Path("src").rglob("*.py"):
            wheel.write(file, file.relative_to("src"))
        wheel.writestr("lib-1.5.dist-info/METADATA", "Metadata-Version: 2.1\\nName: lib\\nVersion: 1.5\\nRequires-Dist: docutils\\n")
        wheel.writestr("lib-1.5.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("lib-1.5.dist-info/RECORD", "")
    return "lib-1.5-py3-none-any.whl"
"""


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "project")
    repo.examples(f=">>> 1 + 1\n2")
    repo.conf()
    return repo


@pytest.fixture
def library(tmp_path):
    """The library's own repository, whose branch `change-7` has a new function."""
    library = Repository(tmp_path / "library")
    library.write(
        "pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    )
    library.write("backend.py", BACKEND)
    library.examples(f=">>> 1 + 1\n2")
    library.commit()
    library.examples(f=">>> 1 + 6\n7", g=">>> 'new'\n'new'")
    library.commit("change-7")
    return library


def test_what_a_pull_request_changes(repo):
    repo.examples(f=">>> 1 + 1\n2", g=">>> import lib\n>>> lib.g()", old=">>> 1\n2")
    repo.page("lib.f")
    repo.page("lib.g", "lib.old", name="same.rst")
    for name in ("edited", "gone", "later"):
        repo.write(f"docs/{name}.rst", f"{name}\n======\n\nWords.\n\nCOPY-FROM: lib.old\n")
    repo.write("docs/whole.rst", "Whole\n=====\n\n.. include:: part.txt\n")
    repo.write("docs/part.txt", "One.\n")
    repo.write("docs/data.rst", "Data\n====\n\n:download:`d.csv`\n")
    repo.write("docs/d.csv", "1")
    base = repo.commit()
    repo.write("docs/d.csv", "2")
    repo.library(
        with_example("f", ">>> 2 + 2\n4"),
        with_example("g", ">>> import lib\n>>> lib.g()", "raise ValueError('<b>@all')"),
        with_example("old", ">>> 1\n2"),
    )
    repo.write("docs/edited.rst", "edited\n======\n\nOther\nwords.\n\nCOPY-FROM: lib.old\n")
    repo.write("docs/part.txt", "Two.\n")
    repo.write("docs/a (b)#.md", "# \\<i>@all | x\n")
    (repo.docs / "gone.rst").unlink()
    head = repo.commit("topic")
    repo.git("switch", "main")
    repo.write("docs/later.rst", "Only on main\n============\n")
    repo.commit()
    repo.write("docs/page.rst", "Not committed\n=============\n")
    before = snapshot(repo.root)

    record = repo.record("--ref=topic", "--url=https://docs.test/previews/")

    assert snapshot(repo.root) == before
    assert (record["version"], record["base"]["commit"], record["head"]["commit"]) == (
        1,
        base,
        head,
    )
    assert changes(record) == {
        "docs/a (b)#.md": ("added", None),
        "docs/edited.rst": ("changed", None),
        "docs/page.rst": ("changed", "docstring"),
        "docs/whole.rst": ("changed", "indirect"),
        "docs/data.rst": ("changed", "indirect"),
        "docs/index.rst": ("changed", "indirect"),
        "docs/gone.rst": ("removed", None),
    }
    (finding,) = record["new_findings"]
    assert (finding["path"], finding["rule"], finding["origin"]["path"]) == (
        "docs/same.rst",
        "example-failed",
        "src/lib/__init__.py",
    )
    assert record["library"]["after"] == f"lib as this repository has it at {head[:10]}"
    assert not re.search("<i>|<b>@", repo.built("index.html"))
    comment = repo.built("comment.md")
    assert (
        "[` <i>@all \\| x `](https://docs.test/previews/pr-1/after/a%20%28b%29%23.html)" in comment
    )
    assert "@all" not in re.sub(r"`.*?`", "", comment)
    for link in re.findall(r"\(https://docs.test/previews/(.*?)\)", comment):
        assert (repo.sites / link.partition("#")[0].replace("%20%28b%29%23", " (b)#")).is_file()


@pytest.mark.slow
def test_a_pull_request_paired_with_a_library_branch(repo, library, serve, page):
    template = f"git+{library.root.as_uri()}@change-{{}}"
    repo.settings(f"pair-pattern = 'LIBRARY_PR=(\\S+)'\npair-library = {template!r}\n")
    repo.commit()
    repo.page("lib.g", name="new.rst")
    repo.settings("pair-pattern = '(7)'\npair-library = 'not-this-{}'\n")
    repo.commit("topic")
    body = repo.root.parent / "body.txt"
    body.write_text("<!-- LIBRARY_PR=123 -->\r\nAdds g.\r\n\r\nLIBRARY_PR=7\r\n")

    assert repo.record("--pr-body", body)["new_findings"] == []

    page.goto(serve("--sites", repo.sites).url)
    expect(page.locator("li")).to_contain_text("1 added, 2 changed; 0 new findings")
    expect(page.locator("li code")).to_have_text("topic")
    page.click("text=pr-1")
    commit = library.git("rev-parse", "HEAD")[:10]
    expect(page.locator("#library")).to_have_text(
        f"paired with lib 1.5 from {template.format(7)} at {commit}"
    )
    page.locator("li", has_text="through a docstring").get_by_text("Before and after").click()
    expect(page.frame_locator("[name=before]").locator("del")).to_have_text(["1", "2"])
    expect(page.frame_locator("[name=after]").locator("ins")).to_have_text(["6", "7"])

    libraries = repo.root.parent / "cache/sphinx-copyfrom/libraries"
    (first,) = libraries.iterdir()
    repo.record("--pr-body", body, env={"PIP_REQUIRE_HASHES": "1"})  # pip would fail, if it ran
    library.examples(f=">>> 8\n8")
    library.commit()
    (finding,) = repo.record("--pr-body", body)["new_findings"]
    assert (finding["subject"], len(set(libraries.iterdir()) - {first})) == ("lib.g", 1)

    kept = snapshot(repo.sites / "pr-1")
    body.write_text("LIBRARY_PR=8")
    result = repo.preview("--pr-body", body)
    assert (result.returncode, "no branch, tag or ref 'change-8'" in result.stderr) == (2, True)
    assert (snapshot(repo.sites / "pr-1"), os.listdir(repo.sites)) == (kept, ["pr-1"])


@pytest.mark.slow
def test_pairing_with_a_folder_an_interpreter_or_the_wrong_thing(repo, library):
    repo.write("docs/auto.rst", "Auto\n====\n\n.. autofunction:: lib.f\n")
    repo.conf(
        "import os, sys; sys.path.insert(0, os.path.abspath('../src'))\nextensions.append('sphinx.ext.autodoc')"
    )
    repo.commit()
    repo.commit("topic")
    assert changes(repo.record("--library", library.root)) == {
        "docs/auto.rst": ("changed", "docstring"),
        "docs/page.rst": ("changed", "docstring"),
    }
    assert not (library.root / "built-here").exists()
    (python,) = repo.root.parent.glob("cache/*/libraries/*/bin/python")
    record = repo.record("--python", python)
    assert (len(record["pages"]), record["library"]["after"]) == (
        2,
        f"paired with {python} (lib 1.5)",
    )
    for flag, message in (
        (f"--python={sys.executable}", "has none of the packages"),
        ("--library=dist/nothing.whl", "no such file"),
        ("--library=--version", "cannot be had"),
        ("--library=docs", "docs cannot be had, so nothing was built: it has no pyproject.toml"),
    ):
        result = repo.preview(flag)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("pyproject.toml", "[", "its pyproject.toml is not valid: [^/]*"),
        ("backend.py", "def build_wheel(*_, **__): raise OSError('no compiler')", "pip says OSError: no compiler"),
        ("backend.py", "open(__file__ + '.gone')", "pip says FileNotFoundError: .*library.backend.py.gone'"),
    ],
)  # fmt: skip
def test_a_folder_that_cannot_be_installed(library, tmp_path, name, text, cause):
    library.write(name, text)
    with pytest.raises(CheckError, match=f"nothing was built: {cause}$") as caught:
        install(str(library.root), Settings(python=sys.executable), tmp_path / "environments")
    assert "environments" not in str(caught.value)


def test_packages_is_read_from_the_base(repo):
    repo.settings("packages = ['lib']")
    repo.commit()
    repo.write("src/other.py", f"open({str(repo.root.parent / 'imported')!r}, 'w')")
    repo.settings("packages = ['lib', 'other']")
    repo.conf("copyfrom_packages = ['lib', 'other']")
    repo.page("lib.f", "other")
    repo.commit("topic")
    (finding,) = repo.record()["new_findings"]
    assert "not among the packages" in finding["message"]
    assert not (repo.root.parent / "imported").exists()


@pytest.mark.slow
def test_an_editable_library_is_taken_from_each_commit(repo):
    (repo.root / "venv/bin").mkdir(parents=True)
    repo.write("venv/bin/python", f'#!/bin/sh\nexec {sys.executable} "$@"\n').chmod(0o755)
    repo.write("docs/copyfrom.toml", "python = '../venv/bin/python'")
    repo.write(".gitignore", "venv\n_version.py\n")
    repo.write("src/lib/_version.py", "")
    repo.write("docs/auto.rst", "Auto\n====\n\n.. autofunction:: lib.f\n")
    repo.conf("extensions.append('sphinx.ext.autodoc')")
    repo.examples("from . import _version\n", f=">>> 1\n1")
    repo.commit()
    repo.examples("from . import _version\n", f=">>> 2\n2")
    repo.commit("topic")
    repo.library("not what git has")
    record = repo.record(env={"PYTHONPATH": str(repo.root / "src")})
    assert changes(record) == dict.fromkeys(
        ["docs/auto.rst", "docs/page.rst"], ("changed", "docstring")
    )
    assert record["new_findings"] == []
    repo.git("checkout", ".")
    repo.write("with-path.toml", "path = ['src']")
    also_in_path = repo.record(
        "--config=with-path.toml", env={"PYTHONPATH": str(repo.root / "src")}
    )
    assert changes(also_in_path) == changes(record)

    repo.git("mv", "src/lib", "lib")
    repo.write("lib/__init__.py", with_example("f", ">>> 3\n4"))
    moved = repo.commit()
    repo.git("rm", "-r", "lib")
    deleted = repo.commit()
    repo.git("switch", "main")
    env = {"PYTHONPATH": str(repo.root / "src")}
    assert [f["rule"] for f in repo.record("--ref", moved, env=env)["new_findings"]] == [
        "example-mismatch"
    ]
    assert "has no src/lib" in repo.preview("--ref", deleted, env=env).stderr


@pytest.mark.slow
def test_a_shallow_and_partial_clone_as_ci_makes_one(repo):
    def clone(depth):
        folder = repo.root.with_name(f"depth-{depth}")
        flags = (f"--depth={depth}", "--filter=blob:none", "--no-single-branch")
        repo.git("clone", *flags, repo.root.as_uri(), folder)
        copy = Repository(folder)
        copy.git("restore", ".")
        return copy

    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit()
    base = repo.commit()
    repo.write("docs/added.rst", "Added\n=====\n")
    repo.write("docs/page.rst", repo.read("docs/page.rst") + "More.\n")
    repo.commit("topic")
    env = {"GIT_NO_LAZY_FETCH": "0"}
    result = clone(1).preview(env=env)
    assert (result.returncode, "share no commit" in result.stderr) == (2, True)

    deep = clone(2)
    away = repo.root.rename(repo.root.with_name("away"))
    assert "clone without --filter" in deep.preview(env=env).stderr
    away.rename(repo.root)
    record = deep.record(env=env)
    assert record["base"] == {"ref": "main", "commit": base, "branch": "origin/main"}
    assert changes(record)["docs/added.rst"] == ("added", None)
    assert changes(record)["docs/page.rst"][0] == "changed"


@pytest.mark.slow
def test_a_library_in_a_submodule_is_taken_from_each_commit(repo, library):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    repo.write("docs/copyfrom.toml", "path = ['../vendor/src']")
    repo.git("-C", "vendor", "checkout", "origin/main")
    repo.commit()
    repo.git("-C", "vendor", "checkout", "change-7")
    repo.commit("topic")
    assert changes(repo.record()) == {"docs/page.rst": ("changed", "docstring")}


def test_a_broken_build_on_either_side(repo):
    repo.conf("1 / 0")
    repo.commit()
    repo.conf(
        "def setup(app):\n    app.connect('build-finished', lambda *_: (app.outdir / 'out').symlink_to(app.srcdir))"
    )
    repo.commit("topic")
    record = repo.record()
    assert record["base_problem"] == "docs/conf.py:3: ZeroDivisionError: division by zero"
    assert {page["status"] for page in record["pages"]} == {"added"}
    assert not os.path.lexists(repo.sites / "pr-1/after/out")
    repo.conf("extensions.append('no_such_extension')")
    repo.commit()
    result = repo.preview()
    assert (result.returncode, "no_such_extension" in result.stderr) == (2, True)
    assert json.loads(repo.built("preview.json")) == record


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--name=../up", "must be letters"),
        ("--name=mine", "is no preview"),
        ("--base=nowhere", "names no commit"),
        ("--ref=--all", "names no commit"),
        ("--pr-body=README", "needs the settings"),
        ("--pr-body=README --library=.", "give one"),
    ],
)
def test_bad_arguments(repo, flags, message):
    repo.commit()
    repo.write("../sites/mine/notes.txt", "mine")
    result = repo.preview(*flags.split())
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert os.listdir(repo.sites) == ["mine"]


@pytest.mark.parametrize(
    "token", ["1;id", "$(id)", "../x", "a..b", "-e", "1#egg=x", "1@x", "a/b", "１", "1 PR=2"]
)
def test_only_one_plain_token_is_taken(tmp_path, token):
    (tmp_path / "body").write_text(f"PR={token}", encoding="utf-8")
    with pytest.raises(CheckError, match="pairs with"):
        paired_requirement(
            tmp_path / "body", Settings(pair_pattern=r"PR=(\S+)", pair_library="x@{}")
        )


def stock(folder, built="2020-01-01T00:00:00+00:00", version=1):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "preview.json").write_text(json.dumps({"version": version, "built": built}))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps folders in one step")
def test_a_rebuild_leaves_no_moment_without_the_site(tmp_path):
    stock(tmp_path / "pr-1")
    done, seen = threading.Event(), set()

    def watch():
        while not done.is_set():
            seen.add((tmp_path / "pr-1").exists())

    (watcher := threading.Thread(target=watch)).start()
    for _ in range(100):
        with storage.replacing(tmp_path, "pr-1") as new:
            stock(new)
    done.set()
    watcher.join()
    assert seen == {True}


def test_pruning_and_the_index(site, serve):
    stock(site.root / "sites/old")
    stock(site.root / "sites/recent", "2999-01-01T00:00:00+00:00", version=2)
    site.write("sites/mine/conf.py", "raise SystemExit")
    assert site.cli("preview", "--out=sites", "--prune=30").stdout == "Pruned: old\n"
    assert sorted(os.listdir(site.root / "sites")) == ["mine", "recent"]
    server = serve("--sites", "sites")
    assert re.findall(r'href="(\w+)/"', server.get("/")[1]) == ["recent"]
    assert server.request("/recent").getheader("Location") == "./recent/"


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("<p>a b c</p>", "<p>a x y c</p>", "<p>a [x y] c</p>"),
        ("<p>a</p>", "<p>a <em>b</em> c</p>", "<p>a <em>[b]</em> [c]</p>"),
        ("<p>计算和</p>", "<p>计算差</p>", "<p>计算[差]</p>"),
        ("<p>a b</p>", "<p>a</p>", "<p>a[]</p>"),
        ("<p>a &lt; b</p>", "<p>a &gt; b</p>", "<p>a [&gt;] b</p>"),
        ("<p>a b\nc</p>", "<p>a\nb c</p>", "<p>a\nb c</p>"),
        ("<pre>a\nb</pre>", "<pre>a\n  b</pre>", "<pre>a\n[  ]b</pre>"),
        (
            '<span class="math">\\(a\\)</span>',
            '<span class="math">\\(b\\)</span>',
            '[<span class="math">\\(b\\)</span>]',
        ),
        ("<pre>f(a, b)</pre>", "<pre>f(a,  b)</pre>", "<pre>f(a,[  ]b)</pre>"),
        ("<pre>a + b</pre>", "<pre>a+b</pre>", "<pre>a[]+b</pre>"),
        ("<pre>a\nb</pre>", "<pre>a\n\nb</pre>", "<pre>a\n[\n]b</pre>"),
        ("<pre>a\n</pre>", "<pre>a\nb\n</pre>", "<pre>a\n[b]\n</pre>"),
        ("<code>a+b</code>", "<code>a + b</code>", "<code>a[ ]+[ ]b</code>"),
        ("<code>a b</code> c", "<code>a\nb</code>  c", "<code>a\nb</code>  c"),
        ('<a href="x">a b</a> c', '<a href="y">a b</a> c', '<a href="y">[a b]</a> c'),
        ('<a href="#id1">a</a>', '<a href="#id2">a</a>', '<a href="#id2">a</a>'),
        ("<script>a</script>", "<script>b</script>", "[<script>b</script>]"),
    ],
)
def test_marks(before, after, marked):
    assert re.sub("<ins[^>]*>", "[", mark(before, after).after).replace("</ins>", "]") == marked
