"""Makes the `adaptive` agent: `python -m jollycat_agents.training.adaptive FILE.safetensors`.

It watches each style of `population`, and `ppo`, to learn their habits. It then trains a copy of
`ppo` against them, with its beliefs about each seat as further inputs. It never meets the styles
of `population:test`.
"""

from functools import partial
from pathlib import Path

import cyclopts
import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from torch.nn import functional

from jollycat_agents.arena import streams as ranges
from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.pool import Pool
from jollycat_agents.envs.sb3_env import SelfPlayVecEnv
from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.habits import habits_from, new_tallies, tally_habits
from jollycat_agents.luck.rounds import Rounds, RoundWatcher
from jollycat_agents.policies.agent import Agent, Player
from jollycat_agents.policies.built_in import beliefs
from jollycat_agents.policies.built_in.adaptive import Adaptive, as_chances, prior
from jollycat_agents.policies.built_in.population import POOLS, TRAINING
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.policies.network import Layer, Network
from jollycat_agents.table_flags import table_options
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.training.loop import learn_unsaved, torch_threads
from jollycat_agents.training.paired_ppo import PairedPPO
from jollycat_agents.training.ppo_arguments import ppo_arguments
from jollycat_agents.training.settings import Settings
from jollycat_agents.training.start import widths_of
from jollycat_agents.training.weights import dense_layers, weights_of
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.options import unit_box
from jollycat_env.rules import Rules

_PPO = BuiltIn("ppo")
_STYLES = (_PPO, *POOLS[TRAINING])
# Table sizes, which share the tables evenly: beside a draw of the styles, and beside `ppo` alone.
_MIXED, _AMONG_PPO = (4, 4, 5, 6, 7, 8, 9, 10), (4, 7, 10)


def watch_habits(rules: Rules, games: int, seed: int) -> Array:
    """Each style's habits, apart for when it is behind, as `Adaptive` stores them."""
    agents, deck = tuple(load_agent(spec, rules) for spec in _STYLES), deck_of(rules)
    tallies = new_tallies(deck, MAX_PLAYERS, 2 * len(agents))

    def note(styles: Array, rounds: Rounds) -> None:
        tokens = rounds.tables["tokens"][:, : styles.shape[1]].astype(np.int64)
        behind = tokens * rounds.tables["living"][:, None] < tokens.sum(1, keepdims=True)
        each = rounds._replace(games=np.arange(len(tokens)))
        tally_habits(deck, each, 2 * styles[rounds.games] + behind, tallies)

    for players in (4, 7, 10):
        streams = range(ranges.TRAINING - games, ranges.TRAINING)
        lineup = Lineup(agents, (1.0,) * len(agents))
        match = MatchGames(table_options(players, rules, None), seed, streams, agents[0], lineup)
        watcher = RoundWatcher(match.arena, partial(note, match.seated % len(agents)))
        match.play()
        watcher.flush()
    habits = habits_from(tallies)[:, :, :MAX_PLAYERS]
    return np.asarray(255 * habits.reshape(-1, 2, *habits.shape[1:]) + 0.5).astype(np.uint8)


class _BeliefTables(SelfPlayVecEnv):
    """The learner's observations end with its beliefs, in place of the history."""

    def __init__(self, tables: int, habits: Array) -> None:
        super().__init__(tables, _MIXED + _AMONG_PPO, opponents=Pool(_STYLES), history=True)
        for part in self._parts[len(_MIXED) :]:
            part.set_opponents(_PPO)  # type: ignore[union-attr]
        self._habits, self._beliefs = as_chances(habits), prior(tables, len(habits))
        groups = beliefs.GROUPS * (len(habits) - 1)
        self.observation_space = unit_box(layout.size(self.rules) + groups)

    def _join(self, steps: list[BatchStep]) -> BatchStep:
        step = super()._join(steps)
        self._beliefs[step.terminated | step.truncated] = prior(1, len(self._habits))
        self._beliefs = beliefs.updated(self.rules, self._habits, self._beliefs, step.observation)
        inputs = beliefs.with_beliefs(self.rules, self._beliefs, step.observation)
        return BatchStep(**vars(step) | {"observation": inputs})


class _AdaptivePPO(PairedPPO):
    """The critic reads no beliefs, and in its rounds `ppo` stands in for the learner."""

    has_start = True
    start: Agent

    def _stand_in(self) -> Player:
        return self.start

    def _critic_layers(self) -> list[Layer]:
        (matrix, bias), *rest = super()._critic_layers()
        return [(matrix[:, : layout.size(self._tables().rules)], bias), *rest]

    def _critic_odds(self, rows: torch.Tensor) -> torch.Tensor:
        missing = self.policy.features_dim - rows.shape[1]
        return super()._critic_odds(functional.pad(rows, (0, missing)))


@one_blas_thread()
def make_adaptive(
    out: Path, /, *, steps: int = 42_000_000, tables: int = 16_384, games: int = 8000, seed: int = 0
) -> None:
    """Train `adaptive`, and write its policy file.

    Args:
        out: The file to write.
        steps: Decisions to learn from.
        tables: Tables played side by side.
        games: Games in which the habits are watched, at each of three table sizes.
        seed: The same seed gives the same weights.
    """
    if out.exists():
        raise SystemExit(f"{out} exists: choose another file")
    rules = Rules()
    start, habits = load_agent(_PPO, rules), watch_habits(rules, games, seed)
    assert isinstance(start.policy, Network)
    settings = Settings(
        rollout_steps=2,
        batch_size=4096,
        hidden=widths_of(start.policy),
        critic_hidden=(64, 64),
        learning_rate=0.02,
        ent_coef=0.005,
    )
    with torch_threads(1):
        env = _BeliefTables(tables, habits)
        model = _AdaptivePPO("MlpPolicy", env, seed=seed, **ppo_arguments(settings))
        model.set_logger(Logger(None, []))
        (matrix, bias), *rest = start.policy.layers
        wider = np.pad(matrix, ((0, 0), (0, model.policy.features_dim - matrix.shape[1])))
        model.start = start
        model.start_from([(wider, bias), *rest])
        learn_unsaved(model, steps, show=True)
    policy = Adaptive(rules, weights_of(dense_layers(model.policy)), habits)
    files.write_policy(out, policy, steps=steps, seed=seed)


if __name__ == "__main__":
    cyclopts.run(make_adaptive)
