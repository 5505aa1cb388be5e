"""What several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..settings import Layer

python_option = click.option(
    "--python", metavar="EXE", help="The interpreter that has the library."
)
config_option = click.option(
    "--config",
    metavar="FILE",
    help="Read settings from FILE, not from the nearest copyfrom.toml or pyproject.toml.",
)


def flag_layer(**flags: Any) -> Layer:
    """The settings that were given as flags."""
    given = {name: value for name, value in flags.items() if value is not None}
    return Layer(given, "command line", Path.cwd(), "--")
