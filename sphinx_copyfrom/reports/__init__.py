"""A report as text, for a terminal or a pipe, and as JSON."""
