import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "_ext"))

project = html_title = "sphinx-copyfrom"
extensions = ["sphinx_copyfrom", "myst_parser", "sphinx_copybutton", "reference_tables"]
exclude_patterns = ["_build", "demo"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 2

copyfrom_path = ["demo"]
copyfrom_packages = ["descent"]
