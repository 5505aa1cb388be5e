"""Ask the worker about the documented library. Nothing here imports that library."""
