"""`copyfrom compare`: what another version of a library does to the documented API."""
