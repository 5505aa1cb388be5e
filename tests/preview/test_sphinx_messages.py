"""Sphinx's own messages keep their place and their level."""

from sphinx_copyfrom.preview.sphinx_messages import read_messages


def test_levels_and_places(site):
    page, module = (
        site.write("docs/a page.rst", ""),
        site.library('\n\ndef f():\n    """A.\n\n    B.\n    C.\n    """\n'),
    )
    findings, others = read_messages(
        [
            f"{page}:7: WARNING: unknown document: 'x'",
            f"{page}:9: CRITICAL: Unexpected title.\n\nWARNING: text",
            f"{page}: WARNING: not in any toctree",
            f"{module}:docstring of lib.f:3: ERROR: Unexpected indentation.",
            "WARNING: html_static_path entry does not exist",
        ]
    )
    assert [(f.severity, f.path, f.line, f.subject) for f in findings] == [
        ("warning", str(page), 7, ""),
        ("error", str(page), 9, ""),
        ("warning", str(page), 0, ""),
        ("error", str(module), site.line_of("B."), "lib.f"),
    ]
    assert (findings[1].message, findings[1].detail) == ("Unexpected title.", "WARNING: text")
    assert others == ["Sphinx: WARNING: html_static_path entry does not exist"]


def test_messages_that_name_no_file_are_given_to_a_folder():
    texts = ["ERROR: no theme\n\nmore", "gone.rst:3: ERROR: x", "WARNING: y", "no level", "\n"]
    findings, others = read_messages(texts, "docs")
    assert [(f.severity, f.message, f.detail) for f in findings] == [
        ("error", "no theme", "more"),
        ("warning", "gone.rst:3: ERROR: x", None),
        ("warning", "y", None),
        ("warning", "no level", None),
    ]
    assert {(f.path, f.line) for f in findings} == {("docs", 0)}
    assert others == []
