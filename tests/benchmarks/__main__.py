"""Measure us and the peers in one run, and print Markdown tables. `nox -s bench` starts this."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from . import corpus, generated, growth, long_pages, notebooks, projects, sites

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpus", type=Path, help="a prepared Paddle corpus; run this offline")
parser.add_argument("--sdists", type=Path, help="those of other projects; run this offline")
parser.add_argument("--no-peers", action="store_true", help="leave out the other doctest runners")
parser.add_argument("--claims", action="store_true", help="measure with claims on")
arguments = parser.parse_args()

print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}\n")
with tempfile.TemporaryDirectory() as scratch:
    if arguments.corpus:
        corpus.measure(arguments.corpus, Path(scratch), not arguments.no_peers, arguments.claims)
    elif arguments.sdists:
        projects.measure(arguments.sdists)
    else:
        generated.measure(Path(scratch), not arguments.no_peers, arguments.claims)
        growth.measure(Path(scratch))
        long_pages.measure(Path(scratch))
        notebooks.measure(Path(scratch))
        sites.measure(Path(scratch))
