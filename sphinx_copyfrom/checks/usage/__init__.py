"""Check the names and calls in prose, and in code that is not run."""
