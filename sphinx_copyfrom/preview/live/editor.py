"""Addresses that open a file in the writer's editor."""

import os
from pathlib import Path
from urllib.parse import quote

from ...core.location import Location


def editor_link(template: str, location: Location | None) -> str | None:
    if not (location and os.path.isfile(location.path)):
        return None
    path = quote(os.fsencode(Path(location.path).absolute().as_posix()), safe="/:")
    return template.replace("{line}", str(location.line or 1)).replace("{path}", path)
