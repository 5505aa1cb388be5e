"""Keep examples from changing the user's files, and give them places of their own to write."""
