"""Self-play at many tables for OpenSpiel's learners, whose own loop makes one move at a time."""

from typing import Any

import numpy as np
import torch
from open_spiel.python.pytorch.dqn import Transition

from jollycat_env import BatchEnv
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep

PLAYERS, ACTIONS, HIDDEN = 4, 3, [64, 64]


class Buffer:
    """Is sampled as OpenSpiel's buffers are, and takes many rows at once. It keeps the latest."""

    def __init__(self, capacity: int, generator: np.random.Generator) -> None:
        self.capacity, self.generator, self.added = capacity, generator, 0

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def extend(self, rows: Any) -> None:
        """`rows` is a named tuple of arrays."""
        if not self.added:
            self.kept = rows._make(np.empty((self.capacity, *x.shape[1:]), x.dtype) for x in rows)
        places = (self.added + np.arange(len(rows[0]))) % self.capacity
        for kept, new in zip(self.kept, rows, strict=True):
            kept[places] = new
        self.added += len(places)

    def sample(self, count: int) -> Any:
        places = self.generator.integers(len(self), size=count)
        return self.kept._make(kept.take(places, 0) for kept in self.kept)


class Tables:
    """A transition runs from a seat's decision to its next one, or to the end of the game."""

    def __init__(self, count: int, seed: int, reward: str) -> None:
        self.env = BatchEnv(count, PLAYERS, reward=reward)
        self.now = self.env.reset(seed)
        self.features = self.now.observation.shape[1]
        self.rows = np.arange(count)
        # For each seat: its latest decision, whether it has made one, and its reward since.
        self._observations = np.zeros((count, PLAYERS, self.features), np.float32)
        self._actions = np.zeros((count, PLAYERS), np.int64)
        self._waiting = np.zeros((count, PLAYERS), np.bool_)
        self._rewards = np.zeros((count, PLAYERS), np.float32)

    def step(self, actions: Array) -> Any:
        """The transitions that these actions complete."""
        movers = self.rows, self.now.seat
        self._observations[movers], self._actions[movers] = self.now.observation, actions
        self._waiting[movers], self._rewards[movers] = True, 0
        self.now = now = self.env.step(actions)
        self._rewards += now.rewards
        ended = now.terminated | now.truncated
        complete = self._waiting & (ended[:, None] | (now.seat[:, None] == np.arange(PLAYERS)))
        self._waiting &= ~complete
        tables = np.nonzero(complete)[0]
        return Transition(
            info_state=self._observations[complete],
            action=self._actions[complete],
            reward=self._rewards[complete],
            next_info_state=now.observation[tables],
            is_final_step=ended[tables],
            legal_actions_mask=now.action_mask[tables] > 0,
        )


def legal_outputs(network: torch.nn.Module, now: BatchStep) -> Array:
    with torch.inference_mode():
        outputs = network(torch.as_tensor(now.observation)).numpy()
    return np.where(now.action_mask, outputs, -np.inf)


def epsilon_greedy(network: torch.nn.Module, now: BatchStep, epsilon: float) -> Array:
    """Each action's probability."""
    greedy = np.eye(ACTIONS)[legal_outputs(network, now).argmax(1)]
    return np.asarray((1 - epsilon) * greedy + epsilon * now.action_mask / 2, np.float32)


def drawn(probabilities: Array, now: BatchStep, generator: np.random.Generator) -> Array:
    """Keep is action 0, and exactly one other is legal."""
    exchanges = generator.random(len(probabilities)) >= probabilities[:, 0]
    return np.asarray(exchanges * (1 + now.action_mask[:, 2]), np.int64)
