"""How long work says where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int], object]  # the stage, how much is done, and of how much


def silent(stage: str, done: int, total: int) -> None:
    pass
