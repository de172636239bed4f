"""Random legal play on a `BatchEnv`, with the picks drawn beforehand."""

import numpy as np

from jollycat_env import BatchEnv
from jollycat_env.layout import DRAW


class RandomPlay:
    def __init__(self, tables: int, players: int = 4, threads: int = 1) -> None:
        self.env = BatchEnv(tables, players, threads=threads)
        self.latest = self.env.reset(seed=0)
        # An odd number of steps, so that no seat of an even table always gets the same picks.
        steps = min(2**20 // tables, 64) | 1
        self._picks = np.random.default_rng(0).integers(2, size=(steps, tables), dtype=np.int8)

    def __call__(self) -> int:
        for exchange in self._picks:
            self.latest = self.env.step(exchange + (exchange & self.latest.action_mask[:, DRAW]))
        return self._picks.size

    def spread(self, steps: int = 400) -> "RandomPlay":
        """Play on until the tables are at all stages of a game, as they are in a long run."""
        for _ in range(steps // len(self._picks)):
            self()
        return self
