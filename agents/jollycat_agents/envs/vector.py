"""The native Gymnasium vector environment: one seat at each of many tables."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from jollycat_agents.arena.learner_tables import LearnerTables
from jollycat_agents.arena.opposition import Opponents
from jollycat_agents.envs.seat import USUAL_OPPONENT
from jollycat_agents.policies.interface import Masks, Observations
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError, no_game
from jollycat_env.options import action_space, check_options, check_seed, check_version, unit_box
from jollycat_env.pickles import upgraded
from jollycat_env.rules import DEFAULT_RULES, RulesLike

Flags = NDArray[np.bool_]
Infos = dict[str, Any]
_MODES = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)


class OneSeatVectorEnv(VectorEnv[Observations, Any, NDArray[Any]]):
    """`gymnasium.make_vec("JollyCat-v1")`. Row 0 plays the games of the single environment.

    Takes the arguments of `OneSeatEnv`, but draws nothing. Also:

    Args:
        autoreset_mode: With `"NextStep"`, a finished row's next action is ignored, and that step
            starts its next game. With `"SameStep"`, it starts at once, and the infos hold
            `final_obs` and `final_info`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponents: Opponents = USUAL_OPPONENT,
        num_players: int = 4,
        rules: RulesLike = DEFAULT_RULES,
        reward: str = "win",
        max_rounds: int = 1000,
        history: bool = False,
        render_mode: None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        version: int = 1,
    ) -> None:
        options = check_options(num_players, rules, reward, "keep", max_rounds, history)
        check_version(version)
        if render_mode is not None:
            raise UsageError('the native tables draw nothing: use vectorization_mode="sync"')
        name = getattr(autoreset_mode, "value", autoreset_mode)
        mode = AutoresetMode(checks.one_of("autoreset_mode", name, (m.value for m in _MODES)))
        self._tables = LearnerTables(options, num_envs, opponents)
        self.autoreset_mode = mode  # where TorchRL looks for it
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self.rules = options.rules
        self.num_envs = len(self._tables.everyone)
        self.single_observation_space = unit_box(layout.size(self.rules, history))
        self.single_action_space = action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._same_step = mode is AutoresetMode.SAME_STEP
        self._masks: Masks = np.zeros((self.num_envs, len(layout.ACTIONS)), np.int8)
        self._finished: dict[int, tuple[str, ...]] = {}  # who played the games that just ended

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("one_seat:vector", state))

    def set_opponents(self, opponents: Opponents) -> None:
        """Who is seated from each table's next game."""
        self._tables.set_opponents(opponents)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start each table's first game of `seed`, or without one its next game."""
        if options:
            raise UsageError('the native tables take no options: use vectorization_mode="sync"')
        seed = None if seed is None else check_seed(seed)
        super().reset(seed=seed)
        self._tables.reset(seed)
        self._finished = {}
        nobody = np.zeros(self.num_envs, np.bool_)
        rows, infos = self._observe(nobody)
        return rows, infos | self._ends(nobody, rows, infos)

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Infos]:
        tables = self._tables
        exchanges, illegal = tables.exchanges(actions)
        waiting = tables.terminated | tables.truncated
        playing = np.flatnonzero(~waiting)
        rewards = tables.play(playing, exchanges[playing])
        if waiting.any():
            tables.next_game(np.flatnonzero(waiting))
        terminated, truncated = tables.terminated, tables.truncated
        ended = terminated | truncated
        rows, infos = self._observe(illegal & ~waiting)
        finished = np.flatnonzero(ended)
        self._finished = {table: tables.opponents_at(table) for table in finished.tolist()}
        ends = self._ends(ended, rows, infos)
        if self._same_step and len(finished):
            tables.next_game(finished)
            rows, infos = self._observe(illegal & ~ended)
        return rows, rewards, terminated, truncated, infos | ends

    def action_masks(self) -> Flags:
        return self._masks.astype(np.bool_)

    def opponent_names(self, row: int) -> tuple[str, ...]:
        """Who plays a row's game, from `player_1` on. Just after a game, who played that one."""
        row = checks.whole_number("row", row, 0, self.num_envs - 1)
        if self._tables.seed is None:
            raise no_game("opponent_names")
        return self._finished.get(row) or self._tables.opponents_at(row)

    def _ends(self, ended: Flags, rows: Observations, infos: Infos) -> Infos:
        """What the infos say of the games that have just ended, given their last observation."""
        if not self._same_step:
            return {}
        final = {key: (ended if key[0] == "_" else infos[key]).copy() for key in infos}
        last = np.zeros_like(rows)
        last[ended] = rows[ended]
        return _for_rows(ended, final_obs=last, final_info=final)

    def _observe(self, illegal: Flags) -> tuple[Observations, Infos]:
        rows, self._masks = self._tables.observe()
        # A finished row is still asked for an action, and a softmax over no action is NaN.
        self._masks[:, layout.KEEP] = 1
        everyone = np.ones(self.num_envs, np.bool_)
        return rows, _for_rows(everyone, action_mask=self._masks.copy(), illegal_action=illegal)


def _for_rows(present: Flags, **values: Any) -> Infos:
    """Gymnasium's form: beside each key, `_key` tells which rows have it."""
    return values | {f"_{key}": present.copy() for key in values}
