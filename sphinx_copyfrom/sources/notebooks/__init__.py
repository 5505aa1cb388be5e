"""Read the code that a build runs: notebooks, gallery scripts, and the files that plots name."""
