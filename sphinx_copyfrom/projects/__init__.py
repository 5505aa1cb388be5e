"""Find a documentation project, its pages and what its `conf.py` says."""
