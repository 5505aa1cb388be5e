"""Which extensions a check can do without."""

import re

# They add styles, links, pictures or pages of their own, or lay out what a page already holds.
_HARMLESS = re.compile(
    r".*theme.*|alabaster|furo|notfound|hoverxref|numpydoc|autodocsumm|jupyterlite_sphinx"
    r"|(IPython|matplotlib)\.sphinxext"
    r"|sphinx_(autodoc_typehints|click|codeautolink|copybutton|design|favicon|gallery|inline_tabs"
    r"|issues|last_updated_by_git|panels|paramlinks|remove_toctrees|reredirects|search|sitemap|tabs"
    r"|togglebutton)"
    r"|sphinxext\.(opengraph|rediraffe)"
    r"|sphinxcontrib\.(bibtex|googleanalytics|jquery|katex|log_cabinet|mermaid|plantuml"
    r"|rsvgconverter|spelling|video|youtube)"
)


def is_harmless(extension: str) -> bool:
    """Whether pages hold the same code, claims and references without it."""
    parts = extension.split(".")
    return any(_HARMLESS.fullmatch(".".join(parts[:length])) for length in (1, 2))
