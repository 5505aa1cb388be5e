"""Script: the least that one process per example can cost."""

import importlib
import json
import os
import signal
import sys
import tempfile

package, scripts, jobs = sys.argv[1:]
importlib.import_module(package)
with open(scripts) as file:
    sources = json.load(file)
running = 0
for source in sources:
    if running == int(jobs):
        os.wait()
        running -= 1
    running += 1
    if os.fork() == 0:
        try:
            signal.alarm(120)
            os.chdir(tempfile.mkdtemp(dir="."))
            exec(source, {"__name__": "__main__"})
        finally:
            os._exit(0)
for _ in range(running):
    os.wait()
