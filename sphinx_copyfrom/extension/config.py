"""The settings of a Sphinx build."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from ..core.settings.schema import SETTINGS, Settings
from ..engine.configuration import load_settings, with_conf_additions
from ..projects.conf import CONF_NAMES, DOCTEST_NAMES, Conf, plain_names
from ..projects.conf_syntax import searches_sys_path
from ..projects.settings_files import CONF_PREFIX, Layer, conf_layer

_NAMES = [CONF_PREFIX + field.name for field in SETTINGS]


def add_config_values(app: Sphinx) -> None:
    for name in _NAMES:
        app.add_config_value(name, None, "")  # None leaves the value to the settings file


def conf_of(app: Sphinx) -> Conf:
    """Changes to the environment need no record, since the worker inherits Sphinx's own."""
    names = {name: app.config[name] for name in CONF_NAMES if name in app.config}
    written = {**app.config._raw_config, **app.config.overrides}
    names = {n: v for n, v in names.items() if n not in DOCTEST_NAMES}
    names |= {name: written[name] for name in DOCTEST_NAMES if name in written}
    names["extensions"] = list(app.extensions)
    return Conf(plain_names(names), tuple(_added_to_path(Path(app.confdir or app.srcdir))))


def build_settings(
    app: Sphinx, config: Config, flags: Sequence[Layer] = (), file: Path | None = None
) -> Settings:
    confdir = Path(app.confdir or app.srcdir)
    # The raw names hold the misspelt ones, which Sphinx would pass over in silence.
    names = {**config._raw_config, **{name: config[name] for name in _NAMES}}
    settings = load_settings(Path(app.srcdir), [conf_layer(names, confdir), *flags], file)
    return with_conf_additions(settings, conf_of(app), confdir)


def _added_to_path(confdir: Path) -> list[str]:
    """What `conf.py` put on `sys.path`. The rest belongs to Sphinx's interpreter alone."""
    added = [os.fspath(entry) for entry in sys.path if entry not in _fresh_path()]
    # The entry that Python adds for its script stays only if conf.py may rely on finding it.
    is_pythons = _launcher_entry() in added and not sys.flags.safe_path
    if is_pythons and not searches_sys_path(confdir / "conf.py"):
        added.reverse()
        added.remove(_launcher_entry())
        added.reverse()
    return [os.path.abspath(confdir / entry) for entry in added]


def _launcher_entry() -> str:
    main = sys.modules["__main__"]
    if getattr(main, "__spec__", None):  # python -m
        return os.getcwd()
    script: str | None = getattr(main, "__file__", None)
    return os.path.dirname(os.path.realpath(script)) if script else ""


@cache
def _fresh_path() -> list[str]:
    probe = "import json, sys; print(); print(json.dumps(sys.path))"
    output = subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True, check=True)
    path: list[str] = json.loads(output.stdout.splitlines()[-1])
    return path
