"""The settings, and how they are filled from files, `conf.py` and flags."""

from .loading import CONF_PREFIX, Layer, conf_layer, load_settings, with_conf_additions
from .schema import Settings

__all__ = ["CONF_PREFIX", "Layer", "Settings", "conf_layer", "load_settings", "with_conf_additions"]
