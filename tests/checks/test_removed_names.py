"""The library's git history finds stale names, and `fix` mends those that it proves renamed."""

import re
import shutil

import pytest
from support import Site, assert_marked_lines, dedent, fences, files_of, git

OLD = '''
    class Client:
        """Call :meth:`send`, and pass ``data_key``.

        >>> Client().send("a", timeout=1)
        'a'

        :param data_key: The key.

        .. versionadded:: 1.0
            The ``data_key`` parameter.
        """
        def __init__(self, data_key=None, **options):
            self.key, self.options = data_key, options
        def send(self, text, timeout=5):
            return text * min(timeout, 1)
        def on_connect(self):
            return "connected"
        def flush_all(self):
            return 0
    class Socket:
        def send(self, data, timeout=0): pass
    class Loose:
        def __getattr__(self, name): return 1
        def close(self): return "closed"
    class Door:
        def close(self): pass
    def make_client(url):
        return [url, Client()]
    def _private_helper(): pass
    def convert(value):
        local_thing = value
        return local_thing
'''
RENAMES = {
    "def send(self, text, timeout=5)": "def deliver(self, text, deadline=5)",
    "min(timeout": "min(deadline",
    "data_key=None": "wire_name=None",
    "= data_key": "= wire_name",
    "def on_connect": "def when_open",
    "def make_client": "def connect_to",
    'def close(self): return "': 'def shut(self): return "',
    "        def flush_all(self):\n            return 0\n": "",
    "    def _private_helper(): pass\n": "",
    "local_thing": "result",
}
NEW = re.sub("|".join(map(re.escape, RENAMES)), lambda match: RENAMES[match[0]], OLD)
TOOLS = "def polish(stone):\n    return stone.upper()\n"

# `old→new` stands for a name that `fix` must mend. A line that ends in `!` must get a finding.
PAGES = {
    "code.md": fences("""
        from lib import Client, Socket, Loose
        from lib import make_client→connect_to  # !
        from lib.tools→utilities import polish  # !
        client = Client(data_key→wire_name="id")  # !
        client.send→deliver("a", timeout→deadline=1)  # !
        client.deliver("a", timeout→deadline=1)  # !
        Socket().send(b"a", timeout=1)
        Loose().close→shut()  # !
        factory = make_client→connect_to  # !
        client.flush_all()  # !
        ---
        thing.on_connect→when_open()  # !
        build(data_key→wire_name=1)  # !
        thing.flush_all()  # !
        thing.send("a")
        my_client.send→deliver("a")  # !
        my_socket.send("a", timeout=1)
        thing.deliver("a", timeout=1)
        print("data_key", local_thing, _private_helper())  # data_key
        ---
        class Mine(Client):
            def on_connect→when_open(self):  # !
                return 1
    """),
    "others.md": fences("""
        import other
        from other import make_client
        make_client(data_key=1)
        session = other.Session()
        session.on_connect()
        requests.Session().flush_all()
        ---
        def handle(data_key): pass
        handle(data_key=1)
        class Own:
            def flush_all(self): pass
        thing.flush_all()
    """)
    + "So `make_client`, `data_key` and `flush_all` are not ours.\n\n```text\nlog: on_connect()\n```\n",
    "prose.md": dedent("""
        Pass `data_key→wire_name`. <!-- ! -->

        Or `Client(data_key→wire_name=1)`, or call `.on_connect→when_open()`. <!-- ! -->

        使用`make_client→connect_to`即可。 <!-- ! -->

        Do not call `flush_all`. <!-- ! -->

        The words data_key, `--data_key`, `data_key.py` and `send` prove nothing.

        `make_client` was renamed, and `flush_all` was removed.

        In Lib 1 you wrote `make_client`. Older releases call it `make_client`.
        Version 1 had `make_client`. Otherlib has its own `make_client`.

        When it was called by you, `make_client→connect_to` connects. <!-- ! -->

        COPY-FROM: lib.Client

        | Option | Meaning |
        | --- | --- |
        | `data_key→wire_name` | The key <!-- ! -->
    """),
    "api.rst": dedent("""
        .. currentmodule:: lib

        See :meth:`Client.send→deliver` !
        and :func:`making one <make_client→connect_to>`. !

        Or :ref:`client.send→deliver() <sending>`. !

        .. method:: Client.deliver(text, timeout→deadline=5) !

           :param text: What to send.
           :param timeout→deadline: Seconds. !

        .. function:: make_client→connect_to(url) !

        .. autofunction:: make_client→connect_to !

        .. autosummary::

           Client.send→deliver !

        .. autoclass:: Socket
           :members: send

        .. versionchanged:: 2.0
           It had ``data_key``.

        .. literalinclude:: ../examples/basic.py !
    """),
    "changelog.md": "Added `make_client` and `lib.Client.send`.\n",
}
SCRIPT = "import lib\nlib.make_client→connect_to('a')\nthing.on_connect→when_open()\n"


