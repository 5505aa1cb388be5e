"""`pytest --copyfrom docs/`. Without the flag this adds nothing, and imports nothing more."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("copyfrom").addoption(
        "--copyfrom",
        action="store_true",
        help="Make a test of each COPY-FROM reference in the pages under the given paths.",
    )
    parser.getgroup("copyfrom").addoption(
        "--copyfrom-tag", action="append", default=[], help="Give conf.py this Sphinx tag."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("copyfrom"):
        from .collection import PageCollector

        config.pluginmanager.register(PageCollector(config), "copyfrom-collection")
