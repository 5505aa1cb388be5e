"""Read signatures and annotated names without evaluating any annotation.

Since Python 3.14, annotations are evaluated when they are first read. That raises for a name that
is imported only under `TYPE_CHECKING`.
"""

from __future__ import annotations

import inspect
import sys
import types
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from .docstrings import probe

if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations


def signature_of(target: Any) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        for form in (Format.STRING, Format.FORWARDREF):
            with suppress(Exception):
                return inspect.signature(target, annotation_format=form)
    return inspect.signature(target)


def annotated_names(kind: type | types.ModuleType) -> Collection[str]:
    if sys.version_info >= (3, 14):
        for form in (Format.STRING, Format.FORWARDREF):
            with suppress(Exception):
                return get_annotations(kind, format=form)
    return probe(kind, "__annotations__") or ()
