"""`jollycat train`, with and without `--no-paired`. Each first trial has a long run's defaults."""

import tempfile
from unittest import mock

from benchmarks.baselines.learner import Learner, Settings, Trained
from jollycat_agents import load_policy, train
from jollycat_agents.luck import playouts
from jollycat_agents.training.settings import Settings as Defaults
from jollycat_env.arrays import Array


def train_ours(decisions: int, seed: int, settings: Settings) -> Trained:
    settings = {"tables": 1024} | settings
    rollout = settings["tables"] * Defaults.rollout_steps
    steps = decisions // rollout * rollout  # `train` would round up
    unmeasured: Settings = {"eval_every": steps, "eval_games": 4, "exact_gain": False}
    move, rehearsed = playouts._move, []

    def counted_move(rules: Array, tables: Array, chosen: Array, chances: Array) -> None:
        rehearsed.append(len(chosen))
        move(rules, tables, chosen, chances)

    with tempfile.TemporaryDirectory() as out, mock.patch.object(playouts, "_move", counted_move):
        run = train(out, steps=steps, seed=seed, **unmeasured, **settings)
        return Trained(load_policy(run.policy), run.steps, sum(rehearsed))


def plain_trials(scale: int) -> list[Settings]:
    return [
        {"paired": False},
        {"tables": 128 * scale, "batch_size": 512 * scale},
        {"reward": "tokens", "gamma": 0.0},
        {"epochs": 3},
        {"learning_rate": 0.003},
        {"ent_coef": 0.1},
        {"ent_coef": 0.015},
        {"reward": "tokens", "gamma": 0.5},
    ]


def paired_trials(scale: int) -> list[Settings]:
    return [
        {"paired": True},
        {"tables": 128 * scale, "batch_size": 512 * scale},
        {"epochs": 3},
        {"learning_rate": 0.008},
        {"ent_coef": 0.1},
        {"ent_coef": 0.015},
        {"batch_size": 256 * scale},
        {"learning_rate": 0.004},
    ]


PLAIN = Learner("Plain PPO", "Our trainer with --no-paired.", train_ours, plain_trials)
PAIRED = Learner(
    "Paired training",
    "Our trainer. It reads the simulator's hidden cards, to play both actions on them.",
    train_ours,
    paired_trials,
    reads_hidden_cards=True,
)
