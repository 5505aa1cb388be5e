project = "lib"
extensions = ["sphinx_copyfrom", "myst_parser"]
exclude_patterns = ["parts"]
html_theme = "bare"
html_theme_path = ["."]
html_copy_source = html_use_index = html_domain_indices = html_permalinks = False
