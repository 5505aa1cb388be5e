"""The projects of `nox -s ecosystem`, beside the tool that each one uses."""

import shutil

from ecosystem.adoption import TOOLS, adopt, unpacked
from ecosystem.offline import require_no_network

from .timing import check, module, row, table


def own_tool(root, command):
    shutil.rmtree(root / "_doctest", ignore_errors=True)
    run = module(*command, cwd=root)
    assert run.status in (0, 1), run.output
    return run.seconds


def ours(root, *, cold):
    """Only the examples, since the old tools check no names or claims."""
    if cold:
        shutil.rmtree(root / ".copyfrom_cache", ignore_errors=True)
    run, entries = check("--no-usage", "--no-claims", cwd=root)
    assert entries
    assert not (cold and any(entry["cached"] for entry in entries))
    return run.seconds, sum(entry["cached"] is False for entry in entries)


def measure(sdists):
    """Each is the better of two runs, as the first one also writes bytecode."""
    require_no_network()
    table("Other projects")
    for name, command in TOOLS.items():
        if not command:
            continue
        with unpacked(sdists, name) as root:
            theirs = min(own_tool(root, command) for _ in range(2))
            row(f"{root.name}, with {command[0]}", theirs)
            adopt(root, name)
            for state in ("cold", "unchanged"):
                seconds, ran = min(ours(root, cold=state == "cold") for _ in range(2))
                row(f"`check`, {state}", seconds, f"{seconds / theirs:.2f}× its tool; {ran} ran")