def before(text):
    text = re.sub(r"→\w+", "", text)
    return re.sub(r"(?m)^(\.\. .*|   Client.*) !$", r"\1", text)  # no directive can hold the mark


def after(text):
    return before(re.sub(r"\w+→", "", text))


def renamed(site, settings="", commit=True):
    site.library(OLD)
    site.write("src/lib/tools.py", TOOLS)
    site.settings(f"packages = ['lib']\n{settings}")
    site.commit()
    site.library(NEW)
    (site.root / "src/lib/tools.py").rename(site.root / "src/lib/utilities.py")
    return site.commit() if commit else None


def with_pages(site):
    site.write("examples/basic.py", before(SCRIPT))
    for name, text in PAGES.items():
        site.write(f"docs/{name}", before(text))


@pytest.fixture(scope="module", params=["committed", "in the working tree"])
def checked(request, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("removed"))
    commit = renamed(site, "run = false", commit=request.param == "committed")
    with_pages(site)
    return site.check().report, commit or "the working tree"


def test_only_the_stale_lines_have_findings(checked):
    report, _ = checked
    for name, text in PAGES.items():
        marked = text.replace("COPY-FROM: lib.Client", "COPY-FROM: lib.Client !")
        assert_marked_lines(report.findings, name, marked)
    places = [(f.path, f.line, f.column, f.origin, f.cause) for f in report.findings]
    assert len(places) == len(set(places))
    assert report.limits == ()


def test_a_finding_says_what_happened(checked):
    report, when = checked
    assert {(f.rule, f.message) for f in report.findings} >= {
        ("removed-name", f"`Client.on_connect` was renamed to `when_open` in {when}"),
        ("removed-name", f"`Client.flush_all` was removed in {when}"),
        ("removed-name", f"the parameter `data_key` of `Client` was renamed to `wire_name` in {when}"),
        ("unknown-name", f"an instance of lib.Client has no attribute 'send'; `Client.send` was renamed to `deliver` in {when}"),
        ("unknown-name", f"lib has no attribute 'tools'; `lib.tools` was renamed to `utilities` in {when}"),
    }  # fmt: skip


def test_fix_mends_each_rename_and_nothing_else(site):
    renamed(site, "run = false")
    with_pages(site)
    done = site.cli("fix", "--unsafe")
    assert {name: site.read(f"docs/{name}") for name in PAGES} == {
        n: after(t) for n, t in PAGES.items()
    }
    assert site.read("examples/basic.py") == after(SCRIPT)
    docstring = site.read("src/lib/__init__.py")
    assert "Call :meth:`deliver`, and pass ``wire_name``." in docstring
    assert '>>> Client().deliver("a", deadline=1)' in docstring
    assert ":param wire_name: The key." in docstring
    assert "The ``data_key`` parameter." in docstring
    assert (done.returncode, "`Client.flush_all` was removed" in done.stdout) == (1, True)


def test_a_reference_follows_its_target_through_two_renames(site):
    for name in ("first", "second", "third"):
        site.library(f'def {name}():\n    """\n    >>> 1\n    1\n    """\n    return 7\n')
        commit = site.commit()
    site.write("docs/a.rst", "lib.first\n=========\n\nCOPY-FROM: lib.first\n")
    assert f"was renamed to `third` in {commit}" in site.check().findings[0].message
    assert site.cli("fix").returncode == 0
    assert site.read("docs/a.rst") == "lib.third\n=========\n\nCOPY-FROM: lib.third\n"


def test_a_line_that_runs_well_is_another_objects(site):
    renamed(site, "run-inline = true")
    page = ">>> thing, = [type('T', (), {'on_connect': int})]\n>>> thing.on_connect()\n0\n"
    site.write("docs/a.rst", page)
    assert [f for f in site.check().findings if f.path.endswith("a.rst")] == []
    site.cli("fix")
    assert site.read("docs/a.rst") == page


