"""`SelfPlayPPO` as a run of `train` uses it."""

from collections.abc import Sequence
from typing import Any

import torch
from stable_baselines3.common.utils import update_learning_rate

from jollycat_agents.policies.network import Layer
from jollycat_agents.training.ppo import HEAD_SPEED, SelfPlayPPO
from jollycat_agents.training.rollout import Rollout
from jollycat_agents.training.soap import Soap
from jollycat_agents.training.start import CRITIC_FIRST, GENTLER
from jollycat_agents.training.weights import dense_layers
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep


class RunPPO(SelfPlayPPO):
    """A run's weights follow from its settings alone, wherever it was stopped and resumed."""

    has_start = False
    has_callback = False
    gentler, critic_first = GENTLER, CRITIC_FIRST  # with a start

    def train(self) -> None:
        self._set_speeds(HEAD_SPEED)
        super().train()

    def start_from(self, layers: Sequence[Layer]) -> None:
        """Copy a network into the actor."""
        for layer, (matrix, bias) in zip(dense_layers(self.policy), layers, strict=True):
            layer.load_state_dict({"weight": torch.tensor(matrix), "bias": torch.tensor(bias)})

    def _actor_learns(self) -> bool:
        """With a start, only the critic learns at first."""
        return not self.has_start or self.num_timesteps / self._total_timesteps >= self.critic_first

    def _set_speeds(self, head: float) -> None:
        optimizer, layers = self.policy.optimizer, dense_layers(self.policy)
        assert isinstance(optimizer, Soap)
        for layer in layers:
            speed = (head if layer is layers[-1] else 1) / (self.gentler if self.has_start else 1)
            optimizer.speed_up(layer.parameters(), speed * self._actor_learns())

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """One schedule for the whole run, however short the call that finishes it."""
        self._current_progress_remaining = 1.0 - num_timesteps / total_timesteps

    def _update_learning_rate(self, optimizers: Any) -> None:
        """A rollout has the rate at its start. At its end, that of the last would be 0."""
        begun = self.num_timesteps - self.n_steps * self.n_envs
        rate = self.lr_schedule(1.0 - begun / self._total_timesteps)
        self.logger.record("train/learning_rate", rate)
        update_learning_rate(optimizers, rate)

    def _account_for(
        self, rollout: Rollout, row: int, before: BatchStep, actions: Array
    ) -> dict[str, Any]:
        """Only a user's callback reads the infos."""
        if not self.has_callback:
            return {}
        rewards = rollout.rewards[row].copy()
        infos = super()._account_for(rollout, row, before, actions)
        rollout.rewards[row] = rewards  # a game that reaches `max_rounds` is over with nothing won
        return infos

    def carried_arrays(self) -> dict[str, Array]:
        """Live views of what a resumed run needs beside the weights and the games."""
        return self.current_rollout().carried()
