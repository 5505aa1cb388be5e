"""Quick fixes, and the commands that run an example and update its output."""

import pytest
from support import files_of, with_example

LIB, PAGE = "src/lib/__init__.py", "docs/page.rst"
SCALE = "def scale(x, factor=2): pass\n"


@pytest.fixture(autouse=True)
def library(site):
    site.library(SCALE)
    site.settings("packages = ['lib']\nrun-inline = true")


def test_guesses_are_marked_and_left_out_of_fixing_all(site, editor):
    code = ".. code-block:: python\n\n   lib.scale('😀'，1)\n"
    site.write(PAGE, f".. py:function:: lib.scale(x, factor=3)\n\n😀 ``lib.scael``\n\n{code}")
    client = editor()
    client.open(PAGE)
    (everything,) = client.actions(PAGE, "scael", only=["source.fixAll"]).values()
    client.take(everything)
    client.diagnostics(PAGE, ["unknown-name"])
    guess = client.actions(PAGE, "scael")["Guess: scael is now scale"]
    assert not guess["isPreferred"]
    client.take(guess)
    mended = ".. py:function:: lib.scale(x, factor=2)\n\n😀 ``lib.scale``\n\n"
    assert client.text(PAGE) == mended + code.replace("，", ",")
    assert client.diagnostics(PAGE) == []


def test_a_comment_excuses_the_finding_wherever_it_stands(site, editor):
    texts = {
        "docs/prose.rst": "Text.\n\n.. note::\n\n   See ``lib.gone``.\n",
        "docs/block.rst": ".. code-block:: python\n\n   x = 1\n\n   lib.gone()\n",
        "docs/wrapped.rst": "One line,\nand ``lib.gone``.\n",
        "docs/fence.md": "Text:\n```python\nx = 1\n\nlib.gone()\n```\n",
        "docs/table.md": "| a |\n| - |\n| `lib.gone` |\n",
        LIB: f'{SCALE}\ndef other():\n    """See `lib.gone`."""\n',
    }
    for name, text in texts.items():
        site.write(name, text)
    client = editor()
    for name in texts:
        client.open(name)
        client.diagnostics(name, ["unknown-name"])
        (title,) = [own for own in client.actions(name, "lib.gone") if own.startswith("Ignore")]
        assert ("splits the paragraph" in title) == ("wrapped" in name), name
        client.take(client.actions(name, "lib.gone")[title])
        assert client.diagnostics(name) == [], client.text(name)
    for name in texts:
        client.save(name)
    client.stop()
    report = site.check().report
    assert (report.findings, report.suppressed) == ((), len(texts))


def test_under_mkdocs_a_docstring_gets_a_markdown_comment(site, editor):
    site.write("mkdocs.yml", "site_name: Lib\n")
    site.write("docs/index.md", "# Lib\n")
    site.library('def other():\n    """See `lib.gone` and `lib.lost`."""\n')
    client = editor()
    client.open(LIB)
    client.take(client.actions(LIB, "lib.gone")["Ignore unknown-name in this docstring"])
    assert "    <!-- copyfrom: ignore[unknown-name] TODO: say why -->\n" in client.text(LIB)
    assert client.diagnostics(LIB) == []


def test_one_output_is_updated_in_the_editor_and_not_on_the_disk(site, editor):
    site.library(with_example("bad", ">>> 1 + 1\n3"))
    site.write(PAGE, ">>> 2 * 2\n5\n\nText.\n\n>>> 3 * 3\n8\n\nCOPY-FROM: lib.bad\n")
    client = editor()
    client.open(PAGE)
    client.open(LIB)
    client.save(PAGE)
    client.diagnostics(PAGE, ["example-mismatch"] * 3)
    before = files_of(site.root)
    client.take(client.actions(PAGE, "COPY")["Update the output"])
    assert "2\n" in client.text(LIB).partition("1 + 1")[2]
    client.take(client.actions(PAGE, "3 * 3")["Update the output"])
    assert client.text(PAGE).startswith(">>> 2 * 2\n5\n\nText.\n\n>>> 3 * 3\n9\n")
    client.take(client.actions(PAGE, "2 * 2")["Update the output"])
    assert ["save them first" in text for text in client.messages] == [True]
    assert files_of(site.root) == before


def test_one_docstring_runs_on_request_as_it_is_typed(site, editor, log):
    other = f">>> open({str(log)!r}, 'w').close()"
    site.library(with_example("one", ">>> 1 + 1\n2"), with_example("other", other))
    site.page()
    client = editor()
    client.open(LIB)
    client.type(LIB, "\n\n" + client.text(LIB).replace("1 + 1", "1 + 2"))
    client.take(client.actions(LIB, "1 + 2")["Run this example"])
    (marked,) = client.diagnostics(LIB, ["example-mismatch"])
    assert client.covered(LIB, marked["range"]) == ">>> 1 + 2"
    titles = [own["command"]["title"] for own in client.lenses(LIB)]
    assert titles == ["Run this example (failed)", "Run this example"]
    assert not log.exists()
