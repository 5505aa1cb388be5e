"""How much input is taken and how much is reported. Each is far above any real use."""

PAGE_BYTES = 10_000_000
PAGE_MARKERS = 10_000
MARKDOWN_DEPTH = 20  # markdown-it's own; a list counts twice
DOCSTRING_CHARACTERS = 1_000_000
MESSAGE_CHARACTERS = 2_000
DETAIL_CHARACTERS = 20_000
HTML_FINDINGS = 5_000  # shown at once
SARIF_FINDINGS = 25_000  # GitHub rejects a file with more
