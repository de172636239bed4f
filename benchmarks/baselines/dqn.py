"""OpenSpiel's PyTorch DQN (Mnih et al., 2015), with one network for all the seats.

The networks, the loss and the update are the library's. Each step at all the tables is followed by
one update. The learning rate falls to 0, and epsilon from 1 to its end in the first fifth of a run.
"""

from typing import Any

import numpy as np
from open_spiel.python.pytorch import dqn
from stable_baselines3.common.utils import update_learning_rate

from benchmarks.baselines.learner import Learner, Settings, Trained
from benchmarks.baselines.replay import ACTIONS, HIDDEN, Buffer, Tables, drawn, epsilon_greedy
from jollycat_agents import torch_policy

TARGET_EVERY = 25  # updates


def dqn_arguments(decisions: int, settings: Settings) -> Settings:
    return {
        "batch_size": settings["batch_size"],
        "discount_factor": settings["gamma"],
        "optimizer_str": "adam",
        "epsilon_end": settings["epsilon"],
        "epsilon_decay_duration": decisions // 5,
        "epsilon_decay_schedule_str": "linear",
    }


def update(learner: Any, number: int, learning_rate: float) -> None:
    update_learning_rate(learner._optimizer, learning_rate)
    learner.learn()
    if number % TARGET_EVERY == 0:
        learner._copy_weights(1.0)


def train_dqn(decisions: int, seed: int, settings: Settings) -> Trained:
    count, generator = settings["tables"], np.random.default_rng(seed)
    tables, steps = Tables(count, seed, settings["reward"]), decisions // count
    arguments = dqn_arguments(decisions, settings)
    learner = dqn.DQN(0, tables.features, ACTIONS, HIDDEN, seed=seed, **arguments)
    learner._replay_buffer = Buffer(round(settings["replay_share"] * decisions), generator)
    for step in range(steps):
        epsilon = learner.epsilon_schedule(step * count)
        probabilities = epsilon_greedy(learner._q_network, tables.now, epsilon)
        learner._replay_buffer.extend(tables.step(drawn(probabilities, tables.now, generator)))
        update(learner, step, settings["learning_rate"] * (1 - step / steps))
    agent = torch_policy(learner._q_network, outputs="values", on_illegal="mask")
    return Trained(agent, steps * count)


def first_trial(scale: int) -> Settings:
    return {
        "tables": 64 * scale,
        "batch_size": 256 * scale,
        "reward": "win",
        "gamma": 1.0,
        "learning_rate": 0.001,
        "epsilon": 0.1,
        "replay_share": 0.5,  # of the run's decisions, the latest of which are replayed
    }


def trials(scale: int) -> list[Settings]:
    return [
        first_trial(scale),
        {"reward": "tokens", "gamma": 0.0},
        {"learning_rate": 0.004},
        {"learning_rate": 0.0004},
        {"epsilon": 0.3},
        {"replay_share": 1.0},
        {"batch_size": 128 * scale},
        {"reward": "tokens", "gamma": 0.5},
    ]


DQN = Learner(
    "DQN",
    "OpenSpiel's network and update, shared by the seats and fed from many tables at once.",
    train_dqn,
    trials,
)