def test_an_example_that_fails_by_an_old_name_says_so_once(site):
    commit = renamed(site, "run-inline = true")
    site.write("docs/a.rst", ">>> from lib import make_client\n>>> make_client('a')[0]\n'a'\n")
    (finding,) = [f for f in site.check().findings if f.path.endswith("a.rst")]
    assert finding.rule == "example-failed"
    assert f"`make_client` was renamed to `connect_to` in {commit}" in finding.help
    site.cli("fix")
    assert (
        site.read("docs/a.rst") == ">>> from lib import connect_to\n>>> connect_to('a')[0]\n'a'\n"
    )


def test_a_rename_that_would_capture_a_variable_is_left(site):
    renamed(site)
    page = site.write(
        "docs/a.md",
        text := fences("from lib import make_client\nconnect_to = 1\nmake_client(connect_to)\n"),
    )
    assert "has a connect_to of its own" in site.cli("fix").stdout
    assert page.read_text() == text


def test_the_cache_follows_commits_and_edits(site):
    site.library(OLD)
    site.settings("packages = ['lib']")
    site.write("docs/a.md", "Call `thing.on_connect()`.")

    def messages():
        return [f.message for f in site.check().findings if f.path.endswith("a.md")]

    site.commit()
    assert messages() == []
    site.library(NEW)
    assert messages() == ["`Client.on_connect` was renamed to `when_open` in the working tree"]
    commit = site.commit()
    assert messages() == [f"`Client.on_connect` was renamed to `when_open` in {commit}"]
    site.library(OLD)
    assert messages() == []


def test_a_method_that_moved_to_a_base_was_not_removed(site):
    site.library("class App:\n    def on_error(self): return 1\n")
    site.commit()
    moved = "class Base:\n    def on_error(self): return 1\nclass App(Base):\n    #: See ``app.on_error``.\n    size = 1\n"
    site.library(moved)
    site.commit()
    site.library(moved.replace("def on_error", "def catch"))
    site.settings("packages = ['lib']")
    site.write("docs/a.rst", "Use :meth:`~.App.on_error` or ``app.on_error()``.\n")
    assert site.cli("fix").returncode == 0
    assert site.read("docs/a.rst") == "Use :meth:`~.App.catch` or ``app.catch()``.\n"
    assert site.read("src/lib/__init__.py") == moved.replace("on_error", "catch")


def test_a_common_word_is_mended_only_where_it_is_surely_the_librarys(site):
    code = "class Db:\n    def execute(self, sql): return self.conn.execute(sql)\n    def update(self): return 2\n"
    site.library(code)
    site.commit()
    site.library(code.replace("def execute", "def run_sql").replace("def update", "def amend"))
    site.settings("packages = ['lib']")
    text = "`db.execute→run_sql()` wraps `db.conn.execute()`, or `.execute()`.\n\n"
    text += "Call `db.update→amend()`, not `options.update()`.\n\nSo `.update()` is quick.\n"
    site.write("docs/a.md", before(text))
    assert "many things are called update" in site.cli("fix").stdout
    assert site.read("docs/a.md") == after(text)


def test_a_package_that_moved_keeps_its_history(site):
    site.write("lib/__init__.py", OLD)
    shutil.rmtree(site.root / "src")
    site.commit()
    site.write("lib/__init__.py", NEW)
    commit = site.commit()
    site.library(NEW)
    shutil.rmtree(site.root / "lib")
    site.settings("packages = ['lib']")
    site.commit()
    site.write("docs/a.md", "Call `make_client`.")
    assert [f.message[-7:] for f in site.check().findings if f.path.endswith("a.md")] == [commit]


