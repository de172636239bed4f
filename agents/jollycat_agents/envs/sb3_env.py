"""A native Stable-Baselines3 `VecEnv` with one row for each table."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from jollycat_agents.arena.match_loop import joined_tables
from jollycat_agents.arena.one_seat_game import OWN_SEAT
from jollycat_agents.arena.opposition import Opponents, Opposition
from jollycat_agents.arena.streams import TRAINING
from jollycat_agents.envs.table_groups import AllSeats, FirstSeat
from jollycat_agents.migrations.pickles.names import old_names
from jollycat_agents.policies.agent import Player
from jollycat_env import checks, layout
from jollycat_env.actions import check_actions
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep
from jollycat_env.errors import UsageError, no_game
from jollycat_env.options import action_space, check_flag, check_options, check_seed, unit_box
from jollycat_env.pickles import upgraded
from jollycat_env.rules import DEFAULT_RULES, RulesLike

_FIXED = (
    "num_tables",
    "num_envs",
    "num_players",
    "rules",
    "reward",
    "max_rounds",
    "history",
    "by_seat",
    "render_mode",
)


class SelfPlayVecEnv(VecEnv):
    """Tables for `SelfPlayPPO`. A row's successive steps belong to different seats.

    Its deals are never those of evaluation.

    Args:
        num_tables: The number of rows.
        num_players: A table size, or several, which then share the rows evenly.
        opponents: If given, the learner plays one seat only, and these play the others.
        by_seat: Declares that the caller of `step` credits each seat itself, from `latest`.

    Attributes:
        latest: The `BatchStep` behind the last step: who acts next, and every seat's reward.
    """

    def __init__(
        self,
        num_tables: int = 1024,
        num_players: int | Sequence[int] = 4,
        *,
        opponents: Opponents | None = None,
        rules: RulesLike = DEFAULT_RULES,
        reward: str = "win",
        max_rounds: int = 1000,
        history: bool = False,
        by_seat: bool = False,
    ) -> None:
        sizes = list(num_players) if isinstance(num_players, Sequence) else [num_players]
        if not sizes:
            raise UsageError("num_players lists no table size")
        checks.whole_number("num_tables", num_tables, len(sizes), checks.MAX_TABLES)
        setups = [check_options(size, rules, reward, "keep", max_rounds, history) for size in sizes]
        self._rows = np.array_split(np.arange(num_tables), len(sizes))
        self._parts = [
            AllSeats(setup, TRAINING + rows)
            if opponents is None
            else FirstSeat(setup, TRAINING + rows, opponents)
            for setup, rows in zip(setups, self._rows, strict=True)
        ]
        self.rules = setups[0].rules
        self.render_mode = None
        self.learning_seats = max(sizes) if opponents is None else 1
        self.by_seat = check_flag("by_seat", by_seat)
        # With one learner, its reward and its steps in each table's game so far. They are NaN for
        # a game that was restored.
        self._totals = np.zeros((num_tables, 2))
        self.resets = 0
        self._next_seed: int | None = None
        super().__init__(num_tables, unit_box(layout.size(self.rules, history)), action_space())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("self_play:tables", state))

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._next_seed = check_seed(seed)
        return [self._next_seed] * self.num_envs

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if any(options) if isinstance(options, list) else options:
            raise UsageError(
                "SelfPlayVecEnv takes no set_options: for scenarios, "
                'use SB3\'s make_vec_env("JollyCat-v1")'
            )

    def reset(self) -> Array:
        self.latest = self._join([part.reset(self._next_seed) for part in self._parts])
        self._next_seed = None
        self._totals = np.zeros((self.num_envs, 2))
        self.resets += 1
        return self.latest.observation

    def advance(self, actions: Array) -> BatchStep:
        """A step without the dictionaries of `step`, for a learner that reads `latest`."""
        self._require_reset("step")
        actions = check_actions(actions, self.num_envs)  # first: a refusal must change no table
        parts = zip(self._parts, self._rows, strict=True)
        before = self.latest
        self.latest = self._join([part.step(actions[rows]) for part, rows in parts])
        if self.learning_seats == 1:
            self._totals[before.terminated | before.truncated] = 0
            self._totals[:, 0] += self.latest.rewards[:, OWN_SEAT]
            self._totals[:, 1] += 1
        return self.latest

    def step_async(self, actions: Array) -> None:
        self._require_reset("step")
        if self.learning_seats > 1 and not self.by_seat:
            raise UsageError(
                "in self-play, the steps of a row belong to different seats, and a trainer that "
                "takes them for one agent's learns to lose: train with SelfPlayPPO, or give the "
                "tables opponents. If your trainer credits each seat itself, say "
                "SelfPlayVecEnv(..., by_seat=True)"
            )
        self._actions = np.array(actions)

    def step_wait(self) -> VecEnvStepReturn:
        """The rewards are those of the seats that moved; `latest.rewards` has everyone's."""
        movers = self.latest.seat
        step = self.advance(self._actions)
        rewards = step.rewards[np.arange(self.num_envs), movers]
        return step.observation, rewards, step.terminated | step.truncated, self._infos(movers)

    def _infos(self, movers: Array) -> list[dict[str, Any]]:
        """The library's dictionaries for the latest step, which these seats made."""
        step = self.latest
        dones = step.terminated | step.truncated
        infos: list[dict[str, Any]]
        if self.learning_seats == 1:
            infos = [{"TimeLimit.truncated": cut} for cut in step.truncated.tolist()]
            for row in np.flatnonzero(dones & ~np.isnan(self._totals[:, 0])).tolist():
                reward, length = self._totals[row].tolist()
                infos[row]["episode"] = {"r": reward, "l": int(length)}
        else:  # with `TimeLimit.truncated`, the library would bootstrap from another seat's view
            infos = [{} for _ in range(self.num_envs)]
        for part, rows in zip(self._parts, self._rows, strict=True):
            for table in np.flatnonzero(dones[rows]).tolist():
                final = part.final_observation(table, movers[rows[table]])
                infos[rows[table]]["terminal_observation"] = final
        return infos

    def _require_reset(self, method: str) -> None:
        if not hasattr(self, "latest"):
            raise no_game(method)

    def action_masks(self) -> Array:
        self._require_reset("action_masks")
        return self.latest.action_mask.astype(np.bool_)

    def set_opponents(self, opponents: Opponents) -> None:
        """Who is seated from each table's next game."""
        parts = [part for part in self._parts if isinstance(part, FirstSeat)]
        if not parts:
            raise UsageError("these tables were made without opponents: all seats learn")
        for part in parts[1:]:  # opponents that one table size refuses must reach none
            Opposition(part.options, opponents)
        for part in parts:
            part.set_opponents(opponents)

    def _steps_per_game(self) -> int:
        """Enough steps for most games: as many rounds as there are tokens on the largest table."""
        return self.rules.tokens * self._largest * self.learning_seats

    @property
    def _largest(self) -> int:
        return max(part.options.players for part in self._parts)

    def _copy_tables(self, opponents: list[Player]) -> tuple[Array, Array]:
        """The tables as they stand, and who holds each seat: 0 for the learner, and k + 1 for
        `opponents[k]`. That list takes in those that it lacks."""
        seatings = [part.seating(opponents) for part in self._parts]
        occupants = np.zeros((self.num_envs, self._largest), np.int64)
        for (_, seated), rows in zip(seatings, self._rows, strict=True):
            occupants[rows[0] : rows[-1] + 1, : seated.shape[1]] = seated
        return joined_tables([tables for tables, _ in seatings]), occupants

    def _snapshot(self) -> dict[str, Array]:
        """Every game in progress."""
        parts = enumerate(part.snapshot() for part in self._parts)
        return {f"{number}.{name}": array for number, part in parts for name, array in part.items()}

    def _restore(self, snapshot: Mapping[str, Array]) -> Array:
        steps = [
            part.restore({name: snapshot[f"{number}.{name}"] for name in part.snapshot()})
            for number, part in enumerate(self._parts)
        ]
        self.latest, self._totals = self._join(steps), np.full((self.num_envs, 2), np.nan)
        return self.latest.observation

    def _join(self, steps: list[BatchStep]) -> BatchStep:
        if len(steps) == 1:
            return steps[0]
        rewards = np.zeros((self.num_envs, self.learning_seats), np.float32)
        for step, rows in zip(steps, self._rows, strict=True):
            rewards[rows[0] : rows[-1] + 1, : step.rewards.shape[1]] = step.rewards
        names = [name for name in vars(steps[0]) if name != "rewards"]
        joined = {name: np.concatenate([vars(step)[name] for step in steps]) for name in names}
        return BatchStep(rewards=rewards, **joined)

    def close(self) -> None:
        """Nothing is held open."""

    def get_images(self) -> Sequence[Array | None]:
        raise UsageError(
            "SelfPlayVecEnv draws nothing, so it has no get_images: "
            'use SB3\'s make_vec_env("JollyCat-v1")'
        )

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "action_masks":
            return [partial(self._action_mask, row) for row in self._chosen(indices)]
        return [getattr(self, attr_name)] * len(self._chosen(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name == "opponents":
            raise UsageError('set_attr cannot seat opponents: use env_method("set_opponents", ...)')
        if attr_name in _FIXED:
            raise UsageError(f"set_attr cannot change {attr_name}: make a new SelfPlayVecEnv")
        if self._for_all("set_attr", indices):
            setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks(*args, **kwargs)[self._chosen(indices)])
        if method_name != "set_opponents":
            raise AttributeError(
                f"the tables have no method {method_name!r}, only action_masks and set_opponents"
            )
        if self._for_all("set_opponents", indices):
            self.set_opponents(*args, **kwargs)
        return [None] * len(self._chosen(indices))

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(self._chosen(indices))

    def _action_mask(self, row: int) -> Array:
        return np.asarray(self.action_masks()[row])

    def _chosen(self, indices: VecEnvIndices) -> list[int]:
        rows = range(self.num_envs)
        return list(rows) if indices is None else [rows[row] for row in self._get_indices(indices)]

    def _for_all(self, name: str, indices: VecEnvIndices) -> bool:
        """Whether `indices` name every table. They may also name none, but never a part."""
        count = len(set(self._chosen(indices)))
        if 0 < count < self.num_envs:
            raise UsageError(f"{name} acts on all the tables at once: leave out indices")
        return count > 0


__getattr__ = old_names(__name__)
