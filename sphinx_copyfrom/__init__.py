"""Copy docstring examples into Sphinx pages, run them, and fail the build when they break."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .model import CheckedReference, Finding, Location, Report

if TYPE_CHECKING:
    from .extension import setup
    from .pipeline import check

__version__ = "0.1.0"
__all__ = ["CheckedReference", "Finding", "Location", "Report", "check", "setup"]

# Imported on first use, so that the command does not pay for Sphinx.
_HOMES = {"check": ".pipeline", "setup": ".extension"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
