"""`fix` rewrites a stated default, and nothing around it."""

import pytest

HEAD = "lib.f{}\n=========\n\n**Parameters**\n\n- **x** "
# The real default, the description, and the description after `fix`, if it changes.
ROWS = [
    ("5", "(int, default=1): Was 1.", "(int, default=5): Was 1."),
    ("5", "- Was 1. Defaults\n  to ``1``.", "- Was 1. Defaults\n  to ``5``."),
    ("1e-7", "- 默认值为 :math:`1e-5`。", "- 默认值为 :math:`1e-07`。"),
    ("'NHWC'", "- 默认值：“NCHW”。", "- 默认值：“NHWC”。"),
    ("'NHWC'", "- Default: NCHW.", "- Default: NHWC."),
    ("'a_b'", "- Default: None", "- Default: 'a_b'"),
    ("True", "- Default: False, which is quiet.", None),
    ("True", "- If False (default), it is quiet.", None),
    ("5", "(int, default 1): Defaults to 1.", None),
    ("'*.txt'", "- Default: 'all'.", None),
    ("", "(int): Default: 1.", None),
]


def test_pages(site):
    site.library(*(f"def f{n}(x{row[0] and '='}{row[0]}): pass\n" for n, row in enumerate(ROWS)))
    site.settings("packages = ['lib']")

    def page(column):
        return "".join(f"{HEAD.format(n)}{row[column] or row[1]}\n\n" for n, row in enumerate(ROWS))

    site.write("docs/page.rst", page(1))
    done = site.cli("fix", "docs")
    assert site.read("docs/page.rst") == page(2)
    assert (done.returncode, (done.stdout + done.stderr).count("left alone: ")) == (0, 5)
    site.cli("fix", "docs", "--unsafe")
    assert site.read("docs/page.rst") == page(2).replace("False, which", "True, which")


def test_a_fence_or_a_rule_below_a_description_is_no_underline(site):
    site.library("def f(x=1000): pass")
    site.settings("packages = ['lib']")
    text = "```{py:function} lib.f\n:no-index:\n\nArgs:\n\n- x: Defaults to 1.\n```\n"
    text += "\n# lib.f\n\nArgs:\n\n- x: Defaults to 1.\n---\n"
    site.write("docs/page.md", text)
    site.cli("fix")
    assert site.read("docs/page.md") == text.replace("to 1.", "to 1000.")


LIBRARY = '''def f(size=2, mode="sum"):
    """Summary.

    Parameters
    ----------
    size : int, optional (default: 1)
    mode : str
        Default: "mean".
    """

def excused(size=2):
    """:param size: Defaults to 1."""

def quoted(mode="sum"):
    """:param mode: Defaults to None"""

def template(table={}):
    """:param table: Defaults to None."""
'''


@pytest.mark.slow
def test_docstrings(site):
    tail = "template.__doc__.format()\n"  # `{}` in its text would break the import
    path = site.write("src/lib/__init__.py", (LIBRARY + tail).replace("\n", "\r\n").encode())
    site.settings("packages = ['lib']")
    site.write(
        "docs/page.rst",
        ".. automodule:: lib\n   :members: f, quoted, template\n\n"
        ".. copyfrom: ignore[wrong-default] known\n\n.. autofunction:: excused",
    )
    done = site.cli("fix", "docs")
    mended = LIBRARY.replace(": 1)", ": 2)").replace('"mean"', '"sum"').replace('None"', "'sum'\"")
    assert path.read_bytes() == (mended + tail).replace("\n", "\r\n").encode()
    assert "would no longer import" in done.stdout + done.stderr
