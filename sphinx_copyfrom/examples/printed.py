"""Which of the things that an example printed a statement's written output may stand for."""

from collections.abc import Sequence

from ..worker.processes.folder import KEPT_OUTPUT_BYTES
from ..worker.protocol import Finished

_MAX_STARTS = 20


def is_cut(since: Sequence[Finished]) -> bool:
    size = sum(len(finish["output"]) for finish in since)
    return size > KEPT_OUTPUT_BYTES or any(finish["cut"] for finish in since)


def real_outputs(since: Sequence[Finished], *, as_doctest: bool = False) -> list[str]:
    """The last statement's output, alone or with what the statements before it printed.

    A value that one of those only echoed is left out, since a reader would take it for the last
    statement's.
    """
    *earlier, last = since
    if last["cut"]:
        return []
    # doctest does not see what a subprocess, C code or an early handle on stdout writes.
    through_python = [] if last["stdout"] is None else [last["stdout"]]
    if as_doctest and through_python and not earlier:
        return through_python
    printed = [finish["output"].removesuffix(finish["echo"]) for finish in earlier]
    starts = [] if is_cut(since) else [0, *range(max(len(since) - _MAX_STARTS, 1), len(earlier))]
    joined = ("".join([*printed[start:], last["output"]]) for start in starts)
    return list(dict.fromkeys([last["output"], *joined, *through_python]))
