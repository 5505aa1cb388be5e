"""Run one example."""
