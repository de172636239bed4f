"""Agents that earlier releases decided the play of. To write a release's sample, run this with that
release and the project's root on the path: `python -m tests.policies.stored_policies FILE`."""

import lzma
import pickle
import sys
from pathlib import Path

import numpy as np
import torch

ROWS = (np.random.default_rng(0).random((6, 80)) < 0.2).astype(np.float32)
MASKS = np.int8([[1, 1, 0], [1, 0, 1]] * 3)
FILE = Path("tests/policies/stored_policies.py")

torch.manual_seed(0)
bare = torch.nn.Linear(80, 3)


class Silent:
    def __init__(self, rules=None):
        self.rules = rules

    def probabilities(self, observations, action_masks):
        return np.tile([0.2, 0.7, 0.1], (len(observations), 1))


class Keeping(Silent):
    on_illegal = "keep"


class Counting:
    def initial_state(self, count):
        return np.ones(count)

    def act(self, observations, action_masks, state):
        return np.c_[state, state**0, state**0] / (state[:, None] + 2), state + 1


class CountingKeeping(Counting):
    on_illegal = "keep"


def answers(player):
    """Those of an agent, or of its memory in the middle of a game."""
    more = () if hasattr(player, "policy") else (np.arange(6), np.zeros(6, bool))
    return player.exchange_chances(ROWS, MASKS, *more).tolist()


def _write(path):
    import gymnasium
    from jollycat_agents.policies.specs import load_agent
    from stable_baselines3 import DQN, PPO

    from jollycat_agents import load_policy
    from jollycat_env import Rules
    from tests.policies import stored_policies as own

    env = gymnasium.make("jollycat_env:JollyCat-v0")
    small = {"seed": 0, "policy_kwargs": {"net_arch": [2]}}
    specs = {"module": bare, "class": own.Silent, "ppo": PPO("MlpPolicy", env, **small)}
    specs["softmax"] = torch.nn.Sequential(bare, torch.nn.Softmax(1))
    for name in ("bare", "Silent"):
        specs[f"file:{name}"] = load_policy(f"{FILE}:{name}")
        specs[f"file:{name}"].path = FILE  # the whole path holds on one machine only
    if hasattr(load_agent("keep", Rules()), "has_memory"):  # cf09ae9
        specs |= {"dqn": DQN("MlpPolicy", env, buffer_size=1, **small), "keeping": own.Keeping}
        specs |= {"counting": own.Counting, "counting, keeping": own.CountingKeeping}
    stored = {}
    for name, spec in specs.items():
        player = load_agent(spec, Rules())
        if getattr(player, "has_memory", False):
            answers(player := player.new_memory())
        stored[name] = pickle.dumps(player), answers(player)
    Path(path).write_bytes(lzma.compress(pickle.dumps(stored)))


if __name__ == "__main__":
    _write(sys.argv[1])
