import re

import pytest
from support import Site, dedent

# Each page, with [old|new] where `update` must rewrite it.
UPDATED = {
    "prompts.rst": """
        - A list:

          >>> 1 + 1
          [3|2]
          >>> print("a\\n\\nb")
          [c|a\n          <BLANKLINE>\n          b]

          Prose stays.
    """,
    "testcode.rst": """
        .. testcode::

           print(2)

        .. testoutput::
           :hide:

           [3|2]
    """,
    "paragraphs.rst": """
        .. testcode::

           print("One.\\n\\nTwo")

        .. testoutput::

           One.

           [Some other words.|Two]
    """,
    "comments.md": """
        ```python
        if True:
            print(2)
            #> [3|2]
        ```
    """,
}
REFUSED = {
    "secret.rst": (">>> import os; os.environ['DUMMY_TOKEN']\n'old'\n", "a secret"),
    "random.rst": (">>> import random; random.random()\n0.5\n", "differs from run to run"),
    "fence.md": ("```pycon\n>>> print('`' * 3)\n1\n```\n", "as something else"),
    "prose.rst": (">>> 1\n2\nSee :func:`other`.\n", "would be lost"),
    "cell.rst": ("+-------+\n| >>> 1 |\n| 2     |\n+-------+\n", "markup runs through"),
    "raises.rst": (">>> 1\nTraceback (most recent call last):\nKeyError\n", "shows an exception"),
}


def version(text, which):
    return dedent(re.sub(r"\[([^|\]]*)\|([^\]]*)\]", rf"\{which}", text))


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("pages"))
    site.settings("""
        run-inline = true
        run-blocks = ["doctest", "testcode", "prompts", "scripts"]
        output-comments = true
    """)
    for name, text in UPDATED.items():
        site.write(f"docs/{name}", version(text, 1))
    for name, (text, _) in REFUSED.items():
        site.write(f"docs/{name}", text)
    done = site.cli("update", "docs", env={"DUMMY_TOKEN": "dummy-value"})
    assert done.returncode == 1
    return site, done.stdout + done.stderr


@pytest.mark.parametrize("name", UPDATED)
def test_only_the_output_changes(updated, name):
    assert updated[0].read(f"docs/{name}") == version(UPDATED[name], 2)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_says_why_and_changes_nothing(updated, name):
    (site, said), (text, words) = updated, REFUSED[name]
    assert site.read(f"docs/{name}") == text
    assert words in said.partition(name)[2].partition("docs/")[0], said
