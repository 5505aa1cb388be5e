"""Time commands, and print rows."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# Everyone may cache bytecode, and gets one thread for numeric libraries, as our examples do.
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENV |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass
class Run:
    seconds: float
    output: str
    status: int | None  # None if it was stopped
    megabytes: float
    greedy: bool  # it was stopped for taking half of the machine's free memory


def timed(*command, cwd=None, env=None, limit=3600, memory=False):
    with tempfile.TemporaryFile() as log:
        reserve, greedy = _free_memory() / 2, False
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env={**ENV, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        while process.returncode is None and time.perf_counter() - started < limit and not greedy:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
            peak = max(peak, megabytes(process.pid)) if memory else 0
            greedy = _free_memory() < reserve
        seconds, status = time.perf_counter() - started, process.returncode
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        log.seek(0)
        return Run(seconds, log.read().decode(errors="replace"), status, peak, greedy)


def _free_memory():
    return int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0])


def megabytes(root):
    """The proportional set size of a process and its descendants. Linux only."""
    parents = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parents[int(entry.name)] = int(
                (entry / "stat").read_text().rpartition(")")[2].split()[1]
            )
    family, total = [root], 0
    for pid in family:
        family += [child for child, parent in parents.items() if parent == pid]
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total * 1024 / 1e6


def module(name, *arguments, **how):
    return timed(sys.executable, "-m", name, *arguments, **how)


def check(*arguments, **how):
    """The run, and its references."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        run = module("sphinx_copyfrom", "check", *arguments, "--format=json", "-o", report, **how)
        assert run.status in (0, 1), run.output
        return run, json.loads(report.read_text())["references"]


def table(title):
    print(f"\n| {title} | Seconds | Result |\n| --- | --: | --- |", flush=True)


def row(work, seconds, result=""):
    digits = 0 if seconds >= 100 else 1 if seconds >= 10 else 2
    print(f"| {work} | {seconds:,.{digits}f} | {result} |", flush=True)
