"""Change pages and docstrings. Each command makes a `Plan`, and only a plan writes."""
