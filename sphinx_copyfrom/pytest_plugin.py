"""`pytest --copyfrom docs/`. Without the flag this adds nothing, and imports nothing more."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("copyfrom").addoption(
        "--copyfrom",
        action="store_true",
        help="Make a test of each COPY-FROM reference in the pages under the given paths.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("copyfrom"):
        from .pytest_items import Collection

        config.pluginmanager.register(Collection(config), "copyfrom-collection")
