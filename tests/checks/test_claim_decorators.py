"""Claims about functions whose decorators supply arguments, or take their own."""

import pytest
from support import Site

LIBRARY = """
import functools
from functools import wraps

def optional(f):
    @wraps(f)
    def wrapper(db=None, *args, **kwargs): return f(db or "local", *args, **kwargs)
    return wrapper
def first(f):
    return wraps(f)(lambda *args, **kwargs: f("local", *args, **kwargs))
def second(f):
    @wraps(f)
    def wrapper(self, *args, **kwargs): return f(self, self.db, *args, **kwargs)
    return wrapper
def keyword(name):
    def decorate(f):
        @wraps(f)
        def wrapper(*args, **kwargs):
            kwargs.setdefault(name, 9)
            return f(*args, **kwargs)
        return wrapper
    return decorate
def merged(**given):
    def decorate(f):
        @wraps(f)
        def wrapper(*args, **kwargs): return f(*args, **{**given, **kwargs})
        return wrapper
    return decorate
def fill(options): options["db"] = "local"
def helped(f):
    @wraps(f)
    async def wrapper(*args, **kwargs):
        fill(kwargs)
        return f(*args, **kwargs)
    return wrapper
def prepended(f):
    @wraps(f)
    def wrapper(*args, **kwargs):
        args = ("local", *args)
        return f(*args, **kwargs)
    return wrapper
def retried(f):
    @wraps(f)
    def wrapper(*args, tries=3, **kwargs):
        kwargs.pop("quiet", None)
        return f(*args, **kwargs)
    return wrapper
def logged(f):
    @wraps(f)
    def wrapper(head, *args, **kwargs):
        print(head, len(args), kwargs.get("limit"))
        if "most" in kwargs:
            kwargs["limit"] = kwargs.pop("most")
        return f(head, *args, **kwargs)
    return wrapper
class Holder:
    def __init__(self, f):
        functools.update_wrapper(self, f)
        self.f = f
    def __call__(self, *args, **kwargs): return self.f("local", *args, **kwargs)

@optional
def a(db, key="k", limit=5): pass
@first
def b(db, key, limit=5): pass
@keyword("db")
def c(key, db, limit=5): pass
@merged(db="local")
def d(key, db, limit=5): pass
@helped
def e(key, db, limit=5): pass
@prepended
def f(db, key, limit=5): pass
@retried
def g(key, limit=5): pass
@first
@logged
@first
def h(db, user, key, limit=5): pass
@Holder
def i(db, key, limit=5): pass
@logged
@functools.cache
def plain(key, db, limit=5): pass
def base(db, key, limit=5): pass
bound = functools.update_wrapper(functools.partial(base, "local"), base)
class Store:
    @second
    def __init__(self, db, key): pass
    @second
    def get(self, db, key): pass
    @classmethod
    @second
    def make(cls, db, key): pass
"""
RIGHT = [
    "a(db=None, key='k', limit=5)",
    "a(key='k', limit=5)",
    "b(key, limit=5)",
    "b(db, key, limit=5)",
    "c(key, db=9, limit=5)",
    *(f"{name}(key, limit=5)" for name in [*"cdefghi", "bound"]),
    "g(key, limit=5, *, tries=3, quiet=False)",
    "Store.get(key)",
    "Store.make(key)",
    "b\n\n   :param key: The key.",
    "c\n\n   :param key: The key.\n   :param db: Defaults to 9.",
    "g\n\n   :param key: The key.\n   :param tries: How often.",
]
WRONG = {
    "b(key, limit=6)": "b(key, limit=5)",
    "d(key, limit=6)": "d(key, limit=5)",
    "g(key, limit=6, *, tries=3)": "g(key, limit=5, *, tries=3)",
    "plain(key, db, limit=6)": "plain(key, db, limit=5)",
    "plain(db, limit=5)": "plain(key, db, limit=5)",
    "g(limit=5)": "g(key, limit=5)",
    "b(limit=5)": "b(key, limit=5)",
    "g(key, limit=5, trys=3)": "g(key, limit=5, trys=3)",
    "a(db=None, limit=5, key='k')": "a(db=None, limit=5, key='k')",
}
CLAIMS = [*RIGHT, *WRONG]


def directive(text):
    return f".. py:function:: lib.{text}\n"


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("decorators"))
    site.library(LIBRARY)
    site.settings("packages = ['lib']\nclaims = true")
    for number, text in enumerate(CLAIMS):
        site.write(f"docs/{number}.rst", directive(text))
    site.write("docs/class.rst", ".. py:class:: lib.Store(key)\n")
    site.findings = site.check().findings
    site.cli("fix")
    return site


def about(site, name):
    return [f.rule for f in site.findings if f.path == str(site.docs / f"{name}.rst")]


@pytest.mark.parametrize("text", RIGHT)
def test_a_right_claim_is_left_in_peace(fixed, text):
    number = CLAIMS.index(text)
    assert (about(fixed, number), fixed.read(f"docs/{number}.rst")) == ([], directive(text))


def test_a_class_whose_constructor_is_decorated(fixed):
    assert about(fixed, "class") == []


@pytest.mark.parametrize("text", WRONG)
def test_other_parameters_are_still_compared(fixed, text):
    number = CLAIMS.index(text)
    assert about(fixed, number) == ["signature-mismatch"]
    assert fixed.read(f"docs/{number}.rst") == directive(WRONG[text])


def test_an_edit_of_the_wrapper_is_noticed(site):
    site.settings("packages = ['lib']\nclaims = true")
    site.write("docs/a.rst", directive("Store.get(key)"))
    site.library(LIBRARY)
    assert site.check().rules == []
    site.library(LIBRARY.replace("self, self.db, *args", "self, *args"))
    assert site.check().rules == ["signature-mismatch"]
