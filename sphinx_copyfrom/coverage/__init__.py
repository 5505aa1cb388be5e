"""`copyfrom coverage`: which public objects have a page, and an example that runs."""
