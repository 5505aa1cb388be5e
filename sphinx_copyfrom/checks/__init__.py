"""Plain functions from what was learnt to findings."""
