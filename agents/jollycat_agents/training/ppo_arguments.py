"""A run's settings as the arguments of Stable-Baselines3's PPO."""

from typing import Any

import torch
from stable_baselines3.common.utils import (
    LinearSchedule,
)

from jollycat_agents.training.settings import PLAIN, Settings
from jollycat_agents.training.soap import Soap


def ppo_arguments(settings: Settings) -> dict[str, Any]:
    """The settings in the library's terms. Those that are left out are plain PPO's."""
    return {
        "n_steps": settings.rollout_steps,
        "batch_size": settings.batch_size or PLAIN["batch_size"],
        "n_epochs": settings.epochs,
        "learning_rate": LinearSchedule(settings.learning_rate or PLAIN["learning_rate"], 0.0, 1.0),
        "gamma": settings.gamma,
        "gae_lambda": settings.gae_lambda,
        "clip_range": settings.clip_range,
        "ent_coef": LinearSchedule(settings.ent_coef, 0.0, 1.0),
        "vf_coef": settings.vf_coef,
        "device": settings.device,
        "policy_kwargs": {
            "net_arch": {"pi": list(settings.hidden), "vf": list(settings.critic_hidden)},
            "activation_fn": torch.nn.ReLU,
            "optimizer_class": Soap,
        },
    }
