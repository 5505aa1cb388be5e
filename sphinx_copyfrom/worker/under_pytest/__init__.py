"""Use the project's own pytest: load it, ask what it collects, and run examples as its items."""
