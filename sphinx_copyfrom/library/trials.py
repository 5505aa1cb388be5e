"""Run the trials of dtypes whose results are not known yet, and keep those results."""

from collections.abc import Iterable, Iterator
from concurrent.futures import as_completed

import msgspec

from ..worker.protocol import Reply
from .library import Library
from .replaying import Attempt, Replayer, Trial


class Trials:
    """Get it with `library.helper(Trials)`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._attempts: dict[Trial, list[Attempt]] = {}

    def run(self, trials: Iterable[Trial]) -> None:
        """Run many trials side by side."""
        if new := [trial for trial in dict.fromkeys(trials) if trial not in self._attempts]:
            self._library.progress("Trying dtypes", 0, len(new))
            for done, (trial, attempts) in enumerate(self._results(new), 1):
                self._attempts[trial] = attempts
                self._library.progress("Trying dtypes", done, len(new))

    def attempts(self, trial: Trial) -> list[Attempt]:
        self.run([trial])
        return self._attempts[trial]

    def _results(self, trials: Iterable[Trial]) -> Iterator[tuple[Trial, list[Attempt]]]:
        cache, unknown = self._library.cache, []
        for trial in trials:
            if kept := cache.from_library(self._key(trial)):
                yield trial, msgspec.convert(kept, list[Attempt])
            else:
                unknown.append(trial)
        unknown.sort(key=lambda trial: -len(trial.wanted))
        executor = self._library.pool.executor
        for future in as_completed(executor.submit(self._replay, trial) for trial in unknown):
            trial, attempts, replies = future.result()
            # A timeout may be the fault of a busy machine, so it is not kept.
            if all(reply["ending"]["event"] != "timeout" for reply in replies):
                needs = cache.needs_of_all(replies)
                cache.keep_from_library(self._key(trial), msgspec.to_builtins(attempts), needs)
            yield trial, attempts

    def _key(self, trial: Trial) -> object:
        settings = self._library.settings
        return trial, settings.setup, settings.timeout, settings.working_dir, settings.dtype_cast

    def _replay(self, trial: Trial) -> tuple[Trial, list[Attempt], list[Reply]]:
        replayer = Replayer(trial, self._library.pool)
        return trial, replayer.attempts(), replayer.replies
