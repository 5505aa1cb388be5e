"""What every other package builds on: locations, findings, settings and small helpers."""
