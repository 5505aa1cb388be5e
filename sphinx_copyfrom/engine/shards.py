"""Split a check among machines that cannot talk to each other."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from ..core.errors import CheckError

_MAX_SHARDS = 10_000


@dataclass(frozen=True)
class Shard:
    index: int  # from 1
    count: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= _MAX_SHARDS:
            raise CheckError(f"--shard must be I/N, with I from 1 to N, as in 2/4; not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def share(self, names: Iterable[str]) -> set[str]:
        """This shard's names. Shares differ in size by one at most, and a new name moves few.

        Each name goes where its hash says, or if that shard is full, to the next with room.
        Timings play no part, since each machine's cache holds different ones.
        """
        hashed = sorted((sha256(ascii(name).encode()).digest(), name) for name in set(names))
        even, extra = divmod(len(hashed), self.count)
        room = [even + (shard < extra) for shard in range(self.count)]
        mine = set()
        for value, name in hashed:
            shard = int.from_bytes(value[-8:]) % self.count
            while not room[shard]:
                shard = (shard + 1) % self.count
            room[shard] -= 1
            if shard == self.index - 1:
                mine.add(name)
        return mine