def test_no_old_code_and_no_program_of_the_git_settings_runs(site, log):
    site.library(f"open({str(log)!r}, 'w')\ndef make_client(): return 1\n")
    site.commit()
    site.library("def connect_to(): return 1\n")
    site.settings("packages = ['lib']")
    site.write("docs/a.md", "Call `make_client`.")
    site.write(".gitattributes", "*.py diff=python")
    for key in ("diff.external", "diff.python.textconv"):
        git(site.root, "config", key, f"touch {log}")
    git(site.root, "config", "diff.noprefix", "true")
    files = files_of(site.root)
    assert (site.check().rules, log.exists()) == (["removed-name"], False)
    assert files_of(site.root) == files


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (None, "there is no git history"),
        (["--depth=1"], "the clone is shallow"),
        (["--filter=blob:none"], "the clone lacks old files"),
    ],
)
def test_without_the_whole_history_the_rest_works_and_the_summary_says_so(tmp_path, flags, words):
    renamed(origin := Site(tmp_path / "origin"))
    git(origin.root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *(flags or ()), origin.root.as_uri(), "clone")
    site = Site(tmp_path / "clone")
    git(site.root, "checkout", ".")
    if flags is None:
        (site.root / ".git").rename(tmp_path / "away")
    site.write("docs/a.md", "Call `thing.on_connect()`.\n\nOr `lib.make_client`.")
    done = site.cli("check", "docs/a.md")
    assert f"renamed and removed names may be missed: {words}" in done.stdout
    assert done.stdout.splitlines()[-1] == "1 error"


STATED = """
    class Base:
        def deliver(self, text, deadline=5): pass
        send = deliver
    class Client(Base): pass
    class Socket:
        def send(self, data, timeout=0): pass
    def connect_to(url): pass
"""


def test_a_stated_rename_needs_no_history_and_may_leave_an_alias(site):
    site.library(STATED)
    site.write("src/lib/stones.py", TOOLS)
    site.settings("packages = ['lib']")
    text = fences("""
        import lib
        from lib import make_client→connect_to
        from lib import polish
        lib.Client().send→deliver("a")
        lib.Client().deliver("a", timeout→deadline=1)
        lib.Socket().send("a", timeout=1)
        make_client→connect_to(polish("a"))
    """) + "Use `make_client→connect_to` and `lib.polish`.\n"  # fmt: skip
    site.write("docs/a.md", before(text))
    renames = ["lib.Client.send=lib.Client.deliver", "lib.Client.deliver:timeout=deadline"]
    renames += ["lib.make_client=connect_to", "lib.polish=lib.stones.polish"]
    done = site.cli("fix", *(f"--rename={rename}" for rename in renames))
    moved = after(text).replace("lib import polish", "lib.stones import polish")
    assert (site.read("docs/a.md"), done.returncode) == (
        moved.replace("lib.polish", "lib.stones.polish"),
        0,
    )


@pytest.mark.parametrize(
    ("rename", "words"),
    [
        ("send", "is not understood; write it as"),
        ("other.a=other.b", "other is not among the packages"),
        ("lib.Client.send=lib.Client.delivre", "did you mean deliver?"),
        ("lib.connect_to:url=address", "has no parameter 'address'"),
    ],
)
def test_a_bad_rename_edits_nothing(site, rename, words):
    site.library(STATED)
    site.settings("packages = ['lib']")
    page = site.write("docs/a.md", text := "Use `lib.Client.send`.\n")
    done = site.cli("fix", "--rename", rename)
    assert (done.returncode, words in done.stderr, page.read_text()) == (2, True, text)


def test_changed_since_takes_in_a_page_that_only_mentions_the_old_name(site):
    site.settings('packages = ["lib"]')
    site.library("def fetch(url, retry_count=1):\n    return url\n")
    site.write("docs/a.md", "Pass `retry_count` to try again.\n")
    site.commit()
    site.library("def fetch(url, attempts=1):\n    return url\n")
    report = site.json("docs", "--changed-since", "HEAD")
    assert [finding["rule"] for finding in report["findings"]] == ["removed-name"]


def test_a_docstring_that_calls_its_own_function_bare_is_mended(site):
    site.settings('packages = ["lib"]')
    site.write("docs/a.md", "Text.\n")
    code = 'def {}(a, b):\n    """\n    >>> {}(2, 3)\n    6\n    """\n    return a * b\n'
    site.library(code.format("area", "area"))
    site.commit()
    site.library(code.format("extent", "area"))
    site.cli("fix", "docs")
    assert site.read("src/lib/__init__.py") == code.format("extent", "extent")


def test_a_public_method_of_a_private_class_is_mended(site):
    library = "class _Result:\n    def {}(self, x):\n        return x + 1\n"
    site.settings('packages = ["lib"]')
    site.write("docs/page.md", "Use `retry_with`:\n\n```python\nresult.retry_with(1)\n```\n")
    site.library(library.format("retry_with"))
    site.commit()
    site.library(library.format("retry_using"))
    assert site.cli("fix", "docs").returncode == 0
    assert site.read("docs/page.md").count("retry_using") == 2
