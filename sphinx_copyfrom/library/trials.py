"""Run the trials of dtypes whose results are not known yet, and keep those results."""

from collections.abc import Iterable, Iterator
from concurrent.futures import as_completed

import msgspec

from ..worker.protocol import Reply
from .cache.results import Cache
from .pool import Pool
from .replaying import Attempt, Replayer, Trial


def run_trials(
    pool: Pool, cache: Cache, trials: Iterable[Trial]
) -> Iterator[tuple[Trial, list[Attempt]]]:
    settings = pool.settings

    def question(trial: Trial) -> object:
        return trial, settings.setup, settings.timeout, settings.working_dir, settings.dtype_cast

    def run(trial: Trial) -> tuple[Trial, list[Attempt], list[Reply]]:
        replayer = Replayer(trial, pool)
        return trial, replayer.attempts(), replayer.replies

    unknown = []
    for trial in trials:
        if kept := cache.from_library(question(trial)):
            yield trial, msgspec.convert(kept, list[Attempt])
        else:
            unknown.append(trial)
    unknown.sort(key=lambda trial: -len(trial.wanted))
    for future in as_completed(pool.executor.submit(run, trial) for trial in unknown):
        trial, attempts, replies = future.result()
        if all(reply["ending"]["event"] != "timeout" for reply in replies):  # or a busy machine
            needs = cache.needs_of_all(replies)
            cache.keep_from_library(question(trial), msgspec.to_builtins(attempts), needs)
        yield trial, attempts
