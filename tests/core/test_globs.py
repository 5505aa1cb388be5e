"""The globs of settings mean what they meant in every release."""

import glob
from pathlib import Path

import pytest

from sphinx_copyfrom.engine.configuration import merge_layers
from sphinx_copyfrom.projects.settings_files import Layer

# A glob, the files that it leaves out, and those that it keeps.
LEFT_OUT = [
    ("old", "old old/a.rst old/x/b.md", "older a/old/b.rst"),
    ("old/", "old/a.rst", "older/a.rst"),
    ("*.md", "a.md x/y/a.md .hidden/a.md", "a.rst ../a.md"),
    ("api/*.rst", "api/a.rst api/x/y/a.rst", "a.rst x/api/a.rst"),
    ("api/*", "api/a.rst api/x/a.rst", "api apis/a.rst"),
    ("api/**", "api/a.rst api/x/a.rst", "apis/a.rst"),
    ("a/**/b", "a/b a/x/y/b/c.rst", "a/xb b"),
    ("*/drafts", "a/drafts/x.md a/b/drafts/x.md", "drafts/x.md"),
    ("v*/gen_*.py", "v1/gen_a.py v1/x/gen_a/b.py", "x/v1/gen_a.py"),
    ("v?/[ab].md", "v1/a.md", "v10/a.md v1/c.md"),
    ("[!a].md", "b.md", "a.md"),
    ("[^a].md", "a.md ^.md", "b.md"),
    ("../src/_w.py", "../src/_w.py", "src/_w.py"),
    ("/**/site-packages/ns", "env/site-packages/ns/a.py", "env/ns/a.py"),
    ("!a.md", "!a.md", "a.md b.md"),
    ("#a[b", "#a[b", "#ab"),
    (glob.escape("[x]*?.md"), "[x]*?.md", "x.md [x]ab.md"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("pattern", "matched", "others"), LEFT_OUT)
def test_what_exclude_leaves_out(tmp_path, pattern, matched, others):
    root = tmp_path / "my [docs]"
    settings = merge_layers([Layer({"exclude": [pattern]}, "", root)], root)
    names = [*matched.split(), *others.split()]
    left_out = [name for name in names if settings.excludes(Path(root, name).resolve())]
    assert left_out == matched.split()


def test_a_star_of_extra_pages_stays_in_its_folder(site):
    site.write("docs/index.rst", "")
    for name in ("a.md", "x/b.md", "y/c.md", "y/z/d.md", "y/.hidden/e.md"):
        site.write(f"more/{name}", "See COPY-FROM: lib.f")
    site.settings("extra-pages = ['../more/*.md', '../more/y/**/*.md', '../more/x']")
    assert [Path(f.path).name for f in site.check().findings] == ["a.md", "c.md", "d.md"]
