"""Benchmarks. They are not tests, and pytest does not collect them."""
