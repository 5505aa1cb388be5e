"""`copyfrom init`: find out what a project has, and write settings that fit it."""
