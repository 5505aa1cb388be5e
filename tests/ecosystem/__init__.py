"""Our verdicts against those of stdlib doctest, on the docstrings of other libraries."""
