"""Does a function take the dtypes that its docstring promises, if a page shows that?"""

from dataclasses import replace

from . import pages
from .promises import docstring_promises

CHECK = replace(
    pages.CHECK, parts=docstring_promises, comments=lambda part: part.comments, unmatched=None
)
