"""`copyfrom preview`: build a change and its base from git, and show what differs."""
