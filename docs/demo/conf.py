project = "descent"
html_title = "descent"
extensions = ["sphinx_copyfrom", "myst_parser", "sphinx_copybutton"]
exclude_patterns = ["_build"]
html_theme = "furo"
html_show_copyright = False
copybutton_exclude = ".linenos, .gp, .go"
