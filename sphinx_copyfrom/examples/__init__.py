"""From a docstring to blocks, from a block to statements, and from their output to a verdict."""
