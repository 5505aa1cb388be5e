"""Names that the docs call old. On each line `lib.stale` is an error, and `lib.old` is none."""

import re
from pathlib import Path

import pytest
from support import Site, dedent

SENTENCES = """
    `lib.old` was removed.
    The `lib.old()` function has since been removed, so call `lib.stale`.
    `lib.old`, `lib.old2` and `lib.old3` are deprecated.
    `lib.old` was renamed to `lib.stale`.
    `lib.old` is deprecated in favour of `lib.stale`.
    `lib.old` is deprecated; use `lib.stale` instead.
    Use `lib.stale`, `lib.old` was removed.
    **lib.old** will be removed in 3.0.
    [`lib.old`](https://example.org/a.b) no longer exists.
    We renamed `lib.old` to `lib.stale`.
    `lib.stale` (formerly `lib.old`) does that.
    `lib.stale` was previously called `lib.old`.
    `lib.stale` replaces the old `lib.old`.
    `lib.old` is now `lib.stale`.
    `lib.old` (removed in 2.0) did that.
    `lib.old`, which was removed in 2.0, did that.
    Replace `lib.old` with `lib.stale`.
    Since version 2, use `lib.stale` instead of `lib.old`.
    Before version 2.0 you called `lib.old`, but now it is `lib.stale`.
    In older versions, this was done by `lib.old`.
    The `lib.old` validator is deprecated.
    `lib.stale` is replaced when the settings change.
    `lib.old` has been renamed `lib.stale`.
    In 2.x, `lib.old` was renamed to `lib.stale`.
    `lib.stale` was renamed from `lib.old`.
    Support for `lib.old` was dropped.
    `lib.old` 已废弃，请使用 `lib.stale`。
    Messages go to the `lib.old` logger.
    Call `lib.stale` first.
    `lib.stale` returns the item that was removed.
    `lib.stale` removes old files.
    Duplicates are removed by `lib.stale`.
    The `size` option of `lib.stale` was removed.
    `lib.stale` is used to remove deprecated options.
    `lib.stale` is now faster.
    Use `lib.scale` instead of `lib.stale`.
    Before you start, call `lib.stale`.
    In Python 3.x, call `lib.stale`.
    That option was removed. `lib.stale` does the rest.
    With `lib.stale` the file is renamed.
    `lib.stale` results are removed after an hour.
"""
OLD_PAGE = "# Notes\n\nAdd `lib.old`.\n\n```python\nlib.scale(1, old=2)\n```\n\n## lib.old(x)\n"
PAGES = {
    "sentences.md": "\n\n".join(dedent(SENTENCES).split("\n")),
    "CHANGELOG.md": OLD_PAGE,
    "whats_new/v0.4.md": OLD_PAGE,
    "migrating-from-v1-to-v2.md": OLD_PAGE,
    "includes.md": "```{include} ../NEWS.md\n```\n\nSee `lib.stale`.",
    "migrations.md": "# Migrating a database\n\nSee `lib.stale`.\n\n## History\n\nSee `lib.stale`.",
    "history.rst": ".. module:: lib.history\n\nSee ``lib.stale``.",
    "plugin.md": "`lib.old`, `lib.history.stale`\n\n```python\ndef test_it(lib): ...\n```",
    "upgrading.rst": ".. function:: lib.old(x)\n\n.. autofunction:: lib.stale",
    "readme.md": """
        # Lib

        ## Changelog

        ### Fixes

        - Add `lib.old`.

        ```python
        lib.old()
        ```

        ## Use

        ```python
        lib.stale()
        ```

        ## 1.2.0 (2020-01-31)

        Add `lib.old`.

        ## 1.2 Setting up

        The following were removed:

        - `lib.old`: use `lib.stale`.

        Then:

        - `lib.stale`

        | Old name | New name |
        | - | - |
        | `lib.old` | `lib.stale` |

        **Before:**

        ```python
        lib.old()
        ```

        **After:**

        ```python
        lib.stale()
        ```

        Before you start, run:

        ```python
        # before training
        lib.stale()
        ```

        ```python
        # 2.x
        lib.old()

        lib.old()
        # 3.x
        lib.stale()
        ```

        ```python
        lib.old()  # removed in 2.0
        lib.stale()  # 0.5
        # Old way:
        lib.old()

        lib.stale()
        ```
    """,
    "notes.rst": """
        .. versionchanged:: 2.0 It took the place of ``lib.old``.

        .. versionadded:: 2.0 See ``lib.stale``.

        .. deprecated:: 2.0
           :func:`lib.old` is slow. Use
           :func:`lib.stale`. This warns:

           .. code-block:: python

              lib.old()

           Write this instead:

           .. code-block:: python

              lib.stale()

        .. function:: lib.old()

           .. versionremoved:: 2.0

        .. function:: lib.stale()

           .. versionchanged:: 2.0 It is faster.

        .. code-block:: python
           :caption: Before

           lib.old()

        The function ``lib.old``
        has been removed. In 1.x you wrote::

           lib.old()

        Now write::

           lib.stale()
    """,
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("releases", numbered=False))
    site.library("def scale(x): pass")
    site.write("src/lib/history.py", "")
    site.write("NEWS.md", OLD_PAGE)
    for name, text in PAGES.items():
        site.write(f"docs/{name}", text)
    return site.check(packages=["lib"], usage=True, claims=True).findings


@pytest.mark.parametrize("name", [*PAGES, "NEWS.md"])
def test_only_stale_names_are_errors(findings, name):
    lines = dedent(PAGES.get(name, "")).split("\n")
    found = [(f.line, f.subject) for f in findings if Path(f.path).name == Path(name).name]
    stale = [(n, s) for n, line in enumerate(lines, 1) for s in re.findall(r"lib[\w.]*stale", line)]
    assert [(lines[n - 1], s) for n, s in found] == [(lines[n - 1], s) for n, s in stale]
    assert found == stale


def test_an_old_name_is_counted(site):
    site.library("def scale(x): pass")
    site.write("docs/changes.md", f"{OLD_PAGE}\nSee `lib.scale`.")
    site.write("docs/a.rst", ".. deprecated:: 2 ``lib.old`` is slow.")
    report = site.check(packages=["lib"], usage=True, claims=True).report
    assert (report.uses_checked, report.uses_unverifiable, report.claims_unverifiable) == (1, 3, 1)
