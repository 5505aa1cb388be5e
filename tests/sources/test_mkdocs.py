"""A MkDocs site is read as MkDocs reads it."""

import random

import markdown
import pytest
from notebooks import statuses
from support import assert_marked_lines, dedent, function

from sphinx_copyfrom.sources.fences import fence_language
from sphinx_copyfrom.sources.mkdocs.snippets import Snippet, parts_of

LIBRARY = '''
class Oven:
    """Bakes.

    Args:
        heat: How hot. Defaults to 200.
    """

    def __init__(self, heat=200):
        self.heat = heat

    def bake(self):
        """Bake.

        >>> 1 + 1
        2
        """
'''
CONFIG = """
site_name: Lib
markdown_extensions:
  - copyfrom
  - mdx_include
  - pymdownx.snippets: {base_path: [., !relative $config_dir/parts]}
watch: [src]
"""
PAGE = """
    # Guide

    !!! note "About `lib.gone`"

        Call `lib.gone`. !

        ??? tip
            COPY-FROM: lib.gone
            !

    === "One"

        ``` { .python #id title="a.b" }
        lib.Oven(degrees=1)  # !
        ```

        1.  Item

            ```py title="x"
            lib.gone()  # !
            ```

    /// tab | Two
        select: true

    ```python{hl_lines="1"}
    lib.gone()  # !
    ```
    ///

    % Not a comment: `lib.gone` !

    See [the oven][lib.Oven], [`lib.Oven.bake`][], [a link][lib.site] and [it][other.gone].

    Just type `lib.Ov`... and pick one.

    ### `lib.Oven()` - make one

    See [the old one][lib.Stove]. !

    [lib.site]: https://example.invalid

    ::: lib
    ::: lib.Oven.heat

    ## ::: lib.Oven
        options:
          members:
            # those that matter
            - bake
            - roast  # !
          heading_level: 3

    ::: lib.Oven
        :members: bake

    ::: json.dumps

    ```text
    ::: lib.gone
    ```
    """


@pytest.fixture
def site(site):
    site.library(LIBRARY)
    site.settings('packages = ["lib"]')
    site.write("mkdocs.yml", CONFIG)
    return site


def test_every_kind_of_block_is_read_into(site):
    site.write("docs/index.md", PAGE)
    marked = dedent(PAGE).replace('gone`"\n', 'gone`" !\n').replace("gone\n        !", "gone !\n")
    assert_marked_lines(site.check().findings, "index.md", marked)


def test_a_line_of_mkdocstrings_has_its_object_and_its_docstrings_checked(site):
    site.settings('packages = ["lib"]\nrun-inline = true\nrun-autodoc = true')
    site.library(LIBRARY.replace("2\n", "3\n").replace("to 200", "to 900"))
    site.write("docs/index.md", "::: lib.Oven\n\n::: lib.Stove")
    found = {(f.rule, f.line) for f in site.check().findings}
    assert found == {("example-mismatch", 1), ("unknown-name", 3), ("wrong-default", 5)}


SNIPPETS = """
    === "Tab"

        ```python
        --8<-- "one.py:3"
        ```

    ```python
    import lib
    --8<--
    parts/two.py
    ; parts/off.py
    --8<--
    lib.gone()
    ```

    {* parts/three.py hl[1] *}

    ```Python
    {!parts/four.py!}
    ```

    --8<-- "text.md:shown"
    ;--8<-- "escaped.md"

    --8<-- "absent.md"
    --8<-- "text.md:absent"
    """


def test_included_files_are_read_and_listed(site):
    for name in ("one", "two", "three", "four", "off"):
        site.write(f"parts/{name}.py", "import lib\n\nlib.Oven(degrees=3)\n")
    section = "<!-- --8<-- [{}:shown] -->\n\n"
    hidden, shown = "`lib.gone`\n\n", '`lib.gone`\n\n--8<-- "text.md"\n\nCOPY-FROM: lib.gone\n\n'
    text = hidden + section.format("start") + shown + section.format("end") + hidden
    site.write("parts/text.md", text)
    site.write("docs/index.md", SNIPPETS)
    checked = site.check()
    in_files = [
        f.location if "parts" in f.path else f.origin or f.location for f in checked.findings
    ]
    assert sorted((at.path.rpartition("parts")[2][-7:], at.line) for at in in_files) == sorted(
        [
            *((f"/{name}.py"[-7:], 3) for name in ("one", "two", "three", "four")),
            ("text.md", 5),
            ("text.md", 9),
            ("ndex.md", 13),
        ]
    )
    for name in ("one", "two", "three", "four"):
        assert statuses(checked, f"{name}.py") == ["read: files that pages include"]
    assert not any("other tools" in status for status in statuses(checked, "index.md"))
    first, second = checked.report.warnings
    assert "index.md:25: the included file absent.md does not exist" in first
    assert "index.md:26: the included file text.md has no section 'absent'" in second


def test_included_prompts_run_and_a_block_with_a_snippet_in_it_does_not(site):
    site.settings('packages = ["lib"]\nrun-inline = true\nrun-blocks = ["prompts", "scripts"]')
    site.write("parts/x.py", "x = 1")
    shown = site.write("parts/shown.txt", "import lib\nlib.Stove()\n")
    session = site.write("parts/s.txt", "No code.\n>>> import lib\n>>> lib.Oven().heat\n900\n")
    blocks = ('import lib\n--8<-- "x.py"\nprint(x)', '--8<-- "s.txt:2"', '--8<-- "shown.txt"')
    site.write("docs/index.md", "".join(f"```python\n{code}\n```\n\n" for code in blocks))
    assert site.cli("fix", "--rename", "lib.Stove=lib.Oven").returncode == 0
    assert shown.read_text() == "import lib\nlib.Oven()\n"
    (finding,) = site.check().findings
    assert (finding.rule, finding.path, finding.line) == ("example-mismatch", str(session), 3)
    assert site.cli("update").returncode == 0
    assert session.read_text().endswith("heat\n200\n")


