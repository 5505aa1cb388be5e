"""The project's own commands and extras, in shell blocks."""
