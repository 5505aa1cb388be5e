import compileall
import os
from pathlib import Path

import hypothesis
import pytest
import windows
from editing import Editor
from serving import Server
from support import Site, program

import sphinx_copyfrom

# The same examples in every run, unless COPYFROM_FUZZ asks for that many new ones.
FUZZ = int(os.environ.get("COPYFROM_FUZZ", 0))
hypothesis.settings.register_profile(
    "ours",
    max_examples=FUZZ or 60,
    derandomize=not FUZZ,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("ours")


def pytest_configure(config):
    """Where no bytecode is written, each of some thousand processes would compile us again."""
    compileall.compile_dir(sphinx_copyfrom.__path__[0], quiet=1)
    if os.name == "nt":
        config.pluginmanager.register(windows)


@pytest.fixture(scope="session", autouse=True)
def empty_home(tmp_path_factory):
    """Examples get a stand-in for the home folder, which takes longer to make for a full one."""
    with pytest.MonkeyPatch.context() as patch:
        for name, usual in {"PYENV_ROOT": ".pyenv", "XDG_CONFIG_HOME": ".config"}.items():
            patch.setenv(name, os.environ.get(name) or str(Path.home() / usual))
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def log(tmp_path_factory):
    """A file that examples may write, since it lies outside the site."""
    return tmp_path_factory.mktemp("outside") / "log"


@pytest.fixture
def serve(site):
    """Start `copyfrom serve` with these arguments."""
    servers = []

    def start(*arguments, **how):
        servers.append(Server(site.root, *arguments, **how))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Exception in" not in server.output(), server.output()


@pytest.fixture
def editor(site):
    """Start `copyfrom lsp` with these arguments."""
    editors = []

    def start(*arguments, **how):
        editors.append(Editor(site.root, *arguments, **how))
        return editors[-1]

    yield start
    for one in editors:
        try:
            one.stop()
        finally:
            one.process.kill()


@pytest.fixture(scope="module")
def launch_browser():
    from playwright.sync_api import sync_playwright

    nowhere = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = ["--disable-background-networking", "--no-proxy-server", nowhere]
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield lambda: playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def browser(launch_browser):
    """A browser for one test.

    Tests do not share one, since Chromium can hang when asked to close a context whose page is
    reloading. Closing the whole browser does not hang.
    """
    with launch_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    errors = []
    page = browser.new_context().new_page()
    page.on("pageerror", errors.append)
    yield page
    browser.close()  # before the check, so that errors still on their way are counted
    assert errors == []


@pytest.fixture
def quick_imports(monkeypatch):
    """Let the `timeout` setting alone limit imports, for tests of imports that hang."""
    monkeypatch.setattr("sphinx_copyfrom.library.pool.LEAST_IMPORT_SECONDS", 0)
