extensions = ["sphinx_copyfrom", "myst_parser", "sphinx.ext.autodoc"]
html_theme = "bare"
html_theme_path = ["."]
html_copy_source = html_use_index = html_domain_indices = html_permalinks = False
