"""Objects that a page reaches in a roundabout way."""

from pathlib import Path

LIBRARY = '''
    """Summary.

    .. autofunction:: nested
    .. automodule:: lib
    """
    import typing
    later: int

    class Unbound:
        def __getattr__(self, name): raise RuntimeError("outside of a request")
        def __call__(self): pass
    request = Unbound()

    class Strings(typing.Generic[typing.AnyStr]):
        def pad(self, width):
            """:param width: How wide."""
    class Box:
        text = Strings[str]
        def __init__(self): self.size = 1
        def open(self): pass

    def nested(n=0):
        """:param n: Default: 1."""
'''


def found(site, text, within="page.rst", **settings):
    site.library(LIBRARY)
    site.write("docs/page.rst", text)
    findings = site.check(packages=["lib"], **settings).findings
    return [(f.line, f.rule, f.subject) for f in findings if Path(f.path).name == within]


def test_a_proxy_and_a_method_behind_a_generic_alias_raise_no_alarm(site):
    text = """
        .. py:data:: lib.request
        .. py:attribute:: lib.request.user
        .. py:function:: lib.request(x)
        .. automethod:: lib.Box.text.pad
        .. py:method:: lib.Box.text.pad(width)

        ``lib.request`` has ``lib.request.user``, but not ``lib.Box.text.trim``.
    """
    assert found(site, text, claims=True, usage=True) == [(7, "unknown-name", "lib.Box.text.trim")]


def test_directives_in_a_modules_docstring_show_docstrings_too(site):
    findings = found(site, ".. automodule:: lib", within="__init__.py", claims=True)
    assert findings == [(site.line_of("Default: 1"), "wrong-default", "nested(n)")]


def test_short_names_in_roles_and_in_autodoc(site):
    text = """
        .. currentmodule:: lib

        :meth:`Box.shut`, :attr:`~Box.size`, :meth:`Path.open`, ``Box.any`` and
        :meth:`it <Box.opens>`.

        .. autofunction:: gone
        .. autofunction:: lib.lost
        .. autodata:: later
        .. autofunction:: os.path.join
        .. autoclass:: Box

           .. automethod:: close
           .. autoattribute:: size

        .. autosummary::
           :toctree: out

           Box.open
           absent
    """
    assert sorted((line, subject) for line, _, subject in found(site, text, usage=True)) == [
        (3, "lib.Box.shut"),
        (4, "lib.Box.opens"),
        (6, "lib.gone"),
        (7, "lib.lost"),
        (12, "lib.Box.close"),
        (19, "lib.absent"),
    ]
