"""The names that the library has, and those that its git history shows it once had."""
