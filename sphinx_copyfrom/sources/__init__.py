"""Read pages and docstrings into `Document`s."""
