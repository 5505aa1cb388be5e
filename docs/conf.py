project = html_title = "sphinx-copyfrom"
extensions = ["sphinx_copyfrom", "myst_parser", "sphinx_copybutton"]
exclude_patterns = ["_build", "demo"]
html_theme = "furo"
html_show_copyright = False
myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 3

copyfrom_path = ["demo"]
copyfrom_packages = ["descent"]
