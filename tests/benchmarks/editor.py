"""The editor server on one page of a large site."""

import itertools
import re
import statistics
import time

from editing import Editor

from .timing import ENV, check, megabytes, row, table

EDITS = 1000


def measure(docs, name):
    table(f"The editor server, on {name}")
    check(docs / name)
    command = min(check(docs / name)[0].seconds for _ in range(3))
    row("`check` of the page, unchanged", command)
    started = time.perf_counter()
    client = Editor(docs, env=ENV)
    client.open(name)
    client.diagnostics(name)
    row("From the start to the first diagnostics", time.perf_counter() - started)
    text = client.text(name)
    target = re.search(r"COPY-FROM: ([\w.]+)", text)[1]
    client.at("hover", name, "COPY-FROM")

    def keystroke(more):
        started = time.perf_counter()
        client.type(name, f"{text}\n{more}")
        client.diagnostics(name)
        return time.perf_counter() - started

    def completion(more):
        started = time.perf_counter()
        client.type(name, f"{text}\n{more}")
        assert client.at("completion", name, f"{text}\n{more}")
        seconds = time.perf_counter() - started
        client.diagnostics(name)
        return seconds

    def timings(work, times):
        middle = statistics.median(times)
        row(work, middle, f"{middle / command:.0%} of `check`; the slowest took {max(times):.2f}")

    ends = range(target.index(".") + 1, len(target) + 1)
    timings("Diagnostics after a keystroke in prose", [keystroke("a" * n) for n in range(1, 31)])
    timings("The same in a target", [keystroke(f"COPY-FROM: {target[:n]}") for n in ends])
    timings("A keystroke and completion", [completion(f"COPY-FROM: {target[:n]}") for n in ends])
    started, sizes = time.perf_counter(), []
    for number, word in zip(range(1, EDITS + 1), itertools.cycle((target, "text"))):
        keystroke(f"Edit {number} of ``{word}``.")
        sizes += [f"{megabytes(client.process.pid):.0f}"] * (number in (100, 500, EDITS))
    memory = f"{', '.join(sizes)} MB after 100, 500 and {EDITS:,}"
    row(f"{EDITS:,} edits", time.perf_counter() - started, memory)
    client.stop()
