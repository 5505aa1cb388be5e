"""Completion, hover, definitions and references."""

import pytest

LIBRARY = '''
import os


def scale(x, factor=2):
    """Multiply ``` <b>.

    ```pycon
    :name: basic
    >>> 2 * 3
    6
    ```

    See `lib.scale`.
    """


class Client:
    def send(self, data):
        """Send it."""


class Other:
    def send(self): pass


def connect() -> Client:
    return Client()
'''
LIB, PAGE = "src/lib/__init__.py", "docs/page.rst"
TEXT = """\
COPY-FROM: lib.scale:basic

😀 Use :func:`lib.scale`, and not ``lib.Other.send``.

.. code-block:: python

   client = lib.connect()
   client.send(1)
"""


@pytest.fixture
def client(site, editor):
    site.library(LIBRARY)
    site.write("src/lib/extra.py", "def more(): pass\n")
    site.settings("packages = ['lib']")
    site.write(PAGE, TEXT)
    client = editor()
    client.open(PAGE)
    client.open(LIB)
    return client


def test_completion(client):
    members = ["Client", "Other", "connect", "extra", "scale"]
    for line, typed, names in (
        ("COPY-FROM: ", "", ["lib"]),
        ("COPY-FROM: lib.sc", "sc", members),
        (".. copy-from:: lib.extra.", "", ["more"]),
        ("COPY-FROM: lib.scale:b", "b", ["basic"]),
        ("😀 ``a`` 和 :meth:`~lib.Client.s", "s", ["send"]),
        (".. currentmodule:: lib\n\n:meth:`Client.", "", ["send"]),
        ("See [it][lib.Client.", "", ["send"]),
        ("Prose about ``a`` and lib.", "", []),
        ("``this.", "", []),
    ):
        client.type(PAGE, line)
        items = client.at("completion", PAGE, line)
        assert [item["label"] for item in items] == names, line
        assert {client.covered(PAGE, item["textEdit"]["range"]) for item in items} <= {typed}
    assert [item["label"] for item in client.at("completion", LIB, "`lib.")] == members
    client.type(LIB, client.text(LIB) + "# `lib.C")
    assert client.at("completion", LIB, "# `lib.C") == []


def test_hover_and_definition(client):
    def hover(after, name=PAGE):
        return client.at("hover", name, after)["contents"]["value"]

    def definition(after):
        place = client.at("definition", PAGE, after)
        assert place["uri"] == client.uri(LIB)
        return client.covered(LIB, place["range"])

    assert hover("COPY") == "```pycon\n>>> 2 * 3\n6\n```\n\nIt has not run here yet."
    signature = "```python\nlib.scale(x, factor=2)\n```\n\n````text\nMultiply ``` <b>.\n````"
    assert hover(":func:`lib.sc") == hover("`lib.sc", LIB) == signature
    assert hover("client.se").startswith("```python\nlib.Client.send(data)\n")
    assert client.at("hover", PAGE, "Us") is None
    client.type(PAGE, f"{TEXT}\n.. module:: lib\n\n.. function:: scale\n\nSee :func:`scale`.\n")
    assert hover(":func:`sc") == signature
    client.type(LIB, "# One more line.\n" + client.text(LIB))
    assert definition("COPY") == ">>> 2 * 3"
    assert definition("client.se") == "def send(self, data):"
    client.take(client.lenses(PAGE)[0])
    while "Last run" not in hover("COPY"):
        assert client.messages == []
    assert hover("COPY").endswith("Last run: passed.")


def test_references_tell_objects_of_one_name_apart(site, client):
    site.write("docs/closed.md", "Call `lib.Client.send`.\n")
    client.notify("textDocument/didSave", textDocument={"uri": client.uri("docs/closed.md")})
    client.type(LIB, "\n\n" + client.text(LIB))

    def pages(after):
        places = client.at("references", LIB, after, context={"includeDeclaration": False})
        return [
            (own["uri"].rpartition("/")[2], own["range"]["start"]["line"] + 1) for own in places
        ]

    assert pages("def send(self, d") == [("closed.md", 1), ("page.rst", 8)]
    assert pages("def send(self):") == [("page.rst", 3)]
    assert pages("def scale") == [("page.rst", 1), ("page.rst", 3)]
    assert pages("import os") == []
