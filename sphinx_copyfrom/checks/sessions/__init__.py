"""Run the examples that a project already has: the blocks of a page or a docstring, in order."""
