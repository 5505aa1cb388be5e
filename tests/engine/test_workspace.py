"""A workspace checks unsaved text, and does again only the work that a change bears on."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from support import files_of

from sphinx_copyfrom.engine.configuration import open_projects
from sphinx_copyfrom.engine.tasks import Task
from sphinx_copyfrom.engine.workspace import Workspace
from sphinx_copyfrom.projects.settings_files import Layer
from sphinx_copyfrom.sources import parsing

GOOD, GONE = "COPY-FROM: lib.good\n", "COPY-FROM: lib.gone\n"


@pytest.fixture
def open_workspace(site):
    site.examples(good=">>> 1\n1")
    with ExitStack() as stack:

        def start(**settings):
            ((project, own),), _ = open_projects([site.docs], None, Layer(settings, "", site.root))
            return stack.enter_context(Workspace(project, own))

        yield start


@pytest.fixture
def work(monkeypatch):
    """Call it for the names of the files that were parsed, and checked, since the last call."""
    parsed, checked = set(), set()
    read_page, run = parsing.read_page, Task.run

    def noting_read(project, page, **options):
        parsed.add(page.name)
        return read_page(project, page, **options)

    def noting_run(task, context):
        checked.add(Path(task.part.location.path).name)
        return run(task, context)

    def take():
        done = set(parsed), set(checked)
        parsed.clear()
        checked.clear()
        return done

    monkeypatch.setattr(parsing, "read_page", noting_read)
    monkeypatch.setattr(Task, "run", noting_run)
    return take


def places(findings):
    return [(Path(f.path).name, f.line, f.rule) for f in findings]


def test_an_edit_of_a_page_parses_and_checks_no_other(site, open_workspace, work):
    page, _ = site.write("docs/a.rst", GOOD), site.write("docs/b.md", GONE)
    workspace, only_a = open_workspace(claims=True, packages=["lib"]), ({"a.rst"}, {"a.rst"})
    others, on_disk = [("b.md", 1, "missing-target")], files_of(site.root)

    workspace.edit(page, f"中文 😀\r\n\r\n{GONE}")
    assert places(workspace.findings([page])) == [("a.rst", 3, "missing-target")]
    assert work() == only_a
    assert places(workspace.report().findings) == [("a.rst", 3, "missing-target"), *others]
    assert work() == ({"b.md", "page.rst"}, {"__init__.py", "b.md", "page.rst"})

    workspace.edit(page, ".. py:function:: lib.gone(x)")
    assert places(workspace.report().findings) == [("a.rst", 1, "missing-object"), *others]
    assert work() == only_a
    assert places(workspace.findings([page])) == [("a.rst", 1, "missing-object")]
    assert work() == (set(), set())

    workspace.edit(page, None)
    assert (workspace.findings([page]), work()) == ([], only_a)
    assert files_of(site.root) == on_disk


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.rst", ".. include:: part.txt\n   :start-after: cut"), ("a.md", "```{include} part.txt\n:start-after: cut\n```")],
)  # fmt: skip
def test_unsaved_text_of_an_included_file(site, open_workspace, work, name, text):
    page, part = site.write(f"docs/{name}", text), site.docs / "part.txt"
    workspace = open_workspace(run=False)
    workspace.edit(part, f"{GONE}\ncut\n\n{GONE}")  # it is not on the disk yet
    assert workspace.pages_holding(part) == [page]
    assert places(workspace.report().findings) == [("part.txt", 5, "missing-target")]
    work()
    site.write("docs/part.txt", f"cut\n\n{GONE}")
    workspace.edit(part, f"cut\n\n{GOOD}")
    assert (workspace.report().findings, work()) == ((), ({name}, {"part.txt"}))
    assert places(site.check(run=False).findings) == [("part.txt", 3, "missing-target")]


def test_pages_that_are_saved_added_and_removed(site, open_workspace):
    saved, removed = site.write("docs/a.rst", GOOD), site.write("docs/b.rst", GONE)
    workspace = open_workspace(run=False, extra_pages=["*.md"])
    assert places(workspace.report().findings) == [("b.rst", 1, "missing-target")]
    removed.unlink()
    added = [site.write(name, GONE) for name in ("README.md", "docs/a.rst", "docs/c.rst")]
    workspace.changed_on_disk([saved, removed, *added])
    assert [Path(f.path) for f in workspace.report().findings] == added


def test_a_refreshed_library_checks_again_and_parses_nothing(site, open_workspace, work):
    page, workspace = site.docs / "page.rst", open_workspace()
    assert [result.entry.verdict for _, result in workspace.run_each(workspace.tasks([page]))] == [
        "passed"
    ]
    site.examples(good=">>> 1\n2")
    assert workspace.findings([page]) == []
    work()
    workspace.refresh_library()
    assert places(workspace.findings([page])) == [("page.rst", 4, "example-mismatch")]
    assert work() == (set(), {"page.rst"})


def test_a_reference_to_another_package_turns_on_its_claims_in_every_page(site, open_workspace):
    claim = site.write("docs/a.rst", ".. py:function:: json.gone(x)")
    workspace = open_workspace(run=False, claims=True)
    assert workspace.findings([claim]) == []
    workspace.edit(site.docs / "page.rst", "COPY-FROM: json.dumps")
    assert places(workspace.findings([claim])) == [("a.rst", 1, "missing-object")]


def test_hooks_change_unsaved_and_saved_text_too(site, open_workspace):
    hook = "s.append(s.pop().replace('@', (app.srcdir / 'name.txt').read_text()))"
    site.conf(f"def setup(app):\n    app.connect('source-read', lambda app, _, s: {hook})")
    name, page = site.write("docs/name.txt", "good"), site.write("docs/a.rst", "Text.")
    workspace = open_workspace(run=False, claims=True)
    assert workspace.report().findings == ()
    workspace.edit(page, "COPY-FROM: lib.@\n\n.. py:function:: lib.@s()\n")
    assert places(workspace.findings([page])) == [("a.rst", 3, "missing-object")]
    name.write_text("gone")
    workspace.changed_on_disk([name])
    assert [rule for _, _, rule in places(workspace.findings([page]))] == [
        "missing-target",
        "missing-object",
    ]


def test_generated_pages_follow_the_rows_and_the_library(site, open_workspace):
    site.library("def f():\n    '>>> 1'")
    site.conf("extensions.append('sphinx.ext.autosummary')")
    page = site.write("docs/page.rst", ".. autosummary::\n   :toctree:\n\n   lib.f\n")
    workspace = open_workspace(like="sphinx-doctest")
    assert [name for name, *_ in places(workspace.report().findings)] == ["lib.f.rst"]
    workspace.edit(page, ".. automodule:: lib\n   :members: g\n")
    assert workspace.report().findings == ()
    site.library("def g():\n    '>>> 1'")
    workspace.refresh_library()
    assert places(workspace.report().findings) == [("page.rst", 1, "example-mismatch")]
