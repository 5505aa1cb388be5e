"""Translate copied examples. Sphinx translates a page as it reads it, while they are empty."""

import gettext

from sphinx.application import Sphinx
from sphinx.util.i18n import docname_to_domain


def translated(app: Sphinx, docname: str, code: str) -> str:
    config = app.config
    if app.builder.name == "gettext" or not code:  # the empty text stands for a catalog's header
        return code
    domain = docname_to_domain(docname, config.gettext_compact)
    for folder in config.locale_dirs:
        catalog = gettext.translation(domain, app.srcdir / folder, [config.language], fallback=True)
        if (text := catalog.gettext(code)) != code:
            return text.strip("\n")
    return code
