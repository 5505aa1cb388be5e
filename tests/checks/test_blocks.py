"""Every block of code has an entry in the report, with its status and its reason."""

import json
import re
from pathlib import Path

import pytest
from support import Site, dedent, function

from sphinx_copyfrom.reports.as_html import render_html
from sphinx_copyfrom.reports.as_json import render_json
from sphinx_copyfrom.reports.summary import summary_lines

# A mark stands on a line of each block: its status, and words of its reason.
FILES = {
    "docs/a.md": """
        ```pycon
        >>> 1  # <passed>
        1
        ```
        ```pycon
        >>> 1  # <failed>
        2
        ```
        ```pycon
        >>> 1  # doctest: +SKIP(slow)  # <skipped slow>
        ```
        ```python
        lib.f(mine)  # <read fragments>
        ```
        ```sh
        ls  # <unchecked shell>
        ```
        ```toml
        a = 1  # <unchecked other languages>
        ```

        --8<-- "part.py" <unchecked includes>
    """,
    "docs/b.rst": """
        Title
        :::::

          Indented prose.

        .. include:: part.txt

        .. literalinclude:: ../src/lib/sub.py
           :caption: <read literalinclude>
    """,
    "docs/part.txt": ">>> 2  # <passed>\n2",
    "src/lib/__init__.py": function("f", ">>> 3  # <passed>\n3")
    + 'N = 1\n""">>> 4  # <read only the source>"""',
    "src/lib/sub.py": "def shout(f):\n    f.__doc__ += '\\n\\n    Loud.'\n    return f\n@shout\n"
    + function("g", ">>> 5  # <passed>\n5"),
    "src/lib/sub.pyi": function("h", ">>> 6  # <read only the source>"),
    "src/lib/__main__.py": function("main", ">>> 7  # <read __main__>") + "raise SystemExit",
    "src/lib/gpu.py": function("k", ">>> 8  # <skipped no GPU>") + "import cuda",
    "src/lib/old.py": function("m", ">>> 9  # <unchecked exclude>"),
}
SETTINGS = """
    packages = ['lib']
    run-inline = true
    run-docstrings = true
    run-blocks = ['doctest', 'prompts', 'whole-scripts']
    exclude = ['../src/lib/old.py']
    skip = {'lib.gpu' = 'no GPU'}
"""


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("blocks"))
    site.settings(SETTINGS)
    for name, text in FILES.items():
        site.write(name, text)
    return site, site.check().report


@pytest.mark.parametrize("name", FILES)
def test_each_block_has_one_entry(listed, name):
    site, report = listed
    lines = enumerate(dedent(FILES[name]).split("\n"), 1)
    marks = [(n, *mark) for n, line in lines for mark in re.findall(r"<([a-z]+) ?([\w ]*)>", line)]
    blocks = [block for block in report.blocks if block.path == str(site.root / name)]
    assert [block.status for block in blocks] == [status for _, status, _ in marks]
    for block, (line, _, words) in zip(blocks, marks, strict=True):
        assert block.line <= line <= block.end_line + ("literal" in words)
        assert words in (block.reason or "")


def test_the_reports_show_them(listed):
    _, report = listed
    first = json.loads(render_json(report))["blocks"][0]
    assert {**first, "path": Path(first["path"]).name} == {
        "path": "a.md",
        "line": 1,
        "end_line": 4,
        "language": "pycon",
        "status": "passed",
        "reason": None,
        "setting": None,
    }
    lines = summary_lines(report)
    assert {"2 blocks skipped:", "5 blocks read, but not run:", "     1  shell blocks"} < set(lines)
    assert re.search(
        r"a\.md</code>.*1 passed, 1 failed, 1 skipped, 1 read",
        re.sub(r"3 unchecked, ", "", render_html(report)),
    )


def test_an_installed_package_is_listed_and_not_read(site):
    site.page()
    report = site.check(packages=["json"]).report
    assert {(block.status, block.setting) for block in report.blocks} == {
        ("unchecked", "run-docstrings = true")
    }


def test_a_module_with_nothing_to_read_is_not_imported(site, log):
    site.write("src/lib/script.py", f"open({str(log)!r}, 'w')")
    site.page()
    assert (site.check(packages=["lib"]).rules, log.exists()) == ([], False)


def test_reading_is_kept_until_the_page_or_the_library_changes(site):
    site.library("def f(a=1): pass")
    site.write("docs/a.rst", ".. py:function:: lib.f(a=2)\n\n``lib.g``")
    first, second = (site.check(packages=["lib"]).report for _ in range(2))
    assert (len(first.findings), second, second.findings[0].fixes) == (
        2,
        first,
        first.findings[0].fixes,
    )
    site.library("def f(a=2): pass")
    assert site.check(packages=["lib"]).rules == ["unknown-name"]
    site.write("src/lib/g.py", "")
    assert site.check(packages=["lib"]).rules == []
    site.write("docs/a.rst", "``lib.gone``")
    assert site.check(packages=["lib"]).rules == ["unknown-name"]


def test_a_block_ends_where_it_is_written_though_a_backslash_and_a_decorator_change_it(site):
    site.library(r'''
        def filled(function):
            function.__doc__ = function.__doc__.format(what="Add")
            return function

        @filled
        def add():
            """{what}.

            >>> 0
            0
            >>> 1 + \
        1
            2
            >>> 2 + 2
            4
            """
    ''')
    site.page()
    spans = {(own.line, own.end_line) for own in site.check(packages=["lib"]).report.blocks}
    assert spans == {(site.line_of(">>> 0"), site.line_of(">>> 2") + 1)}
