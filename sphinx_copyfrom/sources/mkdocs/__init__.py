"""The Markdown of MkDocs and its kin: admonitions, tabs, snippets and mkdocstrings."""
