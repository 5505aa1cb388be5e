import pytest
from support import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def quick_imports(monkeypatch):
    """Let the `timeout` setting alone limit imports, for tests of imports that hang."""
    monkeypatch.setattr("sphinx_copyfrom.library.pool.LEAST_IMPORT_SECONDS", 0)
