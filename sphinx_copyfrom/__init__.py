"""Copy docstring examples into Sphinx pages, run them, and fail the build when they break."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.findings import Finding
    from .core.location import Location
    from .core.report import CheckedReference, Report
    from .extension import setup

__version__ = "0.2.0"
__all__ = ["CheckedReference", "Finding", "Location", "Report", "check", "setup"]

# Imported on first use, so that the command and its child processes start quickly.
_HOMES = {
    "CheckedReference": ".core.report",
    "Finding": ".core.findings",
    "Location": ".core.location",
    "Report": ".core.report",
    "check": ".engine.api",
    "setup": ".extension",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
