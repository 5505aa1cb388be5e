"""Docs that use what the library has deprecated. A line that ends in `!` must get a finding."""

import pytest
from support import Site, assert_marked_lines, dedent, fences

LIBRARY = '''
    import functools, textwrap, warnings

    def deprecated(advice):
        def mark(function):
            @functools.wraps(function)
            def wrapper(*args):
                warnings.warn(advice, DeprecationWarning, stacklevel=2)
                return function(*args)
            wrapper.__deprecated__ = advice
            return wrapper
        return mark

    @deprecated("use lib.new")
    def marked():
        """
        >>> marked()
        """
    def noted():
        """Nothing.

        .. deprecated:: 1.2
            Use :func:`new` instead.
        """
    def warns():
        """
        >>> warns()
        """
        warnings.warn("warns is going away", DeprecationWarning)
    def new(legacy=None):
        """Nothing.

        .. deprecated:: 1.2
            The ``legacy`` parameter.

        .. deprecated:: 1.1 *older* is gone in favor of *legacy*.

        >>> noted()  # !
        """
        if legacy:
            warnings.warn("legacy does nothing", FutureWarning, stacklevel=2)
    def calls_an_old_one(): marked()
    class Old:
        __deprecated__ = "use lib.Young"
        def grow(self):
            """
            >>> Old().grow()
            """
    class Young(Old):
        @property
        def age(self):
            """.. deprecated:: 2.0"""
    def __getattr__(name):
        if name == "lazy":
            warnings.warn("lazy is now new", DeprecationWarning, stacklevel=2)
            return new
        raise AttributeError(name)
'''
READ = {
    "read.md": fences("""
        import lib
        lib.marked()  # !
        lib.noted()  # !
        lib.warns()  # !
        lib.lazy()  # !
        lib.Old()  # !
        lib.Young().grow()
        lib.Young().age  # !
        lib.new()
        lib.calls_an_old_one()
        ---
        lib.marked()  # deprecated
    """),
    "prose.md": "Call `lib.noted`. <!-- ! -->\n",
    "told.md": "Since `lib.noted` is deprecated, avoid it.\n",
    "changelog.md": fences("lib.marked()\n"),
    "entry.rst": ".. function:: lib.noted()\n\n   See ``lib.noted``::\n\n      lib.noted()\n\n.. autofunction:: lib.marked\n",
}
RUN = dedent("""
    >>> import lib, warnings
    >>> lib.marked()  # !
    >>> lib.new(legacy=True)  # !
    >>> unknown, = [lib.marked]  # !
    >>> unknown()  # !
    >>> lib.calls_an_old_one()
    >>> lib.new()

    Apart from that:

    >>> warnings.warn("our own", DeprecationWarning)

    .. function:: lib.warns()

       >>> lib.warns()
""")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("deprecated"))
    site.library(LIBRARY)
    site.settings("packages = ['lib']\nlike = 'doctest'")
    for name, text in {**READ, "run.rst": RUN}.items():
        site.write(f"docs/{name}", text)
    return site


@pytest.fixture(scope="module")
def findings(site):
    return site.check().findings


@pytest.mark.parametrize("name", [*READ, "run.rst", "__init__.py"])
def test_only_the_marked_lines_have_findings(findings, name):
    text = {**READ, "run.rst": RUN, "__init__.py": dedent(LIBRARY)}[name]
    assert_marked_lines(findings, name, text)


def test_each_is_one_warning_that_quotes_the_library(findings):
    assert {(f.rule, f.severity) for f in findings} == {("deprecated-use", "warning")}
    assert len({(f.path, f.line) for f in findings}) == len(findings)
    advice = (
        "use lib.new",
        "since 1.2: Use :func:`new` instead.",
        "legacy does nothing",
        "lazy is now new",
    )
    assert {f.help for f in findings} >= {f'the library says: "{text}"' for text in advice}


def test_watching_does_not_change_what_an_example_prints(tmp_path):
    site = Site(tmp_path)
    site.library(LIBRARY)
    site.settings("run-inline = true")
    site.write("docs/a.rst", ">>> import lib\n>>> lib.calls_an_old_one(); print(1)\n1\n")
    assert site.check().verdicts == ["passed"]
