"""The checks, each with its rules. `base` says what a check is, and `registry` lists them."""
