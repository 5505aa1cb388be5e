project = html_title = "sphinx-copyfrom"
extensions = ["sphinx_copyfrom", "myst_parser", "sphinx_copybutton"]
exclude_patterns = ["_build", "demo"]
html_theme = "furo"
html_show_copyright = False
myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 2

# The manual is checked as any project's docs are, along with the README and the changelog.
copyfrom_path = ["demo", "library"]
copyfrom_packages = ["descent", "shapes", "sphinx_copyfrom"]
copyfrom_extra_pages = ["../README.md"]
copyfrom_run_inline = True
copyfrom_run_blocks = ["prompts", "whole-scripts"]
copyfrom_share_names = "block"
copyfrom_skip = {
    "design.md": "these files belong in the package, where the tests put them",
    "json.md": "it would check this manual again",
    "rules.md": "half of the snippets are wrong on purpose, and the tests run them all",
}
