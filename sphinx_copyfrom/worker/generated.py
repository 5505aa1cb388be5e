"""Tell the files that tools generate in a project from those that people put there."""

from __future__ import annotations

import os
import re

_TOOL_FOLDER = re.compile(
    r"\.(git|hg|svn|jj|tox|nox|eggs|direnv|pixi|idea|vscode|hypothesis|benchmarks|doctrees)"
    r"|\.(ipynb_checkpoints|(.*[_-])?cache)|__pycache__|node_modules|(site|dist)-packages|_build"
)
# An environment, a cache, a build of C code, or something that Sphinx wrote.
_MARKERS = (
    "pyvenv.cfg",
    "conda-meta",
    "CACHEDIR.TAG",
    "CMakeCache.txt",
    "build.ninja",
    ".buildinfo",
    ".doctrees",
    "environment.pickle",
)
# These names nearly always mean output, so they do unless git tracks something of that name.
USUAL_OUTPUT = re.compile(
    r"build|dist|_?site|htmlcov|.+\.egg-info|\.coverage(\..+)?|coverage\.(xml|json|lcov)"
    r"|junit.*\.xml|.+\.(log|sarif|orig|rej|sw[a-p])|.+~|\.?#.+|\.DS_Store|Thumbs\.db"
)
# These mean output only if git ignores them.
POSSIBLE_OUTPUT = re.compile(
    r"_?(out|outputs?|public|html|target|generated|reports?|logs?|te?mp|wheelhouse|artifacts)"
    r"|auto_examples|jupyter_execute|.+\.(mo|o|prof|tmp)|(?i:.*(build|cache|report).*)"
)


def is_tool_folder(path: str) -> bool:
    if _TOOL_FOLDER.fullmatch(os.path.basename(path)):
        return True
    return any(os.path.exists(os.path.join(path, marker)) for marker in _MARKERS)


def may_be_generated(name: str) -> bool:
    """Leaves out the folders that are too large to compare, and that hold nobody's data."""
    patterns = (USUAL_OUTPUT, POSSIBLE_OUTPUT)
    return name != "__pycache__" and any(pattern.fullmatch(name) for pattern in patterns)