def test_a_line_about_a_package_that_is_not_there_gives_a_warning(site):
    site.write("docs/index.md", "::: json.dumps\n\n::: lbi.Oven")
    (warning,) = site.check().report.warnings
    assert "index.md:3" in warning
    assert "has no package 'lbi'" in warning


def test_the_parts_of_a_snippet_are_those_that_pymdownx_takes(tmp_path):
    chance = random.Random(3)
    lines = [f"w{n}" for n in range(9)]
    lines[2], lines[6] = "--8<-- [start:part]", "--8<-- [end:part]"
    (tmp_path / "f.md").write_text("\n".join(lines))

    def number():
        return chance.choice(["", *map(str, range(-4, 12))])

    def ranges():
        return ",".join(f"{chance.randint(1, 9)}:{number()}" for _ in range(2))

    for part in [
        "part",
        "4",
        *(f"{number()}:{number()}" for _ in range(80)),
        *(ranges() for _ in range(20)),
    ]:
        options = {"pymdownx.snippets": {"base_path": str(tmp_path)}}
        converter = markdown.Markdown(extensions=[*options], extension_configs=options)
        theirs = converter.preprocessors["snippet"].run([f'--8<-- "f.md:{part}"'])
        taken = parts_of(Snippet(0, "", "", part), lines)
        assert [lines[n] for own in taken for n in own if "8<" not in lines[n]] == theirs, part


@pytest.mark.parametrize(
    "info", ["python", "{.python}", "{ .python }", '{ title="a .b" .python .copy }', "python{a=1}"]
)
def test_the_language_of_a_fence_with_attributes(info):
    assert fence_language(info) == "python"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "mkdocs.yml",
            "\ufeffINHERIT: base.yml\r\nexclude_docs: |\r\n  old/\r\n"
            "x: !!python/object/apply:os.mkdir [harm]\r\ny: !!python/name:absent.thing\r\n",
        ),
        ("properdocs.yml", "docs_dir: !ENV [UNSET_NAME, manual]\ndraft_docs: old/*"),
        ("zensical.toml", '[project]\ndocs_dir = "manual"\nexclude_docs = "old/"'),
    ],
)
def test_the_settings_of_the_site_choose_the_pages(site, name, text):
    for unused in ("mkdocs.yml", "docs/copyfrom.toml"):
        (site.root / unused).unlink()
    site.write(name, text.encode())
    site.write("base.yml", "docs_dir: manual")
    site.write("pyproject.toml", "")
    for page in ("manual/a.markdown", "manual/old/b.md", "manual/templates/c.md", "docs/d.md"):
        site.write(page, "!!! note\n\n    `lib.gone`")
    for paths in ((), ("manual/a.markdown",)):
        assert [f["path"] for f in site.json(*paths)["findings"]] == ["manual/a.markdown"]
    assert not (site.root / "harm").exists()


def test_broken_settings_are_named(site):
    site.write("docs/index.md", "# Home")
    site.write("mkdocs.yml", "nav: [a")
    done = site.cli("check")
    assert (done.returncode, "mkdocs.yml is not valid" in done.stderr) == (2, True)


def test_check_says_what_the_site_lacks(site):
    site.write("docs/index.md", "COPY-FROM: lib.Oven.bake")
    assert not site.check().report.warnings
    site.write("mkdocs.yml", "site_name: Lib")
    (warning,) = site.check().report.warnings
    assert warning.endswith("add 'copyfrom' to markdown_extensions")
    site.write("zensical.toml", "[project.markdown_extensions.copyfrom]")
    (warning,) = site.check().report.warnings
    assert 'add "src/lib" to watch in' in warning


@pytest.mark.parametrize("command", ["serve", "preview docs --name a --base HEAD --out out"])
def test_the_previews_say_that_they_need_sphinx(site, command):
    site.write("docs/index.md", "# Home")
    done = site.cli(*command.split())
    assert (done.returncode, "needs Sphinx, and MkDocs builds" in done.stderr) == (2, True)


def test_the_commands_that_edit_work_inside_its_blocks(site):
    example = "import lib\nprint(lib.f())"
    site.library(
        function("f", f"```python\n{example}\n```"), "class Oven:\n    def bake(self): ..."
    )
    site.settings('packages = ["lib"]\nrun-inline = true')
    script = site.write("parts/one.py", "import lib\nlib.Stove()\n")
    before = dedent("""
        # `lib.f`

        === "Tab"

            ```python
            import lib
            print(lib.f())
            ```

            ``` { .pycon }
            >>> 1 + 1
            3
            ```

        ::: lib.Stove
            options:
              members: [bake]

        See [it][lib.Stove.bake].

        {* parts/one.py *}
        """)
    page = site.write("docs/index.md", before)
    for command in ("fix --rename lib.Stove=lib.Oven", "update", "migrate"):
        done = site.cli(*command.split())
        assert done.returncode == 0, done.stdout + done.stderr
    mended = before.replace("Stove", "Oven").replace("    3", "    2")
    fence = "```python\n    import lib\n    print(lib.f())\n    ```"
    assert page.read_text() == mended.replace(fence, "COPY-FROM: lib.f")
    assert script.read_text() == "import lib\nlib.Oven()\n"
    assert site.cli("expand", "docs", "--in-place").returncode == 0
    assert page.read_text() == mended
