"""Self-play with Stable-Baselines3. Needs the `train` extra."""

from jollycat_agents import extras

extras.require("train", "jollycat_agents.sb3")

from jollycat_agents.envs.sb3_env import SelfPlayVecEnv  # noqa: E402
from jollycat_agents.training.ppo import SelfPlayPPO  # noqa: E402

__all__ = ["SelfPlayPPO", "SelfPlayVecEnv"]
