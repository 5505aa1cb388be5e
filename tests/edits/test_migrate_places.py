"""`migrate` writes a reference only where a build will expand it."""

import pytest
from support import Site, with_example

CODE = ">>> import lib\n>>> lib.f()\n"
FENCE = f"```python\n{CODE}```\n"
KEPT = {
    "README.md": "GitHub and PyPI show",
    "docs/README.rst": "GitHub and PyPI show",
    "docs/CONTRIBUTING.md": "GitHub shows",
    "docs/pitch.md": "GitHub and PyPI show",
    "docs/about.rst": "GitHub and PyPI show",
    "NOTES.rst": "outside the docs folder",
    "docs/drafts/idea.md": "Sphinx does not build",
    "docs/sample.rst": "shows this file's source",
    "docs/site/start.md": "MkDocs builds",
}


def project(root, settings=""):
    site = Site(root)
    site.library(with_example("f", CODE))
    site.settings(f"packages = ['lib']\n{settings}")
    return site


def text_of(name):
    return FENCE if name.endswith(".md") else CODE


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    site = project(tmp_path_factory.mktemp("places"), "extra-pages = ['../README.md', 'drafts/*']")
    site.conf("exclude_patterns = ['drafts', 'part.rst']")
    for name in (*KEPT, "docs/page.rst", "docs/part.rst"):
        site.write(name, text_of(name))
    site.write("pyproject.toml", "[project]\nreadme = {file = 'docs/pitch.md'}")
    site.write("setup.cfg", "[metadata]\nlong_description = file: docs/about.rst")
    site.write("mkdocs.yml", "docs_dir: docs/site\n")
    site.write(
        "docs/index.rst",
        ".. include:: ../NOTES.rst\n\n.. include:: part.rst\n\n.. literalinclude:: sample.rst\n",
    )
    site.notes = {finding.path for finding in site.check(claims=True).findings}
    site.result = site.cli("migrate", "--tag")
    return site


@pytest.mark.parametrize("name", KEPT)
def test_a_file_that_is_read_as_it_is_keeps_its_code(migrated, name):
    said = migrated.result.stdout.partition(f"{name}:")[2].split("\n")[:2]
    assert migrated.read(name) == text_of(name)
    assert KEPT[name] in "".join(said), migrated.result.stdout


def test_pages_and_their_parts_are_migrated(migrated):
    assert migrated.read("docs/page.rst") == migrated.read("docs/part.rst")
    assert migrated.read("docs/page.rst").startswith("COPY-FROM: lib.f")
    assert migrated.result.returncode == 0


def test_a_check_does_not_ask_for_a_reference_in_a_readme(migrated):
    assert str(migrated.root / "docs/page.rst") in migrated.notes
    assert not [path for path in migrated.notes if "README" in path]


def test_a_page_that_the_readme_links_to(tmp_path):
    site = project(tmp_path)
    site.conf()
    try:
        (site.root / "README.md").symlink_to(site.write("docs/start.md", FENCE))
    except OSError:
        pytest.skip("no symbolic links")
    assert "GitHub and PyPI show" in site.cli("migrate").stdout
    assert site.read("README.md") == FENCE


@pytest.mark.parametrize(
    ("conf", "reason"),
    [
        (None, "has no conf.py"),
        ("extensions = []\n# app.setup_extension('sphinx_copyfrom')", "add it to extensions"),
        ("project = 'x'\ndef setup(app): app.setup_extension('sphinx_copyfrom')", None),
    ],
)
def test_the_extension_must_be_loaded(tmp_path, conf, reason):
    site = project(tmp_path)
    if conf:
        site.write("docs/conf.py", conf)
    site.write("docs/page.rst", CODE)
    source, done = site.read("src/lib/__init__.py"), site.cli("migrate", "--tag")
    if reason:
        assert (done.returncode, reason in done.stdout) == (1, True)
        assert (site.read("docs/page.rst"), site.read("src/lib/__init__.py")) == (CODE, source)
    else:
        assert site.read("docs/page.rst").startswith("COPY-FROM: lib.f")
