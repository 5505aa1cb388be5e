"""The one thing that a live build adds to a page: a class by which a badge finds its block."""

from __future__ import annotations

from ...cache.store import digest
from ...model import Reference


def hook(reference: Reference) -> str:
    """It holds no line number, so a verdict outlives an edit of the page."""
    return f"copyfrom-live-{digest(reference.target, reference.run)[:12]}"
