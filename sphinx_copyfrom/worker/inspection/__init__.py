"""Answer questions about the library's objects."""
