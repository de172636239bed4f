"""The peer in training: stock `MaskablePPO`, with only its buffer changed to credit each seat."""

from time import perf_counter
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule

from jollycat_agents import seat_advantages
from jollycat_agents.sb3 import SelfPlayVecEnv

SETTINGS: dict[str, Any] = {
    "tables": 1024,
    "reward": "win",
    "n_steps": 128,
    "batch_size": 4096,
    "n_epochs": 1,
    "learning_rate": 3e-3,  # falls to 0
    "gamma": 1.0,
    "gae_lambda": 0.0,
    "ent_coef": 0.02,
    "vf_coef": 4,
}


class SeatBuffer(MaskableRolloutBuffer):
    def reset(self) -> None:
        super().reset()
        self.steps: list[tuple[Any, Any, Any]] = []

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: Any) -> None:
        seats, rewards, ended = (np.array(column) for column in zip(*self.steps, strict=True))
        credit = seat_advantages(
            seats, rewards, ended, self.values, gamma=self.gamma, gae_lambda=self.gae_lambda
        )
        self.advantages = credit.advantages
        self.returns = self.values + credit.advantages


class Seats(BaseCallback):
    """Tells the buffer who moved, and what every seat was paid."""

    def __init__(self, env: SelfPlayVecEnv) -> None:
        super().__init__()
        self.tables = env

    def _on_rollout_start(self) -> None:
        self.movers = self.tables.latest.seat

    def _on_step(self) -> bool:
        step = self.tables.latest
        self.locals["rollout_buffer"].steps.append(
            (self.movers, step.rewards, self.locals["dones"])
        )
        self.movers = step.seat
        return True


def train_stock(steps: int, seed: int, **changes: Any) -> tuple[MaskablePPO, float]:
    torch.distributions.Distribution.set_default_validate_args(False)
    settings = SETTINGS | changes
    env = SelfPlayVecEnv(settings.pop("tables"), reward=settings.pop("reward"), by_seat=True)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        learning_rate=LinearSchedule(settings.pop("learning_rate"), 0, 1),
        rollout_buffer_class=SeatBuffer,
        policy_kwargs={"net_arch": [64, 64], "activation_fn": torch.nn.ReLU},
        seed=seed,
        device="cpu",
        **settings,
    )
    start = perf_counter()
    model.learn(steps, Seats(env))
    return model, perf_counter() - start
