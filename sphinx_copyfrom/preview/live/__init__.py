"""`copyfrom serve`.

The server only serves files and holds state. Two children do the work, so that neither a hung
import nor a crash can take it down. The build process keeps Sphinx alive and writes pages, and
the check process runs the engine.
"""
