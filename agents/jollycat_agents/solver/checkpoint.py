"""Checkpoints of the search for an equilibrium, so that a killed `solve` goes on where it was."""

import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from jollycat_agents import storage
from jollycat_agents.solver.chain import Chain
from jollycat_agents.solver.equilibrium import Search
from jollycat_env.errors import UsageError

_VERSION = 1
_SECONDS_BETWEEN = 2.0
_MOST_OVERHEAD = 0.05


class Checkpoint:
    """The file is the iteration count, each block's arrays in order, and a SHA-256 of them all."""

    def __init__(self, folder: Path, chain: Chain) -> None:
        game = hashlib.sha256(f"{chain.rules} {chain.players}".encode()).hexdigest()[:16]
        self.path = folder / f"search-v{_VERSION}-{game}"
        self._due = time.monotonic() + _SECONDS_BETWEEN

    def restore(self, search: Search) -> None:
        if not self.path.exists():
            return
        if not self.path.is_file():  # reading a pipe may never end
            raise UsageError(f"the checkpoint {self.path} is not a file: delete it to start again")
        count, digest = np.zeros(1, np.int64), hashlib.sha256()
        with self.path.open("rb") as file:
            for array in [count, *search.strategy, *search.regrets]:
                file.readinto(array.data)
                digest.update(array.data)
            if file.read(64) != digest.digest():
                raise UsageError(f"the checkpoint {self.path} is damaged: delete it to start again")
        search.iterations = int(count[0])

    def save_if_due(self, search: Search) -> None:
        if (started := time.monotonic()) < self._due:
            return
        count, digest = np.array([search.iterations], np.int64), hashlib.sha256()
        with storage.replacing(self.path) as file:
            for array in [count, *search.strategy, *search.regrets]:
                file.write(array.data)
                digest.update(array.data)
            file.write(digest.digest())
        spent = time.monotonic() - started
        self._due = time.monotonic() + max(_SECONDS_BETWEEN, spent / _MOST_OVERHEAD)


@contextmanager
def checkpoint_beside(out: Path, chain: Chain) -> Iterator[Checkpoint]:
    """A checkpoint in a locked folder next to `out`, which goes once the work is done."""
    folder = out.with_name(f"{out.name}.solving")
    with storage.sole_writer(folder):
        yield Checkpoint(folder, chain)
        shutil.rmtree(folder, ignore_errors=True)
