"""Show the docs in a browser: live while they are written, and one site per pull request."""

import json
import os
from pathlib import Path
from typing import Any

from ..reports.as_html import html_template

ASSETS = Path(__file__).with_name("assets")


def render_page(template: str, **values: Any) -> str:
    return html_template(ASSETS / f"{template}.html.jinja").render(values)


def script(*names: str) -> str:
    """These files of `assets` as one script, whose names a theme's scripts cannot see."""
    styles = json.dumps((ASSETS / "panels.css").read_text(encoding="utf-8"))
    code = "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)
    return f"(() => {{const STYLES = {styles};\n{code}}})();"


def user_cache() -> Path:
    """For what a preview keeps outside the project."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sphinx-copyfrom")
