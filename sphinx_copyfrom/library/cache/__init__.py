"""Reuse results while everything that they used is unchanged. When in doubt, run."""
