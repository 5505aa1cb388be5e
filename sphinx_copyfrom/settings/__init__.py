"""The settings, and how they are filled from files, `conf.py` and flags."""

from .loading import (
    CONF_PREFIX,
    Layer,
    conf_layer,
    file_layer,
    is_suppressed,
    load_settings,
    merge_layers,
    with_conf_additions,
)
from .schema import Settings

__all__ = [
    "CONF_PREFIX",
    "Layer",
    "Settings",
    "conf_layer",
    "file_layer",
    "is_suppressed",
    "load_settings",
    "merge_layers",
    "with_conf_additions",
]
