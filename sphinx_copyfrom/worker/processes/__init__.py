"""Start, limit and clean up the process of each job."""
