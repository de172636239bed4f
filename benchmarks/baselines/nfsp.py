"""OpenSpiel's PyTorch NFSP (Heinrich and Silver, 2016), with one learner for all the seats.

In each game a seat plays the best response, which is a DQN as in `dqn`, with the chance
`anticipatory`, and otherwise the average policy. That learns to imitate all the best response's
decisions so far, and is the agent that is graded. The networks, losses and updates are the
library's.
"""

import numpy as np
from open_spiel.python.pytorch import nfsp
from scipy.special import softmax
from stable_baselines3.common.utils import update_learning_rate

from benchmarks.baselines import dqn
from benchmarks.baselines.learner import Learner, Settings, Trained
from benchmarks.baselines.replay import (
    ACTIONS,
    HIDDEN,
    PLAYERS,
    Buffer,
    Tables,
    drawn,
    epsilon_greedy,
    legal_outputs,
)
from jollycat_agents import torch_policy


def train_nfsp(decisions: int, seed: int, settings: Settings) -> Trained:
    count, anticipatory = settings["tables"], settings["anticipatory"]
    tables, steps = Tables(count, seed, settings["reward"]), decisions // count
    arguments = dqn.dqn_arguments(decisions, settings) | {"epsilon_start": settings["epsilon"]}
    arguments |= {"epsilon_end": 0.0, "seed": seed}  # the average policy imitates exploration too
    learner = nfsp.NFSP(0, tables.features, ACTIONS, HIDDEN, decisions, anticipatory, **arguments)
    # NFSP hands no seed to its own DQN, which would start every run from the same weights.
    response = nfsp.dqn.DQN(0, tables.features, ACTIONS, HIDDEN, **arguments)
    generator = np.random.default_rng(seed)
    response._replay_buffer = Buffer(round(settings["replay_share"] * decisions), generator)
    learner._reservoir_buffer = Buffer(decisions, generator)  # never full, so it keeps all

    responds = generator.random((count, PLAYERS)) < anticipatory
    for step in range(steps):
        now, left = tables.now, 1 - step / steps
        ended = now.terminated | now.truncated
        responds[ended] = generator.random((ended.sum(), PLAYERS)) < anticipatory
        rows = responds[tables.rows, now.seat]
        best = epsilon_greedy(response._q_network, now, response.epsilon_schedule(step * count))
        average = softmax(legal_outputs(learner._avg_network, now), 1)
        actions = drawn(np.where(rows[:, None], best, average), now, generator)
        learner._reservoir_buffer.extend(
            nfsp.Transition(now.observation[rows], best[rows], now.action_mask[rows] > 0)
        )
        response._replay_buffer.extend(tables.step(actions))
        dqn.update(response, step, settings["learning_rate"] * left)
        update_learning_rate(learner._optimizer, settings["average_learning_rate"] * left)
        learner._learn()
    agent = torch_policy(learner._avg_network, outputs="logits", on_illegal="mask")
    return Trained(agent, steps * count)


def trials(scale: int) -> list[Settings]:
    own = {"anticipatory": 0.1, "epsilon": 0.06, "average_learning_rate": 0.005}
    return [
        dqn.first_trial(scale) | {"batch_size": 128 * scale} | own,
        {"reward": "tokens", "gamma": 0.0},
        {"learning_rate": 0.004},
        {"anticipatory": 0.4},
        {"average_learning_rate": 0.015},
        {"epsilon": 0.2},
        {"replay_share": 1.0},
        {"reward": "tokens", "gamma": 0.5},
    ]


NFSP = Learner(
    "NFSP",
    "OpenSpiel's networks and updates, shared by the seats and fed from many tables at once.",
    train_nfsp,
    trials,
)
